"""Giving numbers to the names in events, within the limits."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from storage.database import Connection
from storage.database.history import Era, era_of
from storage.database.tables import digest
from storage.experiments import names
from storage.experiments.names import CLASS, MODEL, NO_ANSWER, OTHER, OTHER_CLASS, POOLED, SEGMENT, Name
from stream.aggregation.definitions import Definitions, read_definitions
from stream.aggregation.draft import Draft, Needs, covers
from stream.aggregation.roster import Roster, latest_times
from stream.aggregation.rules import Rules
from stream.events.columns import Columns, Naming
from stream.events.limits import Limits
from stream.events.reader import MEASURED, Segments
from stream.events.values import number_in
from stream.state.tokens import NUMERIC, tokens_of

_FIRST_MODEL = 1
_CACHED_NAMES = 200_000
_KEEPS_NUMBERS, _WHOLE = "numbers", re.compile("0|-?[1-9][0-9]{0,13}")


class Catalog:
    """One experiment's names and definitions. A number never changes, so a process may keep them for an era."""

    def __init__(self, experiment: int, stored: Sequence[Name], definitions: Definitions) -> None:
        self.id, self.definitions = experiment, definitions
        self.draft: Draft | None = None  # while this transaction may have changed the definitions
        self.rules = Rules()  # as the latest transaction found them
        self.models: dict[str, int] = {}
        self.classes: dict[str, int] = {"": NO_ANSWER}
        self.segments: dict[tuple[str, str], int] = {}
        self.keys: dict[str, int] = {}  # a key goes by the number of its first value
        self.pooled: set[str] = set()
        self.unsaved: list[Name] = []
        self._values: Counter[str] = Counter()
        self._has_fractions = False
        self._hashes_numbers = False  # an earlier release began the pooling, so stored states hold such hashes
        for name in stored:
            self._learn(name)

    def __len__(self) -> int:
        return 1 + len(self.models) + len(self.classes) + len(self.segments)

    @property
    def baseline(self) -> int:
        return self.models.get(self.rules.baseline or "", _FIRST_MODEL)

    def class_token(self, text: str) -> int:
        """A class's number. A pooled class gets a negative hash instead, so that scoring still tells it apart.

        A pooled number gets its value, since the task may yet be set to regression. A long id would lose digits.
        """
        if (number := NUMERIC if text == MEASURED else self.classes.get(text)) is not None:
            return number
        value = number_in(text)
        if value is not None and (self._has_fractions or (not self._hashes_numbers and _WHOLE.fullmatch(text))):
            return int(tokens_of(np.array([value]))[0])
        return -1 - (int.from_bytes(digest(text)[:8]) >> 5)

    def segment_numbers(self, segment: tuple[str, str]) -> tuple[int, int]:
        """Those of its key and of itself."""
        return self.keys[segment[0]], self.segments.get(segment) or self.segments[segment[0], OTHER]

    def knows(self, model: str, segments: Segments) -> bool:
        known = all(segment[0] in self.pooled for segment in filterfalse(self.segments.__contains__, segments))
        return known and (not model or model in self.models)

    def knows_class(self, text: str | None) -> bool:
        return text in (None, MEASURED) or text in self.classes or "" in self.pooled

    def admit(self, model: str, segments: Segments, limits: Limits, roster: Roster) -> str | None:
        """Add the names of one event, or none of them and give the reason."""
        if self.knows(model, segments):
            return None
        is_new = bool(model) and model not in self.models
        if is_new and len(self.models) >= limits.models and roster.live_beside(model) >= limits.models:
            return _too_many("model", limits.models, "models")
        new_keys = [key for key, _ in segments if key not in self.keys]
        if new_keys and len(self.keys) + len(new_keys) > limits.experiment_segment_keys:
            return _too_many("segment key", limits.experiment_segment_keys, "experiment_segment_keys")
        if is_new:
            self._add(Name(MODEL, len(self.models) + 1, "", model))
            roster.add(model)
        for key, value in segments:
            if (key, value) in self.segments or key in self.pooled:
                continue
            if self._values[key] >= limits.segment_values:
                self._add(Name(POOLED, len(self.pooled), key, ""))
                value = OTHER
            if (key, value) not in self.segments:
                self._add(Name(SEGMENT, len(self.segments) + 1, key, value))
        return None

    def admit_class(self, text: str | None, limits: Limits) -> None:
        if text is None or self.knows_class(text):
            return
        # Once pooled, always pooled: a later number would not equal the hash in the states already stored.
        if len(self.classes) > limits.classes:
            self._add(Name(POOLED, len(self.pooled), "", _KEEPS_NUMBERS))
        else:
            self._add(Name(CLASS, OTHER_CLASS + len(self.classes), "", text))

    def revise(self, limits: Limits, now: float) -> Draft:
        """The caller holds the naming lock, and saves the names and then the definitions."""

        def token_of(text: str) -> int:
            self.admit_class(text, limits)  # so that its token stays the same from now on
            return self.class_token(text)

        self.draft = Draft(self.definitions, token_of, self.models, self.classes, limits, now, self._hashes_numbers)
        self.definitions = self.draft.new
        return self.draft

    def save_names(self, transaction: Connection) -> None:
        names.add_names(transaction, self.id, self.unsaved)
        self.unsaved = []

    def save_definitions(self, transaction: Connection) -> None:
        if self.draft:
            self.draft.save(transaction, self.id)
        self.draft = None

    def _add(self, name: Name) -> None:
        self.unsaved.append(name)
        self._learn(name)

    def _learn(self, name: Name) -> None:
        if name.kind == MODEL:
            self.models[name.value] = name.number
        elif name.kind == CLASS:
            self.classes[name.value] = name.number
            self._has_fractions |= bool((number_in(name.value) or 0) % 1)
        elif name.kind == POOLED:
            self.pooled.add(name.key)
            self._hashes_numbers |= not name.key and name.value != _KEEPS_NUMBERS
        else:
            self.segments[name.key, name.value] = name.number
            self.keys.setdefault(name.key, name.number)
            self._values[name.key] += 1


