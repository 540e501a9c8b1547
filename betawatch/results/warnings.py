"""A result's warnings are the gate's doubts. No I/O."""

from collections.abc import Mapping, Sequence

from betawatch.client.result import Caution, Result
from betawatch.experiments.advice import remedies_in
from betawatch.verdicts import doubts
from betawatch.verdicts.case import Case, Facts
from betawatch.verdicts.doubt import Doubt, against_verdicts, weigh


def add_doubts(result: Result, facts: Facts, cases: Sequence[Case], given: Sequence[Doubt] = ()) -> None:
    """`cases` are those of the challengers in the running. A doubt that several share is told of the first."""
    general = [*given, *doubts.of_experiment(facts)]
    told: dict[object, Caution] = {id(doubt): _caution(doubt, holds=False) for doubt in general}
    for case in cases:
        own = [*general, *doubts.of_case(case)]
        doubted = against_verdicts(case, own)
        _mark(result, case, doubted)
        for doubt, _, holds in weigh(case, own):
            if holds or not doubt.is_quiet or any(doubt in some for some in doubted.values()):
                key = id(doubt) if id(doubt) in told else (doubt.code, doubt.check, doubt.metrics)
                known = told.setdefault(key, _caution(doubt, holds))
                if holds and not known.holds:
                    known.message, known.holds = doubt.message, True
                known.models = list(dict.fromkeys([*known.models, *doubt.models]))
    result.warnings = list(told.values())
    for caution in result.warnings:
        caution.remedies = remedies_in(caution.message, result.experiment)


def _caution(doubt: Doubt, holds: bool) -> Caution:
    return Caution(doubt.code, doubt.message, list(doubt.models), list(doubt.metrics), holds)


def _mark(result: Result, case: Case, doubted: Mapping[str, Sequence[Doubt]]) -> None:
    for name, figures in result.metrics.items():
        assumed = ["metric_assumed"] * (not case.subject.metrics[name].has_direction and name not in doubted)
        for one in figures.comparisons:
            if one.challenger == case.names[1]:
                one.doubts = list(dict.fromkeys(doubt.code for doubt in doubted.get(name, ()))) or assumed
