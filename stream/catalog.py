"""Giving numbers to the names in events, within the limits."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from itertools import chain, filterfalse
from operator import attrgetter
from typing import NamedTuple

from storage.database import Connection
from storage.database.history import Era, era_of
from storage.database.tables import digest
from storage.experiments import names
from storage.experiments.names import CLASS, MODEL, NO_ANSWER, OTHER, OTHER_CLASS, POOLED, SEGMENT, Name
from storage.schemes import Scheme, read_schemes
from stream.definitions import Definitions, needs_of
from stream.events.limits import Limits
from stream.events.reader import REMEMBERED_SEGMENTS, Event, Segments
from stream.roster import Roster, latest_times
from stream.rules import Rules, RulesOf

Naming = tuple[str, str, Segments]
naming_of = attrgetter("experiment", "model", "segments")
_CLASSES = attrgetter("experiment", "prediction", "label")
_FIRST_MODEL = 1
_CACHED_NAMES = 200_000


class Catalog:
    """One experiment's names. A number never changes, so a process may keep these until their era ends."""

    def __init__(self, experiment: int, stored: Sequence[Name], scheme: Scheme) -> None:
        self.id = experiment
        self.rules = Rules()  # as the latest transaction found them
        self.models: dict[str, int] = {}
        self.classes: dict[str, int] = {"": NO_ANSWER}
        self.segments: dict[tuple[str, str], int] = {}
        self.keys: dict[str, int] = {}  # a key goes by the number of its first value
        self.pooled: set[str] = set()
        self.unsaved: list[Name] = []
        self.numbered: dict[Segments, list[tuple[int, int]]] = {}  # a memo
        self._values: Counter[str] = Counter()
        for name in stored:
            self._learn(name)
        self.definitions = Definitions(scheme, self.models)

    def __len__(self) -> int:
        return 1 + len(self.models) + len(self.classes) + len(self.segments) + 4 * len(self.numbered)

    @property
    def baseline(self) -> int:
        return self.models.get(self.rules.baseline or "", _FIRST_MODEL)

    def class_token(self, text: str) -> int:
        """A class's number. A pooled class gets a negative hash instead, so that scoring still tells it apart."""
        number = self.classes.get(text)
        return -1 - int.from_bytes(digest(text)[:8]) // 2 if number is None else number

    def segment_numbers(self, segments: Segments) -> list[tuple[int, int]]:
        """(key, segment) as numbers."""
        numbers = self.numbered.get(segments)
        if numbers is None:
            if len(self.numbered) >= REMEMBERED_SEGMENTS:
                self.numbered.clear()
            numbers = self.numbered[segments] = [
                (self.keys[pair[0]], self.segments.get(pair) or self.segments[pair[0], OTHER]) for pair in segments
            ]
        return numbers

    def segment_tuple(self, segments: Segments) -> tuple[int, ...]:
        return tuple([number for _, number in self.segment_numbers(segments)]) if segments else ()

    def knows(self, model: str, segments: Segments) -> bool:
        known = all(segment[0] in self.pooled for segment in filterfalse(self.segments.__contains__, segments))
        return known and (not model or model in self.models)

    def knows_class(self, text: str | None) -> bool:
        return text is None or text in self.classes or "" in self.pooled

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
            self.definitions.note_model()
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
            self._add(Name(POOLED, len(self.pooled), "", ""))
        else:
            self._add(Name(CLASS, OTHER_CLASS + len(self.classes), "", text))

    def named_token(self, text: str, limits: Limits) -> int:
        """The token of a class that a setting names, which stays the same from now on."""
        self.admit_class(text, limits)
        return self.class_token(text)

    def save_names(self, transaction: Connection) -> None:
        names.add_names(transaction, self.id, self.unsaved)
        self.unsaved = []

    def _add(self, name: Name) -> None:
        self.unsaved.append(name)
        self._learn(name)

    def _learn(self, name: Name) -> None:
        if name.kind == MODEL:
            self.models[name.value] = name.number
        elif name.kind == CLASS:
            self.classes[name.value] = name.number
        elif name.kind == POOLED:
            self.pooled.add(name.key)
        else:
            self.segments[name.key, name.value] = name.number
            self.keys.setdefault(name.key, name.number)
            self._values[name.key] += 1


class Resolution(NamedTuple):
    refused: dict[Naming, str]  # the namings that are over a limit, with reasons
    new_models: list[tuple[str, str]]  # (experiment, model)


