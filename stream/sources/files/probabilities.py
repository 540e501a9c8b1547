"""A probability is of the class that its column names. An event's is of the positive class."""

import re
from collections.abc import Collection

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.layout import Layout
from stream.sources.files.options import ReadOptions, flag_doubt

_NUMBERED = re.compile(r"(?:prob[a-z]*|\bp|class|label|\by|score) ?(\d+)\b")  # not prob_v1, nor model_1_prob


def class_named(name: str, classes: Collection[str], label: str = "") -> str | None:
    """`label` is the name of the column that holds the classes.

    >>> [class_named(name, "01", "is_fraud") for name in ("lr_proba_0", "p_fraud", "P(not fraud)", "prob_v1")]
    ['0', '1', '0', None]
    """
    said = words.words(name) - words.PROBABILITIES
    numbers = _NUMBERED.findall(re.sub(r"[\W_]+", " ", name.lower()))
    found = [own for own in classes if (own in numbers if own.isdecimal() else set() < words.words(own) <= said)]
    named = max(found, key=len, default=None)  # `not spam` rather than `spam`
    if not named and set(classes) <= {"0", "1"}:
        is_of_one = said & ({"pos", "positive", "true", "yes"} | words.words(label) - words.LABELS - {"is", "class"})
        return "0" if said & {"neg", "negative", "false", *words.DENIALS} else "1" if is_of_one else None
    if named and len(classes) == 2 and said & words.DENIALS - words.words(named):
        return next(own for own in classes if own != named)
    return named


def of_other_class(header: list[str], layout: Layout, labels: set[str], options: ReadOptions) -> list[int]:
    """The columns whose p is 1 - p of the positive class. One that was found to part 0 from 1 is of class 1."""
    classes, positive = {"0", "1"} if labels <= {"0", "1"} else labels, options.positive or "1"
    label = next((header[i] for i in layout.columns("label")), "")
    usual = "1" if layout.has("prediction") and not options.named("probability") and "1" in classes else None
    named = {i: class_named(header[i], classes, label) or usual for i in layout.columns("probability")}
    others = {i: own for i, own in named.items() if own and own != positive and positive in classes}
    for i, own in others.items() if len(classes) > 2 else ():
        problem = f"{shown(header[i])} is the probability of {shown(own)}, which says nothing of {shown(positive)}"
        raise flag_doubt(problem, "--positive", [own], "{} is the positive class")
    return list(others)
