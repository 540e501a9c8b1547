"""How often a claim about a number without bounds, a percentile or a ranking is false, on simulated traffic.

The product's own statistics count the events, and its judge gives the verdicts. Only the database is left out. A run
has 1,000 looks, a minute apart. To save time, looks are passed over while the evidence is far from its threshold: at a
distance of g in its logarithm, until the traffic has grown by g^2 / 40 of itself. --every-look takes them all.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm

from benchmarks.verdicts import header, row
from betawatch.experiments.contests import Contest, paired_evidence
from betawatch.experiments.matching import Match
from betawatch.experiments.metrics import metrics_of
from betawatch.experiments.series import align
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally
from betawatch.experiments.totals import Shared, Totals, reversed_powers
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats.blocks import Blocks
from betawatch.verdicts.judge import judge
from storage.aggregates.buckets import MINUTE, OVERALL, Span
from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS, PAIRS, UNITS
from storage.arrays import sorted_runs, summed, table_of
from stream.aggregation.definitions import Generation
from stream.aggregation.deltas import unit_lines
from stream.aggregation.statistic import added_up
from stream.aggregation.statistics import Amount, Score
from stream.state import slots
from stream.state.examples import Examples, Scoring, outcome_value
from stream.state.tokens import tokens_of
from stream.state.units import Units, UnitStates

LOOKS, YES, NO, SCORE = 1000, 2, 3, 2
METRICS = {
    "latency": {"score": "x", "better": "lower"},
    "revenue": {"score": "x", "better": "higher"},
    "revenue per user": {"score": "x", "better": "higher", "per_unit": "sum"},
    "p95": {"score": "x", "better": "lower", "percentile": 95},
    "p99": {"score": "x", "better": "lower", "percentile": 99},
}


class Shape(NamedTuple):
    name: str
    draw: Callable  # from a standard normal variable


LOGNORMAL = Shape("lognormal, sigma 1.5", lambda z: np.exp(1.5 * z))
MILD = Shape("lognormal, sigma 0.5", lambda z: np.exp(0.5 * z))
PARETO = Shape("Pareto 2.2", lambda z: norm.sf(z) ** (-1 / 2.2))
NORMAL = Shape("normal errors", lambda z: z)
STUDENT = Shape("heavy-tailed errors", lambda z: np.sinh(z / 1.5))
ZEROS = Shape("97% zeros", lambda z: np.where(z > 1.8808, np.exp(norm.isf(np.minimum(norm.sf(z) / 0.03, 0.999))), 0))
RARE, COMMON = Shape("1% positive", lambda z: 0.01), Shape("30% positive", lambda z: 0.3)


class Case(NamedTuple):
    metric: str
    shape: Shape
    events: int
    design: str = "50/50"  # or 90/10, paired, ramp (under drift) or units


CASES = [
    *(Case("latency", LOGNORMAL, 100_000, design) for design in ("50/50", "90/10")),
    Case("latency", PARETO, 40_000, "90/10"),
    *(Case("revenue", ZEROS, 300_000, design) for design in ("50/50", "90/10")),
    Case("revenue per user", MILD, 20_000, "units"),
    *(Case("mae", STUDENT, 10_000, design) for design in ("paired", "ramp", "units")),
    *(Case("rmse", STUDENT, 50_000, design) for design in ("paired", "90/10")),
    Case("mape", NORMAL, 20_000),
    *(Case("p95", MILD, 30_000, design) for design in ("50/50", "90/10", "paired", "ramp", "units")),
    Case("p99", LOGNORMAL, 100_000, "90/10"),
    *(
        Case(metric, shape, events, design)
        for metric in ("auc", "average_precision")
        for shape, events, design in (
            (RARE, 100_000, "50/50"), (RARE, 100_000, "90/10"), (RARE, 50_000, "paired"), (COMMON, 20_000, "ramp"),
            (COMMON, 20_000, "units"),
        )
    ),
]  # fmt: skip


def options_of(case):
    if case.metric in METRICS:
        return ExperimentOptions(metrics={case.metric: METRICS[case.metric]})
    return (
        ExperimentOptions(positive="1", guardrails=())
        if case.shape in (RARE, COMMON)
        else ExperimentOptions(task="regression")
    )


@cache
def separation(metric, prevalence, gain):
    """Of the classes' normal scores, for a model that is better than the baseline by this much."""
    z = norm.ppf((np.arange(20_000) + 0.5) / 20_000)

    def value(apart):
        found, mistaken = prevalence * norm.sf(z), (1 - prevalence) * norm.sf(z + apart)
        return norm.cdf(apart / np.sqrt(2)) if metric == "auc" else np.mean(found / (found + mistaken))

    return brentq(lambda apart: value(apart) - value(1.8) - gain, 0.5, 4)


