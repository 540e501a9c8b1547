"""The codes of doubts. One that is not listed as harmless holds the gate. docs/doubts.md gives the reasons."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from betawatch.errors import BadInput

HARMLESS = frozenset(
    {
        "changed_while_running", "columns_assumed", "metric_incomplete", "pairs_limited", "periods_excluded",
        "parts_pooled", "pooled_values", "segments_conflict", "settings_overridden", "split_moved",
        "threshold_assumed", "tolerance_large", "too_many_metrics",
    }
)  # fmt: skip
# What `accept` takes. The last line has the checks that it can overrule.
ACCEPTABLE = frozenset(
    {
        "baseline_unseen", "class_neglected", "classes_disjoint", "data_gap", "field_unusable", "judge_biased",
        "errors_overweighted", "label_delay_long", "labels_pending", "labels_selective", "metric_assumed",
        "metric_unguarded", "metric_unusable", "models_alike", "name_reused", "no_overlap", "no_pairs",
        "pairs_selective", "positive_unknown", "settings_unusable", "split_mismatch", "split_unseen", "unit_missing",
        "per_unit_unknown", "segments_uneven", "tail_unseen", "task_unknown", "units_confounded", "units_untimed",
        "probabilities_close", "tolerance_fine", "units_busy", "values_clipped", "values_lost", "zero_labels",
        "errors_wrong", "label_unpredicted", "labels_respelt", "lists_pooled", "partial_credit", "rows_merged",
        "rows_skipped", "run_unfinished", "task_assumed", "totals_running", "tries_pooled", "users_in_both_arms",
        "verdict_assumed",
        "classes", "coverage", "outage", "ratchet", "segments", "selection",
    }
)  # fmt: skip


def known_code(code: str) -> str:
    """
    >>> known_code("doubt:judge_biased")
    'judge_biased'
    """
    if (code := code.strip().removeprefix("doubt:")) not in ACCEPTABLE | HARMLESS:
        raise ValueError(f"no doubt has this code; choose from {', '.join(sorted(ACCEPTABLE))}")
    return code


def checked_codes(codes: Iterable[str]) -> list[str]:
    """Raises `BadInput`."""
    try:
        return list(map(known_code, codes))
    except ValueError as error:
        raise BadInput(f"accept: {error}") from None


Code = Annotated[str, AfterValidator(known_code)]
