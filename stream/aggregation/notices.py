"""What went amiss or is worth knowing while events were counted, for the warnings on a result. No I/O."""

from collections import Counter

import numpy as np

from storage.arrays import Ints, run_starts, sorted_runs
from storage.experiments import notices
from stream.aggregation.catalog import Catalog
from stream.aggregation.draft import number_of
from stream.events.columns import Columns
from stream.events.fields import USER_FIELDS
from stream.events.reader import Says
from stream.state.examples import Examples
from stream.state.slots import (
    COPIES,
    EXAMPLE,
    FILED,
    LABEL,
    MICROSECONDS,
    MODEL,
    NONE,
    OUTCOME,
    SLOT,
    TIME,
    VALUE,
    States,
)


class Notices:
    """Those of one experiment in one transaction, by (code, subject)."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.latest: dict[tuple[str, str], float] = {}  # for some, the time of their latest event

    def about_events(self, events: Columns, catalog: Catalog) -> None:
        if any(kind.left_out for kind in events.kinds.values):
            for kind, n in zip(events.kinds.values, np.bincount(events.kinds.codes).tolist(), strict=True):
                for field in () if kind.continues else kind.left_out:
                    self.counts[notices.FIELD_UNUSABLE, field] += n
        if (names := events.score_names).values:
            number, weights = number_of(catalog.definitions, catalog.rules), events.weight.repeat(events.scores_each)
            for name, n in zip(names.values, np.bincount(names.codes, weights).tolist(), strict=True):
                if number(name) is None:
                    self.counts[notices.TOO_MANY_METRICS, name[0]] += int(n)
        if events.texts.keys() & USER_FIELDS:
            self._about_users(events, catalog)

    def about_examples(self, examples: Examples) -> None:
        if examples.lacks_positive.any():
            unknown = np.unique(examples.example[examples.lacks_positive])
            self.counts[notices.POSITIVE_UNKNOWN, ""] += int(examples.weight[unknown].sum())

    def about_merge(self, old: States, added: Ints, event: Ints, new: States, catalog: Catalog) -> None:
        """`event` has the row of the event that filled each of the `added` slots."""
        if (added[SLOT] == LABEL).any():
            self._about_delays(old, new)
        if (added[SLOT] < 0).any() and new.models.max() > 1:
            keys = {number: key for key, number in catalog.keys.items()}
            for slot in _contradicted(old, added, event).tolist():
                self.counts[notices.SEGMENTS_CONFLICT, keys.get(-slot, "")] += 1

    def _about_users(self, events: Columns, catalog: Catalog) -> None:
        is_left = events.kinds.spread(kind.says <= Says.SCORES for kind in events.kinds.values) * events.weight > 0
        is_left &= ~events.has("unit_id") & ~events.has(catalog.rules.unit or "")
        for field in USER_FIELDS:
            if (is_named := is_left & events.has(field)).any():
                self.counts[notices.USERS_REPEAT, field] += int(events.weight[is_named].sum())
                self.latest[notices.USERS_REPEAT, field] = float(events.time[is_named].max())
                is_left &= ~is_named

    def _about_delays(self, old: States, new: States) -> None:
        """How long after a prediction that waited for it each example's first label was given."""
        labelled = np.where(_label_times(old) == NONE, _label_times(new), NONE)
        example, _, _, time, value = new.slots.compress(new.slots[SLOT] == OUTCOME, axis=1)
        waited = (value & 3 == Says.PREDICTION) & (time <= labelled[example])
        firsts = run_starts(example[None, waited])
        example, time = example[waited][firsts], time[waited][firsts]
        bounds = np.searchsorted(notices.DELAY_BOUNDS[:-1], (labelled[example] - time) / MICROSECONDS)
        for bound, n in zip(notices.DELAY_BOUNDS, np.bincount(bounds, new.headers[COPIES][example] + 1), strict=False):
            if n:
                self.counts[notices.LABEL_DELAYS, str(bound)] += int(n)


def _label_times(states: States) -> Ints:
    times, is_label = np.full(len(states), NONE), (states.slots[SLOT] == LABEL) & (states.slots[MODEL] == 0)
    times[states.slots[EXAMPLE][is_label]] = states.slots[TIME][is_label]
    return times


def _contradicted(old: States, added: Ints, event: Ints) -> Ints:
    """The slot of each example's keys for which a model's first event contradicts what was said before."""
    slots = np.concatenate((old.slots, added), axis=1)
    event = np.concatenate((np.full(old.slots.shape[1], -1), event))
    own = (slots[SLOT] < 0).nonzero()[0]
    keys = np.stack((slots[EXAMPLE][own], slots[SLOT][own]))
    order, starts = sorted_runs(keys)
    differs = np.diff(slots[VALUE][own[order]], prepend=0) != 0
    differs[starts] = False
    if not differs.any():
        return np.empty(0, dtype=np.int64)
    filed = (slots[SLOT] == FILED).nonzero()[0]
    answers, starts = sorted_runs(slots[:SLOT].take(filed, axis=1))
    firsts = np.sort(filed[answers[starts]])
    later = np.delete(firsts, np.unique(slots[EXAMPLE][firsts], return_index=True)[1])
    is_first = np.isin(event[own[order]], event[later][event[later] >= 0])
    found: Ints = np.unique(keys[:, order[differs & is_first]], axis=1)[1]
    return found
