"""A model is less sure of its latest pending predictions than of its labelled ones, so accuracy has probably fallen."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import iso
from betawatch.experiments.bins import PENDING, BinSeries, read_bin_series
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import settled_until
from betawatch.formats import percent
from betawatch.results.estimates import CAVEATS
from betawatch.stats import estimates
from betawatch.stats.arrays import Values
from betawatch.stats.drop import ENOUGH_EVENTS, allowance_after
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, LATEST, OVERALL, Span
from stream.events.values import shown

_REFERENCE = 28 * DAY


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    [subject] = look.subjects
    owner, options = subject.experiment.id, subject.options
    days = read_bin_series(look.snapshot, (subject, OVERALL, Span()), DAY)
    # Two days hold the latest 24 hours.
    starts = {model: _latest(own.times, own.pending, 2 * DAY) for model, own in days.items() if own.pending.any()}
    if not (watched := starts.keys() & look.watched[owner].keys()):
        return
    settled = Span(EARLIEST, settled_until(subject, OVERALL, look.now))
    if settled != Span():
        days = read_bin_series(look.snapshot, (subject, OVERALL, settled), DAY)
    hours = _hours(look, subject, Span(min(starts[model] for model in watched), LATEST))
    for model in sorted(watched & days.keys()):
        own, recent, target = days[model], hours[model], Target(owner, subject.models[model])
        if own.labelled.sum() < options.min_events or recent.pending.sum() < options.min_events:
            continue
        start, since = _latest(own.times, own.labelled, _REFERENCE), _latest(recent.times, recent.pending, DAY)
        labels, by_hour = own.counts[own.times >= start, :, :PENDING].sum(axis=0), recent.pending[recent.times >= since]
        bins, pending = estimates.calibrated(*labels.T), by_hour.sum(axis=0)
        # The first and the last may be parts of days.
        tolerance = allowance_after(own.labelled.any(axis=1).sum() - 1, options.alerts.drop_tolerance)
        found = estimates.hardening(bins, [labels.sum(axis=1)], pending)
        if target in firing:
            fires = found._replace(doubt=0.0).exceeds(tolerance / 2)
        elif fires := found.exceeds(tolerance):
            # Only now is it worth reading four weeks by the hour.
            reference = _hours(look, subject, Span(start, settled.end)).get(model)
            periods = _periods(reference, by_hour) if reference and reference.labelled.any() else [labels.sum(axis=1)]
            fires = estimates.hardening(bins, periods, pending).exceeds(tolerance)
        if fires:
            yield Finding(target, partial(_account, subject, model, labels, pending, since))


def _hours(look: Look, subject: Subject, span: Span) -> dict[int, BinSeries]:
    return read_bin_series(look.snapshot, (subject, OVERALL, span), HOUR)


def _latest(times: Values, counts: Values, length: int) -> int:
    """The first bucket of the latest stretch of this length that holds any of `counts`, extended to hold enough."""
    sizes = counts.sum(axis=1)
    times, later = times[sizes > 0], sizes[sizes > 0][::-1].cumsum()[::-1]
    return int(min(times[times > times[-1] - length][0], times[later >= min(ENOUGH_EVENTS, later[0])][-1]))


def _periods(reference: BinSeries, pending_by_hour: Values) -> Values:
    """The reference in pieces as long as the pending predictions mostly span: a night swings more than a day does."""
    sizes = pending_by_hour.sum(axis=1).astype(float)
    width = HOUR * min(24, round(sizes.sum() ** 2 / (sizes @ sizes)))
    return np.add.reduceat(reference.labelled, np.unique(reference.times // width, return_index=True)[1])


def _account(subject: Subject, model: int, labels: Values, pending: Values, since: int) -> Account:
    found = estimates.from_certainty(estimates.calibrated(*labels.T), pending)
    right, wrong = labels.sum(axis=0).tolist()
    (low, high), count = found.interval(subject.options.level), int(pending.sum())
    message = (
        f"The {count:,} pending predictions of {shown(subject.models[model])} since {iso(since)} look harder than its "
        f"labelled ones: accuracy is estimated at {percent(found.mean)} ({percent(low)} to {percent(high)}), against "
        f"{percent(right / (right + wrong))}. No label shows this yet. {CAVEATS['certainty']}"
    )
    return message, {
        "estimated": {"value": found.mean, "interval": [low, high], "method": "certainty", "count": count},
        "since": iso(since),
        "reference": {"successes": right, "failures": wrong},
    }


KIND = Kind(check, {Scope.HISTORY}, "The pending predictions look no harder now, or their labels have come.")
