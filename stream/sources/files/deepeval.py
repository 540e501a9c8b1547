"""A test run of DeepEval, as it saves one in its results folder."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from storage.database.tables import digest
from stream.sources.files.logs import Answer, Log, part, texts

START = re.compile(rb'(?s)\A\{.{0,2000}?"(testCases|conversationalTestCases)"\s*:\s*\[.*"(metricsData|actualOutput)"')


def read_run(document: dict[str, Any]) -> Log:
    """A case is known by its input, so that two runs pair and its repeats are one unit."""
    run, answers, tries = part(document, "testRunData") or document, list[Answer](), Counter[str]()
    directions = {"success": "higher"}
    for case in filter(part, [*(run.get("testCases") or ()), *(run.get("conversationalTestCases") or ())]):
        metrics = list(filter(part, case.get("metricsData") or case.get("metricsMetadata") or ()))
        scores = {"success": case.get("success")} | {str(own.get("name")): own.get("score") for own in metrics}
        name = digest(json.dumps([case.get("name"), case.get("input"), case.get("scenario")], default=str)).hex()
        tries[name] += 1
        for own in metrics:  # some, such as Bias, pass below their threshold
            with suppress(KeyError, TypeError):
                if own["score"] != own["threshold"]:
                    directions[own["name"]] = (
                        "higher" if (own["score"] > own["threshold"]) == own["success"] else "lower"
                    )
        failed = any(own.get("error") for own in metrics)
        answers.append(Answer(len(answers) + 1, f"{name}/{tries[name]}", texts(scores), name, failed=failed))
    return Log("a DeepEval run", "case", answers, "its verdicts and scores", "success", directions=directions)
