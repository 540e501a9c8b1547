"""What reading files left in doubt: as `compare` is told it, and as `ingest` has stored it."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, isinf

from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import Doubt, Sway, of_outcomes
from storage.experiments.notices import COUNTLESS, OF_FILES
from stream.events.values import shown
from stream.sources.files.options import Caveat

_CAUSES = {
    "errors_wrong": "failed calls or failed judging count as they were scored",
    "label_unpredicted": "some labels are never predicted, and may stand for no label",
    "labels_respelt": "answers that only spell their label otherwise count as wrong",
    "lists_pooled": "each outcome in a list counts by itself",
    "partial_credit": "partly right answers count as wrong",
    "rows_merged": "rows of one id disagree, and only the last counts",
    "rows_skipped": "some could not be read",
    "run_unfinished": "samples may be missing, since a run did not finish",
    "task_assumed": "the task is unknown, since a log was renamed",
    "totals_running": "the counts may be running totals",
    "tries_pooled": "repeated tries count as new examples",
    "users_in_both_arms": "some users saw both models, and the others one",
    "verdict_assumed": "another column disagrees with the verdict",
}


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    subject = facts.subject
    for notice in facts.notices:
        if (code := notice.code.removeprefix(OF_FILES)) in _CAUSES:
            n = inf if notice.n >= COUNTLESS else notice.n
            whose = f" of {shown(notice.subject)}" if notice.subject else ""
            extent = "" if isinf(n) else f" Outcomes{whose} in doubt: {n:,}."
            message = (
                f"In rows that `ingest` counted, {_CAUSES[code]}.{extent} If that is as it should be, run "
                f"{subject.accepting(code)}; if not, mend them as `ingest` says and count them into a new experiment"
            )
            yield replace(doubt_of(Caveat(code, message, n, notice.subject or None)), until=notice.updated)


def doubt_of(caveat: Caveat) -> Doubt:
    """A decision must stand even if every doubtful outcome were the other way. One without bound excuses no fail."""

    def sway(case: Case, record: Record) -> Sway:
        most = of_outcomes(caveat.rows)(case, record).against
        if caveat.understated == case.names[1]:
            return Sway(0.0, most)
        return Sway(most, 0.0 if caveat.understated or isinf(most) else most)

    metrics = (caveat.metric,) if caveat.metric else ()
    return Doubt(caveat.code, f"{caveat.message}.", sway, metrics=metrics)
