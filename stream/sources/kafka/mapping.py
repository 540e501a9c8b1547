"""From a producer's own fields to ours."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate, repeat
from typing import Any, TypedDict

import msgspec

from stream.events.fields import FIELD_NAMES
from stream.events.messages import UNDECODABLE
from stream.events.values import BadEvent
from stream.sources.kafka.options import TopicOptions

ABSENT = msgspec.UNSET
_ENCODER = msgspec.json.Encoder()
_NO_OBJECT = list[Any] | str | int | float | bool | None


def at_path(value: Any, path: str) -> Any:
    """What a dotted path names, or ABSENT. A field's own name may hold dots.

    >>> at_path({"result": {"model.name": ["v1", "v2"]}}, "result.model.name.1")
    'v2'
    """
    if isinstance(value, list):
        index, _, rest = path.partition(".")
        if not index.isdecimal() or int(index) >= len(value):
            return ABSENT
        return at_path(value[int(index)], rest) if rest else value[int(index)]
    if not isinstance(value, dict):
        return ABSENT
    if path in value:
        return value[path]
    dot = -1
    while (dot := path.find(".", dot + 1)) >= 0:
        if path[:dot] in value and (found := at_path(value[path[:dot]], path[dot + 1 :])) is not ABSENT:
            return found
    return ABSENT


def mapped(
    sent: dict[str, Any], options: TopicOptions, from_record: Callable[[str], Any]
) -> tuple[dict[str, Any], list[str]]:
    """An event's fields, and the sources that it lacks. `from_record` looks up the key and the headers.

    >>> options = TopicOptions(fields={"correct": "data.ok", "example_id": "id"}, fixed={"model": "v1"})
    >>> mapped({"data": {"ok": True}}, options, from_record=print)
    ({'data': {'ok': True}, 'model': 'v1', 'correct': True}, ['id'])
    """
    lacking = []

    def find(source: str) -> Any:
        if (value := from_record(source) if _is_in_record(source) else at_path(sent, source)) is ABSENT:
            lacking.append(source)
        return value

    fields = sent | options.fixed
    for name, source in options.fields.items():
        # The producer's own field of this name means something else, or there would be no mapping for it.
        fields.pop(name, None)
        if (value := find(source)) is not ABSENT:
            fields[name] = value
    for name, sources in _by_name(options):
        fields[name] = _added(fields.get(name), {key: find(source) for key, source in sources.items()})
    return fields, lacking


def mapped_lines(
    lines: bytes, count: int, options: TopicOptions, from_records: Callable[[str], list[Any]]
) -> bytes | None:
    """What `mapped` makes of each of `count` lines, as JSON Lines. It works a field at a time, and only ever declines.

    >>> mapped_lines(b'{"data": {"ok": true}}\\n{"model": "v1"}', 2, TopicOptions(fields={"correct": "data.ok"}), print)
    b'{"correct":true}\\n{"model":"v1"}\\n'
    """

    def find(source: str) -> list[Any]:
        return from_records(source) if _is_in_record(source) else _at_paths(rows, source, own)

    try:
        lines.decode()  # the decoder does not look at the text that it skips
        rows = _decoder(options.sources).decode_lines(lines)
        own = set().union(*rows)
        columns: dict[str, Iterable[Any]] = {name: _at_paths(rows, name, own) for name in FIELD_NAMES if name in own}
        columns |= {name: repeat(value, count) for name, value in options.fixed.items()}
        columns |= {name: find(source) for name, source in options.fields.items()}
        for name, sources in _by_name(options):
            found = map(_struct(tuple(sources)), *map(find, sources.values()))
            columns[name] = map(_added, columns[name], map(msgspec.to_builtins, found)) if name in columns else found
        return _ENCODER.encode_lines(map(_struct(tuple(columns)), *columns.values())) if len(rows) == count else None
    except (*UNDECODABLE, BadEvent, ValueError):  # the last: a name that a struct cannot have
        return None


def _at_paths(values: list[Any], path: str, keys: set[str] | None = None) -> list[Any]:
    """`at_path` of each value. `keys` are all that the values have, if they are known to be objects."""
    if keys is None and set(map(type, values)) == {dict}:
        keys = set().union(*values) if "." in path else {path}
    if keys is not None:
        heads = [head for head in _heads(path) if head in keys] or [path]
        if len(heads) == 1:
            inner = list(map(dict.get, values, repeat(heads[0]), repeat(ABSENT)))
            return inner if heads[0] == path else _at_paths(inner, path[len(heads[0]) + 1 :])
    return [at_path(value, path) for value in values]


@cache
def _decoder(sources: tuple[str, ...]) -> msgspec.json.Decoder[dict[str, Any]]:
    """It skips what neither a source nor a field of ours names, which is most of a producer's own record."""
    return msgspec.json.Decoder(_object_with(*FIELD_NAMES, *sources))


@cache
def _object_with(*paths: str) -> Any:
    inner: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        for head in _heads(path):
            inner[head].append(path[len(head) + 1 :])
    kinds = {head: Any if "" in rests else _object_with(*rests) | _NO_OBJECT for head, rests in inner.items()}
    return TypedDict("Sent", kinds, total=False)  # type: ignore[operator]


def _heads(path: str) -> Iterable[str]:
    return accumulate(path.split("."), "{}.{}".format)


@cache
def _struct(names: tuple[str, ...]) -> Callable[..., Any]:
    """It is encoded as an object with these names, but for those that are ABSENT."""
    fields = {f"field{number}": name for number, name in enumerate(names)}
    return msgspec.defstruct("Fields", list(fields), rename=fields, gc=False)


def _is_in_record(source: str) -> bool:
    return source == "$key" or source.startswith(("$key.", "$header."))


def _by_name(options: TopicOptions) -> list[tuple[str, dict[str, str]]]:
    return [(name, sources) for name in ("segments", "scores") if (sources := getattr(options, name))]


def _added(own: object, found: dict[str, Any]) -> dict[str, Any]:
    found = {key: value for key, value in found.items() if value is not ABSENT}
    return own | found if isinstance(own, dict) else found
