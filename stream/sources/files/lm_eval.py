"""The sample logs of lm-evaluation-harness (`--log_samples`)."""

import math
import re
from collections import Counter
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from stream.events.values import shown
from stream.sources.files.cells import score_cell
from stream.sources.files.content import STDIN
from stream.sources.files.logs import Answer, Log, part
from stream.sources.files.options import Caveat, FileError, ReadOptions, choose, flag_doubt, listed
from stream.sources.files.pieces import Unusable
from stream.sources.files.records import Records, parse_record
from stream.sources.files.table import as_text
from stream.sources.files.words import VERDICTS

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
    unusable, seen = [], Counter[str]()
    for parsed in records.parsed():
        if isinstance(parsed, Unusable) or not (document := as_text(parsed[1].get("doc_id"))):
            unusable.append(parsed if isinstance(parsed, Unusable) else Unusable(parsed[0], "doc_id is missing", b"{}"))
            continue
        number, record = parsed
        names = record["metrics"] if isinstance(record.get("metrics"), list) else record.keys() - _NO_METRICS
        values = {name: record[name] for name in record if name in names and not name.endswith("_hash")}
        segments = {"task": task} | {key: as_text(part(record, "doc").get(key)) for key in keys}
        seen[document] += 1  # older versions name no filter, and log each document once for each
        answers = found.setdefault(as_text(record.get("filter", seen[document])), [])
        answers += _answers(number, f"{task}/{document}", values, segments)
    found = {"none": found["1"]} if list(found) == ["1"] else found
    chosen, *others = choose(found, options.filters, "filter", "--filter")
    if others:
        raise flag_doubt("each document has several filters", "--filter", found, "{} counts")
    answers = found[chosen]
    # BLEU and its like are logged as the texts to compare, and have a value only for the whole task.
    scored = (
        name for own in answers for name, cell in own.scores.items() if isinstance(score_cell(cell), bool | float)
    )
    metrics = choose(dict.fromkeys(scored), options.scorers, "metric", "--metric")
    for own in answers:
        own.scores = {name: own.scores[name] for name in metrics if name in own.scores}
    answers = [own for own in answers if own.scores or "#" not in own.example]
    reading = f"filter {shown(chosen)}, metric {listed(metrics)}" + (f", segments {listed(keys)}" if keys else "")
    log = Log("an lm-eval log", records.unit, answers, reading, None, "", task, records.blocks, unusable)
    log.directions = {name: "higher" for name in metrics if VERDICTS.within(name)}
    # An interval reaches about the root of n outcomes to each side, and this much further if each list is as one.
    further = sum(size**2 for size in Counter(own.number for own in answers).values()) ** 0.5 - len(answers) ** 0.5
    for name in {name for own in answers if "#" in own.example for name in own.scores}:
        message = f"each outcome in a list of {shown(name)} counts by itself, which may overstate the evidence"
        message += "; --accept lists_pooled overrules that"
        log.caveats.append(Caveat("lists_pooled", message, further, metric=name if metrics[1:] else None))
    if named:
        # The folder may have the model's name too, with `__` for each slash.
        summary = _summary(path, named["date"])
        log.model = as_text(summary.get("model_name")) or path.resolve().parent.name.replace("__", "/")
        told = part(summary, "higher_is_better", task).items()
        log.directions |= {name: "higher" if own else "lower" for name, own in told if isinstance(own, bool)}
        # Two runs can give the very same lines. The date, with no line end, tells them apart and adds no row.
        log.fingerprint = lambda: chain([f"{task} {named['date']} ".encode(errors="replace")], records.blocks())
    elif str(path) != STDIN:
        message = "its name does not say its task; if the logs are all of one, add --accept task_assumed"
        log.caveats.append(Caveat("task_assumed", message, math.inf))
    return log


def _answers(number: int, document: str, values: dict[str, Any], segments: dict[str, str]) -> list[Answer]:
    """A list of booleans, as IFEval has for a prompt's instructions, is that many outcomes."""
    lists = {
        name: own if isinstance(own, list) and own and all(type(one) is bool for one in own) else [own]
        for name, own in values.items()
    }
    size = max(map(len, lists.values()), default=1)
    each = ({name: as_text(own[i]) for name, own in lists.items() if own[i:]} for i in range(size))
    return [Answer(number, document + f"#{i}" * (i > 0), own, "", segments) for i, own in enumerate(each)]


def _summary(path: Path, date: str) -> dict[str, Any]:
    for summary in filter(is_summary, path.parent.glob(f"*_{date}.json")):
        with suppress(OSError, ValueError):
            return parse_record(summary.read_bytes())
    return {}
