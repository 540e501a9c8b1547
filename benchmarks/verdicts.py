"""False verdicts, events to a verdict and drop alarms on simulated traffic, beside gbstats and River's ADWIN.

    python -m benchmarks.verdicts [--runs N] [TABLE ...]

Prints Markdown tables. Seeded, so the figures do not depend on the machine.
"""

import argparse
import json
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import verdicts_streams as simulate
from benchmarks.verdicts_streams import ALPHA, LOOKS, TOLERANCE, Case
from betawatch import prob_greater, prob_greater_paired
from betawatch.stats.bets import choose_bets, declared_stake
from betawatch.stats.evidence import Matched, Paired, log_rate_above
from betawatch.stats.mix import SHIFT_THRESHOLD, SPLIT_THRESHOLD, label_shift, log_split_mismatch
from betawatch.stats.verdict import decide, log_recently_worse

HERE = Path(__file__).parent
PEERS = HERE.parent / ".venv-peers" / "bin" / "python"
ACCURACIES = (0.5, 0.9, 0.999)
THRESHOLD = -np.log(ALPHA)


def peer(name, streams, argument):
    """The peer's answer for each stream, with inf for none."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "streams.npy"
        np.save(path, np.asarray(streams, dtype=np.int32))
        command = [PEERS, HERE / "verdicts_peers.py", name, path, str(argument)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return np.nan_to_num(np.array(json.loads(output), dtype=float), nan=np.inf, posinf=np.inf)


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def percent(flags):
    return f"{np.mean(flags):.1%}"


def median(values, never="never"):
    middle = np.median(values)
    return f"{middle:,.0f}" if np.isfinite(middle) else never


def false_verdicts(random, runs):
    """The truth sits on the claim's boundary: equal models for `better`, one point behind for `non_inferior`."""
    designs = {
        "50/50": lambda accuracy, d: simulate.independent_stream(random, accuracy, d),
        "95/5": lambda accuracy, d: simulate.independent_stream(random, accuracy, d, share=0.05),
        "ramp, drifting accuracy": lambda accuracy, d: simulate.ramp_stream(random, accuracy, d),
    }
    header("Design", "Accuracy", "False `better`", "gbstats", "False `non_inferior`", "gbstats")
    for name, make in designs.items():
        for accuracy in ACCURACIES:
            cells = []
            for d in (0.0, -TOLERANCE):
                streams = [make(accuracy, d) for _ in range(runs)]
                cells.append(percent([simulate.shown(simulate.watch_independent(s), d).any() for s in streams]))
                cells.append(" / ".join(percent(np.isfinite(events)) for events in peer("gbstats", streams, d)))
            row(name, str(accuracy), *cells)

    def ours_alone(name, accuracy, watch, count=runs):
        rates = [percent([simulate.shown(watch(d), d).any() for _ in range(count)]) for d in (0.0, -TOLERANCE)]
        row(name, str(accuracy), rates[0], "", rates[1], "")

    for accuracy in ACCURACIES:
        disagreement = min(1 - accuracy, 0.2)
        ours_alone(
            "paired",
            accuracy,
            lambda d, rate=disagreement: simulate.watch_paired(simulate.paired_stream(random, rate - d, d)),
        )
    ours_alone("50/50, 10 looks a minute", 0.9, lambda d: simulate.watch_inside_minutes(designs["50/50"](0.9, d)))
    for name, bets in {
        "effect declared": choose_bets(TOLERANCE, declared_stake(0.01, 0.09, paired=False)),
        "bets for tolerance 0.001": choose_bets(0.001),
    }.items():
        ours_alone(
            f"50/50, {name}", 0.9, lambda d, bets=bets: simulate.watch_independent(designs["50/50"](0.9, d), bets)
        )

    def segments(d):
        return simulate.watch_paired(simulate.paired_stream(random, 0.1, d, 20, (50, LOOKS)), ALPHA / 50)

    ours_alone("paired, any of 50 segments", 0.9, segments, runs // 5)


CASES = {
    "0.90 against 0.91": Case(0.9, 0.01, looks=500),
    "the same, split 95/5": Case(0.9, 0.01, share=0.05, events=2000, looks=120),
    "0.90 against 0.95": Case(0.9, 0.05, events=50, looks=50),
    "0.999 against 0.9995": Case(0.999, 0.0005, events=1000, looks=200),
    "both 0.90, to `non_inferior`": Case(0.9, 0.0, looks=500),
    "0.70 against 0.90": Case(0.7, 0.2, events=2, looks=200),
    "0.900 against 0.901, tolerance 0.001": Case(0.9, 0.001, tolerance=0.001, events=20_000, looks=250),
    "paired, +1 point, 5% disagreement": Case(0.9, 0.01, disagreement=0.05, events=20, looks=350),
    "paired, +10 points, 15% disagreement": Case(0.8, 0.1, disagreement=0.15, events=1, looks=300),
}


def events_to_verdict(random, runs):
    """`plan` is in brackets. gbstats is at the same 5% a side."""
    header("Case", "betawatch", "Effect declared", "gbstats", "Ratios")
    for name, case in CASES.items():
        streams, cells = [case.stream(random) for _ in range(2 * runs)], []
        ours = [np.median([case.events_until(one, declared) for one in streams]) for declared in (False, True)]
        if case.disagreement is None:
            theirs = np.median(peer("gbstats", streams, case.rule(False).margin)[0])
            cells = [median(theirs), ", ".join(f"{one / theirs:.2f}" for one in ours)]
        planned = (f"{median(one)} ({case.planned(declared):,})" for declared, one in enumerate(ours))
        row(name, *planned, *(cells or ["", ""]))


def broken_promises(random, runs):
    """Equal models at 0.9, so that every alert is false."""
    streams = [simulate.independent_stream(random, 0.9) for _ in range(runs // 2)]
    pairs = [simulate.paired_stream(random, 0.1) for _ in range(runs // 2)]
    confidence = np.array([prob_greater(*(stream.cumsum(axis=0).T + 1)) for stream in streams])
    paired = np.array([prob_greater_paired(1, *(stream.cumsum(axis=0).T[:2] + 1), 1) for stream in pairs])

    def better(parts):
        return (decide(Matched(*parts), alpha=ALPHA, tolerance=TOLERANCE).verdict == "better").any()

    def running(stream):
        return np.cumsum(simulate.increments(stream).parts(), axis=1)

    def latest(sums, minutes):
        return sums[:, minutes:] - sums[:, :-minutes]

    def wrong_answers_late(stream):
        return better(running(stream)[:, :-10] + latest(running(stream * [1, 1, 1, 0]), 10))

    header("Rule", "Runs with a false alert")
    row("`confidence` above 0.95, one look at the end", percent(confidence[:, -1] > 0.95))
    for level in (0.95, 0.99, 0.999):
        row(f"`confidence` above {level}, at any look", percent((confidence > level).any(axis=1)))
    row("paired `confidence` above 0.95, at any look", percent((paired > 0.95).any(axis=1)))
    row("verdict, as shipped", percent([better(running(stream)) for stream in streams]))
    row("verdict, each example counted 5 times", percent([better(running(5 * stream)) for stream in streams]))
    weeks = (running(simulate.independent_stream(random, 0.9, looks=7 * 1440)) for _ in range(runs // 5))
    row("verdict, over a sliding hour for a week of minutes", percent([better(latest(sums, 60)) for sums in weeks]))
    row("verdict, the challenger's wrong answers 10 looks late", percent(list(map(wrong_answers_late, streams))))


def drops(random, runs):
    rates = {"10 events an hour": 10, "1,000 an hour": 1000, "10,000 a second": 36_000_000}
    peer_runs, day = max(runs // 100, 1), 24
    header("Traffic", "Accuracy", "False `drop` in 180 days", "ADWIN")
    for name, events in rates.items():
        for pattern in ("steady", "daily cycle", "jitter"):
            errors = (simulate.hourly_error_rates(random, pattern, 180 * day) for _ in range(runs // 5))
            streams = [simulate.hourly_stream(random, rate, events) for rate in errors]
            ours = sum(simulate.first_drop_alarm(*stream) is not None for stream in streams)
            theirs = np.isfinite(peer("adwin", streams[:peer_runs], 0)).sum()
            row(name, pattern, f"{ours} of {len(streams)}", f"{theirs} of {peer_runs}")
    header("Traffic", "Accuracy", "Day", "From 0.90 to", "Median hours to `drop`", "ADWIN")
    falls = [(2, 0.85), (2, 0.8), (20, 0.88), (20, 0.8)]
    for (name, events), pattern, (first_day, accuracy) in product(rates.items(), ("steady", "jitter"), falls):
        start = (first_day - 1) * day
        lost = (np.arange(60 * day) >= start) * (0.9 - accuracy)
        errors = (simulate.hourly_error_rates(random, pattern, lost.size) + lost for _ in range(2 * peer_runs + 1))
        streams = [simulate.hourly_stream(random, rate, events) for rate in errors]
        ours = [simulate.first_drop_alarm(*stream) or np.inf for stream in streams]
        delays = (np.array(ours) + 1 - start, peer("adwin", streams, start) + 1 - start)
        row(name, pattern, str(first_day), f"{accuracy:.2f}", *(median(hours, "missed") for hours in delays))


def promotions(random, runs):
    """The predecessors are at 0.90. A model is watched for 15 days, from its first hour."""
    rates = {"10 events an hour": 10, "1,000 an hour": 1000, "10,000 a second": 36_000_000}
    lines = {"20 days": [480], "1 day": [24], "3 hours": [3], "10 of a day each": list(range(24, 241, 24))}

    def alarms(events, pattern, changes, lost, count):
        for _ in range(count):
            errors = simulate.hourly_error_rates(random, pattern, changes[-1] + lost.size)
            errors[changes[-1] :] += lost
            yield simulate.first_alarm_after_promotion(*simulate.hourly_stream(random, errors, events), changes)

    header("Traffic", "Predecessors", "False `drop`, a tolerance worse", "Median hours to find 0.92 to 0.70 at hour 6")
    worse, fall = np.full(15 * 24, TOLERANCE), np.where(np.arange(5 * 24) < 6, -0.02, 0.2)
    for (name, events), (line, changes) in product(rates.items(), lines.items()):
        patterns = ("steady", "daily cycle", "jitter")
        false = [one is not None for own in patterns for one in alarms(events, own, changes, worse, runs // 20 or 1)]
        delays = np.array([one or np.inf for one in alarms(events, "jitter", changes, fall, 21)]) - 6
        row(name, line, f"{sum(false)} of {len(false)}", median(delays, "missed"))


def other_alerts(random, runs):
    """Each is looked at 50 times, but for the floor's 1,000."""
    runs, looks = runs // 5, 50

    def floor(accuracy):
        right = random.binomial(100, accuracy, LOOKS).cumsum()
        return log_rate_above(100 * np.arange(1, LOOKS + 1) - right, right, 0.1) >= THRESHOLD

    def recently_worse(difference):
        hours = np.vstack([simulate.paired_stream(random, 0.1, d, 1000, looks) for d in (-TOLERANCE, difference)])
        logs = [log_recently_worse(Paired(*hours[: looks + n].T), TOLERANCE) for n in range(1, looks + 1)]
        return np.array(logs) >= THRESHOLD

    def split(share):
        counts = random.multinomial(2000, [share, 1 - share], looks).cumsum(axis=0)
        return np.array([log_split_mismatch(seen, [0.5, 0.5]) for seen in counts]) >= np.log(SPLIT_THRESHOLD)

    def mix(classes, reference, moved):
        shares = 1 / np.arange(1, classes + 1)
        shares /= shares.sum()
        before = dict(enumerate(random.multinomial(reference, shares).tolist()))
        shares[:2] += [-moved, moved]
        counts = random.multinomial(200, shares, looks).cumsum(axis=0).tolist()
        logs = [label_shift(before, dict(enumerate(seen))).log_evidence for seen in counts]
        return np.array(logs) >= np.log(SHIFT_THRESHOLD)

    cases = [
        ("`below_floor` of 0.90", "accuracy 0.88", floor, 0.9, 0.88, 100),
        ("`recently_worse`, paired", "a turn to -5 points", recently_worse, -TOLERANCE, -0.05, 1000),
        ("`split_mismatch` from 50/50", "51/49", split, 0.5, 0.51, 2000),
    ]
    for size in [(5, 20_000), (50, 1000), (1000, 20_000)]:
        name = "`label_shift`, {:,} classes, reference of {:,}".format(*size)
        cases.append((name, "5 points change class", lambda moved, size=size: mix(*size, moved), 0.0, 0.05, 200))
    header("Alert", "False alerts", "Change", "Median events to find it")
    for name, change, watch, normal, changed, events in cases:
        found = (watch(changed) for _ in range(max(runs // 4, 1)))
        delay = median([events * (hits.argmax() + 1) if hits.any() else np.inf for hits in found], "missed")
        row(name, percent([watch(normal).any() for _ in range(runs)]), change, delay)


TABLES = {
    table.__name__: table
    for table in (false_verdicts, events_to_verdict, broken_promises, drops, other_alerts, promotions)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--runs", type=int, default=1000, help="runs a case; the costly cases take a part of them")
    arguments = parser.parse_args()
    if arguments.runs < 5 or not set(arguments.tables) <= set(TABLES):
        parser.error(f"--runs must be 5 or more, and a table one of {', '.join(TABLES)}")
    if not PEERS.exists():
        parser.error("the peers are not installed; `make bench-verdicts` installs them")
    for name in arguments.tables or TABLES:
        TABLES[name](np.random.default_rng(list(TABLES).index(name)), arguments.runs)


if __name__ == "__main__":
    main()
