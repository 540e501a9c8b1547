"""Like with like: which outcomes a comparison's figures rest on.

Pooled counts serve while the split is steady. Otherwise they compare different times as well as different models, and
the figures rest on what the verdict rests on: blocks matched in time, or shared examples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from operator import add
from typing import NamedTuple

from betawatch.client.result import BasisName, Design, Sides
from betawatch.experiments.contests import Contest, needs_matching, read_restarted
from betawatch.experiments.matching import Match, read_matches_of
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally
from betawatch.experiments.totals import Shared, Totals, excesses
from betawatch.results.posteriors import Case, independent_case, normal_case, paired_case, shapes_of, variance_of_mean
from betawatch.stats.beta import variance_of
from betawatch.stats.blocks import Sample
from storage.database import Connection

_CLEAR = 2  # standard errors; a verdict takes more


class _Lead(NamedTuple):
    """The challenger's observed lead in merit, and its standard error."""

    size: float
    error: float

    def contradicts(self, other: "_Lead") -> bool:
        return self.size * other.size < 0 and any(abs(own.size) > _CLEAR * own.error for own in (self, other))


@dataclass(frozen=True, slots=True)
class Basis:
    """One challenger against the baseline. Wherever there are two of a thing, the baseline's comes first."""

    subject: Subject
    totals: tuple[Totals, Totals]
    pair: Shared
    design: Design
    is_binary: bool
    name: BasisName = "all"
    matched: tuple[Sample, Sample] | None = None  # what takes the place of `totals`, where those would mislead
    merits: tuple[float, float] | None = None  # like with like; None while there are no such outcomes

    @property
    def is_paired(self) -> bool:
        return bool(self.pair.n) and self.design == "paired"

    @property
    def values(self) -> Sides:
        metric = self.subject.metric
        if not self.merits or metric.unfit:
            return Sides()
        beyond = excesses(metric, *self.totals, self.pair if self.is_paired else None)
        return Sides(*map(metric.value, map(add, self.merits, beyond)))

    @property
    def lead(self) -> float:
        """In merit, as observed."""
        return self.merits[1] - self.merits[0] if self.merits else 0.0

    @property
    def samples(self) -> tuple[Sample | Totals, Sample | Totals]:
        return self.matched or self.totals

    @property
    def independent(self) -> Case:
        return self._between(self.samples)

    @property
    def pooled(self) -> Case:
        return self._between(self.totals)

    @property
    def paired(self) -> Case:
        metric, pair = self.subject.metric, self.pair
        if not metric.is_open or not pair.n:
            return paired_case(self.subject, pair, is_binary=self.is_binary)
        variance = variance_of_mean(metric, pair.n, pair.difference, pair.squares)
        variance += (pair.excess / pair.n) ** 2 / max(1, sum(own.clipped for own in self.totals))
        old, new = map(add, pair.merits(metric), excesses(metric, *self.totals, pair))
        return normal_case(new - old, variance, metric.slope(old, new))

    def _between(self, samples: Sequence[Sample | Totals]) -> Case:
        """What lies beyond a cap moves the difference, and is as unsure as so few values make it."""
        metric = self.subject.metric
        if not metric.is_open or not all(own.n for own in samples):
            return independent_case(self.subject, *samples)
        variance = sum(variance_of_mean(metric, *own[:3]) for own in samples)
        variance += sum(own.excess**2 / max(1, own.clipped) for own in self.totals)
        old, new = (own.mean + whole.excess for own, whole in zip(samples, self.totals, strict=True))
        return normal_case(new - old, variance, metric.slope(old, new))

    @property
    def leading(self) -> Case:
        """The case that suits the design."""
        return self.paired if self.is_paired else self.independent

    def given(self, match: Match, *, is_judged: bool = False) -> "Basis":
        """With what is known of when each model ran. Beside a verdict's interval, `merits` are always the match's."""
        if self.is_paired:
            merits = self.pair.merits(self.subject.metric)
            shared = _part(self.totals[0], self.pair.n, merits[0]), _part(self.totals[1], self.pair.n, merits[1])
            is_whole = self.pair.covered is None and all(own.n == self.pair.size for own in self.totals)
            name: BasisName = "all" if is_whole else "shared_examples"
            return replace(self, name=name, matched=None if match.is_steady else shared, merits=merits)
        samples = match.blocks.samples
        if not match.is_steady or (samples[0].n and self._lead_of(samples).contradicts(self._lead_of(self.totals))):
            return replace(self, name="matched_time", matched=samples, merits=_means(samples))
        return replace(self, merits=(is_judged and _means(samples)) or _means(self.totals))

    def beside(self, contest: Contest) -> "Basis":
        """With the verdict's values. Predictions younger than `label_delay` are left out if they contradict those."""
        if not contest.evidence.weight():
            return self
        found = replace(self, merits=contest.merits)
        if (contest.baseline.n, contest.challenger.n) == (self.totals[0].n, self.totals[1].n):
            return found
        found = replace(found, name="settled")
        if self.is_paired:
            is_against = _paired_lead(contest.pair).contradicts(_paired_lead(self.pair))
            return replace(found, pair=contest.pair) if is_against else found
        settled = contest.match.blocks.samples
        is_against = self._lead_of(settled).contradicts(self._lead_of(self.samples))
        return replace(found, matched=settled) if is_against else found

    def out_of(self, totals: tuple[Totals, Totals]) -> "Basis":
        """Where this is only the challenger's latest run, and `totals` count its earlier ones too."""
        if totals == self.totals:
            return self
        baseline, challenger = (Sample(own.n, own.good, own.squares) for own in self.samples)
        name = "matched_time" if self.name == "all" else self.name
        return replace(self, totals=totals, name=name, matched=(baseline, challenger))

    def _lead_of(self, samples: Sequence[Sample | Totals]) -> _Lead:
        variance = sum(variance_of(*shapes_of(own, self.subject)) for own in samples)
        return _Lead(samples[1].mean - samples[0].mean, sqrt(variance))


