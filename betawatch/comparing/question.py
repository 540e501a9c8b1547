"""What `compare` is asked, and the experiment's settings that follow from that and from the files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from betawatch.errors import BadInput
from betawatch.formats import listed
from betawatch.results.reading import Query
from betawatch.settings.directions import LOWER, names_an_amount
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import describe, merged
from stream.events.values import shown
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
    better: Mapping[str, str] = field(default_factory=dict)  # by score; under "" that of the one that is judged
    accept: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the experiment, over those of the file
    once: bool = False
    task: str | None = None


def reading_of(base: ExperimentOptions, question: Question) -> ReadOptions:
    """With what the settings and the question say of the files' columns."""
    options = settle(base, replace(question, ranges={}, better={}), ())[0]
    better = {own.score or name: own.better for name, own in options.metrics.items()} | dict(question.better)
    lower = tuple(name for name, own in (dict.fromkeys(LOWER, "lower") | better).items() if own == "lower")
    segments = (question.query.segment.partition("=")[0].strip(),) if question.query.segment else ()
    return replace(
        question.options,
        positive=options.positive,
        task=options.task,
        may_guess_task=True,
        lower=lower,
        segment_if_found=segments,
    )


def settle(
    base: ExperimentOptions, question: Question, sources: Sequence[Source], *, is_undated: bool = False
) -> tuple[ExperimentOptions, list[Caveat]]:
    """The settings for these files, and what had to be assumed for them. Raises `BadInput`.

    Rows without timestamps are all new, so none of them would ever be older than a `label_delay`.
    """
    # A log's only scorer, or a table's column of outcomes, is counted as accuracy.
    renamed = dict.fromkeys({source.verdict for source in sources}, "accuracy")
    metrics, guardrails = (
        [renamed.get(name, name) for name in own] for own in (question.options.metrics, question.options.guardrails)
    )
    base = _changed(base, merged(base.model_dump(exclude_unset=True), question.settings)) if question.settings else base
    given: dict[str, Any] = {
        "baseline": question.query.baseline,
        "metric": "accuracy" if "accuracy" in metrics else next(iter(metrics), None),
        "guardrails": [*base.guardrails, *guardrails] if guardrails else None,
        "accept": [*base.accept, *question.accept],
        "task": question.task or ("regression" if any(source.layout.is_measured for source in sources) else None),
        "positive": question.positive,
        "threshold": question.threshold,
        "label_delay": 0 if is_undated and base.label_delay else None,
        "keep_examples": 0,
    }
    options = _changed(base, {key: value for key, value in given.items() if value is not None})
    entries = _score_entries(options, question, sources)
    return _changed(options, {"metrics": options.metrics | entries}), _about_probabilities(options, sources)


def _changed(options: ExperimentOptions, changes: dict[str, Any]) -> ExperimentOptions:
    try:
        return ExperimentOptions.model_validate(
            {key: getattr(options, key) for key in options.model_fields_set} | changes
        )
    except ValidationError as error:
        raise BadInput(describe(error)) from None


def _score_entries(options: ExperimentOptions, question: Question, sources: Sequence[Source]) -> dict[str, Any]:
    """What the flags and the files say of each score."""
    spans: dict[str, list[float]] = {}
    for name, span in (pair for source in sources for pair in source.spans.items()):
        spans.setdefault(name, []).extend(span)
    ranges = question.ranges
    for flag, named in (("--range", ranges), ("--better", question.better)):
        if unknown := named.keys() - {"", *spans} or (named.keys() if not spans else ()):
            known = f"choose from {listed(spans)}" if spans else "name a column with --column score=NAME"
            raise BadInput(f"{flag} finds no score{''.join(f' {shown(name)}' for name in unknown if name)}; {known}")
    if "" in question.better and len(spans) > 1 and options.metric not in spans:
        raise BadInput(f"--better needs the score's name, as in NAME=lower; choose from {listed(spans)}")
    directions = {name: own for source in sources for name, own in source.directions.items()}
    entries = {}
    for name, values in spans.items():
        low, high = min(values), max(values)
        is_amount, is_wide = names_an_amount(name), low < 0 or high > 1
        is_main = name == options.metric or len(spans) == 1
        takes_any = is_main or (is_wide and options.metric not in spans and not is_amount)
        stated = options.metrics.get(name)
        given = None if stated and (stated.better or stated.is_bounded) else directions.get(name)
        entry: dict[str, Any] = {
            "better": question.better.get(name) or (question.better.get("") if is_main else None) or given,
            "range": ranges.get(name) or (ranges.get("") if takes_any else None),
        }
        if any(entry.values()):
            old = options.metrics[name].model_dump(exclude_unset=True) if name in options.metrics else {}
            entries[name] = merged(old, entry)
    return entries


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
