"""The logs of Inspect, as JSON or as `.eval` archives."""

import copy
import json
import math
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from stream.events.limits import Limits
from stream.sources.files.content import Content, check_inflation, open_zip
from stream.sources.files.logs import Answer, Log, part, texts
from stream.sources.files.options import Caveat, FileError, ReadOptions, choose, listed
from stream.sources.files.records import document_of, json_values
from stream.sources.files.table import as_text

START = re.compile(rb'\{\s*("\w+"\s*:\s*("\w*"|\w+)\s*,\s*)*"eval"\s*:\s*\{.*"task"', re.DOTALL)
HEADERS = ("header.json", "_journal/start.json")  # a run that did not finish has only the second
_ZSTANDARD = 93
_LETTERS = {"C": "1", "I": "0", "N": "0", "P": "0.5"}


def read_json_log(content: Content, options: ReadOptions) -> Log:
    log = document_of(content)
    return _log(log, log.get("samples") or (), options)


def read_archived_log(path: Path, options: ReadOptions, limits: Limits) -> Log:
    with open_zip(path) as archive:
        members = dict.fromkeys(archive.namelist())

        def values(names: Iterable[str], *, in_array: bool = False) -> Iterator[Any]:
            for name in names:
                yield from json_values(_member(archive, name, limits), math.inf, in_array=in_array)

        header = part(next(values(name for name in HEADERS if name in members), None))
        # The summaries are the smallest, but only a finished run has them, and they do not say what is invalid.
        if "summaries.json" in members and not header.get("invalidated"):
            return _log(header, values(["summaries.json"], in_array=True), options)
        return _log(header, values(name for name in members if re.fullmatch(r"samples/.*\.json", name)), options)


def _log(log: dict[str, Any], samples: Iterable[Any], options: ReadOptions) -> Log:
    header, keys = part(log, "eval"), [key for key in options.segment_by if key != "task"]
    task, run = as_text(header.get("task")), [as_text(header.get(key)) for key in ("run_id", "task_id", "created")]
    answers, lines, invalid = [], [], 0
    # Transcripts make up nearly all of a log, so it is read once and only these few values are kept.
    for number, sample in enumerate(filter(part, samples), 1):
        name, epoch, scores = as_text(sample.get("id")), as_text(sample.get("epoch", 1)), _scores(sample)
        lines.append(json.dumps([run, name, epoch, scores]).encode() + b"\n")
        segments = {"task": task} | {key: as_text(part(sample, "metadata").get(key)) for key in keys}
        if sample.get("invalidation"):
            invalid += 1
        else:
            failed = bool(sample.get("error")) and not scores
            answers.append(Answer(number, f"{task}/{name}/{epoch}", scores, f"{task}/{name}", segments, failed=failed))
    if not answers:
        raise FileError("the Inspect log holds no samples; run the evaluation without --no-log-samples")
    if missing := [key for key in keys if not any(own.segments[key] for own in answers)]:
        raise FileError(f"the metadata of its samples has no {listed(missing)} to segment by")
    scorers = choose(
        dict.fromkeys(name for own in answers for name in own.scores), options.scorers, "scorer", "--scorer"
    )
    model = as_text(header.get("model"))
    higher = {name: "higher" for own in answers for name, score in own.scores.items() if score in _LETTERS}
    caveats = [Caveat("rows_skipped", f"{invalid:,} samples are marked invalid, and left out")] * bool(invalid)
    # A lone scorer's letters are right or wrong. Beside others, P is the half that Inspect makes of it.
    letters = _LETTERS | ({} if scorers[1:] else {"P": "0"})
    if not scorers[1:] and (partly := sum(own.scores.get(scorers[0]) == "P" for own in answers)):
        message = f"{partly:,} of {len(answers):,} samples got partial credit (P), and count as wrong; "
        caveats.append(Caveat("partial_credit", message + "--accept partial_credit confirms that", partly / 2, model))
    if log.get("status", "success") != "success":
        caveats.append(Caveat("run_unfinished", "its run did not finish, so samples may be missing", math.inf))
    for own in answers:
        own.scores = {name: letters.get(score, score) for name, score in own.scores.items() if name in scorers}
    reading = f"scorer {listed(scorers)}" + (f", segments {listed(keys)}" if keys else "")
    return Log("an Inspect log", "sample", answers, reading, None, model, task, lines.__iter__, (), caveats, higher)


def _scores(sample: dict[str, Any]) -> dict[str, str]:
    scores: dict[str, Any] = {}
    for scorer, score in (part(sample, "scores") or {"score": sample.get("score")}).items():
        named = {f"{scorer}.{name}": "" if own is None else own for name, own in part(score, "value").items()}
        scores |= named or {scorer: part(score).get("value")}
    return texts(scores)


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
