"""Events a second, beside the peers."""

import sqlite3
from contextlib import ExitStack, closing
from functools import partial
from itertools import count

import httpx
import numpy as np
import psycopg

from benchmarks import workloads
from benchmarks.lab import DATABASES, accepted, peer, race_heading, race_row, rate_between, seconds
from betawatch import prob_greater
from betawatch.results.reading import Query, read_result
from storage.database.tables import digest
from stream.events.fields import Origin

BATCH = 10_000


def _served(lab, kind, topic, total):
    with lab.runtime(kind) as runtime, lab.serve(runtime, topic):
        return rate_between(runtime, total // 10, total)


def bulk(lab):
    """JSON Lines without ids, into SQLite."""
    total = lab.sized(5_000_000)
    race_heading()
    for work, timestamps in (("JSON Lines", False), ("JSON Lines with ISO timestamps", True)):
        lines = list(workloads.outcomes(total, timestamps=timestamps))
        path = lab.folder / "bulk.jsonl"
        path.write_bytes(b"\n".join(lines))
        topic = lab.topic_of(map(b"\n".join, workloads.chunks(lines, 1000)))
        bodies = list(map(b"\n".join, workloads.chunks(lines, 5 * BATCH)))
        ours = {
            "file": partial(_ingested, lab, path, total),
            "HTTP": partial(_posted, lab, bodies, total),
            "Kafka": partial(_served, lab, "SQLite", topic, total),
        }
        lab.race(work, ours, {"json.loads and River": partial(peer, "river", path)})
        lab.kafka.delete_topic(topic)


def _ingested(lab, path, total):
    with lab.runtime("SQLite") as runtime, lab.command(runtime, "ingest", path):
        return rate_between(runtime, total // 10, total)


def _posted(lab, bodies, total):
    with lab.runtime("SQLite") as runtime, lab.command(runtime, "serve").wait_ready() as service:
        with httpx.Client(base_url=service.url, trust_env=False, timeout=60) as client:
            taken = seconds(lambda: [client.post("/v1/events", content=body).raise_for_status() for body in bodies])
        assert accepted(runtime) == total
    return total / taken


def ids(lab):
    """Random ids, two models, late labels and two segment keys, from JSON to the commit."""
    events = list(workloads.examples(lab.sized(500_000)))
    race_heading()
    for kind in DATABASES:
        ours, bare, singly = zip(*(in_turns(lab, kind, events) for _ in range(lab.rounds)), strict=True)
        race_row(kind, "bare look-up and write, in keys", list(zip(ours, bare, strict=True)))
        race_row(kind, "one transaction an event", list(zip(ours, singly, strict=True)))


def commit(committer, message):
    committer.commit(lambda batch: batch.add_json(message, Origin("benchmark", batch.now)))


def in_turns(lab, kind, events):
    """Three rates: ours, and the driver's alone in bulk and singly. They take turns by batch, under the same noise.

    The driver decodes and counts nothing. It looks up the batch's keys, writes 80 bytes to each and commits.
    """
    with ExitStack() as stack:
        own, *others = (stack.enter_context(lab.runtime(kind)) for _ in range(3))
        bare, singly = (stack.enter_context(closing(_bare_connection(other))) for other in others)
        committer, done, taken = own.committer(), np.zeros(3), np.zeros(3)
        for chunk in workloads.chunks(events, BATCH):
            message, keys = b"\n".join(event for _, event in chunk), sorted({digest(key) for key, _ in chunk})
            few = keys[:60]
            done += len(chunk), len(keys), len(few)
            taken += (
                seconds(partial(commit, committer, message)),
                seconds(partial(_look_up_and_write, bare, keys)),
                sum(seconds(partial(_look_up_and_write, singly, [key])) for key in few),
            )
    return done / taken


def _bare_connection(runtime):
    if runtime.database.path:
        connection = sqlite3.connect(runtime.database.path)
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 32768"
        )
    else:
        url = runtime.settings.database.get_secret_value().replace("+psycopg", "")
        connection = psycopg.connect(url, prepare_threshold=None, options="-c enable_seqscan=off")
    connection.execute("CREATE TABLE bare (key bytea PRIMARY KEY, state bytea)")
    return connection


_VERSIONS = count()


def _look_up_and_write(connection, keys):
    state = b"%080d" % next(_VERSIONS)
    replace = "ON CONFLICT (key) DO UPDATE SET state = excluded.state"
    if isinstance(connection, sqlite3.Connection):
        for some in workloads.chunks(keys, 500):
            connection.execute(f"SELECT * FROM bare WHERE key IN ({','.join('?' * len(some))})", some).fetchall()
        connection.executemany(f"INSERT INTO bare VALUES (?, ?) {replace}", [(key, state) for key in keys])
    else:
        connection.execute("SELECT * FROM bare WHERE key = ANY(%b)", [keys]).fetchall()
        connection.execute(f"INSERT INTO bare SELECT unnest(%b), %b {replace}", [keys, state])
    connection.commit()


def statistics(lab):
    """One comparison a call, as the peer works; a whole result includes reading it from SQLite."""
    race_heading()
    for events in (100, 10**4, 10**5, 10**7):
        right = int(events * 0.9), int(events * 0.9) + int(events**0.5 / 3)
        shapes = right[0] + 1, events - right[0] + 1, right[1] + 1, events - right[1] + 1
        ours = {f"{events:,} events a model": lambda shapes=shapes: 1 / seconds(lambda: prob_greater(*shapes), 500)}
        theirs = {"bayesian-testing": partial(peer, "bayesian-testing", "probabs_of_being_best", events)}
        lab.race("Confidence", ours, theirs)
        with lab.runtime("SQLite") as runtime:
            counts = [{"model": f"v{i}", "successes": s, "failures": events - s} for i, s in enumerate(right)]
            commit(runtime.committer(), workloads.encode(counts))
            ours = {f"{events:,} events a model": lambda runtime=runtime: 1 / seconds(partial(report, runtime), 100)}
            theirs = {"bayesian-testing's evaluate": partial(peer, "bayesian-testing", "evaluate", events)}
            lab.race("Whole result", ours, theirs)


def report(runtime, **query):
    with runtime.database.read() as snapshot:
        return read_result(snapshot, "default", runtime.settings, Query(**query), runtime.clock())
