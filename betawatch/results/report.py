"""A result as people read it: sentences and tables, in no format yet."""

from collections import Counter
from collections.abc import Iterator, Sequence

from betawatch.client.gate import GateDecision
from betawatch.client.result import Comparison, MetricResult, Result, Sides
from betawatch.formats import number, percent, points, probability, roughly
from betawatch.results.reading import ALL
from betawatch.results.sentences import verdict_text
from stream.events.fields import DEFAULT_EXPERIMENT

Paragraph = list[str]
Columns = dict[str, list[str]]  # a table; its first column is text
Block = Paragraph | Columns
MANY = 5  # from this many models on, they are ranked


def report_of(result: Result, gate: GateDecision | None = None, challenger: str | None = None) -> list[Block]:
    """`challenger` keeps its sentences however many models there are."""
    main, labels = result.metrics[result.metric], result.unmatched_labels
    scope = [
        f"experiment {result.experiment}" if result.experiment != DEFAULT_EXPERIMENT else "",
        result.segment and f"segment {result.segment}",
        f"window {result.window}" if result.window != ALL else "",
        result.start and f"from {result.start}",
        result.until and f"until {result.until}",
    ]
    title = ", ".join(filter(None, scope))
    blocks: list[Block] = [[title[0].upper() + title[1:]] if title else []]
    others = {name: own for name, own in result.metrics.items() if own is not main and _is_scored(own)}
    if _is_scored(main) or not others:
        blocks += [_models(result), _count_verdicts(result)]
        blocks += [block for one in _telling(result, challenger) for block in _comparison(one, result, gate)]
    blocks.append(_metrics(result, others))
    guarded = (one for own in others.values() if own.role == "guardrail" for one in own.comparisons)
    is_few = len(result.models) < MANY
    told = (one for one in guarded if is_few or one.materially_worse or one.challenger == challenger)
    blocks.append([_conclusion(one, gate) or one.headline for one in told])
    if labels.waiting or labels.expired:
        blocks.append([f"Labels without a prediction: {labels.waiting:,} waiting, {labels.expired:,} expired."])
    blocks.append([f"Warning: {warning.message}" for warning in result.warnings])
    return list(filter(None, [*blocks, gate_lines(gate) if gate else []]))


def gate_lines(gate: GateDecision) -> Paragraph:
    held = (one for one in gate.checks if one.decision != "pass" and one.reason != gate.reason)
    return [f"{gate.decision}: {gate.reason}", *(f"  {one.name}, {one.decision}: {one.reason}" for one in held)]


def ranked(result: Result) -> list[str]:
    """The models, best first if they are many."""
    main = result.metrics[result.metric]
    sign, values = -1 if main.better == "higher" else 1, {name: own.value for name, own in main.models.items()}
    if len(values) < MANY:
        return list(result.models)
    if any(one.basis != "all" for one in main.comparisons):
        values = {str(result.baseline): 0.0} | {one.challenger: one.values.difference for one in main.comparisons}
    return sorted(values, key=lambda name: (values[name] is None, sign * (values[name] or 0)))


def misleads(figures: MetricResult) -> bool:
    return any(map(figures.misleads, figures.comparisons))


def value_text(figures: MetricResult, value: float | None) -> str:
    return percent(value) if figures.percent else number(value)


def _is_scored(figures: MetricResult) -> bool:
    return any(own.count for own in figures.models.values())


def _models(result: Result) -> Columns:
    names, main = ranked(result), result.metrics[result.metric]
    models, is_accuracy = [result.models[name] for name in names], result.metric == "accuracy"
    columns = {"model": [name + " (baseline)" * bool(name == result.baseline and result.comparisons) for name in names]}
    if is_accuracy:
        columns["right"] = [f"{own.successes:,}" for own in models]
    columns["of" if is_accuracy else "outcomes"] = [f"{main.models[name].count:,}" for name in names]
    if any(own.units for own in models):
        columns["units"] = [f"{own.units or 0:,}" for own in models]
    values, alike = [value_text(main, main.models[name].value) for name in names], _like_with_like(main, names)
    columns[_heading(result.metric, main, columns)] = alike if misleads(main) else values
    if not misleads(main):
        intervals = [main.models[name].interval or () for name in names]
        columns[f"{result.level * 100:g}% interval"] = [
            " to ".join(value_text(main, end) for end in own) or "-" for own in intervals
        ]
        if any(_differs(one, main) for one in main.comparisons):
            columns["like with like"] = alike
    # P(best) ignores pairing, so beside a single paired probability it would only contradict it.
    if len(models) > 2 and not any(map(_is_disputed, main.comparisons)):
        columns["P(best)"] = ["-" if own.prob_best is None else probability(own.prob_best) for own in models]
    if any(own.pending or own.expired for own in models):
        columns["pending"] = [f"{own.pending:,}" for own in models]
        columns["expired"] = [f"{own.expired:,}" for own in models]
        columns["labelled"] = [percent(own.coverage) for own in models]
    if len(models) >= MANY:
        scored = {one.challenger: one for one in result.comparisons if _is_comparable(one, result)}
        rows = [_against_baseline(scored[name], main) if name in scored else ("-", "-", "-") for name in names]
        columns |= dict(zip(("difference", "P(better)", "verdict"), map(list, zip(*rows, strict=True)), strict=True))
    return columns


