"""Counting files into a scratch database, and reading the answer from it."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace as revised

from betawatch.client.gate import GateDecision
from betawatch.client.result import Result
from betawatch.comparing.gating import of_a_test_set, sides, with_flags
from betawatch.comparing.plot import plot_of
from betawatch.comparing.question import Question, reading_of, settle
from betawatch.errors import BadInput
from betawatch.experiments.metrics import rules_of
from betawatch.formats import listed
from betawatch.results.gate import decide_gate
from betawatch.results.reading import read_result
from betawatch.results.rendering import as_html, as_markdown, as_text
from betawatch.results.report import Block, report_of
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.metrics import MetricOptions
from betawatch.verdicts.doubts.files import doubt_of
from storage.aggregates.buckets import MINUTE, Span, floor
from storage.database import Connection, Database
from storage.experiments import names
from stream.aggregation.statistics.outcomes import model_counts
from stream.commit import Committer
from stream.events.fields import DEFAULT_EXPERIMENT
from stream.events.values import shown
from stream.maintenance.recount import catch_up
from stream.sources.files.destination import IntoDatabase
from stream.sources.files.load import Follow, Loader
from stream.sources.files.options import Ambiguous, FileError
from stream.sources.files.plan import File, plan


@dataclass(repr=False)
class Answer:
    """Prints as the report. In a notebook it shows the same, with a plot."""

    result: Result
    gate: GateDecision | None = None
    challenger: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result's document, as `--json` prints it."""
        document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self.result))
        return document | ({"gate": msgspec.to_builtins(self.gate)} if self.gate else {})

    def to_markdown(self) -> str:
        """For a comment on a pull request, with the gate's decision first."""
        blocks = self._blocks()
        if self.gate:
            return f"### Gate: {self.gate.decision}\n\n{as_markdown([blocks[-1], *blocks[:-1]])}"
        return as_markdown(blocks)

    def reword(self, change: Callable[[str], str]) -> None:
        """Change every message that can suggest a command."""
        for warning in self.result.warnings:
            warning.message = change(warning.message)
        if gate := self.gate:
            checks = [revised(one, reason=change(one.reason)) for one in gate.checks]
            self.gate = GateDecision(gate.decision, change(gate.reason), checks)

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        blocks = self._blocks()
        cut = 1 + next((i for i, own in enumerate(blocks) if isinstance(own, dict)), 0)
        return f"<div>{as_html(blocks[:cut])}{plot_of(self.result)}{as_html(blocks[cut:])}</div>"

    def _blocks(self) -> list[Block]:
        return report_of(self.result, self.gate, self.challenger)


