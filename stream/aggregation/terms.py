"""How the SQL view `metric_values` works each metric out from the stored sums."""

from collections.abc import Iterator

from stream.aggregation.definitions import Definitions
from stream.aggregation.statistics import Amount, Brier, Cells, Errors, Score

# Each is (weight of n, weight of the sum of x). Among the positives and the negatives, x is 1 where the model is right.
_Weights = tuple[float, float]
_NONE, _ALL, _RIGHT, _WRONG = (0, 0), (1, 0), (0, 1), (1, -1)
_Term = tuple[int, _Weights, _Weights, _Weights]  # a measure's share of the numerator, the denominator and the count


def terms_of(definitions: Definitions) -> Iterator[tuple[object, ...]]:
    """The rows of `metric_terms`."""
    numbers = definitions.numbers
    scores = {number: own for own, number in numbers.items() if isinstance(own, Score)}
    plain = {own.name: number for number, own in scores.items() if own.is_plain}
    sources = {scores[number].name for number in definitions.metrics.values()}
    named = {name: number for name, number in plain.items() if name not in sources} | definitions.metrics
    metrics: dict[str, list[_Term]] = {}
    for name, number in named.items():
        low, high = (0, 1) if scores[number].is_bounded else scores[number].bounds
        # Its amounts include what lies past the range, but not the passes and fails of counts events.
        has_counts = not scores[number].is_plain and definitions.statistics[number].source.has_counts
        amount = None if scores[number].is_bounded or has_counts else numbers.get(Amount(scores[number].name))
        if amount and definitions.statistics[amount].complete_from is None:
            metrics[name] = [(amount, _RIGHT, _ALL, _ALL)]
        else:
            metrics[name] = [(number, (low, high - low), _ALL, _ALL)]
    for name, measure in (("mae", Errors("absolute")), ("mape", Errors("relative"))):
        if measure in numbers:
            metrics[name] = [(numbers[measure], _RIGHT, _ALL, _ALL)]
    metrics |= _of_classes(definitions)
    metrics.pop("accuracy", None)
    for index, (name, terms) in enumerate(metrics.items()):
        for number, above, below, count in terms:
            yield index, number, name, int(number in plain.values()), *above, *below, *count


def _of_classes(definitions: Definitions) -> dict[str, list[_Term]]:
    if not definitions.positive:
        return {}
    numbers = definitions.numbers
    positives, negatives = (numbers[part] for part in Cells(None, None, None, None, definitions.positive).parts)
    false_alarms: _Term = negatives, _NONE, _WRONG, _WRONG
    metrics: dict[str, list[_Term]] = {
        "recall": [(positives, _RIGHT, _ALL, _ALL)],
        "precision": [(positives, _RIGHT, _RIGHT, _RIGHT), false_alarms],
        "f1": [(positives, (0, 2), (1, 1), _ALL), false_alarms],
        "false_positive_rate": [(negatives, _WRONG, _ALL, _ALL)],
        "brier": [(numbers[Brier(definitions.positive)], _WRONG, _ALL, _ALL)],
    }
    if definitions.costs:
        costs = zip((negatives, positives), definitions.costs, strict=True)
        metrics["cost"] = [(number, (cost, -cost), _ALL, _ALL) for number, cost in costs]
    return metrics
