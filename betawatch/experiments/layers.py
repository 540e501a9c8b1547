"""An experiment's settings in force: the defaults, under the publisher's file, this process's, and stored changes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from pydantic import ValidationError

from betawatch.durations import iso
from betawatch.experiments.decided import Decided
from betawatch.formats import listed
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import (
    Key,
    describe,
    dotted,
    leaves,
    merged,
    nested,
    patch_between,
    settings_of,
    value_at,
    written,
)
from storage.database import Connection
from storage.experiments import decisions
from storage.experiments.decisions import DECIDED, DEFAULTS, FILE

Table = dict[str, Any]

# Choosing one of these after seeing the counts is a way to get the verdict that one wants.
_RULES = (
    "alpha", "tolerance", "relative_tolerance", "expected_difference", "expected_accuracy", "design", "default_label",
    "metric", "metrics", "guardrails", "guard_segments", "positive", "threshold", "costs", "unit", "task",
)  # fmt: skip
_EXCLUSIONS = "the excluded periods"
_PERIODS_SHOWN = 3


class Undo(msgspec.Struct):
    """The way back from a setting's latest change."""

    value: Any  # that it would have again; null stands for the default
    patch: dict[str, Any]


class InForce(msgspec.Struct):
    """An experiment's settings in force, and the layer that each comes from."""

    settings: dict[str, Any]
    sources: dict[str, str]  # by dotted key: default, file (the publisher's), local (this process's own) or stored
    version: int = 0  # a change that gives it is refused if another has been made since
    undo: dict[str, Undo] = {}  # by dotted key
    exclusions: list[tuple[str, str]] = []  # each from and until, as it was asked for


@dataclass(frozen=True)
class Layers:
    """Many readers share one, so nothing in it may be changed."""

    published: Table | None  # the publisher's file; None until a publisher has run
    own: Table
    decided: Decided

    @property
    def options(self) -> ExperimentOptions:
        return self._folded[0]

    @property
    def unusable(self) -> Mapping[str, str]:
        """The keys that had to be left out, with the reasons."""
        return self._folded[1]

    @cached_property
    def filed(self) -> Table:
        return merged(self.published or {}, self.own)

    @cached_property
    def values(self) -> Table:
        """Every setting, as JSON has it."""
        return self.options.model_dump(mode="json", by_alias=True)

    @cached_property
    def stored(self) -> dict[Key, Any]:
        """Every setting's stored value, or None."""
        stored = {key: value_at(self.decided.settings, key) for key in settings_of(ExperimentOptions)}
        return stored | ({("alerts", "retired"): list(self.options.alerts.retired)} if self.decided.retired else {})

    @cached_property
    def rules(self) -> Table:
        """What a verdict rests on besides the counts."""
        own = {key: value for key, value in self.values.items() if key in _RULES}
        return own | {_EXCLUSIONS: [list(span) for span in self.decided.excluded]}

    def in_force(self) -> InForce:
        published = dict(leaves(self.own if self.published is None else self.published))
        local = {key: value for key, value in leaves(self.own) if published.get(key) != value}
        stored = dict(leaves(self.decided.settings))
        if self.decided.retired:
            stored["alerts", "retired"] = True
        if self.decided.running:
            stored[("split",)] = True
        given: dict[Key, str] = {}
        for source, layer in (("file", published), ("local", local), ("stored", stored)):
            given |= dict.fromkeys(layer, source)
        sources = {dotted(key): given.get(key, "default") for key, _ in leaves(self.values)}
        exclusions = [(iso(start), iso(end)) for start, end in self.decided.exclusions]
        return InForce(self.values, sources, self.decided.version, dict(self._undos()), exclusions)

    def _undos(self) -> Iterator[tuple[str, Undo]]:
        for key, value in self.stored.items():
            if (before := self.decided.previous.get(dotted(key), value)) != value:
                then = value_at(merged(self.filed, nested({key: before})), key)
                yield dotted(key), Undo(then, nested({key: patch_between(value, before, key[-1])}))

    def cautions(self, challengers: Collection[str]) -> Iterator[tuple[str, str]]:
        """The codes and messages of warnings, given the challengers that are still in the running."""
        yield from self._lasting_cautions
        changed = {
            model: keys
            for model, before in self.decided.began_under.items()
            if model in challengers and (keys := [key for key in before if before[key] != self.rules.get(key)])
        }
        if changed:
            what = ", ".join(dict.fromkeys(key for keys in changed.values() for key in keys))
            yield (
                "changed_while_running",
                f"What the verdict rests on ({what}) changed after {listed(changed)} had results. If those results "
                "prompted the change, the chance of a false verdict is no longer held to alpha.",
            )

    @cached_property
    def _lasting_cautions(self) -> list[tuple[str, str]]:
        found, filed = [], dict(leaves(self.filed))
        hidden = [
            f"{dotted(key)} = {written(value)} hides the file's {written(filed[key])}"
            for key, value in leaves(self.decided.settings)
            if filed.get(key, value) != value
        ]
        if hidden:
            advice = "Change the file to match, or undo the change with `betawatch experiments unset`."
            found.append(("settings_overridden", f"The stored {'; '.join(hidden)}. {advice}"))
        if self.unusable:
            reasons = "; ".join(dict.fromkeys(self.unusable.values()))
            left_out = ", ".join(self.unusable)
            advice = "Mend the file, or undo the stored setting with `betawatch experiments unset`."
            message = f"The layers of settings do not fit ({reasons}). Left out: {left_out}. {advice}"
            found.append(("settings_unusable", message))
        if spans := self.decided.excluded:
            periods = ", ".join(f"{iso(start)} to {iso(end)}" for start, end in spans[-_PERIODS_SHOWN:])
            more = f", and {len(spans) - _PERIODS_SHOWN} earlier" if len(spans) > _PERIODS_SHOWN else ""
            found.append(("periods_excluded", f"Left out of all figures: {periods}{more}."))
        return found

    @cached_property
    def _folded(self) -> tuple[ExperimentOptions, dict[str, str]]:
        options, unusable = _fitted(self.own, merged(self.filed, self.decided.settings))
        retired = dict.fromkeys(options.alerts.retired, True) | self.decided.retired
        # A retired baseline would silence every comparison. Only a file that says both can ask for that.
        if options.baseline and (options.baseline in self.decided.retired or "baseline" in self.decided.settings):
            retired[options.baseline] = False
        alerts = options.alerts.model_copy(update={"retired": tuple(model for model in retired if retired[model])})
        split = {"split": self.decided.running.split} if self.decided.running else {}
        return options.model_copy(update={"alerts": alerts, **split}), unusable