class Catalogs(dict[str, Catalog]):
    """Catalogs by experiment. After a transaction that did not commit, clear it: it may hold unsaved names."""

    def __init__(self, limits: Limits, rules_of: RulesOf) -> None:
        self._limits, self._rules_of = limits, rules_of
        self._era: Era | None = None

    def resolve(
        self, transaction: Connection, events: Sequence[Event], now: float, mentioned: Collection[Naming] = ()
    ) -> Resolution:
        """Make every name in the events known. Those that are only `mentioned` are looked up, and never added."""
        if era_of(transaction) is not self._era or sum(map(len, self.values())) > _CACHED_NAMES:
            self.clear()
            self._era = era_of(transaction)
        limits = self._limits
        namings: list[Naming] = list(dict.fromkeys(map(naming_of, events)))
        classes = dict.fromkeys(map(_CLASSES, events))
        needs = needs_of(events)
        experiments = {naming[0] for naming in chain(namings, mentioned)}
        rules = self._rules_of(transaction, experiments) if experiments else {}
        unsure = {
            name
            for name, model, segments in chain(namings, mentioned)
            if name not in self or not self[name].knows(model, segments)
        }
        unsure |= {
            name for name, *texts in classes if name not in unsure and not all(map(self[name].knows_class, texts))
        }
        unsure |= {
            name for name in experiments - unsure if not self[name].definitions.covers(rules[name], needs[name], limits)
        }
        if unsure:
            names.lock_names(transaction)
            self._reload(transaction, unsure)
        for name in experiments & self.keys():
            self[name].rules = rules[name]
        if not unsure:
            return Resolution({}, [])

        created = unsure - self.keys()
        refused = self._admit(transaction, events, [own for own in namings if own[0] in unsure], rules, now)
        if refused:
            events = [event for event in events if naming_of(event) not in refused]
            classes, needs = dict.fromkeys(map(_CLASSES, events)), needs_of(events)
        for name, *texts in classes:
            for text in texts:
                self[name].admit_class(text, limits)
        new_models = []
        for name in unsure & self.keys():
            catalog = self[name]
            token_of = partial(catalog.named_token, limits=limits)
            if name in created:
                catalog.definitions.follow(rules[name], token_of, limits, now, leading=True)
            catalog.definitions.extend(rules[name], needs[name], token_of, limits, now)
            new_models += [(name, own.value) for own in catalog.unsaved if own.kind == MODEL]
            catalog.save_names(transaction)
        return Resolution(refused, new_models)

    def _admit(
        self,
        transaction: Connection,
        events: Sequence[Event],
        namings: Sequence[Naming],
        rules: Mapping[str, Rules],
        now: float,
    ) -> dict[Naming, str]:
        limits = self._limits
        room = limits.experiments - names.count_experiments(transaction)
        latest = cache(partial(latest_times, events))
        refused, rosters = {}, {}
        for naming in namings:
            name, model, segments = naming
            if name not in self and room > 0:
                self[name] = Catalog(names.add_experiment(transaction, name, now), [], Scheme())
                self[name].rules = rules[name]
                room -= 1
            if name not in self:
                refused[naming] = _too_many("experiment", limits.experiments, "experiments")
                continue
            if name not in rosters:
                rosters[name] = Roster(transaction, self[name].id, name, self[name].models, rules[name], latest, now)
            if reason := self[name].admit(model, segments, limits, rosters[name]):
                refused[naming] = reason
        return refused

    def _reload(self, transaction: Connection, wanted: set[str]) -> None:
        for name in wanted & self.keys():
            del self[name]
        found = names.find_experiments(transaction, wanted)
        loaded = load_catalogs(transaction, [experiment.id for experiment in found])
        self.update((experiment.name, loaded[experiment.id]) for experiment in found)


def load_catalogs(snapshot: Connection, ids: Collection[int]) -> dict[int, Catalog]:
    # In this order, the names are at least as new as the scheme.
    schemes = read_schemes(snapshot, ids)
    stored = names.read_names(snapshot, ids, MODEL, SEGMENT, CLASS, POOLED)
    return {experiment: Catalog(experiment, stored[experiment], schemes[experiment]) for experiment in ids}


@cache  # a flood of new names shares one text
def _too_many(what: str, limit: int, setting: str) -> str:
    return f"its new {what} would pass the limit of {limit:,} (limits.{setting})"
