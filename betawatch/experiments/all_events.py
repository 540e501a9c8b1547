"""What all of two models' events say, where the verdict rests on their shared examples or on the average unit."""

from dataclasses import replace
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from betawatch.experiments.contests import ALL_SHARED, Contest, paired_evidence
from betawatch.experiments.matching import read_matches_of
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.stats.screens import Lead, lead_of
from storage.aggregates.buckets import EARLIEST, OVERALL, Span
from storage.database import Connection
from stream.aggregation.statistics.outcomes import nth_minute
from stream.aggregation.sums import unit_traffic


class AllEvents(NamedTuple):
    values: tuple[float, float]  # the baseline's and the challenger's, over matched times
    lead: Lead  # in the units of the verdict's evidence
    excess: Lead  # by how much more the challenger leads in that evidence
    unshared: float = 0.0  # the share of its events that the baseline lacks

    @property
    def on_unshared(self) -> Lead:
        """Roughly."""
        return Lead(self.lead.size - self.excess.size * (1 / self.unshared - 1), self.lead.error / sqrt(self.unshared))


def read_beyond_pairs(snapshot: Connection, contest: Contest) -> AllEvents | None:
    """None unless the models share some examples, and not all."""
    events = read_events(snapshot, contest)
    pair, old, new = events.pair(contest.model), events.of(contest.subject.baseline).n, events.of(contest.model).n
    if events.design(contest.model) != "paired" or not 0 < pair.size < ALL_SHARED * max(old, new):
        return None
    matched, (size, error) = _read_matched(snapshot, contest, events)
    scale = abs(matched.slope) if contest.is_of_ratios else 1.0
    lead = Lead(scale * size, scale * error * sqrt(max(1.0, new / contest.challenger.n)))
    # The shared examples are among all events, so the two leads differ only by what the others add.
    apart = sqrt(max(0.0, 2 / pair.size / (1 / old + 1 / new) - 1))
    on_pairs = float(paired_evidence(pair, is_binary=events.is_binary(contest.model)).estimate())
    return AllEvents(matched.values, lead, Lead(on_pairs - lead.size, apart * lead.error), 1 - pair.size / new)


def read_beyond_units(snapshot: Connection, contest: Contest) -> AllEvents | None:
    """None unless the events look clearly worse than the units. Its error allows for who drew the busy units."""
    subject, settled = contest.subject, contest.settled
    models = subject.baseline or UNSEEN_MODEL, contest.model
    old, new = (settled.events(model).mean - settled.of(model).mean for model in models)
    if new - old > -contest.margin / 2:
        return None
    matched, lead = _read_matched(snapshot, contest, read_events(snapshot, contest))
    excess = float(contest.evidence.estimate()) - lead.size
    if excess < 2 * lead.error or lead.rules_out(contest.margin, 1):
        return None
    traffic = unit_traffic(snapshot, subject.experiment.id, models, subject.kept(OVERALL, settled.span))
    shares = traffic / np.array([[max(1, settled.answers(model).answered)] for model in models])
    noise = matched.baseline.variance * np.mean(1 / traffic[traffic > 0]) if traffic.any() else 0.0
    between_units = sqrt(max(0.0, contest.baseline.variance - noise))
    error = hypot(lead.error, between_units * np.linalg.norm(shares[1] - shares[0]))
    return AllEvents(matched.values, Lead(lead.size, error), Lead(excess, error))


def read_across_moves(snapshot: Connection, contest: Contest) -> AllEvents | None:
    """None unless the split has moved. A returning unit's mean then takes in other times for each model."""
    subject, model = contest.subject, contest.model
    if all(contest.settled.events(own).n <= contest.settled.of(own).n for own in (subject.baseline, model)):
        return None
    span = Span(nth_minute(snapshot, subject.experiment.id, model, 1) or EARLIEST, contest.settled.span.end)
    [events] = read_tallies(snapshot, [(subject.per_event(), OVERALL, span)])
    found = _read_matched(snapshot, contest, events)[0]
    if not found.split_moved or not found.evidence.weight():
        return None
    if events.design(model) == "paired" and (pair := events.pair(model)).n:
        found = replace(found, design="paired", evidence=paired_evidence(pair, is_binary=events.is_binary(model)))
    lead, by_unit = (lead_of(own.evidence, own.baseline[:3], own.challenger[:3]) for own in (found, contest))
    return AllEvents(found.values, lead, Lead(by_unit.size - lead.size, max(by_unit.error, lead.error)))


def read_events(snapshot: Connection, contest: Contest) -> Tally:
    if not contest.subject.per_unit:
        return contest.settled
    return read_tallies(snapshot, [(contest.subject.per_event(), OVERALL, contest.settled.span)])[0]


def _read_matched(snapshot: Connection, contest: Contest, events: Tally) -> tuple[Contest, Lead]:
    match = read_matches_of(snapshot, [events])[0][contest.model]
    matched = Contest(events, contest.model, "independent", match.blocks.matched, contest.tests, match)
    return matched, lead_of(matched.evidence, matched.baseline[:3], matched.challenger[:3])
