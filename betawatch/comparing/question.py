"""What `compare` is asked, and the experiment's settings that follow from that and from the files."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from betawatch.errors import BadInput
from betawatch.formats import listed
from betawatch.results.reading import Query
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import describe
from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.options import Caveat, ReadOptions, flag_doubt
from stream.sources.files.source import Source

Range = tuple[float, float]


@dataclass(frozen=True)
class Question:
    query: Query
    options: ReadOptions
    models: Sequence[str] = ()
    experiment: str | None = None
    again: bool = False
    positive: object = None
    threshold: float | Mapping[str, float] | None = None
    ranges: Mapping[str, Range] = field(default_factory=dict)  # under "" that of every score that needs one
    gate: bool = False
    challenger: str | None = None
    require: str = "non-inferior"


def settle(
    base: ExperimentOptions, question: Question, sources: Sequence[Source]
) -> tuple[ExperimentOptions, list[Caveat]]:
    """The settings for these files, and what had to be assumed for them. Raises `BadInput`."""
    # A log's only scorer, or a table's column of outcomes, is counted as accuracy.
    renamed = dict.fromkeys({source.verdict for source in sources}, "accuracy")
    metrics, guardrails = (
        [renamed.get(name, name) for name in own] for own in (question.options.metrics, question.options.guardrails)
    )
    given: dict[str, Any] = {
        "baseline": question.query.baseline,
        "metric": "accuracy" if "accuracy" in metrics else next(iter(metrics), None),
        "guardrails": [*base.guardrails, *guardrails],
        "positive": question.positive,
        "threshold": question.threshold,
        "label_delay": 0 if question.gate else None,  # files are whole, whatever their age
        "keep_examples": 0,
    }
    options = _changed(base, {key: value for key, value in given.items() if value is not None})
    entries, caveats = _score_entries(options, question.ranges, sources)
    return _changed(options, {"metrics": options.metrics | entries}), caveats + _about_probabilities(options, sources)


def _changed(options: ExperimentOptions, changes: dict[str, Any]) -> ExperimentOptions:
    try:
        return ExperimentOptions.model_validate(
            {key: getattr(options, key) for key in options.model_fields_set} | changes
        )
    except ValidationError as error:
        raise BadInput(describe(error)) from None


def _score_entries(
    options: ExperimentOptions, ranges: Mapping[str, Range], sources: Sequence[Source]
) -> tuple[dict[str, Any], list[Caveat]]:
    """A score that the settings do not describe takes its range from its values, and its direction from its name."""
    spans: dict[str, list[float]] = {}
    for name, span in (pair for source in sources for pair in source.spans.items()):
        spans.setdefault(name, []).extend(span)
    if unknown := ranges.keys() - {"", *spans} or (ranges.keys() if not spans else ()):
        known = f"choose from {listed(spans)}" if spans else "name a column with --column score=NAME"
        raise BadInput(f"--range finds no score{''.join(f' {shown(name)}' for name in unknown if name)}; {known}")
    described = {own.score or name for name, own in options.metrics.items() if own.is_of_a_score}
    entries, caveats = {}, []
    for name, values in spans.items():
        low, high = min(values), max(values)
        is_lower, is_wide = words.is_cost(name), low < 0 or high > 1
        is_main = name == options.metric or len(spans) == 1
        given = ranges.get(name) or (
            ranges.get("") if is_main or (is_wide and options.metric not in spans and not is_lower) else None
        )
        if (name in described or name == "accuracy") and not given:
            continue
        entry = options.metrics[name].model_dump(exclude_unset=True) if name in options.metrics else {}
        assumed = ["less is better"] * (is_lower and "better" not in entry)
        entry |= {"better": "lower"} if assumed else {}
        if given:
            entry["range"] = given
        elif is_wide or (is_lower and words.MEASURES.within(name) and high):
            entry["range"] = low, high = (
                min(low, 0) if is_lower or low == high else low,
                max(high, 0) if low == high else high,
            )
            assumed.append(f"its range is {low:g} to {high:g}, as in the files; give the true one with --range {{}}")
        if entry:
            entries[name] = entry
        if assumed:
            # With too narrow a range, a few extreme values that the files happen to lack would go unweighed.
            doubt, flag = math.inf if "range" in entry and not given else 0, "LO,HI" if is_main else f"{name}=LO,HI"
            message = f"For {shown(name)} it is assumed that {', and that '.join(assumed).format(flag)}"
            caveats.append(Caveat("score_assumed", message, doubt, metric=name))
    return entries, caveats


def _about_probabilities(options: ExperimentOptions, sources: Sequence[Source]) -> list[Caveat]:
    if not (labelled := [source.classes for source in sources if source.classes is not None]):
        return []
    classes, positive = sorted(set[str]().union(*labelled)), options.positive or "1"
    if (options.positive is None and not set(classes) <= {"0", "1"}) or (classes[1:] and positive not in classes):
        problem = f"the probabilities are of one class, and the labels are {listed(classes)}"
        raise BadInput(str(flag_doubt(problem, "--positive", classes[:5], "they are of {}")))
    if options.threshold is not None:
        return []
    message = (
        f"A probability predicts the class {shown(positive)} from a threshold of 0.5 on; --threshold gives another"
    )
    return [Caveat("threshold_assumed", message)]