class Resolution(NamedTuple):
    refused: dict[Naming, str]  # the namings that are over a limit, with reasons
    new_models: list[tuple[str, str]]  # (experiment, model)


class Catalogs(dict[str, Catalog]):
    """Catalogs by experiment. After a transaction that did not commit, clear it: it may hold unsaved names."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._era: Era | None = None

    def resolve(
        self,
        transaction: Connection,
        events: Mapping[str, Columns],
        rules: Mapping[str, Rules],
        now: float,
        mentioned: Collection[Naming] = (),
    ) -> Resolution:
        """Make every name in the experiments' events known. Those only `mentioned` are looked up, and never added."""
        if era_of(transaction) is not self._era or sum(map(len, self.values())) > _CACHED_NAMES:
            self.clear()
            self._era = era_of(transaction)
        if unseen := events.keys() - self.keys():  # a large request may hold the lock for seconds, so try without it
            self._reload(transaction, unseen)
        unsure = {name for name, own in events.items() if not self._knows(name, own, rules[name])}
        unsure |= {name for name, *naming in mentioned if name not in self or not self[name].knows(*naming)}  # type: ignore[arg-type]
        if unsure:
            names.lock_names(transaction)
            self._reload(transaction, unsure)
        for name in rules.keys() & self.keys():
            self[name].rules = rules[name]
        found = Resolution({}, [])
        room = self._limits.experiments - names.count_experiments(transaction) if unsure - self.keys() else 0
        for name in filter(unsure.__contains__, events):
            if (is_new := name not in self) and (room := room - 1) < 0:
                reason = _too_many("experiment", self._limits.experiments, "experiments")
                found.refused.update(dict.fromkeys(events[name].namings()[0], reason))
                continue
            if is_new:
                self[name] = Catalog(names.add_experiment(transaction, name, now), [], Definitions())
                self[name].rules = rules[name]
            self._admit(transaction, name, events[name], is_new, now, found)
        return found

    def _knows(self, name: str, events: Columns, rules: Rules) -> bool:
        if (catalog := self.get(name)) is None:
            return False
        return (
            all(catalog.knows(kind.model, ()) for kind in events.kinds.values)
            and all(catalog.knows_class(text) for kind in events.kinds.values for text in (kind.prediction, kind.label))
            and all(catalog.knows("", segments) for segments in events.segments.values)
            and covers(catalog.definitions, rules, Needs.of(events, rules), self._limits)
        )

    def _admit(
        self, transaction: Connection, name: str, events: Columns, is_new: bool, now: float, found: Resolution
    ) -> None:
        catalog, limits, (namings, naming) = self[name], self._limits, events.namings()
        roster = Roster(
            transaction, catalog.id, catalog.models, catalog.rules, cache(partial(latest_times, events)), now
        )
        reasons = [catalog.admit(model, segments, limits, roster) for _, model, segments in namings]
        if any(reasons):
            found.refused.update((own, reason) for own, reason in zip(namings, reasons, strict=True) if reason)
            events = events.take(np.flatnonzero(np.array([not reason for reason in reasons])[naming]))
        for kind in events.kinds.values:
            catalog.admit_class(kind.prediction, limits)
            catalog.admit_class(kind.label, limits)
        draft = catalog.revise(limits, now)
        if is_new:
            draft.follow(catalog.rules, leading=True)
        draft.extend(catalog.rules, Needs.of(events, catalog.rules))
        found.new_models.extend((name, own.value) for own in catalog.unsaved if own.kind == MODEL)
        catalog.save_names(transaction)

    def _reload(self, transaction: Connection, wanted: set[str]) -> None:
        for name in wanted & self.keys():
            del self[name]
        found = names.find_experiments(transaction, wanted)
        loaded = load_catalogs(transaction, [experiment.id for experiment in found])
        self.update((experiment.name, loaded[experiment.id]) for experiment in found)


def load_catalogs(snapshot: Connection, ids: Collection[int]) -> dict[int, Catalog]:
    # In this order, the names are at least as new as the definitions.
    definitions = read_definitions(snapshot, ids)
    stored = names.read_names(snapshot, ids, MODEL, SEGMENT, CLASS, POOLED)
    return {experiment: Catalog(experiment, stored[experiment], definitions[experiment]) for experiment in ids}


@cache  # a flood of new names shares one text
def _too_many(what: str, limit: int, setting: str) -> str:
    return f"its new {what} would pass the limit of {limit:,} (limits.{setting})"
