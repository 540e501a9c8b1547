"""The logs of Inspect, as JSON or as `.eval` archives."""

import copy
import json
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from stream.files.content import Content, check_inflation, open_zip
from stream.files.dates import Dates
from stream.files.layout import Layout
from stream.files.options import FileError, ReadOptions, choose, listed
from stream.files.records import Records, json_values
from stream.files.source import Source, source_of
from stream.files.table import Row, as_text
from stream.files.text import utf8_blocks
from stream.limits import Limits

_START = re.compile(rb'\{\s*("\w+"\s*:\s*("\w*"|\w+)\s*,\s*)*"eval"\s*:\s*\{')
_HEADERS = ("header.json", "_journal/start.json")  # a run that did not finish has only the second
_ZSTANDARD = 93
_PARTIAL = "P"
_LETTERS = {"C": "true", "I": "false", "N": "false", _PARTIAL: "false"}


def is_json_log(head: bytes) -> bool:
    return bool(_START.match(head)) and b'"task"' in head


def is_archived_log(members: Iterable[str]) -> bool:
    return any(name in _HEADERS for name in members)


def read_json_log(content: Content, encoding: str, options: ReadOptions) -> Source:
    log = next(json_values(utf8_blocks(content, encoding), math.inf))
    return _source(log["eval"], lambda: iter(log.get("samples") or ()), options)


def read_archived_log(path: Path, options: ReadOptions, limits: Limits) -> Source:
    def values(names: Iterable[str], prefix: str) -> Iterator[Any]:
        with open_zip(path) as archive:
            for name in names:
                for value in json_values(_member(archive, name, limits), math.inf, in_array=prefix == "item"):
                    yield _object(value).get("eval") if prefix == "eval" else value

    with open_zip(path) as archive:
        members = dict.fromkeys(archive.namelist())
    header = next(values([name for name in _HEADERS if name in members], "eval"), None)
    # Each score is in several members. The summaries are the smallest, but only a finished run has them.
    if "summaries.json" in members:
        return _source(header, partial(values, ["summaries.json"], "item"), options)
    samples = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
    return _source(header, partial(values, samples, ""), options)


def _source(header: Any, samples: Callable[[], Iterator[Any]], options: ReadOptions) -> Source:
    if not isinstance(header, dict):
        raise FileError("it looks like an Inspect log, but does not describe its evaluation")
    task = as_text(header.get("task"))
    run = [as_text(header.get(key)) for key in ("run_id", "task_id", "created")]
    keys = [key for key in options.segment_by if key != "task"]
    # Transcripts make up nearly all of a log, so it is read once and only these few values are kept.
    kept = [_essentials(sample, keys) for sample in samples() if isinstance(sample, dict)]
    if not kept:
        raise FileError("the Inspect log holds no samples; run the evaluation without --no-log-samples")
    scorers = dict.fromkeys(name for sample in kept for name in sample["scores"])
    scorer = choose(scorers, options.metrics, "scorer", "--scorer")
    if missing := [key for key in keys if not any(sample["metadata"][key] for sample in kept)]:
        raise FileError(f"the metadata of its samples has no {listed(missing)} to segment by")

    def blocks() -> Iterator[bytes]:
        return (json.dumps({"run": run, **sample}).encode() + b"\n" for sample in kept)

    def row_of(sample: dict[str, Any]) -> Row:
        score = sample["scores"].get(scorer, "")
        segments = (sample["metadata"][key] for key in keys)
        return [f"{task}/{sample['id']}/{sample['epoch']}", _LETTERS.get(score, score), task, *segments]

    table = Records("an Inspect log", "sample", blocks).table_of(["id", scorer, "task", *keys], row_of)
    table.fingerprint = lambda: (json.dumps([run, s["id"], s["epoch"], s["scores"]]).encode() + b"\n" for s in kept)
    layout = Layout({"example_id": 0, "correct": 1}, {key: i for i, key in enumerate(table.header) if i > 1})
    source = source_of(table, layout, f"scorer {scorer!r}" + (f", segments {listed(keys)}" if keys else ""), Dates())
    source.model, source.task, source.segment_keys = as_text(header.get("model")), task, layout.segments
    if partly := sum(sample["scores"].get(scorer) == _PARTIAL for sample in kept):
        source.warnings.append(f"{partly:,} of {len(kept):,} samples got partial credit (P), and count as wrong")
    if (epochs := len({sample["epoch"] for sample in kept})) > 1:
        source.warnings.append(
            f"each of its {epochs:,} epochs counts; repeats of one sample are not independent, so confidence overstates"
        )
    return source


def _essentials(sample: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    scores: dict[str, str] = {}
    for scorer, score in _object(sample.get("scores") or {"score": sample.get("score")}).items():
        value = _object(score).get("value")
        if isinstance(value, dict):
            scores |= {f"{scorer}.{name}": as_text(part) for name, part in value.items()}
        elif value is not None:
            scores[scorer] = as_text(value)
    metadata = {key: as_text(_object(sample.get("metadata")).get(key)) for key in keys}
    epoch = as_text(sample.get("epoch", 1))
    return {"id": as_text(sample.get("id")), "epoch": epoch, "scores": scores, "metadata": metadata}


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _member(archive: zipfile.ZipFile, name: str, limits: Limits) -> Iterator[bytes]:
    member = archive.getinfo(name)
    check_inflation(member.compress_size, member.file_size, limits)
    if member.compress_type != _ZSTANDARD:
        with archive.open(member) as file:
            yield from iter(partial(file.read, 2**16), b"")
        return
    import zstandard

    # Before Python 3.14, zipfile knows no Zstandard. It will hand over the packed bytes of a "stored" member, though.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    left = member.file_size
    try:
        with zstandard.ZstdDecompressor().stream_reader(archive.open(stored), read_across_frames=True) as unpacked:
            while left and (block := unpacked.read(min(left, 2**16))):
                left -= len(block)
                yield block
    except zstandard.ZstdError as error:
        raise zipfile.BadZipFile(f"{name}: {error}") from None
