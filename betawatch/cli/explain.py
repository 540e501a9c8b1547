"""`betawatch explain`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from betawatch.cli import flags
from betawatch.cli.place import only_experiment, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.client.result import Interval
from betawatch.experiments.metrics import ACCURACY
from betawatch.explain.document import Contrast, Explanation, Given, ModelExplanation, Onset, Rate
from betawatch.explain.reading import read_explanation
from betawatch.formats import number, percent, points, probability

_CLASSES = 10


def explain(
    experiment: Annotated[str | None, Argument(metavar="[EXPERIMENT]", help="Needed if there are several.")] = None,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="Explain only this model.")] = None,
    given: Annotated[
        list[str] | None,
        Option("--given", metavar="KEY=VALUE", help="Also give the risk for these values together. Repeatable."),
    ] = None,
    baseline: flags.Baseline = None,
    metric: flags.Metric = None,
    window: flags.Window = None,
    until: flags.Until = None,
    as_json: flags.Json = False,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Show where a model fails, and since when."""
    asked: dict[str, Any] = {"model": model, "baseline": baseline, "metric": metric, "given": given or ()}
    asked |= {"window": window, "until": until}
    with reached(url, config, db) as place:
        name = only_experiment(place) if experiment is None else experiment
        found = place.read(
            Explanation,
            "/v1/explain",
            {"experiment": name, **asked},
            lambda snapshot, settings, now: read_explanation(snapshot, name, settings, now, **asked),
        )
    if as_json:
        print_json(found)
        return
    period = f", from {found.start}" * bool(found.start) + f", until {found.until}" * bool(found.until)
    say(f"Experiment {found.experiment}{period}" + ("" if found.models else " has labels, but no predictions yet."))
    for note in found.notes:
        say(note)
    for own_name, own in found.models.items():
        _print_model(own_name, own, found)
    for contrast in found.comparisons:
        _print_contrast(contrast, found)
    if found.omitted_models:
        say()
        say(f"Models not shown: {found.omitted_models}. Name one with --model.")


def _print_model(name: str, model: ModelExplanation, found: Explanation) -> None:
    say()
    if not model.count:
        say(f"{name} has no scored events {'in this period' if found.start or found.until else 'yet'}.")
        return
    show, interval = _shows(found), _interval(found)
    # Accuracy is told as its errors.
    of_errors = found.metric == ACCURACY.name and found.per == "event"
    if of_errors:
        say(f"{name} is wrong on {model.failures:,} of {model.count:,} ({percent(model.failures / model.count)}).")
    else:
        say(f"The {found.metric} of {name} is {show(model.value)}, over {model.count:,} {found.per}s.")
    calm = f"Its {found.metric} shows no {'drop' if found.better == 'higher' else 'rise'}."
    for sentence in [_drop_sentence(fall, found) for fall in model.falls] or [calm]:
        say(sentence)
    if given := model.given:
        _print_given(
            given,
            f"risk of an error is {percent(given.risk)}" if of_errors else f"{found.metric} is {show(given.value)}",
        )
    if not model.risks:
        say(f"No segment clearly {'raises its risk of an error' if of_errors else 'does worse than the rest'}.")
    if of_errors:
        _section(
            f"Segments that raise the risk of an error for {name}:",
            ["segment", "wrong", "of", "risk", interval, "elsewhere"],
            (
                [
                    one.segment,
                    f"{one.failures:,}",
                    f"{one.count:,}",
                    percent(one.risk),
                    _range(one.interval),
                    percent(one.elsewhere),
                ]
                for one in model.risks
            ),
        )
    else:
        _section(
            f"Segments in which {name} does worse:",
            ["segment", f"{found.per}s", found.metric, interval, "elsewhere"],
            (
                [
                    one.segment,
                    f"{one.count:,}",
                    show(one.value),
                    _range(one.value_interval, show),
                    show(one.value_elsewhere),
                ]
                for one in model.risks
            ),
        )
    which = f"The {_CLASSES} weakest of {model.class_count:,} classes" if model.class_count > _CLASSES else "Classes"
    _section(
        f"{which} for {name}:",
        ["class", "labels", "recall", interval, "predictions", "precision", interval],
        (
            [one.name, f"{one.labels:,}", *_rate(one.recall), f"{one.predictions:,}", *_rate(one.precision)]
            for one in model.classes[:_CLASSES]
        ),
    )
    _section(
        f"The commonest confusions of {name}:",
        ["label", "predicted", "count", "of that label", interval],
        ([one.label, one.prediction or "(no answer)", f"{one.count:,}", *_rate(one.share)] for one in model.confusions),
        text_columns=(0, 1),
    )


def _drop_sentence(drop: Onset, found: Explanation) -> str:
    show, (lasting, passing) = _shows(found), ("dropped", "dipped") if found.better == "higher" else ("risen", "spiked")
    before, during = show(drop.accuracy_before), show(drop.accuracy_during)
    fall = f"(probability {probability(drop.probability)}) from {before} to {during}"
    start = f"The likeliest start is {drop.start}, within a range from {drop.earliest} to {drop.latest}."
    now = "" if drop.accuracy_now == drop.accuracy_during else f", and is {show(drop.accuracy_now)}"
    if drop.end_range is None:
        return f"Its {found.metric} has {lasting} {fall}{now} now. {start}"
    end = f"The likeliest end is {drop.end}, within a range from {' to '.join(drop.end_range)}."
    return f"Its {found.metric} {passing} {fall}{now} now. {start} {end}"


def _print_given(given: Given, claim: str) -> None:
    values = " and ".join(f"{key}={value}" for key, value in given.segments.items())
    say(f"Given {values}, its {claim}.")
    if given.unseen:
        say(f"Never seen, and so left out: {', '.join(given.unseen)}.")
    say(given.note)


def _print_contrast(contrast: Contrast, found: Explanation) -> None:
    challenger, baseline = contrast.challenger, contrast.baseline
    change = points if found.percent else partial(number, sign="+")
    say()
    say(
        f"{challenger} and {baseline} have the same {found.metric} with probability {probability(contrast.prob_same)} "
        f"({contrast.design}, from even odds)."
    )
    if not contrast.wins and not contrast.losses:
        say("No segment shows a clear difference between them.")
    for verb, edges in (("beats", contrast.wins), ("loses to", contrast.losses)):
        _section(
            f"Where {challenger} {verb} {baseline}:",
            ["segment", f"{found.per}s", "points" if found.percent else "difference", _interval(found), "verdict"],
            (
                [
                    one.segment, f"{one.events:,}", change(one.difference.mean),
                    _range(one.difference.interval, change), one.verdict or "-",
                ]
                for one in edges
            ),
            text_columns=(0, 4),
        )  # fmt: skip


def _section(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Sequence[int] = (0,)
) -> None:
    if table := list(rows):
        say()
        say(title)
        print_table(header, table, text_columns)


def _rate(rate: Rate | None) -> tuple[str, str]:
    return (percent(rate.mle), _range(rate.interval)) if rate else ("-", "-")


def _range(interval: Interval, show: Callable[[float], str] = percent) -> str:
    return " to ".join(map(show, interval))


def _shows(found: Explanation) -> Callable[[float | None], str]:
    return percent if found.percent else number


def _interval(found: Explanation) -> str:
    return f"{found.level * 100:g}% interval"
