"""Seeded faults of every kind, between the statements of commits, among three writers and a publisher."""

import json
import random
from collections import Counter
from contextlib import ExitStack, closing, suppress

from sqlalchemy import event

from betawatch.service.publisher import Publisher
from storage.database import Database
from storage.errors import Conflict, Fenced, Unavailable
from storage.ingestion.positions import Move, read_positions
from tests.backups import Backup
from tests.faults.stack import SEED, SOAK
from tests.rig import Rig
from tests.service.test_publisher import outbox

KINDS = {"outage": 3, "deadlock": 3, "crash": 2, "lost answer": 2, "rival": 2, "restore": 1}


class Crash(BaseException):
    pass


class Log(list):
    """Stands for a partition. New names keep coming, since a restore takes back the numbers that they were given."""

    def grow(self, draw):
        age = len(self) // 100
        where = {"experiment": f"e{draw.randint(0, age // 20)}", "segments": {"k": f"s{draw.randint(0, age)}"}}
        models = [f"v{draw.randint(0, age // 5)}" for _ in range(4)]
        self.extend({**where, "model": model, "correct": draw.random() < 0.8} for model in models)
        example = {"experiment": "joined", "example_id": len(self)}
        self.extend({**example, "model": model, "prediction": draw.randrange(2)} for model in "AB")
        self.append({"experiment": "joined", "example_id": len(self) - 2 - 7 * draw.randrange(5), "label": 1})

    def recount(self):
        labelled, found = {own["example_id"] for own in self if "label" in own}, Counter()
        for own in self:
            if "correct" in own or ("model" in own and own["example_id"] in labelled):
                found[own["experiment"], own["model"], bool(own.get("correct", own.get("prediction")))] += 1
        return found


class Writer:
    """Like a consumer, it trusts its own position until a commit fails."""

    def __init__(self, url, log):
        self.database, self._log, self.position = Database(url, durable=False), log, None
        self.rig, self._at_statement = Rig(self.database), None
        self.database.upgrade()
        event.listen(self.database._engine, "before_cursor_execute", self._statement)

    def _statement(self, *_):
        if self._at_statement and next(self._at_statement[0]):
            fault, self._at_statement = self._at_statement[1], None
            fault()

    def step(self, fault=None, statement=0):
        """Gives whether the fault was reached."""
        if self.position is None:
            with self.database.read() as snapshot:
                self.position = next((own.position for own in read_positions(snapshot, "log").values()), 0)
        start, end, self.position = self.position, min(len(self._log), self.position + 300), None
        self._at_statement = fault and (iter([False] * statement + [True]), fault)
        with suppress(Fenced, Unavailable):
            data = json.dumps(self._log[start:end]).encode()
            self.rig.send(data, moves=[Move("log", "0", start or None, end)])
            self.position = end
        was_reached, self._at_statement = not self._at_statement, None
        return was_reached


def raising(error):
    def fault():
        raise error

    return fault


def test_mixed_faults_lose_and_repeat_nothing(database, db_url):
    draw, log, injected, rig = random.Random(SEED), Log(), Counter(), Rig(database)
    writers, publisher, latest = [Writer(db_url, log) for _ in range(3)], Publisher(rig.runtime), {}

    def publish():
        rig.now += 1
        with suppress(Fenced):
            publisher.tick()
        for key, result in outbox(rig).items():
            if result and result != latest.get(key):
                assert result["revision"] > latest.get(key, {"revision": 0})["revision"]
                latest[key] = result

    with ExitStack() as backups:
        backup = backups.enter_context(closing(Backup(db_url)))
        while injected.total() < (1000 if SOAK else 30):
            log.grow(draw)
            [kind], statement = draw.choices(list(KINDS), KINDS.values()), draw.randrange(25)
            writer, rival = draw.sample(writers, 2)
            if kind in ("outage", "deadlock"):
                error = Unavailable("away") if kind == "outage" else Conflict("deadlock")
                injected[kind] += writer.step(raising(error), statement)
            elif kind == "crash":
                try:
                    writer.step(raising(Crash()), statement)
                except Crash:
                    writer.database.close()
                    writers[writers.index(writer)] = Writer(db_url, log)
                    injected[kind] += 1
            elif kind == "lost answer":
                before = writer.position
                writer.step()
                writer.position = before
                injected[kind] += 1
            elif kind == "rival":
                rival.position = None
                injected[kind] += writer.step(rival.step)
            else:
                # Nobody can restore a SQLite file while a transaction writes to it.
                injected[kind] += writer.step(backup.restore, 0 if database.path else statement)
            if draw.random() < 0.2:
                publish()
            if draw.random() < 0.15:
                backups.close()
                backup = backups.enter_context(closing(Backup(db_url)))
    last, last.position = writers[0], None
    while last.position != len(log):
        last.step()
    for writer in writers:
        writer.database.close()
    rig.now += 60
    publish()

    expected = log.recount()
    rows = rig.sql("SELECT experiment, model, failures, successes FROM model_counts")
    assert Counter({(*row[:2], right): row[2 + right] for row in rows for right in (False, True)}) == expected
    for experiment, model, right in expected:
        published = latest[experiment, "all"]["models"][model]
        assert published["successes" if right else "failures"] == expected[experiment, model, right]
    assert (rig.differences(), set(+injected)) == ([], set(KINDS))
    print(f"{len(log):,} events, {dict(injected)}")