def _heading(name: str, figures: MetricResult, taken: Columns) -> str:
    name += ", like with like" * misleads(figures)
    return name + " (lower is better)" * (figures.better == "lower") + " (metric)" * (name in taken)


def _like_with_like(figures: MetricResult, names: Sequence[str]) -> list[str]:
    """Each challenger has its own times or examples, so of several, each shows the baseline's value beside its own."""
    cells = {}
    for one in figures.comparisons:
        own, other = value_text(figures, one.values.challenger), value_text(figures, one.values.baseline)
        if len(figures.comparisons) == 1:
            cells = {one.challenger: own, one.baseline: other}
        elif one.values.difference is not None:
            cells[one.challenger] = f"{own} against {other}"
    return [cells.get(name, "-") for name in names]


def _differs(one: Comparison, figures: MetricResult) -> bool:
    """Whether its values read otherwise than the models' own."""
    sides = (one.baseline, one.values.baseline), (one.challenger, one.values.challenger)
    return one.basis != "all" and any(
        value is not None and value_text(figures, value) != value_text(figures, figures.models[name].value)
        for name, value in sides
    )


def _is_disputed(one: Comparison) -> bool:
    """Whether the paired and the independent figures point opposite ways."""
    return one.paired is not None and (one.paired.confidence - 0.5) * (one.confidence - 0.5) < 0


def _against_baseline(one: Comparison, main: MetricResult) -> tuple[str, str, str]:
    difference = one.leading.difference.mean
    change = points(difference) if main.percent else number(difference, sign="+")
    return change, probability(one.leading.confidence), _verdict(one)


def _verdict(one: Comparison) -> str:
    return verdict_text(one).replace("insufficient_data", "too few")


def _is_comparable(one: Comparison, result: Result) -> bool:
    is_scored = all(result.models[name].mle is not None for name in (one.baseline, one.challenger))
    return is_scored and not (one.pooled and one.values == Sides())


def _count_verdicts(result: Result) -> Paragraph:
    found = Counter(_verdict(one) for one in result.comparisons if one.verdict)
    each = ", ".join(f"{count} {verdict}" for verdict, count in found.most_common())
    return [f"Against {result.baseline}: {each}."] if found and len(result.models) >= MANY else []


def _telling(result: Result, challenger: str | None) -> list[Comparison]:
    """Of many: the best challenger, the one that was asked about, and the worst if that is shown to be worse."""
    if len(result.models) < MANY:
        return result.comparisons
    places = {name: place for place, name in enumerate(ranked(result))}
    live = [one for one in result.comparisons if not result.models[one.challenger].retired]
    live.sort(key=lambda one: places[one.challenger])
    chosen = [*live[:1], *[one for one in live if one.verdict == "worse"][-1:]]
    chosen += [one for one in result.comparisons if one.challenger == challenger]
    return list({one.challenger: one for one in chosen}.values())


def _conclusion(one: Comparison, gate: GateDecision | None) -> str | None:
    """A gate says how many more outcomes its own question takes, and a second figure would only confuse."""
    more = one.evidence.labels_needed if one.evidence and one.verdict == "undecided" else None
    if gate or not more or not one.conclusion:
        return one.conclusion
    return f"{one.conclusion[:-1]} (roughly {roughly(more)} more {'units' if one.per == 'unit' else 'labels'})."


def _comparison(one: Comparison, result: Result, gate: GateDecision | None) -> Iterator[Block]:
    baseline, challenger, paired = one.baseline, one.challenger, one.paired
    if not _is_comparable(one, result):
        yield [one.headline]
        return
    lines = list(filter(None, (one.headline, _conclusion(one, gate))))
    if paired and paired.both is not None and (one.design == "paired" or not _is_disputed(one)):
        lines.append(
            f"On shared examples: both right {paired.both:,}, only {baseline} {paired.baseline_only:,}, "
            f"only {challenger} {paired.challenger_only:,}, neither {paired.neither:,}."
        )
    yield lines
    if (paired and len(result.models) < MANY) or one.sampled or one.margins:
        beats, by = (">", "+") if result.metrics[result.metric].better == "higher" else ("<", "-")
        claims = [f"P({challenger} {beats} {baseline}{m})" for m in ("", *(f" {by} {m.margin:g}" for m in one.margins))]
        kinds = {"paired": paired, "independent": one, "independent, sampled": one.sampled}
        if _is_disputed(one):
            kinds = {kind: own for kind, own in kinds.items() if kind.startswith(one.design)}
        figures = {kind: [own.confidence, *(m.confidence for m in own.margins)] for kind, own in kinds.items() if own}
        yield {"": claims} | {kind: list(map(probability, own)) for kind, own in figures.items()}


def _metrics(result: Result, others: dict[str, MetricResult]) -> Columns:
    columns = {"model": ranked(result)}
    for name, figures in others.items():
        cells = [value_text(figures, figures.models[model].value) for model in columns["model"]]
        columns[_heading(name, figures, columns)] = (
            _like_with_like(figures, columns["model"]) if misleads(figures) else cells
        )
    return columns if others else {}