def _means(both: Sequence[Sample | Totals]) -> tuple[float, float] | None:
    return (both[0].mean, both[1].mean) if both[0].n and both[1].n else None


def _paired_lead(pair: Shared) -> _Lead:
    return _Lead(pair.difference / pair.n, sqrt(pair.squares + 2) / pair.n)


def _part(whole: Totals, n: float, mean: float) -> Sample:
    """Some of a model's outcomes, of which only the mean is kept. They are taken to vary as all of them do."""
    mean = min(max(mean, 0.0), 1.0)
    most = whole.good * (1 - whole.mean)
    between = (whole.good - whole.squares) / most if most > 0 and not whole.is_binary else 0.0
    return Sample(n, n * mean, n * mean * (1 - between * (1 - mean)))


def pooled_basis(tally: Tally, challenger: int) -> Basis:
    """Not yet `given` a match."""
    pair, totals = tally.pair(challenger), (tally.of(tally.subject.baseline), tally.of(challenger))
    return Basis(tally.subject, totals, pair, tally.design(challenger), tally.is_binary(challenger))


def read_bases(
    snapshot: Connection, tallies: Sequence[Tally], contests: Sequence[Mapping[int, Contest]] = ()
) -> list[dict[int, Basis]]:
    """For each tally, by challenger. `contests` has each tally's contests, or none for a tally without verdicts."""
    contests = contests or [{}] * len(tallies)
    matches: list[Mapping[int, Match]] = [
        {model: one.match for model, one in own.items() if one.design == "independent" and one.settled is tally}
        for tally, own in zip(tallies, contests, strict=True)
    ]
    unread = [i for i, one in enumerate(tallies) if len(matches[i]) < len(one.subject.challengers)]
    wanted = {i: tallies[i] for i in unread if needs_matching(tallies[i])}
    read = dict(zip(wanted, read_matches_of(snapshot, list(wanted.values())), strict=True))
    found = []
    for i, (tally, own) in enumerate(zip(tallies, contests, strict=True)):
        bases = {}
        for model in tally.subject.challengers:
            basis = pooled_basis(tally, model).given(read[i][model] if i in read else matches[i].get(model, Match()))
            is_judged = model in own and own[model].subject.excluded == tally.subject.excluded
            bases[model] = basis.beside(own[model]) if is_judged else basis
        found.append(bases)
    for model, later in read_restarted(snapshot, tallies):
        judged = [{model: contests[i][model]} if contests[i] else {} for i in later]
        for i, since in zip(later, read_bases(snapshot, list(later.values()), judged), strict=True):
            found[i][model] = since[model].out_of(found[i][model].totals)
    return found
