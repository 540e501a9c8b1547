"""The names that settings can hold: which ones events have brought, and which new ones look like mistakes."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from msgspec import Struct

from betawatch.errors import Questioned
from betawatch.experiments.metrics import metrics_of
from betawatch.experiments.subjects import UNSEEN_MODEL, find_subject
from betawatch.experiments.tallies import read_tallies
from betawatch.formats import listed
from betawatch.settings import Settings
from betawatch.settings.alerts import KINDS
from betawatch.settings.doubts import ACCEPTABLE
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import Options
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from storage.experiments import names
from stream.aggregation.statistics import Score
from stream.events.values import shown


class Form(Struct):
    """The settings of an experiment as a JSON Schema, with the names that they can choose from."""

    schema: dict[str, Any]  # a property may also have `unit`, `heading`, and `names`: a key of those below
    names: dict[str, list[str]]


def read_form(snapshot: Connection, experiment: str, settings: Settings) -> Form:
    return Form(ExperimentOptions.model_json_schema(), _read_known(snapshot, experiment, settings))


def question_names(
    snapshot: Connection, experiment: str, settings: Settings, old: ExperimentOptions, new: ExperimentOptions
) -> None:
    """Raises `Questioned` for a new name that no event has brought. Before the first event, any name will do."""
    if not (added := sorted(set(_names_in(new)) - set(_names_in(old)))):
        return
    known = _read_known(snapshot, experiment, settings, new)
    for kind, name in added if known["model"] else ():
        if name not in known[kind]:
            close = get_close_matches(name, known[kind], 1, 0.5)
            others = f"Those seen are {listed(known[kind])}." if known[kind] else "None has been seen."
            advice = f"Did you mean {shown(close[0])}?" if close else others
            raise Questioned(f"no event has had the {kind} {shown(name)}. {advice}", check_names=False)


def _read_known(
    snapshot: Connection, experiment: str, settings: Settings, options: ExperimentOptions | None = None
) -> dict[str, list[str]]:
    subject = find_subject(snapshot, experiment, settings)
    number = subject.experiment.id
    tallies = read_tallies(
        snapshot, [(subject.on(one).per_event(), OVERALL, Span()) for one in subject.metrics.values()]
    )
    seen = [one.subject.metric.name for one in tallies if any(own.n for own in one.by_event.values())]
    # These need no score of their own name.
    defined = [
        name
        for name, metric in metrics_of(options or subject.options, (), {}).items()
        if not isinstance(metric.measure, Score) or metric.measure.name != name
    ]
    stored = names.read_names(snapshot, [number], names.CLASS, names.SEGMENT)[number]
    return {
        "model": [name for model, name in subject.models.items() if model != UNSEEN_MODEL],
        "metric": sorted({*seen, *defined}),
        "class": sorted(one.value for one in stored if one.kind == names.CLASS),
        "segment key": sorted({one.key for one in stored if one.kind == names.SEGMENT}),
        "doubt": sorted(ACCEPTABLE),
        "kind of alert": list(KINDS),
    }


def _names_in(options: Options) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    for key, field in type(options).model_fields.items():
        value, said = getattr(options, key), field.json_schema_extra
        if isinstance(said, dict) and "names" in said and isinstance(value, str | tuple | dict):
            yield from ((str(said["names"]), name) for name in ([value] if isinstance(value, str) else value))
        for inner in value.values() if isinstance(value, dict) else [value]:
            if isinstance(inner, Options):
                yield from _names_in(inner)
