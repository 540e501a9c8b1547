"""What `promptfoo eval --output` writes, as JSON, JSON Lines or CSV."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from storage.database.tables import digest
from stream.sources.files.logs import Answer, Log, part, texts
from stream.sources.files.table import NUMBER, Table, as_text

START = re.compile(rb'\{\s*("evalId"\s*:[^,]*,\s*)?"results"\s*:\s*\{\s*"version"')
_HEADING = re.compile(r"\[(.+?)\] (.*)", re.DOTALL)
# The first line of a cell, where the status has no column of its own.
_CELL = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \(([\d.]+)((?:, [^,:]+: [\d.]+)*)\))?")
_Result = tuple[int, tuple[int, str, str], object, dict[str, Any], bool]  # number, column, test, scores, failed


def read_results(results: Iterable[Any]) -> Log:
    def each() -> Iterator[_Result]:
        for number, own in enumerate(filter(part, results), 1):
            provider, failed = part(own, "provider"), own.get("failureReason") == 2
            column = (
                own.get("promptIdx") or 0,
                as_text(provider.get("label") or provider.get("id")),
                as_text(part(own, "prompt").get("label")),
            )
            scores = {"pass": own.get("success"), "score": own.get("score"), **part(own, "namedScores")}
            spent = {} if failed else {"latency_ms": own.get("latencyMs"), "cost_usd": own.get("cost")}
            test = part(own, "testCase")
            yield number, column, [own.get("vars"), test.get("description"), test.get("assert")], scores | spent, failed

    return _log(each(), "result", None)


def read_table(table: Table) -> Log | None:
    """None for another kind of table. After the tests' variables, each provider and prompt has some columns."""
    starts = [i for i, name in enumerate(table.header) if _HEADING.match(name)]
    has_status = bool(starts) and table.header[starts[0] + 1 : starts[0] + 2] == ["Status"]
    if not has_status and not (starts and table.sample and _CELL.match(table.sample[0][starts[0]])):
        return None

    def each() -> Iterator[_Result]:
        for row in (row for frame in table.data() for row in frame.fill_null("").iter_rows(named=True)):
            cells = [row[str(i)] for i in range(len(table.header))]
            for start, end in zip(starts, [*starts[1:], None], strict=True):
                named = dict(zip(table.header[start:end], cells[start:end], strict=True))
                status, score, others = named.get("Status"), named.get("Score") or None, {}
                if not has_status and (cell := _CELL.match(cells[start])):
                    status, score, others = cell[1], cell[2], dict(re.findall(r", ([^,:]+): ([\d.]+)", cell[3] or ""))
                with suppress(ValueError):
                    others = part(json.loads(named.get("Named Scores", "")))
                provider, prompt = _HEADING.findall(table.header[start])[0]
                scores = {"pass": status == "PASS" if status else None, "score": score, **others}
                yield row[NUMBER], (start, provider, prompt), cells[: starts[0]], scores, status == "ERROR"

    return _log(each(), table.unit, table.fingerprint)


def _log(found: Iterable[_Result], unit: str, fingerprint: Callable[[], Iterator[bytes]] | None) -> Log:
    """A test is known by what it holds, so that two runs pair and its repeats are one unit."""
    results = list(found)
    columns, names = sorted({own[1] for own in results}), dict[object, str]()
    for column in columns:
        name = (
            column[1] if len({own[2] for own in columns}) == 1 else f"[{column[1]}] {' '.join(column[2].split())[:60]}"
        )
        names[column] = f"{name} #{len(names) + 1}" if name in names.values() else name
    tries: Counter[object] = Counter()
    answers: list[Answer] = []
    # Results are written as they finish. In the order of their columns, the first provider is the default baseline.
    for number, column, test, scores, failed in sorted(results, key=lambda own: own[1]):
        name = digest(json.dumps(test, sort_keys=True, default=str)).hex()
        tries[column, name] += 1
        number = number if fingerprint else len(answers) + 1
        answers.append(Answer(number, f"{name}/{tries[column, name]}", texts(scores), name, {}, names[column], failed))
    log = Log("promptfoo's output", unit, answers, "its verdicts and scores", "pass", fingerprint=fingerprint)
    log.directions = {name: "lower" if name in ("latency_ms", "cost_usd") else "higher" for name in log.names}
    return log