def read_layers(snapshot: Connection, experiments: Collection[str], settings: Settings) -> dict[str, Layers]:
    """By name, whether or not there is such an experiment yet. It costs one query."""
    stored, own_defaults = decisions.read_layers(snapshot, experiments), as_layer(settings.defaults)
    defaults = stored.get((FILE, DEFAULTS))
    return {
        name: _layers(
            stored.get((FILE, name), defaults),
            as_layer(settings.experiments[name]) if name in settings.experiments else own_defaults,
            stored.get((DECIDED, name), "{}"),
        )
        for name in experiments
    }


def read_options(
    snapshot: Connection, experiments: Collection[str], settings: Settings
) -> dict[str, ExperimentOptions]:
    return {name: layers.options for name, layers in read_layers(snapshot, experiments, settings).items()}


def as_layer(options: ExperimentOptions) -> str:
    """Only what was given, so that a default hides nothing in a weaker layer."""
    return options.model_dump_json(exclude_unset=True, by_alias=True)


@lru_cache(maxsize=2**14)
def _layers(published: str | None, own: str, decided: str) -> Layers:
    decode = msgspec.json.decode
    return Layers(None if published is None else decode(published), decode(own), decode(decided, type=Decided))


def _fitted(valid: Table, wanted: Table) -> tuple[ExperimentOptions, dict[str, str]]:
    """As much of `wanted` as fits together, and why each other key does not.

    Each layer was checked when it was made, but the others have changed since, or a newer release wrote it.
    """
    try:
        return ExperimentOptions.model_validate(wanted), {}
    except ValidationError:
        options, unusable = ExperimentOptions.model_validate(valid), {}
    for key in [*wanted, *wanted]:  # twice, since a key may need one that comes after it
        try:
            options = ExperimentOptions.model_validate(tried := {**valid, key: wanted[key]})
        except ValidationError as error:
            unusable[key] = describe(error)
        else:
            valid = tried
            unusable.pop(key, None)
    return options, unusable
