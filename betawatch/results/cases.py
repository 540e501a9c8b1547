"""Reading a challenger's case, as one value. Results, alerts and the gate all come here, so they doubt alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose

from betawatch.experiments.agreement import read_agreements
from betawatch.experiments.all_events import read_across_moves, read_beyond_pairs, read_beyond_units, read_events
from betawatch.experiments.bins import read_binned
from betawatch.experiments.classes import Classes, read_classes
from betawatch.experiments.contests import Contest, read_contests
from betawatch.experiments.exposure import read_exposure, read_shared, unit_sizes
from betawatch.experiments.failing import Failing, read_failing
from betawatch.experiments.labelling import Labelling, read_labellings
from betawatch.experiments.latest import read_latest
from betawatch.experiments.lineage import debt_of, with_predecessors
from betawatch.experiments.metrics import Metric
from betawatch.experiments.presence import is_still_paired, read_ages, read_pace, read_time_together
from betawatch.experiments.recent import Turn, read_shared_hours, read_turn
from betawatch.experiments.scales import with_scales
from betawatch.experiments.subjects import Subject, read_segments
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies
from betawatch.experiments.traffic import read_splits
from betawatch.results.parts import may_be_uneven, read_parts
from betawatch.settings import Settings
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.judge import Judgement, judge
from storage.aggregates.buckets import DAY, EARLIEST, MINUTE, OVERALL, Span, enclosing
from storage.database import Connection
from storage.experiments import names, notices
from storage.ingestion import positions
from storage.publishing.alerts import find_alerts
from stream.aggregation.statistics import Amount
from stream.aggregation.statistics.outcomes import last_minute, nth_minute

Asked = tuple[Facts, Mapping[str, Judgement]]  # one challenger's judgements, by metric
_GAPS_MATTER = 7 * DAY


def read_facts(
    snapshot: Connection, asked: Sequence[tuple[Subject, Sequence[Tally]]], settings: Settings, now: float
) -> list[Facts]:
    ids = {subject.experiment.id for subject, _ in asked}
    pooled, noticed = names.read_names(snapshot, ids, names.POOLED), notices.read_notices(snapshot, ids)
    gaps, retention = positions.read_gaps(snapshot, now - _GAPS_MATTER), settings.retention.examples
    firsts = {i: tallies[0] for i, (_, tallies) in enumerate(asked) if _needs_classes(tallies[0])}
    classes = dict(zip(firsts, read_classes(snapshot, [*firsts.values()]), strict=True))
    return [
        Facts(own, tallies, noticed[key], gaps, [one.key for one in pooled[key]], retention, classes.get(i))
        for i, (own, tallies) in enumerate(asked)
        for key in [own.experiment.id]
    ]


def _needs_classes(tally: Tally) -> bool:
    if tally.subject.options.is_regression:
        return False
    return (tally.segment, tally.span) == (OVERALL, Span()) or any(own.is_never_right for own in tally.models.values())


def read_gate_case(
    snapshot: Connection,
    subject: Subject,
    model: int,
    settings: Settings,
    now: float,
    min_duration: float,
    *,
    any_age: bool,
) -> Case:
    """All that the gate decides on."""
    subject = subject.in_service(model)
    [case] = read_whole_cases(snapshot, [(subject, model)], settings, now)
    firing = find_alerts(snapshot, experiment=subject.experiment.name, firing=True)
    turned = (one.started for one in firing if (one.kind, one.model) == ("recently_worse", subject.models[model]))
    segments, contest = read_segments(snapshot, subject.experiment.id), case.records[0].found.contest
    return replace(
        case,
        records=[
            _with_history(snapshot, record, tally, segments, now, any_age)
            for record, tally in zip(case.records, case.facts.tallies, strict=False)
        ],
        unguarded=[
            part
            for _, whole in case.unguarded
            for metric in [whole.contest.subject.metric]
            for part in [("", whole), *read_parts(snapshot, subject.on(metric), whole.contest, segments, now).items()]
        ],
        min_duration=min_duration,
        together=read_time_together(snapshot, contest, now, min_duration) if min_duration else 0.0,
        turned_since=min(turned, default=None),
    )


def read_whole_cases(
    snapshot: Connection, wanted: Sequence[tuple[Subject, int]], settings: Settings, now: float
) -> list[Case]:
    """The case of each (subject, challenger), for a caller that has read nothing yet."""
    subjects = {one.experiment.id: one for one, _ in wanted}
    places = [(one.on(metric), OVERALL, Span()) for one in subjects.values() for metric in (*one.gated, *one.unguarded)]
    every, tallies, contests = read_tallies(snapshot, places), defaultdict(list), defaultdict(list)
    for tally, own in zip(every, read_contests(snapshot, every, now), strict=True):
        tallies[tally.subject.experiment.id].append(tally)
        contests[tally.subject.experiment.id].append(own)
    facts = read_facts(snapshot, [(one, tallies[key]) for key, one in subjects.items()], settings, now)
    by_id, asked = dict(zip(subjects, facts, strict=True)), []
    found = iter(judge([own[model] for one, model in wanted for own in contests[one.experiment.id]]))
    for subject, _ in wanted:
        known = by_id[subject.experiment.id]
        asked.append((known, {tally.subject.metric.name: next(found) for tally in known.tallies}))
    return read_cases(snapshot, asked, now)


def read_cases(snapshot: Connection, asked: Sequence[Asked], now: float) -> list[Case]:
    """Challengers share the queries of their experiment, and experiments share theirs where they can."""
    gated = [[found[metric.name] for metric in facts.subject.gated] for facts, found in asked]
    overall = [own for own in gated if own[0].contest.segment == OVERALL]
    every = {id(one.contest.settled): one.contest.settled for own in overall for one in own}
    main = {id(own[0].contest.settled): own[0].contest.settled for own in overall}
    waiting = {key: own for key, own in main.items() if any(one.unlabelled for one in own.models.values())}
    places = [(own.subject, OVERALL, Span()) for own in main.values()]
    labellings = dict(zip(every, read_labellings(snapshot, [*every.values()]), strict=True))
    classes = {id(tally): facts.classes for facts, _ in asked for tally in facts.tallies if _needs_classes(tally)}
    unread = {key: own for key, own in main.items() if key not in classes and not own.subject.options.is_regression}
    classes |= zip(unread, read_classes(snapshot, [*unread.values()]), strict=True)
    agreements = dict(zip(waiting, read_agreements(snapshot, [*waiting.values()]), strict=True))
    audits = dict(zip(main, read_binned(snapshot, places, now), strict=True))
    mixes = _read_mixes(snapshot, [own[0].contest.settled for own in overall if _rests_on_a_mix(own[0])])
    cases = []
    for (facts, found), own in zip(asked, gated, strict=True):
        contest, key = own[0].contest, id(own[0].contest.settled)
        records = [
            Record(one, labellings.get(id(one.contest.settled)) or Labelling(one.contest.settled, {})) for one in own
        ]
        if key in mixes and _rests_on_a_mix(own[0]) and may_be_uneven(contest, *mixes[key]):
            subject = facts.subject.on(contest.subject.metric)
            records[0] = replace(records[0], segments=read_parts(snapshot, subject, contest, mixes[key][0], now))
        cases.append(
            Case(
                facts,
                contest.model,
                [
                    _with_all_events(snapshot, _with_sizes(snapshot, _with_pairs(snapshot, one, now), now))
                    if key in main
                    else one
                    for one in records
                ],
                [("", found[metric.name]) for metric in facts.subject.unguarded],
                _side_by_side(snapshot, own[0], classes.get(key)) if key in main else None,
                agreements.get(key, {}).get(contest.model),
                audits.get(key, {}),
                read_splits(snapshot, contest.subject, contest.model) if key in main else (),
                classes.get(key),
            )
        )
    return cases


def _side_by_side(snapshot: Connection, found: Judgement, ever: Classes | None) -> Classes | None:
    """The classes since the challenger began, unless the baseline scored their shared examples before that."""
    contest, subject = found.contest, found.contest.subject
    if ever is None or not found.enough or subject.options.metric:
        return ever
    first = nth_minute(snapshot, subject.experiment.id, contest.model, 1) or EARLIEST
    span = Span(enclosing(subject.experiment, OVERALL, first, None).start, contest.settled.span.end)
    [since] = read_classes(snapshot, [replace(contest.settled, span=span)])
    old, new = (
        sum(own.labels for own in since.models.get(model or 0, {}).values()) if since else 0
        for model in (subject.baseline, contest.model)
    )
    return since if old > (new / 2 if contest.design == "paired" else 0) else ever


def _with_history(
    snapshot: Connection, record: Record, tally: Tally, segments: Mapping[int, str], now: float, any_age: bool
) -> Record:
    """`tally` counts from the experiment's start, whenever the challenger's evidence does."""
    contest, hours = record.found.contest, read_shared_hours(snapshot, with_predecessors(tally.subject))
    own = hours if contest.subject.excluded == tally.subject.excluded else read_shared_hours(snapshot, contest.subject)
    parts = record.segments or read_parts(snapshot, tally.subject, contest, segments, now)
    is_watched = (rollout := tally.subject.decided.running) and not rollout.is_on_the_ramp and record.found.enough
    is_near = (record.found.non_inferior or is_watched) and not record.metric.ratio
    return replace(
        record,
        turn=read_turn(snapshot, contest, own, now, screen=True) if record.found.enough else Turn(),
        ages={} if any_age else read_ages(snapshot, contest, now),
        is_still_paired=any_age or is_still_paired(snapshot, contest, now),
        pace=0.0 if any_age else read_pace(snapshot, contest, now),
        debt=debt_of(tally, hours, contest.model),
        segments=parts,
        failing=read_failing(snapshot, contest) if record.found.non_inferior or rollout else Failing(),
        latest=read_latest(snapshot, contest, own, [one.contest for one in parts.values()], segments)
        if is_near
        else None,
    )


def _rests_on_a_mix(found: Judgement) -> bool:
    return found.contest.design == "independent" and (found.non_inferior or found.verdict == "worse")


def _read_mixes(snapshot: Connection, tallies: Sequence[Tally]) -> dict[int, tuple[dict[int, str], list[Tally]]]:
    """By the identity of each tally that has segments: their names, and their counts."""
    wanted = {id(own): own for own in tallies}
    named = names.read_names(snapshot, {own.subject.experiment.id for own in tallies}, names.SEGMENT) if tallies else {}
    found = {}
    for key, own in wanted.items():
        if segments := {one.number: f"{one.key}={one.value}" for one in named[own.subject.experiment.id]}:
            found[key] = segments, read_segment_tallies(snapshot, own.subject, segments, Span())
    return found


def _with_pairs(snapshot: Connection, record: Record, now: float) -> Record:
    """Add what shows whether the pairs are a fair sample. It is read only where they could decide the gate."""
    contest, is_worse = record.found.contest, record.found.verdict == "worse"
    if contest.design != "paired" or contest.is_of_ratios or not (record.found.non_inferior or is_worse):
        return record
    if contest.subject.per_unit:
        [events] = read_tallies(snapshot, [(contest.subject.per_event(), OVERALL, Span())])
        if events.design(contest.model) == "independent":
            return replace(record, by_event=judge([read_contests(snapshot, [events], now)[0][contest.model]])[0])
    elif contest.baseline.n > contest.pair.n:
        return replace(record, together=_read_together(snapshot, contest))
    return record


def _with_all_events(snapshot: Connection, record: Record) -> Record:
    """Units' totals already weigh every event, and a percentile or a rank is never one of units."""
    found, contest = record.found, record.found.contest
    if record.exposure or not (found.non_inferior or found.verdict == "worse"):
        return record
    is_of_units = contest.subject.per_unit and record.metric.measure.adds
    shares_some = contest.design == "independent" and contest.pair.n and record.metric.measure.adds
    return replace(
        record,
        sharing=read_events(snapshot, contest) if shares_some and not record.metric.ratio else None,
        beyond_pairs=read_beyond_pairs(snapshot, contest) if contest.design == "paired" else None,
        beyond_units=read_beyond_units(snapshot, contest) if is_of_units and found.non_inferior else None,
        across_moves=read_across_moves(snapshot, contest) if is_of_units and not record.by_event else None,
    )


