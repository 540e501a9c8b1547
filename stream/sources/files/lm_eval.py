"""The sample logs of lm-evaluation-harness (`--log_samples`)."""

import re
from contextlib import suppress
from itertools import chain
from pathlib import Path

from stream.events.values import shown
from stream.sources.files.cells import score_cell
from stream.sources.files.content import STDIN
from stream.sources.files.logs import Answer, Log, part
from stream.sources.files.options import Caveat, FileError, ReadOptions, choose, flag_doubt, listed
from stream.sources.files.pieces import Unusable
from stream.sources.files.records import Records, parse_record
from stream.sources.files.table import as_text

_DATE = r"\d{4}-\d\d-\d\dT[\d.:-]*\d"
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<date>{_DATE})\.jsonl?(\.gz)?")
_NO_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


def is_summary(path: Path) -> bool:
    """The averages that a run writes beside its samples, under the name `results` or that of `--output_path`."""
    named = re.fullmatch(rf"(.+)_({_DATE})\.json", path.name)
    return bool(
        named
        and (named[1] == "results" or any(path.parent.glob(f"samples_*_{named[2]}.jsonl*")))
        and not _SAMPLES.fullmatch(path.name)
    )


def read_lm_eval(records: Records, path: Path, options: ReadOptions) -> Log:
    named = _SAMPLES.fullmatch(path.name)
    task, keys = named["task"] if named else "", [key for key in options.segment_by if key != "task"]
    if missing := [key for key in keys if key not in part(records.sample[0], "doc")]:
        raise FileError(
            f"its documents have no {listed(missing)} to segment by; they have {listed(part(records.sample[0], 'doc'))}"
        )
    found: dict[str, list[Answer]] = {}
    unusable = []
    for parsed in records.parsed():
        if isinstance(parsed, Unusable) or not (document := as_text(parsed[1].get("doc_id"))):
            unusable.append(parsed if isinstance(parsed, Unusable) else Unusable(parsed[0], "doc_id is missing", b"{}"))
            continue
        number, record = parsed
        names = record["metrics"] if isinstance(record.get("metrics"), list) else record.keys() - _NO_METRICS
        scores = {name: as_text(record[name]) for name in record if name in names and not name.endswith("_hash")}
        segments = {"task": task} | {key: as_text(part(record, "doc").get(key)) for key in keys}
        found.setdefault(as_text(record.get("filter", "none")), []).append(
            Answer(number, f"{task}/{document}", scores, "", segments)
        )
    chosen, *others = choose(found, options.filters, "filter", "--filter")
    if others:
        problem = f"each document has several filters; choose one of {listed(found)} with --filter NAME"
        raise flag_doubt(problem, "--filter", found, "{} counts")
    answers = found[chosen]
    # BLEU and its like are logged as the texts to compare, and have a value only for the whole task.
    scored = (
        name for own in answers for name, cell in own.scores.items() if isinstance(score_cell(cell), bool | float)
    )
    metrics = choose(dict.fromkeys(scored), options.scorers, "metric", "--metric")
    for own in answers:
        own.scores = {name: own.scores[name] for name in metrics if name in own.scores}
    reading = f"filter {shown(chosen)}, metric {listed(metrics)}" + (f", segments {listed(keys)}" if keys else "")
    log = Log("an lm-eval log", records.unit, answers, records.blocks, reading, task=task, unusable=unusable)
    if named:
        log.model = _model(path, named["date"])
        # Two runs can give the very same lines. The date, with no line end, tells them apart and adds no row.
        log.fingerprint = lambda: chain([f"{task} {named['date']} ".encode(errors="replace")], records.blocks())
    elif str(path) != STDIN:
        message = "its name does not say its task, so it is paired with any other log of that kind"
        log.caveats.append(Caveat("task_assumed", message))
    return log


def _model(path: Path, date: str) -> str:
    """The summary of the same run has the model's name. The folder may have it too, with `__` for each slash."""
    for summary in filter(is_summary, path.parent.glob(f"*_{date}.json")):
        with suppress(OSError, ValueError):
            if name := as_text(parse_record(summary.read_bytes()).get("model_name")):
                return name
    return path.resolve().parent.name.replace("__", "/")