def answer(
    arguments: Sequence[str],
    question: Question,
    settings: Settings,
    scratch: Path,
    follow: Follow = lambda file, steps: deque(steps, 1)[0],
) -> Answer:
    """Raises `BadInput`."""
    query, asked = question.query, question.experiment
    if question.gate and (query.segment or query.window or query.until):
        raise BadInput("the gate judges all rows, so it takes no segment, window or until; choose rows with --only")
    reading = reading_of(settings.experiment(asked or DEFAULT_EXPERIMENT), question)
    limits = settings.limits.model_copy(update={"rejects_bytes": 1})  # nobody could list them afterwards

    def options_of(name: str) -> ExperimentOptions:
        return settle(settings.experiment(asked or name), question, sources, is_undated=is_undated)[0]

    is_undated = False

    with closing(Database.scratch(scratch / "compare.db")) as database:
        committer = Committer(database, limits, rules_of=lambda _, own: {one: rules_of(options_of(one)) for one in own})
        loader = Loader(IntoDatabase(committer, is_kept=False), DEFAULT_EXPERIMENT, reading, question.again, False)
        started = committer.clock()
        try:
            files = plan(arguments, reading, question.models, scratch, limits)
            sources = [file.source for file in files]
            caveats = loader.load_all(files, follow)
        except FileError as error:
            raise BadInput(str(error)) from None
        with database.read() as snapshot:
            name = _chosen_experiment(snapshot, asked)
            is_undated = not _has_events_before(snapshot, name, started)
        deque(catch_up(committer, leading=True), 0)
        with database.read() as snapshot:
            options, assumed = settle(settings.experiment(asked or name), question, sources, is_undated=is_undated)
            now, doubts = committer.clock(), list(map(doubt_of, [*caveats, *assumed]))

            def under(options: ExperimentOptions) -> Settings:
                own = settings.model_copy(update={"experiments": {name: options}})
                return own.for_one_look() if question.once else own

            found = Answer(read_result(snapshot, name, under(options), query, now, doubts))
            _check_scored(found.result, options, question, files)
            if question.gate:
                baseline, found.challenger = sides(list(found.result.models), options.baseline, question.challenger)
                main = options.metrics.get(found.result.metric) or MetricOptions()
                tolerances = {found.result.metric: main.model_copy(update={"tolerance": query.tolerance})}
                metrics = options.metrics | (tolerances if query.tolerance is not None else {})
                options = options.model_copy(update={"baseline": baseline, "metrics": metrics})
                found.result = read_result(snapshot, name, under(options), query, now, doubts)
                found.gate = decide_gate(
                    snapshot,
                    under(options),
                    now,
                    experiment=name,
                    challenger=found.challenger,
                    require=question.require,
                    any_age=True,
                    given=doubts,
                )
    found.result.experiment = asked or name
    found.reword(lambda message: with_flags(of_a_test_set(message, once=question.once), name))
    return found


def _has_events_before(snapshot: Connection, name: str, time: float) -> bool:
    experiment = names.find_experiment(snapshot, name)
    span = Span(end=floor(time, MINUTE))
    return bool(experiment and model_counts(snapshot, [experiment.id], span=span))


def _check_scored(result: Result, options: ExperimentOptions, question: Question, files: Sequence[File]) -> None:
    """An answer from nothing would pass for an answer."""
    query, models = question.query, result.models.values()
    scored = [name for name, own in result.metrics.items() if any(one.count for one in own.models.values())]
    if not models:
        raise BadInput("the files hold only labels; add a file of predictions with the same ids")
    if query.baseline and any(own.code == "baseline_unseen" for own in result.warnings):
        others = [name for name in result.models if name != result.baseline]
        raise BadInput(f"the files have no model {shown(query.baseline)}; they have {listed(others)}")
    if not scored and all(own.pending for own in models):
        readings = {meaning: own for file in files for meaning, own in file.source.layout.otherwise.items()}
        blank = next((file.source.columns["label"] for file in files if "label" in file.source.columns), None)
        cause = f"the column {shown(blank)} is empty" if blank else "no column is called label"
        problem = f"no prediction has a label: {cause}, and there is no file of labels with the same ids"
        raise BadInput(str(Ambiguous(problem, readings)))
    named = options.guardrails if "guardrails" in options.model_fields_set else ()
    for name in () if query.segment or query.window or query.until else (options.metric, *named):
        if not scored or (name and name not in scored):
            problem = f"no row is scored on {shown(name)}" if name else "no row is scored"
            needs = "; recall, precision, f1 and false_positive_rate need --positive CLASS" * (not options.positive)
            raise BadInput(f"{problem}; the files have {listed(scored) or 'no metric'}{needs}")


def _chosen_experiment(snapshot: Connection, asked: str | None) -> str:
    """Where no row names an experiment, the one asked for is all of them."""
    known = sorted(experiment.name for experiment in names.all_experiments(snapshot))
    if not known:
        raise BadInput("no row could be counted")
    if asked and known != [DEFAULT_EXPERIMENT]:
        return asked
    if len(known) > 1:
        raise BadInput(
            f"the files hold several experiments; choose one of {listed(known)} with --experiment NAME, "
            "pool them with --column experiment=, or compare them with --column model=experiment"
        )
    return known[0]
