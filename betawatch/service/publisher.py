"""The publisher: results of the experiments that changed, to SQL, the log and the outbox for Kafka."""

import logging
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from betawatch.client.result import Result
from betawatch.experiments.changes import record_file
from betawatch.experiments.subjects import Subject, read_subjects
from betawatch.results.reading import ALL, View, read_results, span_of
from betawatch.results.sentences import log_line
from betawatch.runtime import Runtime
from betawatch.service import checkpointing
from betawatch.service.rolling import Roller
from betawatch.service.turns import Turns
from betawatch.settings import Settings
from storage.aggregates.buckets import LATEST, MINUTE, OVERALL, floor
from storage.database import Connection
from storage.errors import Fenced, StorageError
from storage.experiments import names
from storage.experiments.names import Experiment
from storage.publishing import leases, published
from storage.publishing.leases import Lease
from storage.publishing.published import Publication, Row
from stream.maintenance.recount import PUBLISHER, catch_up

log = logging.getLogger(__name__)

_STUCK = 300.0  # seconds without a finished step, after which another publisher may as well try
_SLOW = 60.0  # seconds without one, after which this process is not ready
_RENEWALS = 50  # experiments whose checkpoints one round may renew
_RENEWAL_AGE = 60


class Publisher:
    """Of several publishers on one database, only the holder of the lease works."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._holder = secrets.token_hex(8)
        self.lease: Lease | None = None
        self._recorded: Settings | None = None
        self._turns = Turns()
        self._roller = Roller(runtime)
        self._stepped = time.monotonic()
        self._is_working = False
        self._deposed: deque[float] = deque(maxlen=3)  # when, since its last whole round
        self._published: dict[int, tuple[int, int]] = {}  # by experiment: at which version, and until when that holds
        self._renewed: dict[int, tuple[float, int]] = {}  # by experiment: when, and at which version
        self._said: dict[tuple[str, str], int] = {}  # the revision, by experiment and window

    @property
    def problem(self) -> str | None:
        """Why results are not going out although no round has failed, or None."""
        if self._is_working and time.monotonic() - self._stepped > _SLOW:
            return f"it has been at one step of its round for over {_SLOW:g} seconds"
        if sum(time.monotonic() - when < _STUCK for when in list(self._deposed)) == self._deposed.maxlen:
            return "it keeps losing its lease within a round; check that the publishers' clocks agree"
        return None

    def tick(self, budget: float = math.inf) -> int:
        """One round. Returns the number of new results. Raises `Fenced` if another publisher took over meanwhile.

        What has not had its turn after `budget` seconds is left for the next round.
        """
        started = time.monotonic()
        if (lease := self._acquire()) is None:
            return 0
        with self._renewing(lease):
            self._catch_up(started + lease.seconds / 6)
            self._roller.tick(lease, max(budget / 2, 1.0))
            with self._runtime.database.read() as snapshot:
                lease.era.confirm(snapshot)
                experiments = names.all_experiments(snapshot)
                new = [one.id for one in experiments if one.id not in self._turns]
                models = names.read_names(snapshot, new, names.MODEL)
            self._turns.admit({one: len(models[one]) for one in new}, time.monotonic())
            count = self._publish_due(lease, experiments, budget)
            self._renew_checkpoints(experiments, time.monotonic() + budget / 5)
        return count

    def resign(self) -> None:
        """Let another publisher take over without waiting for the lease to end."""
        if lease := self.lease:
            self.lease = None
            with self._runtime.database.write() as transaction:
                lease.release(transaction)

    def _acquire(self) -> Lease | None:
        runtime, settings, previous = self._runtime, self._runtime.settings, self.lease
        with runtime.database.write() as transaction:
            term = max(3 * settings.interval, 3.0) * runtime.speed
            lease = leases.acquire(transaction, PUBLISHER, self._holder, term, runtime.clock())
            if lease and lease != previous:
                self._begin_term(transaction)
            if lease and (lease != previous or settings is not self._recorded):
                record_file(transaction, settings, runtime.clock())
        self.lease, self._recorded, self._stepped = lease, settings, time.monotonic()
        return lease

    @contextmanager
    def _renewing(self, lease: Lease) -> Iterator[None]:
        """Keep the lease from another thread, since a single step may outlast it."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(lease.seconds / 4):
                if time.monotonic() - self._stepped < _STUCK:
                    # The round meets the same error at its next write, and reports it.
                    with suppress(Fenced, StorageError), self._runtime.database.write() as transaction:
                        lease.hold(transaction, self._runtime.clock())

        thread = threading.Thread(target=renew, name="lease", daemon=True)
        thread.start()
        self._is_working = True
        try:
            yield
            self._deposed.clear()
        except Fenced:
            self._deposed.append(time.monotonic())
            raise
        finally:
            self._is_working = False
            ended.set()
            thread.join()

    def _begin_term(self, transaction: Connection) -> None:
        # The output topic may be new, the last publisher may have died while sending, or the database gone back.
        published.outdate_all(transaction)
        self._published.clear()
        self._renewed.clear()
        # The topic may hold results of which the database has lost every trace.
        stored, now = published.read_revisions(transaction, {name for name, _ in self._said}), self._runtime.clock()
        tombstones = [
            Publication(name, period, published.next_revision(revision, now), None, None)
            for (name, period), revision in self._said.items()
            if not stored[name].get(period, (0, None))[1]
        ]
        published.publish(transaction, tombstones, now)

    def _catch_up(self, deadline: float) -> None:
        """Adopt changed definitions, give default labels and recount. The next round goes on where this one stops."""
        with self._runtime.database.read() as snapshot:
            experiments, now = names.all_experiments(snapshot), self._runtime.clock()
        for _ in catch_up(
            self._runtime.committer(), [one.id for one in experiments if self._is_due(one, now)], leading=True
        ):
            if time.monotonic() > deadline:
                return

    def _is_due(self, experiment: Experiment, now: float) -> bool:
        """A change of counts or of settings raises the version."""
        version, holds_until = self._published.get(experiment.id, (None, 0))
        return version != experiment.version or now >= holds_until

    def _publish_due(self, lease: Lease, experiments: Sequence[Experiment], budget: float) -> int:
        now, started, count = self._runtime.clock(), time.monotonic(), 0
        due = {one.id: one for one in experiments if self._is_due(one, now)}
        for group in self._turns.groups(list(due), started, budget):
            began = time.monotonic()
            count += self._publish_apart(lease, [due[one] for one in group])
            self._stepped = time.monotonic()
            self._turns.took(group, self._stepped - began, self._stepped)
            if self._stepped - started >= budget:
                break
        return count

    def _publish_apart(self, lease: Lease, experiments: Sequence[Experiment]) -> int:
        """Publish a group, such that a fault in one experiment's figures does not silence the others."""
        try:
            return self._publish(lease, [experiment.id for experiment in experiments])
        except (ArithmeticError, LookupError, ValueError):
            if len(experiments) > 1:
                return sum(self._publish_apart(lease, [experiment]) for experiment in experiments)
            log.exception("no result for experiment %r", experiments[0].name)
            return 0

    def _publish(self, lease: Lease, ids: Sequence[int]) -> int:
        runtime = self._runtime
        with runtime.database.read() as snapshot:
            now = runtime.clock()
            subjects = read_subjects(snapshot, names.all_experiments(snapshot, ids), runtime.settings)
            views = [
                View(subject, window, span_of(subject, OVERALL, window, None, now))
                for subject in subjects
                for window in dict.fromkeys([ALL, *subject.options.windows])
            ]
            results = read_results(snapshot, views, runtime.settings, now)
        with runtime.database.write() as transaction:
            # A deposed publisher stops here, so its older figures never replace its successor's.
            lease.hold(transaction, runtime.clock())
            live = published.still_live(transaction, ids)
            kept = [result for view, result in zip(views, results, strict=True) if view.subject.experiment.id in live]
            revisions = published.read_revisions(transaction, {result.experiment for result in kept})
            publications = list(_publications(kept, revisions, now))
            published.publish(transaction, publications, now)
        self._published |= {one.experiment.id: (one.experiment.version, _holds_until(one, now)) for one in subjects}
        self._said |= {(one.experiment, one.period): one.revision for one in publications}
        for result in kept:
            if result.revision:
                log.info("%s", log_line(result))
        return len(publications)

    def _renew_checkpoints(self, experiments: Sequence[Experiment], deadline: float) -> None:
        now = self._runtime.clock()
        last = {one.id: self._renewed.get(one.id, (-math.inf, -1)) for one in experiments}
        versions = {one.id: one.version for one in experiments}
        due = [one for one, (when, version) in last.items() if when <= now - _RENEWAL_AGE and version != versions[one]]
        for group in self._turns.groups(sorted(due, key=last.__getitem__)[:_RENEWALS], time.monotonic(), math.inf):
            self._renewed |= {one: (now, versions[one]) for one in group}
            checkpointing.renew(self._runtime, group)
            if time.monotonic() > deadline:
                return


