"""The scores whose whole name says which way is better. docs/scores.md lists them."""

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
AMOUNTS = frozenset(
    ["cost", "cost_usd", "latency", "latency_ms", "perplexity", "revenue"]
)  # no shares, even when below 1
