"""A topic under load, a database, and `betawatch serve` processes to break. SOAK=1 selects the long version."""

import os
import random
from contextlib import suppress

from storage.database import Database
from storage.errors import Unavailable
from storage.ingestion.positions import read_gaps
from tests.faults.traffic import Traffic, recount
from tests.kafka.rig import counts, offsets, published, stored, write_config
from tests.servers import wait_until

SOAK = os.environ.get("SOAK") == "1"
SEED = int(os.environ.get("SOAK_SEED", "1"))
ROUNDS = 5 if SOAK else 1


class Stack:
    def __init__(self, kafka, url, spawn, folder):
        self.kafka, self.url, self.database = kafka, url, Database(url)
        self.topic = kafka.create_topic(partitions=4)
        self.traffic = Traffic(kafka, self.topic, seed=SEED, rate=2000 if SOAK else 1000)
        self.rng = random.Random(SEED)
        self.services = []
        self._spawn, self._folder = spawn, folder

    def serve(self, *roles, url=None, group=None):
        """Start a process, with every role unless some are named."""
        group = group or self.topic
        config = write_config(self._folder, self.kafka, self.topic, name=f"{len(self.services)}.toml", group_id=group)
        flags = [flag for role in roles for flag in ("--role", role)]
        self.services.append(self._spawn("serve", "--config", config, "--db", url or self.url, *flags))
        return self.services[-1]

    def members(self):
        return self.kafka.members(self.topic)

    def progress(self):
        """Wait until more records have been counted."""
        before = wait_until(self._offsets, 90, explain=self._logs)
        wait_until(lambda: self._offsets() > before, 90, explain=self._logs)

    def catch_up(self):
        """Wait for the counts to equal the recount. The traffic must be still."""
        expected = recount(self.traffic.sent)

        def found():
            return {experiment: counts(self.database, experiment) for experiment in expected}

        wait_until(lambda: found() == expected, 120, explain=lambda: f"{found()} is not {expected}\n{self._logs()}")
        return expected

    def check(self, *, gaps=0):
        """The end of every fault: exact counts in SQL and on the output topic, a clean stop and a clean `db verify`."""
        expected = self.catch_up()
        assert expected["plain"] and expected["joined"]
        verify = self._spawn("db", "verify", "--db", self.url)
        wait_until(lambda: {name: published(self.kafka, self.topic, name) for name in expected} == expected, 90)
        running = [service for service in self.services if service.running]
        assert [service.stop() for service in running] == [0] * len(running)
        assert {experiment: counts(self.database, experiment) for experiment in expected} == expected
        assert len(stored(self.database, read_gaps)) == gaps
        assert verify.wait(300) == 0, verify.log
        assert [service.log for service in self.services if "Traceback" in service.log] == []
        print(f"{len(self.traffic.sent):,} events, {len(self.services)} processes")

    def _offsets(self):
        with suppress(Unavailable):
            return offsets(self.database, self.topic)
        return 0

    def _logs(self):
        return "\n".join(service.log[-2000:] for service in self.services[-3:])


def wait_not_ready(service, naming):
    """The service says on /readyz what it is waiting for, and is still alive."""

    def says_so():
        response = service.get("/readyz")
        return response is not None and response.status_code == 503 and naming in response.text

    service.wait_until(says_so)
    assert service.get("/healthz").status_code == 200
