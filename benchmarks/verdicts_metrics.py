"""False verdicts for each kind of metric, for units and for guardrails: 1,000 looks at simulated traffic.

Outcomes become merits by the product's `Metric`, and evidence by its blocks and pairs. In every case the truth sits on
the boundary of the claim. `python -m benchmarks.verdicts_metrics [--runs N] [TABLE ...]`.
"""

import argparse

import numpy as np

from benchmarks.verdicts import header, percent, row
from benchmarks.verdicts_streams import ALPHA, LOOKS, TOLERANCE, shown
from betawatch.experiments.contests import paired_evidence
from betawatch.experiments.metrics import metrics_of
from betawatch.experiments.totals import Shared, shared_of
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats.blocks import block_increments
from betawatch.stats.evidence import Matched
from betawatch.stats.verdict import decide

EVENTS = 100  # a look
MINUTES = 60 * np.arange(LOOKS)
CLASSES = metrics_of(ExperimentOptions(positive="1", costs={"false_negative": 5, "false_positive": 1}))


def powers(merits, counts=1):
    """The number of merits on the last axis, and the sums of their first three powers."""
    return np.stack([(counts * merits**k).sum(axis=-1) for k in range(4)], axis=-1)


def matched(baseline, challenger):
    return Matched(*np.cumsum(block_increments(MINUTES, np.hstack([baseline, challenger]), 60).parts(), axis=1))


def paired(differences, counts=1):
    n, *sums = powers(differences, counts).cumsum(axis=0).T
    return paired_evidence(Shared(n, 0.0, *sums), is_binary=False)


def is_false(evidence, d, tolerance=TOLERANCE):
    return shown(decide(evidence, alpha=ALPHA, tolerance=tolerance), d).any()


def scores(random, runs):
    shapes = {
        "grades of 1 to 5, mostly 5": lambda mean, size: random.binomial(4, mean + 0.9, size) / 4,
        "a cost with a long tail": lambda mean, size: random.beta(0.5 * (mean + 0.97), 0.5 * (0.03 - mean), size),
        "Brier, 1% positive": lambda mean, size: np.where(random.random(size) < 0.01, 0.2, 0.98) + mean,
    }
    header("Metric", "Design", "False `better`", "False `non_inferior`")
    for name, draw in shapes.items():
        for design in ("50/50", "95/5", "paired"):
            sizes = (95, 5) if design == "95/5" else (50, 50)

            def watch(d, draw=draw, design=design, sizes=sizes):
                a, b = draw(0.0, (LOOKS, sizes[0])), draw(d, (LOOKS, sizes[1]))
                return is_false(paired(b - a) if design == "paired" else matched(powers(a), powers(b)), d)

            row(name, design, *(percent([watch(d) for _ in range(runs)]) for d in (0.0, -TOLERANCE)))


def cell_shares(recall, false_positive_rate):
    """Of tp, fp, fn and tn, where 1% of examples are positive."""
    return np.array([0.01 * recall, 0.99 * false_positive_rate, 0.01 * (1 - recall), 0.99 * (1 - false_positive_rate)])


def cell_merits(metric):
    """Each cell's merit, and whether it counts."""
    cells = [getattr(metric.measure, cell) for cell in ("tp", "fp", "fn", "tn")]
    return np.array([merit or 0.0 for merit in cells]), np.array([merit is not None for merit in cells])


def value_of(metric, rates):
    merits, counted = cell_merits(metric)
    return metric.value(np.average(merits, weights=cell_shares(*rates) * counted))


def rival(metric, rates, d):
    """Rates unlike the baseline's, at which the metric is `d` steps ahead of it."""
    wanted = value_of(metric, rates) + d * metric.step * np.sign(metric.slope())
    by_recall = metric.name == "recall"
    low, high = (0.01, 0.99) if by_recall else (0.05, 1e-5)
    for _ in range(60):
        middle = (low + high) / 2
        found = (middle, 0.004) if by_recall else (0.6, middle)
        low, high = (low, middle) if (value_of(metric, found) - wanted) * metric.slope() > 0 else (middle, high)
    return found


def paired_cells(random, metric, ours, theirs):
    """The models' errors are shared as far as they can be in half of the examples, and unrelated in the rest."""
    shares = []
    for weight, a, b in ((0.01, ours[0], theirs[0]), (0.99, 1 - ours[1], 1 - theirs[1])):
        both = (min(a, b) + a * b) / 2
        shares += [weight * part for part in (both, a - both, b - both, 1 - a - b + both)]
    counts = random.multinomial(EVENTS, shares, LOOKS)
    if not metric.ratio:
        merits, counted = cell_merits(metric)
        a, b = [0, 0, 2, 2, 3, 3, 1, 1], [0, 2, 0, 2, 3, 1, 3, 1]
        return paired(merits[b] - merits[a], counts * counted[a])
    found = []
    for look in counts.cumsum(axis=0).reshape(-1, 2, 4).tolist():
        parts = [Shared(both + a + b + neither, both + a, b - a, a + b, b - a) for both, a, b, neither in look]
        if (pair := shared_of(metric, parts)).n >= 30:  # the judge gives no verdict on fewer
            found.append(pair[:5])
    return paired_evidence(Shared(*np.array(found).T, covered=1), is_binary=False)


