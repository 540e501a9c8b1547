"""May this challenger be promoted? Whatever is in doubt waits."""

from typing import Literal

import msgspec
import numpy as np

from betawatch.durations import format_duration, iso
from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.contests import Contest, read_contests
from betawatch.experiments.recent import read_hours, read_turn
from betawatch.experiments.subjects import Subject, find_model, find_subject
from betawatch.experiments.tallies import read_tallies, settled_until
from betawatch.formats import points
from betawatch.settings import Settings
from betawatch.verdicts.judge import judge
from storage import activity, counts
from storage.alerts import find_alerts
from storage.buckets import EARLIEST, MINUTE, OVERALL, Span, ceiling, enclosing
from storage.database import Connection
from stream.values import shown

REQUIREMENTS = ("non-inferior", "better")
_SKEW = 5 * MINUTE  # an event dated further ahead shows nothing about now


class GateDecision(msgspec.Struct, frozen=True):
    decision: Literal["pass", "fail", "wait"]
    reason: str


class _NotYet(Exception):
    pass


def decide_gate(
    snapshot: Connection,
    settings: Settings,
    now: float,
    *,
    experiment: str,
    challenger: str,
    baseline: str | None = None,
    require: str = "non-inferior",
    min_duration: float = 0.0,
) -> GateDecision:
    """Decide from the counts, so that no publisher need be running. Raises `BadInput` only for a bad `require`."""
    if require not in REQUIREMENTS:
        raise BadInput(f"require is {' or '.join(REQUIREMENTS)}, not {shown(require)}")
    try:
        subject = find_subject(snapshot, experiment, settings, baseline)
        return _decide(snapshot, subject, find_model(subject, challenger), now, require, min_duration)
    except UnknownName as unknown:
        return GateDecision("wait", f"T{str(unknown)[1:]}.")
    except _NotYet as reason:
        return GateDecision("wait", str(reason))


def _decide(
    snapshot: Connection, subject: Subject, challenger: int, now: float, require: str, min_duration: float
) -> GateDecision:
    options = subject.options
    if options.baseline is None or subject.baseline is None:
        raise _NotYet("No baseline is named, and the first model seen is only a guess. Give one, or set `baseline`.")
    name, other = shown(subject.models[challenger]), shown(options.baseline)
    if challenger == subject.baseline:
        raise _NotYet(f"{name} is the baseline itself; name another model as the challenger.")
    models = subject.baseline, challenger
    for model in models:
        _check_fresh(snapshot, subject, model, now)
    contest = read_contests(snapshot, read_tallies(snapshot, [(subject, OVERALL, Span())]), now)[0][challenger]
    score = _score(subject, contest)
    [found] = judge([contest])
    if not found.enough:
        raise _NotYet(f"{name} and {other} each need {options.min_events:,} scored events ({score}).")
    if not contest.evidence.weight():
        lacking = "scored the same examples" if contest.design == "paired" else "run at the same time"
        raise _NotYet(f"{name} and {other} have not {lacking} yet ({score}).")
    if contest.design == "paired" and not _is_still_paired(snapshot, subject, challenger, now):
        raise _NotYet(
            f"The evidence is stale: it rests on shared examples, and the latest events of {name} are not shared "
            f"with {other}. To judge all events, set `design` to independent."
        )

    score = f"{points(found.estimate)} points; {score}"
    if found.materially_worse:
        return GateDecision("fail", f"{name} is worse than {other} by more than the tolerance ({score}).")
    within = f"within the tolerance of {options.tolerance:g} of {other}, or better"
    claim, met = (f"better than {other}", found.verdict == "better") if require == "better" else (within, True)
    if not (met and found.non_inferior):
        raise _NotYet(f"{name} is not yet shown to be {claim} ({score}).")

    if min_duration and (together := _time_together(snapshot, subject, models, now)) < min_duration:
        raise _NotYet(
            f"{name} has run beside {other} for {format_duration(together)} of the {format_duration(min_duration)} "
            "that it needs."
        )
    turn = read_turn(snapshot, contest, read_hours(snapshot, subject), now)
    if turn.log_evidence >= found.log_threshold:
        raise _NotYet(
            f"{name} is recently worse than {other}: {points(turn.difference)} points since {iso(turn.since)}."
        )
    for alert in find_alerts(snapshot, experiment=subject.experiment.name, firing=True):
        if alert.kind == "recently_worse" and alert.model == subject.models[challenger]:
            raise _NotYet(f"A recently_worse alert on {name} has been firing since {iso(alert.started)}.")
    return GateDecision("pass", f"{name} is shown to be {claim} ({score}).")


def _check_fresh(snapshot: Connection, subject: Subject, model: int, now: float) -> None:
    name, allowed = shown(subject.models[model]), subject.options.stale_after + subject.options.label_delay
    newest = activity.last_scored_minute(snapshot, subject.experiment.id, model, ceiling(now + _SKEW, MINUTE))
    if newest is None:
        raise _NotYet(f"{name} has no scored events yet.")
    if (age := now - newest - MINUTE) > allowed:
        raise _NotYet(
            f"The data is stale: the newest scored event of {name} is {format_duration(age)} old, "
            f"and `stale_after` with `label_delay` allows {format_duration(allowed)}."
        )


def _is_still_paired(snapshot: Connection, subject: Subject, challenger: int, now: float) -> bool:
    oldest = now - subject.options.stale_after - subject.options.label_delay - 0.001
    span = enclosing(subject.experiment, OVERALL, oldest, now + _SKEW)
    [latest] = read_tallies(snapshot, [(subject, OVERALL, span)])
    return latest.design(challenger) == "paired" and latest.pair(challenger).total > 0


def _time_together(snapshot: Connection, subject: Subject, models: tuple[int, int], now: float) -> float:
    """A pause longer than `stale_after` does not count, so yesterday's smoke test is no day of running."""
    experiment, span = subject.experiment.id, Span(EARLIEST, ceiling(now + _SKEW, MINUTE))
    series = counts.model_series(snapshot, [experiment], [OVERALL], MINUTE, span)[experiment, OVERALL]
    minutes = [rows[rows[:, 1:3].any(axis=1), 0] for rows in (series[model] for model in models)]
    start = max(own[0] for own in minutes)
    end = min(*(own[-1] for own in minutes), settled_until(subject, OVERALL, now) - MINUTE, now)
    pause = subject.options.stale_after + MINUTE
    return float(min(np.diff(own.clip(start, max(start, end)))[np.diff(own) <= pause].sum() for own in minutes))


def _score(subject: Subject, contest: Contest) -> str:
    new, old, delay = contest.challenger, contest.baseline, subject.options.label_delay
    settled = f", among predictions older than {format_duration(delay)}" if delay else ""
    return f"{new.successes:,}/{new.scored:,} right against {old.successes:,}/{old.scored:,}{settled}"
