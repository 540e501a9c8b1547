"""How often the estimates' intervals hold and their warnings err, on simulated traffic; their error beside NannyML's.

    python -m benchmarks.estimates [--nannyml PYTHON] [TABLE ...]

Prints Markdown tables. Seeded, so only the times depend on the machine.
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from benchmarks import estimates_streams as simulate
from benchmarks.estimates_streams import HARDER, SURE, USUAL
from benchmarks.verdicts import HERE, header, row
from betawatch.results.reading import Query, read_result
from betawatch.runtime import open_runtime
from betawatch.settings import Settings
from betawatch.stats import estimates
from storage.aggregates.buckets import HOUR
from stream.aggregation.statistics.calibration import CERTAINTY_BINS
from stream.events.fields import Origin

CHUNKS = (1000, 5000, 20_000)
START = 1_767_225_600
RUNS = 10_000


def coverage(arguments):
    random, labels = np.random.default_rng(0), (20, 100, 300, 2000, 100_000)
    header("Model, and pending inputs: intervals that hold (width in points)", *(f"{n:,} labels" for n in labels))
    mixes = {"the same": (USUAL, USUAL), "harder": (USUAL, HARDER), "the same, mostly sure": (SURE, SURE)}
    mixes["far surer"] = HARDER, SURE
    for model, (name, mix) in product(simulate.MODELS, mixes.items()):
        found = (simulate.certainty_coverage(random, model, *mix, n, max(n, 2000), RUNS) for n in labels)
        row(f"{model}, {name}", *map(_held, found))
    blind = (simulate.certainty_coverage(random, "calibrated", USUAL, USUAL, n, 2000, RUNS, 0.05) for n in labels)
    row("5 points worse at unchanged certainty", *map(_held, blind))
    checks = (20, 100, 500, 2000)
    header("True accuracy", *(f"{n:,} checked" for n in checks))
    for accuracy in (0.5, 0.8, 0.95):
        row(f"{accuracy}", *(f"{simulate.audit_coverage(random, accuracy, n, RUNS):.1%}" for n in checks))


def _held(found):
    return f"{found[0]:.1%} ({found[1] * 100:.1f})"


def warnings(arguments):
    random, runs, days = np.random.default_rng(0), 10, 90
    header("Traffic", "Events an hour", "Label delay", f"Runs of {days} days that warn", "Hours to see 86% fall to 81%")
    patterns = ("steady", "nights", "weekends", "noisy days")
    for pattern, (rate, delay) in product(patterns, ((20, 168), (1000, 2), (1000, 168), (10**6, 168))):
        false = [
            simulate.first_warning(*simulate.hours_of_traffic(random, pattern, days, rate), delay) for _ in range(runs)
        ]
        harder = (simulate.hours_of_traffic(random, pattern, 45, rate, harder_from=38) for _ in range(runs))
        hours = np.median([simulate.first_warning(*one, delay, 38 * 24) or np.inf for one in harder]) - 38 * 24
        row(pattern, f"{rate:,}", f"{delay} h", f"{sum(map(bool, false))} of {runs}", f"{hours:g}")
    header("The judge passes wrong answers", "Runs that warn within 1,000 checks a model", "Median checks a model")
    for shares in ((0.3, 0.3), (0.3, 0.8)):
        found = np.array([simulate.checks_until_favour(random, shares) or np.inf for _ in range(1000)])
        row(f"{shares[0]:.0%} and {shares[1]:.0%}", f"{np.isfinite(found).mean():.1%}", f"{np.median(found):g}")


def census(arguments):
    """Both learn from the reference's labels. Those of the later years are held back, and only measure the error."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "peer.npz"
        subprocess.run([arguments.nannyml, HERE / "estimates_peer.py", path, *map(str, CHUNKS)], check=True)
        peer = dict(np.load(path))
    header(
        "Chunk", "Mean error, points", "CBPE's", "Ratio", "Assuming no change", "Intervals that hold",
        "CPU seconds, from JSON through SQLite", "From arrays", "CBPE's, from arrays",
    )  # fmt: skip
    for size in CHUNKS:
        theirs, reference = peer[f"estimates{size}"], peer["reference"]
        chunks = peer["analysis"][: len(theirs) * size].reshape(-1, size, 3)
        truth = (chunks[..., 1] == chunks[..., 2]).mean(axis=1)
        (ours, low, high), seconds = _through_the_database(reference, chunks)
        started = time.process_time()
        direct = _from_arrays(reference, chunks)
        direct_seconds = time.process_time() - started
        np.testing.assert_allclose(ours, direct)
        unchanged = np.mean(reference[:, 1] == reference[:, 2])
        errors = [np.abs(own - truth).mean() * 100 for own in (ours, theirs, unchanged)]
        row(
            f"{size:,}", f"{errors[0]:.3f}", f"{errors[1]:.3f}", f"{errors[0] / errors[1]:.2f}", f"{errors[2]:.3f}",
            f"{np.sum((low <= truth) & (truth <= high))} of {len(truth)}",
            *(f"{one:.2f}" for one in (seconds, direct_seconds, peer[f"seconds{size}"])),
        )  # fmt: skip


def _through_the_database(reference, chunks):
    """Each chunk is an hour of pending predictions, read back as a window."""
    periods = [
        [{"probability": p, "prediction": int(said), "label": int(true)} for p, said, true in reference.tolist()]
    ]
    periods += [
        [{"probability": p, "prediction": int(said), "example_id": f"{k}-{i}"} for i, (p, said, _) in enumerate(own)]
        for k, own in enumerate(chunks.tolist())
    ]
    bodies = [msgspec.json.Encoder().encode_lines([one | {"model": "m"} for one in own]) for own in periods]
    found, started = [], time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        runtime = open_runtime(Settings.model_validate({"database": f"{folder}/census.db"}))
        with closing(runtime.database):
            committer = runtime.committer()
            for hour, body in enumerate(bodies):
                origin = Origin("census", START + hour * HOUR)
                committer.commit(lambda batch, body=body, origin=origin: batch.add_json(body, origin))
                with runtime.database.read() as snapshot:
                    result = read_result(snapshot, "default", runtime.settings, Query(window="30m"), origin.time)
                if estimated := result.models["m"].estimated:
                    found.append((estimated.value, *estimated.interval))
    return np.transpose(found), time.process_time() - started


def _from_arrays(reference, chunks):
    def bins(rows, weights=None):
        certainty = np.where(rows[:, 1], rows[:, 0], 1 - rows[:, 0])
        numbers = np.minimum((certainty * CERTAINTY_BINS + 1e-9).astype(int), CERTAINTY_BINS - 1)
        return np.bincount(numbers, weights, CERTAINTY_BINS)

    right = bins(reference, reference[:, 1] == reference[:, 2])
    calibration = estimates.calibrated(right, bins(reference) - right)
    return estimates.from_certainty(calibration, [bins(own) for own in chunks]).mean


TABLES = {table.__name__: table for table in (coverage, warnings, census)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--nannyml", default=HERE.parent / ".venv-nannyml/bin/python", help="a Python that has it")
    given = parser.parse_args()
    if unknown := set(given.tables) - TABLES.keys():
        parser.error(f"no table {min(unknown)}; choose from {', '.join(TABLES)}")
    for name in given.tables or TABLES:
        TABLES[name](given)
