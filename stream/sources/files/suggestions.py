"""The readings to offer for a table in which no column is known to hold the results."""

from collections.abc import Sequence
from itertools import permutations, product

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.options import Columns, Readings, listed
from stream.sources.files.sample import Column
from stream.sources.files.verdicts import roles_of

_SAYING = {"correct": "right", "wrong": "wrong"}


def as_verdicts(binary: list[Column], *, is_long: bool) -> Readings:
    readings: Readings = {
        f"{shown(own.name)} marks the {_SAYING[role]} answers": [(role, own.name)]
        for own in binary[:5]
        for role in roles_of(own)
    }
    if len(binary) == 2 and not is_long:
        arm, outcome = sorted(binary, key=lambda own: own.says(words.OUTCOMES, words.MISTAKES))
        for role in roles_of(outcome):
            meaning = (
                f"{shown(arm.name)} says which arm a row is in, and {shown(outcome.name)} marks the {_SAYING[role]}"
            )
            readings[meaning] = [("model", arm.name), (role, outcome.name)]
    for some, role in product(_groups(binary) if binary[1:] and not is_long else (), _SAYING):
        if all(role in roles_of(own) for own in some):
            readings[f"{names(some)} are models, and mark the {_SAYING[role]} answers"] = each(role, some)
    return readings | ({f"each answer is scored on {names(binary)}": each("score", binary)} if binary[1:] else {})


def as_scores(columns: list[Column], *, is_long: bool) -> Readings:
    numeric = [own for own in columns if own.numbers and not own.is_binary]
    numeric = [own for own in numeric if not own.says(words.MEASURES)] or numeric
    readings: Readings = {f"each answer is scored on {names(numeric)}": each("score", numeric)} if numeric else {}
    groups = _groups(numeric) if numeric[1:] and not is_long else []
    return readings | {f"{names(some)} are models": each("correct", some) for some in groups}


def as_counts(whole: list[Column]) -> Readings:
    """Each column that is a part of another in every row."""
    parts = [(a, b) for a, b in permutations(whole, 2) if all(map(int.__le__, a.counts, b.counts))]
    return {
        f"{shown(part.name)} of {shown(total.name)} are {_SAYING[own]}": [(role, part.name), ("total", total.name)]
        for part, total in sorted(parts, key=lambda pair: not pair[1].says(words.TOTALS))[:4]
        for own, role in (("correct", "successes"), ("wrong", "failures"))
        if not part.says(words.RIGHT if own == "wrong" else words.MISTAKES)
    }


def as_probabilities(chances: list[Column], *, are_models: bool) -> Readings:
    groups = [*([own] for own in chances[:5]), *[chances] * are_models]
    return {f"the probabilities are in {names(own)}": each("probability", own) for own in filter(None, groups)}


def as_truths(found: list[Column], beside: Columns = ()) -> Readings:
    return {f"{shown(own.name)} is the truth": [*beside, ("label", own.name)] for own in found[:5]}


def as_predictions(pairs: Sequence[tuple[Column, Column]]) -> Readings:
    return {
        f"{names(some)} should equal {shown(label.name)}": compared(some, label)
        for label in dict.fromkeys(label for _, label in pairs)
        for some in _groups([own for own, its in pairs if its is label])
    }


def _groups(found: list[Column]) -> list[list[Column]]:
    """The smallest few groups that share a word, as `old_bleu` and `new_bleu` do, and then all."""
    every = sorted({word for own in found for word in words.words(own.name)})
    alike = ([own for own in found if word in words.words(own.name)] for word in every)
    return [*sorted((some for some in alike if some[1:]), key=len)[:4], found]


def compared(predictions: Sequence[Column], label: Column) -> list[tuple[str, str]]:
    return [*each("prediction", predictions), ("label", label.name)]


def each(role: str, found: Sequence[Column]) -> list[tuple[str, str]]:
    return [(role, own.name) for own in found]


def names(found: Sequence[Column]) -> str:
    return listed((own.name for own in found), 5)