def _holds_until(subject: Subject, now: float) -> int:
    """Windows and `label_delay` move on with the clock, traffic or not."""
    return floor(now, MINUTE) + MINUTE if subject.options.windows or subject.options.label_delay else LATEST


def _publications(
    results: Sequence[Result], revisions: Mapping[str, Mapping[str, tuple[int, bytes | None]]], now: float
) -> Iterator[Publication]:
    """The results that say something new, each given its revision, and tombstones for windows no longer configured."""
    for result in results:
        revision, said = revisions[result.experiment].get(result.window, (0, None))
        if (fingerprint := _fingerprint(result)) != said:
            result.revision = published.next_revision(revision, now)
            rows = [
                Row(
                    one.baseline,
                    one.challenger,
                    one.confidence,
                    one.paired.confidence if one.paired else None,
                    one.verdict,
                )
                for one in result.comparisons
            ]
            yield Publication(
                result.experiment, result.window, result.revision, fingerprint, msgspec.json.encode(result), rows
            )
    current = {(result.experiment, result.window) for result in results}
    for experiment, periods in revisions.items():
        for period, (revision, said) in periods.items():
            if said and (experiment, period) not in current:
                yield Publication(experiment, period, published.next_revision(revision, now), None, None)


def _fingerprint(result: Result) -> bytes:
    content = replace(result, as_of="")
    counts = [own.count for metric in result.metrics.values() for own in metric.models.values()]
    if not any(counts) and not any(model.pending for model in result.models.values()):
        content = replace(content, start=None, until=None)  # an empty window that moves on is no news
    return blake2b(msgspec.json.encode(content), digest_size=16).digest()