def draw(case, gain, random):
    """A run's examples. The challenger is better by `gain` tolerances."""
    n, is_ranked = case.events, case.shape in (RARE, COMMON)
    minute, user, common = np.sort(random.integers(0, LOOKS, n)), None, random.normal(size=n)
    is_new = random.random(n) < {"90/10": 0.1, "ramp": np.where(minute < 480, 0.05, 0.5)}.get(case.design, 0.5)
    if case.design == "units":  # of heavy-tailed sizes, which return over the whole run
        user = (n / 4 * random.random(n) ** 1.5).astype(np.int64)
        common, is_new = random.normal(size=n)[user], (random.random(n) < 0.5)[user]
    example, model = np.arange(n), 1 + is_new
    if case.design == "paired":
        example, model = example.repeat(2), np.tile([1, 2], n)
    alike = {"paired": 0.8, "units": 0.3}.get(case.design, 0.0)
    z = np.sqrt(alike) * common[example] + np.sqrt(1 - alike) * random.normal(size=len(example))
    drift = (case.design == "ramp") * minute[example] / LOOKS
    filled = {slots.FILED: 0} | ({slots.UNIT: user} if user is not None else {})
    if is_ranked:
        prevalence = case.shape.draw(0)
        y = (random.random(n) < prevalence)[example]
        apart = np.where(model == 2, separation(case.metric, prevalence, 0.01 * gain), 1.8) * (
            1 + 0.3 * drift * (not gain)
        )
        filled |= {slots.OUTCOME: 0, slots.LABEL: np.where(y, YES, NO)}
        filled[slots.PROBABILITY] = slots.as_bits(expit((z + apart * y - 3) * np.where(model == 2, 1.5, 1)))
    else:
        worse = -1 if case.metric.startswith("revenue") else 1
        x = case.shape.draw(z) * (1 - drift / 2) * np.where(model == 2, 1 - worse * 0.05 * gain, 1)
        if case.metric in METRICS:
            filled[slots.SCORES + SCORE] = slots.as_bits(x)
        else:
            y = random.lognormal(1, 0.7, n)[example]
            filled |= {slots.OUTCOME: outcome_value(0, tokens_of(y + x)), slots.LABEL: tokens_of(y)}
    time = minute[example] * MINUTE * slots.MICROSECONDS
    table = np.stack([table_of(len(z), example, model, slot, time, filled[slot]) for slot in sorted(filled)], axis=2)
    return slots.States(np.zeros((4, n), dtype=np.int64), table.reshape(5, -1))