def _with_sizes(snapshot: Connection, record: Record, now: float) -> Record:
    """They are compared like a metric, since an older unit has had time for more events."""
    contest, metric = record.found.contest, record.metric
    subject, score = contest.subject, metric.measure.score
    if not (subject.per_unit and score and record.found.enough and metric.measure.adds):
        return record
    if (stated := (own := subject.options.metrics.get(metric.name)) and own.per_unit) == "sum":
        return replace(record, exposure=read_exposure(snapshot, contest))
    # Where a unit's requests are split between the models, its sizes tell only of that split.
    if (
        stated
        or metric.has_range
        or isclose(*unit_sizes(contest), rel_tol=0.01)
        or read_shared(snapshot, contest) > 0.5
    ):
        return record
    sizes = Metric(metric.name, Amount(score, per_unit="size"), is_open=True)
    [subject] = with_scales(snapshot, [replace(subject, metrics={metric.name: sizes}, metric=sizes)])
    [contests] = read_contests(snapshot, read_tallies(snapshot, [(subject, OVERALL, Span())]), now)
    return replace(record, sizes=contests[contest.model])


def _read_together(snapshot: Connection, contest: Contest) -> Tally | None:
    experiment = contest.subject.experiment.id
    first = nth_minute(snapshot, experiment, contest.model, 1)
    last = last_minute(snapshot, experiment, contest.model)
    if first is None or last is None:
        return None
    span = Span(first, min(last + MINUTE, contest.settled.span.end))
    return read_tallies(snapshot, [(contest.subject, OVERALL, span)])[0]