def classes(random, runs):
    header("Metric, 1% positive", "Design", "False `better`", "False `non_inferior`")
    ours = 0.7, 0.005
    for name in ("recall", "precision", "f1", "false_positive_rate", "cost"):
        metric = CLASSES[name]
        merits, counted = cell_merits(metric)
        for design in ("50/50", "paired"):
            is_ratio, cells = design == "paired" and metric.ratio, []
            for d in (0.0, -TOLERANCE):
                theirs, found = rival(metric, ours, d), []
                for _ in range(runs // 5 if is_ratio else runs):
                    if design == "paired":
                        evidence = paired_cells(random, metric, ours, theirs)
                    else:
                        drawn = (random.multinomial(EVENTS // 2, cell_shares(*own), LOOKS) for own in (ours, theirs))
                        evidence = matched(*(powers(merits, own * counted) for own in drawn))
                    found.append(
                        is_false(evidence, d, TOLERANCE * metric.step / (1 if is_ratio else abs(metric.slope())))
                    )
                cells.append(percent(found))
            row(f"`{name}`", design, *cells)


def watch_units(random, correlation, d, users=5000):
    """Whether a false claim was made with `unit_id`, and without. A user's share of the events falls as 1/rank."""
    arm, weights = random.integers(0, 2, users), 1 / np.arange(1, users + 1)
    mean, strength = 0.8 + d * arm, 1 / correlation - 1
    chance = random.beta(mean * strength, (1 - mean) * strength)
    who = random.choice(users, (LOOKS, EVENTS), p=weights / weights.sum())
    right = random.random(who.shape) < chance[who]
    first = np.full(users, LOOKS)
    np.minimum.at(first, who, np.arange(LOOKS)[:, None])

    seen, good, sums, found = np.zeros(users), np.zeros(users), np.zeros((LOOKS // 10, 2, 4)), []
    for look in range(LOOKS):  # ten looks a minute; a unit's mean stays in the minute of its first event
        moved = np.unique(who[look])
        place = first[moved] // 10, arm[moved]
        before = powers((good[moved] / np.maximum(seen[moved], 1))[:, None], (seen[moved] > 0)[:, None])
        np.add.at(seen, who[look], 1)
        np.add.at(good, who[look], right[look])
        np.add.at(sums, place, powers((good[moved] / seen[moved])[:, None]) - before)
        blocks = block_increments(MINUTES[: look // 10 + 1], sums[: look // 10 + 1].reshape(-1, 8), 60)
        found.append(np.sum(blocks.parts(), axis=1))
    by_event = (powers(right * 1.0, arm[who] == side) for side in (0, 1))
    return is_false(Matched(*np.array(found).T), d), is_false(matched(*by_event), d)


def units(random, runs):
    header("Correlation within a unit", "False `better`", "Without `unit_id`", "False `non_inferior`", "Without")
    for correlation in (0.1, 0.3):
        found = [np.array([watch_units(random, correlation, d) for _ in range(runs // 5)]) for d in (0.0, -TOLERANCE)]
        row(str(correlation), *(percent(own[:, k]) for own in found for k in (0, 1)))


def guardrails(random, runs):
    """A pass needs all six within the tolerance. Any one fails it, on a sixth of alpha."""

    def watch(d):
        a, b = (random.binomial(50, 0.9 + lead, LOOKS) for lead in (0, d))
        evidence = matched(*(powers(np.array([1.0, 0.0]), np.column_stack([own, 50 - own])) for own in (a, b)))
        found = decide(evidence, alpha=ALPHA, tolerance=TOLERANCE)
        return found.non_inferior, found.materially_worse & (found.log_worse >= found.log_threshold + np.log(6))

    passes = [np.all([watch(d)[0] for d in (-TOLERANCE, *[0.03] * 5)], axis=0).any() for _ in range(runs)]
    fails = [np.any([watch(0.0)[1] for _ in range(6)]) for _ in range(runs)]
    header("A metric and five guardrails", "Runs")
    row("passed, with one at the tolerance and five well ahead", percent(passes))
    row("failed, with all six equal", percent(fails))


TABLES = {table.__name__: table for table in (scores, classes, units, guardrails)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--runs", type=int, default=1000, help="runs a case; units and paired ratios take a fifth")
    arguments = parser.parse_args()
    for name in arguments.tables or TABLES:
        TABLES[name](np.random.default_rng(list(TABLES).index(name)), arguments.runs)


if __name__ == "__main__":
    main()