class Run:
    def __init__(self, case, gain, seed):
        self.case, self.options = case, options_of(case)
        self.metric = metrics_of(self.options)[case.metric]
        if isinstance(self.metric.measure, Score):
            self.metric = self.metric.unbounded(Amount("x"))
        self.stored = self.metric.measure.stored
        self.numbers = {Score("x"): SCORE, self.stored: 3}
        scoring = Scoring({"1": YES}, self.numbers, sides=(YES, NO), is_positive_named=True)
        examples = Examples(draw(case, gain, np.random.default_rng(seed)), scoring)
        self.cells = self._by_part(self.stored.cells(examples))
        if case.design == "units":
            [lines] = unit_lines(examples, Generation({3: self.stored}, scoring, 0, []), 1)
            headers = np.zeros((4, case.events), dtype=np.int64)
            self.units = UnitStates(headers, lines.take(sorted_runs(lines[:7])[0], axis=1))

    @staticmethod
    def _by_part(cells):
        found = {}
        for part, _, _, lines in cells:
            found.setdefault(part, []).append(lines)
        return {part: summed(np.concatenate(own, axis=1), 4) for part, own in found.items()}

    def judged(self, look, *, once=False):
        cells = {part: own[:, : own[0].searchsorted(look)] for part, own in self.cells.items()}
        if by_unit := self.case.design == "units":
            units = Units(self.units.within([Span(0, look * MINUTE)]), self.numbers)
            cells |= self._by_part(self.stored.unit_cells(units))

        def lines(part, width=LOOKS * MINUTE):
            minute, *rest = cells[part]
            table = table_of(len(minute), 1, OVERALL, minute * MINUTE // width * width, 0, *rest)
            return Lines.of(table if width == MINUTE else summed(table, 7))

        def figures(measure, part, *width):
            part += UNITS * (by_unit and measure.adds)
            return added_up(*measure.figures(part, lines(part, *width), by_unit=by_unit and not measure.adds))

        metric = self.metric.reading(self.metric.measure.fitted(lines(MODELS), lines(UNITS) if by_unit else None))
        side = (lambda own: own.reversed()) if metric.is_reversed else (lambda own: own)
        keys, sums = figures(metric.measure, MODELS)
        totals = {model: side(Totals(*own)) for model, own in zip(keys[2], sums.T.tolist(), strict=True)}
        if len(totals) < 2:
            return None
        subject = Subject(None, self.options, {1: "A", 2: "B"}, 1, metrics={metric.name: metric}, is_finished=once)
        subject = replace(subject, main=metric.name, metric=metric)
        if self.case.design == "paired":
            pair = side(Shared(*figures(metric.measure, PAIRS)[1][:, 0].tolist()))
            tally = Tally(subject, OVERALL, Span(), {}, totals, totals, [{(1, 2): pair}])
            return judge([Contest(tally, 2, "paired", paired_evidence(pair, is_binary=False), 1)])[0]
        keys, (n, *powers) = (
            (keys := figures(metric.measure.for_matching, MODELS, metric.measure.finest))[0],
            keys[1][:4],
        )
        good, squares, cubes = reversed_powers(n, *powers) if metric.is_reversed else powers
        rows = np.column_stack([keys[4], good, n - good, n, squares, cubes])
        blocks = Blocks().extend(*align(*(rows[(keys[2] == model) & (n > 0)] for model in (1, 2))), MINUTE)
        tally = Tally(subject, OVERALL, Span(), {}, totals, totals, [{}])
        return judge([Contest(tally, 2, "independent", blocks.matched, 1, Match(blocks))])[0]

    def first_claim(self, claim, *, every_look=False):
        """The look at which the challenger is first shown `better` or `non_inferior`, or None."""
        look = 1
        while look <= LOOKS:
            found = self.judged(look)
            if is_claimed(found, claim):
                return look
            distance = 0 if every_look or not found else found.log_threshold - getattr(found, f"log_{claim}")
            look = max(look + 1, min(LOOKS, int(look * (1 + min(distance, 6) ** 2 / 40))))
        return None


def is_claimed(found, claim):
    return bool(found and (found.non_inferior if claim == "non_inferior" else found.verdict == claim))


def false_claims(cases, runs, every_look):
    header("Metric", "Traffic", "Design", "False `better`", "False `non_inferior`", "The same with `--once`")
    for case in cases:
        counts = np.zeros((2, 2))
        for seed in range(runs):
            for i, (claim, gain) in enumerate((("better", 0), ("non_inferior", -1))):
                run = Run(case, gain, [seed, i, CASES.index(case)])
                counts[0, i] += run.first_claim(claim, every_look=every_look) is not None
                counts[1, i] += is_claimed(run.judged(LOOKS, once=True), claim)
        watched, once = ([f"{own / runs:.1%}" for own in both] for both in counts)
        row(case.metric, case.shape.name, case.design, *watched, ", ".join(once))


def examples_needed(runs):
    header("Metric", "Traffic", "Design", "Examples to pass an equal model in half of the runs", "With `--once`")
    for case in (
        Case("mae", NORMAL, 4000, "paired"), Case("latency", MILD, 20_000), Case("p95", MILD, 60_000),
        Case("auc", COMMON, 40_000, "paired"),
    ):  # fmt: skip
        every = [Run(case, 0, [seed, 2]) for seed in range(runs)]
        watched = np.median([run.first_claim("non_inferior") or np.inf for run in every])
        looks = np.unique(np.geomspace(10, LOOKS, 50).astype(int))
        is_enough = (
            np.mean([is_claimed(run.judged(own, once=True), "non_inferior") for run in every]) >= 0.5 for own in looks
        )
        once = next((look for look, enough in zip(looks, is_enough, strict=True) if enough), np.inf)
        row(
            case.metric, case.shape.name, case.design, *(f"{own * case.events / LOOKS:,.0f}" for own in (watched, once))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metrics", nargs="*", help="only these; `examples` is the table of examples needed")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--every-look", action="store_true")
    asked = parser.parse_args()
    false_claims(
        [case for case in CASES if case.metric in (asked.metrics or [case.metric])], asked.runs, asked.every_look
    )
    if not asked.metrics or "examples" in asked.metrics:
        examples_needed(asked.runs)
