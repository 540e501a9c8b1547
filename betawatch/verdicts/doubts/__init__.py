"""Every doubt. A module has `of_experiment(facts)`, or `of_case(case)` for those that take a challenger, or both."""

from collections.abc import Sequence

from betawatch.verdicts.case import Case, Facts
from betawatch.verdicts.doubt import Doubt, Weighed, weigh
from betawatch.verdicts.doubts import (
    all_events,
    audits,
    classes,
    counting,
    failed_calls,
    files,
    labels,
    numbers,
    scores,
    segments,
    settings,
    traffic,
)

# Where several hold, the first gives the gate its reason.
_OF_EXPERIMENT = settings, numbers, scores, classes, counting, files
_OF_CASE = failed_calls, labels, classes, scores, numbers, audits, traffic, all_events, segments, settings


def of_experiment(facts: Facts) -> list[Doubt]:
    return [doubt for module in _OF_EXPERIMENT for doubt in module.of_experiment(facts)]


def of_case(case: Case) -> list[Doubt]:
    return [doubt for module in _OF_CASE for doubt in module.of_case(case)]


def weighed(case: Case, given: Sequence[Doubt] = ()) -> list[Weighed]:
    """Every doubt that concerns the case. `given` are those that only the caller knows of."""
    return weigh(case, [*given, *of_experiment(case.facts), *of_case(case)])
