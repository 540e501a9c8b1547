"""What scores, units and kept examples cost, and how quickly a large file is compared."""

import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import polars as pl

from benchmarks import workloads
from benchmarks.lab import heading, row, seconds
from benchmarks.throughput import commit
from benchmarks.workloads import encode

COMMAND = Path(sys.executable).with_name("betawatch")


def features(lab):
    """From JSON to a commit in SQLite, in batches of 50,000. The kinds take turns."""
    draw, count = random.Random(6), lab.sized(500_000)

    def outcome(**fields):
        return encode({"model": draw.choice(["v1", "v2"]), "correct": draw.random() < 0.9, **fields})

    def scores():
        return {"safe": draw.random() < 0.98, "helpful": round(draw.random(), 4), "grade": draw.randint(1, 5) / 5}

    def of_user(user):
        return outcome(model=f"v{1 + user % 2}", example_id=f"{draw.getrandbits(128):032x}", unit_id=f"u{user}")

    with_ids = [event for _, event in workloads.examples(count // 2)]

    def predictions(value):
        """Each with an id, and then their labels."""
        ids = [f"{draw.getrandbits(128):032x}" for _ in range(count // 4)]
        said = [encode({"model": draw.choice(["v1", "v2"]), "example_id": one, "prediction": value()}) for one in ids]
        return said + [encode({"example_id": one, "label": value()}) for one in ids]

    kinds = {
        "Only `correct`": ([outcome() for _ in range(count)], {}),
        "Three scores": ([outcome(scores=scores()) for _ in range(count)], {}),
        "Ids": (with_ids, {}),
        "Ids, `keep_examples = 0`": (with_ids, {"keep_examples": 0}),
        "Ids and late labels, classes": (predictions(lambda: draw.randrange(2)), {}),
        "Ids and late labels, regression": (predictions(lambda: round(draw.gauss(30, 9), 3)), {"task": "regression"}),
        "Ids and units of 10 events": ([of_user(draw.randrange(count // 20)) for _ in range(count // 2)], {}),
    }
    rounds = [[_counted(lab, *kind) for kind in kinds.values()] for _ in range(lab.rounds)]
    heading("Events", "A second", "Bytes an event")
    for name, found in zip(kinds, zip(*rounds, strict=True), strict=True):
        row(name, *(f"{median(own):,.0f}" for own in zip(*found, strict=True)))


def _counted(lab, events, defaults):
    messages = [b"\n".join(chunk) for chunk in workloads.chunks(events, 50_000)]
    with lab.runtime("SQLite", defaults=defaults) as runtime:
        committer = runtime.committer()
        taken = sum(seconds(partial(commit, committer, message)) for message in messages)
        with runtime.database.read() as snapshot:
            size = snapshot.exec_driver_sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            return len(events) / taken, size.scalar() / len(events)


def files(lab):
    """`betawatch compare` on a CSV of two models, less its time on ten rows, against Polars' read and group."""
    draw, count = random.Random(7), lab.sized(1_000_000)
    rows = pl.DataFrame(
        {
            "id": [i // 2 for i in range(count)],
            "model": ["v1", "v2"] * (count // 2),
            "correct": [int(draw.random() < 0.9) for _ in range(count)],
        }
    )
    small, large = Path(lab.folder) / "small.csv", Path(lab.folder) / "large.csv"
    heading("Columns", "betawatch", "Polars", "Start-up")
    for table in (rows.drop("id"), rows):
        table.head(10).write_csv(small)
        table.write_csv(large)
        start, whole = (median(_compared(path) for _ in range(lab.rounds)) for path in (small, large))
        theirs = seconds(lambda: pl.read_csv(large).group_by("model", "correct").len(), lab.rounds)
        row(", ".join(table.columns), *(f"{taken:.3f} s" for taken in (whole - start, theirs, start)))


def _compared(path):
    started = time.perf_counter()
    subprocess.run([COMMAND, "compare", path], capture_output=True, check=True)
    return time.perf_counter() - started
