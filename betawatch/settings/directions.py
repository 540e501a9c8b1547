"""The scores whose whole name says which way is better, or that they are amounts. docs/scores.md lists them."""

import re

HIGHER = frozenset(
    [
        "accuracy",
        "bleu",
        "clicked",
        "converted",
        "correct",
        "correctness",
        "exact_match",
        "f1",
        "faithfulness",
        "groundedness",
        "helpful",
        "helpfulness",
        "mrr",
        "ndcg",
        "passed",
        "precision",
        "recall",
        "relevance",
        "revenue",
        "rouge",
        "safe",
        "success",
    ]
)
LOWER = frozenset(
    [
        "cer",
        "cost",
        "cost_usd",
        "error_rate",
        "latency",
        "latency_ms",
        "perplexity",
        "toxic",
        "toxicity",
        "unsafe",
        "wer",
    ]
)
_AMOUNT = re.compile(
    r"(cost|duration|latency|mse|perplexity|price|response_time|revenue)(_(s|ms|secs?|seconds|usd|eur))?", re.IGNORECASE
)


def names_an_amount(score: str) -> bool:
    """Such a score is no share, even when its values are below 1.

    >>> [names_an_amount(score) for score in ("Latency_s", "latency_ok")]
    [True, False]
    """
    return bool(_AMOUNT.fullmatch(score))
