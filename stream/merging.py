"""Counting one experiment's events: merging them into the stored examples, beside other writers who do the same."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence

from storage import examples
from storage.database import Connection
from storage.database.tables import digest
from storage.due import Known
from storage.errors import Conflict
from storage.experiments import notices
from stream.changes import ExperimentChanges
from stream.events.extras import UNIT
from stream.events.reader import Event
from stream.example import Example, Summary, label_delay, merge, pack, settle, summary, unpack

_SLICE = 80_000  # events
_KINDS = 4000  # of example, that are held before they are handed on


def count_events(transaction: Connection, events: list[Event], changes: ExperimentChanges) -> None:
    for some in _slices(events):
        changes.add_events(_merge_examples(transaction, some, changes))
    _note_left_out(events, changes)
    _note_missing_units(events, changes)


def settle_examples(transaction: Connection, known: Collection[Known], changes: ExperimentChanges) -> None:
    """Bring stored examples under the scheme in force, and give the default label to those for which it is due."""
    catalog, ids = changes.catalog, {digest(own) if isinstance(own, str) else own: own for own in known}
    changed: dict[Summary, int] = defaultdict(int)
    updated, touched = {}, defaultdict(list)
    for key, old in examples.read_states(transaction, catalog.id, ids, lock=True).items():
        if not old:
            continue
        example, own = unpack(old), ids[key]
        before = summary(example)
        if due := settle(example, catalog.definitions.scheme, changes.now):
            changes.due[due].append(own)
        if (after := summary(example)) != before:
            updated[key] = pack(example)
            changed[before] -= 1
            changed[after] += 1
            if isinstance(own, str):
                touched[after].append((own, 0.0))
    examples.update_states(transaction, catalog.id, updated, 0.0)
    changes.add_examples(changed, touched)


def _slices(events: list[Event]) -> list[list[Event]]:
    """Cut a huge batch by ranges of example keys, to bound the states in memory and keep to the order of locks."""
    count = 1 + len(events) // _SLICE
    if count == 1:
        return [events]
    slices: list[list[Event]] = [[] for _ in range(count)]
    for event in events:
        slices[digest(event.example_id or _marker(event))[0] * count // 256].append(event)
    return slices


def _marker(event: Event) -> str:
    # No example_id holds a NUL, so these never meet theirs.
    return f"{event.model}\0{event.event_id}"


def _merge_examples(transaction: Connection, events: Sequence[Event], changes: ExperimentChanges) -> list[Event]:
    """Store the new states and count contribution(new) - contribution(old). Gives the events that count by themselves.

    An event id leaves an empty state. While all its events are unusable, it has a state like an example's.
    """
    catalog, now, scheme = changes.catalog, changes.now, changes.catalog.definitions.scheme
    alone: list[Event] = []
    by_id: dict[str, list[Event]] = defaultdict(list)
    once: dict[bytes, Event] = {}
    for event in events:
        if event.example_id:
            by_id[event.example_id].append(event)
        elif not event.event_id:
            alone.append(event)
        elif event.extras and event.extras.is_unusable:
            by_id[_marker(event)].append(event)
        else:
            once.setdefault(digest(_marker(event)), event)
    merging = dict(zip(map(digest, by_id), by_id.values(), strict=True))
    for key in once.keys() & merging.keys():
        del merging[key]

    # Each example is dropped as soon as it is packed and summed, which keeps the work in the processor's cache.
    changed: dict[Summary, int] = defaultdict(int)
    conflicts: set[tuple[str, int]] = set()
    touched: dict[Summary, list[tuple[str, float]]] = defaultdict(list)
    delays = [0] * len(notices.DELAY_BOUNDS)
    must_settle = scheme.generation > 0

    def merged(example: Example, own: list[Event], n: int) -> bytes:
        had_label = example.label is not None
        merge(example, own, catalog, conflicts)
        if example.label is not None and not had_label and (delay := label_delay(example)) is not None:
            delays[bisect_left(notices.DELAY_BOUNDS, delay, hi=len(delays) - 1)] += n
        if must_settle and (due := settle(example, scheme, now)):
            changes.due[due].append(own[0].example_id)
        after = summary(example)
        changed[after] += n
        touched[after].append((own[0].example_id, own[0].time))
        if len(changed) >= _KINDS:
            changes.add_examples(changed, touched)
            changed.clear()
            touched.clear()
        return pack(example)

    # A row that does not exist cannot be locked. So insert the new ones, and merge again where another writer won.
    seen = examples.read_states(transaction, catalog.id, [*merging, *once])
    inserted = {key: b"" for key in once if key not in seen}
    for key, own in merging.items():
        if key not in seen:
            inserted[key] = merged(Example({}, {}), own, own[0].weight)
    lost = examples.insert_states(transaction, catalog.id, inserted, now)
    for key in lost:
        if state := inserted.pop(key):
            changed[summary(unpack(state))] -= 1
    alone += [event for key, event in once.items() if key in inserted]

    known = {key: state for key, state in seen.items() if state}
    locked = examples.lock_states(transaction, catalog.id, known, lost)
    if len(locked) < len(known) + len(lost):
        raise Conflict("an example expired while its events were being merged")
    updated = {}
    for key, old in locked.items():
        if not old:
            continue
        example = unpack(old)
        changed[summary(example)] -= 1
        if key in once:
            updated[key] = b""
            alone.append(once[key])
        elif (new := merged(example, merging[key], 1)) != old:
            updated[key] = new
    examples.update_states(transaction, catalog.id, updated, now)

    changes.add_examples(changed, touched)
    keys = {number: key for key, number in catalog.keys.items()} if conflicts else {}
    changes.notices.update((notices.SEGMENTS_CONFLICT, keys[key]) for _, key in conflicts)
    for bound, n in zip(notices.DELAY_BOUNDS, delays, strict=True):
        if n:
            changes.notices[notices.LABEL_DELAYS, str(bound)] += n
    return alone


def _note_missing_units(events: Sequence[Event], changes: ExperimentChanges) -> None:
    for event in [event for event in events if event.user_field and event.model]:
        if (extras := event.extras) and (UNIT in extras.values or not (extras.has_outcome or extras.scores)):
            continue
        if outcomes := (event.successes + event.failures) * event.weight:
            key = notices.USERS_REPEAT, event.user_field
            changes.notices[key] += outcomes
            changes.latest[key] = max(event.time, changes.latest.get(key, event.time))


def _note_left_out(events: Sequence[Event], changes: ExperimentChanges) -> None:
    definitions, noted = changes.catalog.definitions, changes.notices
    for event in events:
        if not (extras := event.extras):
            continue
        for field in extras.left_out:
            noted[notices.FIELD_UNUSABLE, field] += event.weight
        for name in extras.scores:
            if name not in definitions.scores:
                noted[notices.TOO_MANY_METRICS, name] += event.weight
        if extras.metric not in ("", "accuracy") and definitions.named(extras.metric, changes.catalog.rules) is None:
            noted[notices.METRIC_UNDECLARED, extras.metric] += event.weight
