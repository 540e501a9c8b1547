"""The `eval_results.json` of EvalPlus."""

import re
from typing import Any

from stream.sources.files.logs import Answer, Log, part
from stream.sources.files.options import ReadOptions, choose

START = re.compile(rb'\{\s*"date"\s*:[^,]*,\s*"hash"\s*:[^,]*,\s*"eval"')


def read_results(document: dict[str, Any], options: ReadOptions) -> Log:
    """As in EvalPlus's own figures, a solution passes `plus` only if it passes the base tests too."""
    answers: list[Answer] = []
    for task, tries in part(document, "eval").items():
        if isinstance(tries, dict):  # early versions list [status, details] for each set of tests
            runs = [[run[0] for run in tries.get(name) or ()] for name in ("base", "plus")]
            tries = [
                {"base_status": base, "plus_status": next(iter(runs[1][i:]), None)} for i, base in enumerate(runs[0])
            ]
        for i, own in enumerate(map(part, tries)):
            base, plus = (own.get(f"{name}_status") in ("pass", "success") for name in ("base", "plus"))
            scores = {"plus": str(int(base and plus))} if own.get("plus_status") else {}
            answers.append(Answer(len(answers) + 1, f"{task}/{i}", scores | {"base": str(int(base))}, task))
    higher = {name: "higher" for own in answers[:1] for name in own.scores}
    verdict = choose(higher, options.metrics, "set of tests", "--metric")[0]
    return Log("EvalPlus results", "solution", answers, f"the {verdict} tests", verdict, directions=higher)
