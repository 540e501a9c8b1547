"""What counting costs, from JSON to the commit, beside another version of betawatch.

This file also runs by itself inside that version's source, so it uses only what every release has.
"""

import gc
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

BEFORE = os.environ.get("BENCH_BEFORE", "3971504")  # release 0.2.0
ROOT = Path(__file__).parents[1]
SIZE = {
    "SQLite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "PostgreSQL": "SELECT pg_database_size(current_database())",
}


def counting(lab):
    """CPU time of betawatch and its database. The two versions take turns by batch, so they share any noise."""
    from benchmarks import workloads
    from benchmarks.lab import DATABASES, heading, row

    before = lab.folder / "before"
    before.mkdir(exist_ok=True)
    archive = subprocess.run(["git", "archive", BEFORE], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=before, input=archive, check=True)
    kinds = {  # each with its events to a batch and to an example
        "Ids and late labels": ((event for _, event in workloads.examples(lab.sized(1_500_000))), 50_000, 3),
        "Ids and units of 10 events": (workloads.of_units(lab.sized(500_000)), 50_000, 1),
        "20 models, 16 keys of 1,000 values": (workloads.wide(lab.sized(250_000)), 50_000, 20),
        "Two scores, no ids": (workloads.scored(lab.sized(1_000_000)), 50_000, 1),
        "Only `correct`, no ids": (workloads.outcomes(lab.sized(2_000_000)), 50_000, 1),
    }
    heading("Events", "Database", "µs an event", f"At {BEFORE}", "Times as fast", "Bytes an example", f"At {BEFORE}")
    for name, (events, size, each) in kinds.items():
        chunks = list(workloads.chunks(events, size))
        count = sum(map(len, chunks))
        for kind in DATABASES if "no ids" not in name else DATABASES[:1]:
            (ours, our_bytes), (theirs, their_bytes) = _in_turns(lab, kind, (ROOT, before), chunks)
            times = (f"{own / count * 1e6:.3g}" for own in (ours, theirs))
            row(
                name,
                kind,
                *times,
                f"{theirs / ours:.1f}",
                *(f"{own * each / count:,.0f}" for own in (our_bytes, their_bytes)),
            )


def _in_turns(lab, kind, sources, chunks):
    with ExitStack() as stack:
        workers = []
        for source in sources:
            command = [sys.executable, __file__, stack.enter_context(lab.empty_database(kind)), kind]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            workers.append(stack.enter_context(subprocess.Popen(command, cwd=source, **pipes)))
        for chunk in chunks:
            for worker in workers:
                worker.stdin.write(b"\t".join(chunk) + b"\n")
                worker.stdin.flush()
                worker.stdout.readline()
        return [json.loads(worker.communicate()[0]) for worker in workers]


def _count(url, kind):
    """Commit each line of stdin as a batch, then print the CPU time that it took, and the bytes that it added."""
    sys.path[0] = os.getcwd()
    from storage.database import Database
    from stream import commit

    origin = sys.modules[commit.Batch.__module__].Origin
    gc.set_threshold(100_000, 20, 20)  # as the betawatch command does
    with closing(Database(url)) as database:

        def ask(query):
            with database.read() as snapshot:
                return snapshot.exec_driver_sql(query).scalar()

        def cpu():
            server = backend and int(Path(f"/proc/{backend}/schedstat").read_text().split()[0]) / 1e9
            return time.process_time() + server

        committer, taken, empty = commit.Committer(database), 0.0, ask(SIZE[kind])
        backend = kind == "PostgreSQL" and ask("SELECT pg_backend_pid()")
        for line in sys.stdin.buffer:
            message, started = line.replace(b"\t", b"\n"), cpu()
            committer.commit(lambda batch, own=message: batch.add_json(own, origin("benchmark", batch.now)))
            taken += cpu() - started
            print(flush=True)
        print(json.dumps([taken, ask(SIZE[kind]) - empty]))


if __name__ == "__main__":
    _count(*sys.argv[1:])
