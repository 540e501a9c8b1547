"""The watcher looks at what is due, within a budget, and commits each change together with its messages."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from betawatch.alerts.changes import CHECKS, changes_of, withdrawal
from betawatch.alerts.delivery.outbox import expire_messages, queue_acknowledgements, queue_messages
from betawatch.alerts.incidents import with_incidents
from betawatch.alerts.kind import Look, Scope
from betawatch.alerts.recollection import Recollection
from betawatch.alerts.schedule import SEGMENTS_A_LOOK, Job, Options, Schedule
from betawatch.experiments.layers import read_options
from betawatch.experiments.subjects import read_segments, read_subjects
from betawatch.formats import printable
from betawatch.runtime import Runtime
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL
from storage.errors import Fenced, Unavailable
from storage.experiments import names
from storage.experiments.names import segment_counts
from storage.publishing import alerts
from storage.publishing.alerts import SERVICE, Alert, NoteKey
from storage.publishing.leases import Lease

log = logging.getLogger(__name__)

_KEEP_RESOLVED = 90 * DAY
_BULK = 100  # experiments to a snapshot


class Watcher:
    """All that it must not lose is in the database, so any publisher's watcher can carry on from another's."""

    def __init__(self, runtime: Runtime, budget: float | None = None, recollection: Recollection | None = None) -> None:
        """`budget` is the seconds that a tick should take; each class of look gets at least one turn regardless."""
        self._runtime = runtime
        self._budget = max(0.25, runtime.settings.interval / 5) if budget is None else budget
        self._recollection = recollection or Recollection(runtime)
        self._schedule = Schedule()
        self._lease: Lease | None = None
        self._ticked = self._watching_since = self._tidied = float("-inf")
        self._firing: dict[int, dict[str, Alert]] = {}  # by owner, then id
        self._segments: dict[int, tuple[int, int]] = {}  # by experiment: its version, and its number of segments then
        self._acknowledged: set[str] = set()  # the alerts whose acknowledgement the receivers' queues have
        self._faults: set[tuple[str, tuple[int, ...]]] = set()

    def tick(self, lease: Lease) -> None:
        """Raises `Fenced` if another publisher has taken over, and `Unavailable` while the database is away."""
        started, settings, now = time.monotonic(), self._runtime.settings, self._runtime.clock()
        self._recollection.refresh()
        if lease != self._lease:
            self._schedule, self._segments = Schedule(), {}
        # Counts that have gone back would end the alerts that they will soon raise again.
        is_behind = self._recollection.is_behind
        if lease != self._lease or now - self._ticked > 3 * settings.interval + MINUTE:
            self._watching_since = now
        experiments, options = self._survey(lease)
        self._lease, self._ticked = lease, now
        versions = {experiment.id: experiment.version for experiment in experiments}
        by_owner = {SERVICE: settings.defaults} | {one.id: options[one.name] for one in experiments}
        void = [
            alert._replace(resolved=now, resolution=reason)
            for owner, own in self._firing.items()
            for alert in own.values()
            if not is_behind and (reason := withdrawal(alert, by_owner.get(owner)))
        ]
        self._commit(lease, void, {})
        self._pass_on_acknowledgements(lease, now)
        if now - self._tidied >= HOUR:
            self._tidy(lease, versions, now)

        schedule, segments = self._schedule, {owner: n for owner, (_, n) in self._segments.items()}
        # Each class may work until its share of the budget is gone, and leaves the rest to the next.
        for share, jobs in (
            (0.0, [Job(Scope.SERVICE)]),
            (0.6, schedule.in_bulk(Scope.TOTALS, experiments, options, now, _BULK)),
            (0.75, schedule.in_bulk(Scope.PULSE, experiments, options, now, 2 * _BULK)),
            (1.0, schedule.one_by_one(experiments, segments, options, now)),
        ):
            for job in () if is_behind and share else jobs:
                self._run_apart(lease, job, CHECKS)
                schedule.done(job, versions, now)
                if time.monotonic() - started >= share * self._budget:
                    break
        self._recollection.refresh()

    def _survey(self, lease: Lease) -> tuple[list[names.Experiment], Options]:
        with self._runtime.database.read() as snapshot:
            lease.era.confirm(snapshot)
            experiments, known = names.all_experiments(snapshot), self._segments
            changed = {one.id for one in experiments if one.id not in known or known[one.id][0] != one.version}
            counted = segment_counts(snapshot, changed)
            firing = alerts.find_alerts(snapshot, firing=True)
            options = read_options(snapshot, [one.name for one in experiments], self._runtime.settings)
        self._segments = {
            one.id: (one.version, counted.get(one.id, 0)) if one.id in changed else known[one.id] for one in experiments
        }
        self._firing = defaultdict(dict)
        for alert in firing:
            self._firing[alert.owner][alert.id] = alert
        return experiments, options

    def _run_apart(self, lease: Lease, job: Job, kinds: Collection[str]) -> None:
        """Run a job such that a fault in one experiment or kind silences no other."""
        try:
            self._commit(lease, *self._look(job, kinds))
        except (Unavailable, Fenced):
            raise
        except Exception:
            if len(job.experiments) > 1:
                half = len(job.experiments) // 2
                for some in (job.experiments[:half], job.experiments[half:]):
                    self._run_apart(lease, job._replace(experiments=some), kinds)
            elif len(kinds) > 1:
                for kind in kinds:
                    if job.scope in CHECKS[kind].scopes:
                        self._run_apart(lease, job, [kind])
            elif (fault := (min(kinds), job.experiments)) not in self._faults:
                self._faults.add(fault)
                log.exception("cannot check for %s alerts (experiment ids: %s)", *fault)

    def _look(self, job: Job, kinds: Collection[str]) -> tuple[list[Alert], dict[NoteKey, bytes]]:
        runtime = self._runtime
        with runtime.database.read() as snapshot:
            subjects = read_subjects(snapshot, names.all_experiments(snapshot, job.experiments), runtime.settings)
            if job.experiments and not subjects:
                return [], {}
            segments: Mapping[int, str | None] = {OVERALL: None}
            every_segment = {}
            if job.scope is Scope.SEGMENTS:
                every_segment = read_segments(snapshot, job.experiments[0])
                segments = dict(list(every_segment.items())[job.part * SEGMENTS_A_LOOK :][:SEGMENTS_A_LOOK])
            now = runtime.clock()
            look = Look(snapshot, runtime.settings, now, self._watching_since, subjects, segments, every_segment)
            owners = [subject.experiment.id for subject in subjects] or [SERVICE]
            firing = [alert for owner in owners for alert in self._firing[owner].values()]
            changes = [alert for kind in kinds for alert in changes_of(look, job.scope, kind, firing)]
        return changes, look.changed_notes

    def _commit(self, lease: Lease, changes: Sequence[Alert], notes: Mapping[NoteKey, bytes]) -> None:
        if not changes and not notes:
            return
        runtime = self._runtime
        owners = {alert.owner for alert in changes}
        changes = with_incidents(changes, [alert for owner in owners for alert in self._firing[owner].values()])
        with runtime.database.write() as transaction:
            now = runtime.clock()
            # A deposed watcher stops here, so no alert fires twice.
            lease.hold(transaction, now)
            alerts.save_alerts(transaction, changes)
            alerts.save_notes(transaction, notes)
            queue_messages(transaction, changes, runtime.settings, now)
        for alert in changes:
            if alert.resolved is None:
                self._firing[alert.owner][alert.id] = alert
            else:
                del self._firing[alert.owner][alert.id]
            state, place = "resolved" if alert.resolution else "firing", alert.experiment or "the service"
            log.info("%s", printable(f"alert {alert.kind} {state} in {place}: {alert.resolution or alert.message}"))

    def _pass_on_acknowledgements(self, lease: Lease, now: float) -> None:
        """Whoever acknowledges may not know the receivers. Passing one on twice, as after a restart, sends nothing."""
        every = [alert for own in self._firing.values() for alert in own.values() if alert.acknowledged is not None]
        new = [alert for alert in every if alert.id not in self._acknowledged]
        ended = []
        if new or any((alert.acknowledged_until or math.inf) <= now for alert in every):
            with self._runtime.database.write() as transaction:
                lease.hold(transaction, now)
                ended = alerts.end_acknowledgements(transaction, now)
                queue_acknowledgements(transaction, [*new, *ended], self._runtime.settings, now)
        self._acknowledged = {alert.id for alert in every} - {alert.id for alert in ended}

    def _tidy(self, lease: Lease, experiments: Collection[int], now: float) -> None:
        with self._runtime.database.write() as transaction:
            lease.hold(transaction, now)
            alerts.expire_alerts(transaction, now - _KEEP_RESOLVED)
            expire_messages(transaction, self._runtime.settings, now)
        self._schedule.keep_only(experiments)
        self._faults.clear()
        self._tidied = now
