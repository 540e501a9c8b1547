"""Which segment values raise a model's risk of a bad outcome, by naive Bayes. No I/O."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.experiments.totals import Totals
from betawatch.explain.document import Given, Risk
from betawatch.stats.arrays import Floats
from betawatch.stats.beta import credible_interval
from betawatch.stats.independent import difference_interval
from betawatch.stats.naive_bayes import NaiveBayes
from betawatch.stats.scores import mean_posterior
from stream.aggregation.statistics.outcomes import Counts

OVERLAP_NOTE = "Naive Bayes takes the keys to be independent, so keys that overlap (country and language) count twice."
_RIGHT, _WRONG = "right", "wrong"
_ABSENT = ""  # no segment has this value
_FEWEST_EVENTS = 10


class Risks:
    """One model's merits, overall and by segment (KEY=VALUE). A merit m counts as m right and 1 - m wrong.

    Each value is smoothed towards the model's overall mean, by as many events as hold one of the rarer outcome.
    The usual one right and one wrong would make every small segment of a good model look bad.
    """

    def __init__(self, overall: Totals, segments: Mapping[str, Totals], metric: Metric = ACCURACY) -> None:
        self._metric = metric
        self._segments = {name: _sums(own) for name, own in segments.items() if own.n}
        rarer = min(overall.good, overall.bad) + 1
        self._prior = (overall.good + 1) / rarer, (overall.bad + 1) / rarer
        by_key: dict[str, dict[str, Floats]] = defaultdict(dict)
        for name, own in self._segments.items():
            key, _, value = name.partition("=")
            by_key[key][value] = own
        # Without a row for the events that lack the key, a key with one value could never say anything.
        for values in by_key.values():
            n, good, _ = absent = _sums(overall) - sum(values.values())
            # A unit counts under each value that it had, so the values can add up to more than all.
            values[_ABSENT] = np.clip(absent, 0, [n, n, min(n, max(good, 0))]) if n > 0 else np.zeros(3)
        self._wholes = {key: np.sum([*values.values()], axis=0) for key, values in by_key.items()}
        tables = {key: {value: self._row(own) for value, own in values.items()} for key, values in by_key.items()}
        self._classifier = NaiveBayes(smoothing=1e-9).update_counts({_WRONG: overall.bad, _RIGHT: overall.good}, tables)

    def of(self, features: Mapping[str, str]) -> float:
        return self._classifier.predict_proba(features)[_WRONG]

    def given(self, features: Mapping[str, str]) -> Given:
        unseen = [name for key, value in features.items() if (name := f"{key}={value}") not in self._segments]
        risk = self.of(features)
        return Given(dict(features), unseen, risk, OVERLAP_NOTE, self._metric.value(1 - risk))

    def ranked(self, level: float, most: int, answers: Mapping[str, Counts]) -> list[Risk]:
        """The segments that are credibly riskier than the rest, ranked by the least that their risk may credibly be."""
        names = [name for name, own in self._segments.items() if own[0] >= _FEWEST_EVENTS]
        if not names:
            return []
        # Among many segments some look bad by chance, so each has to clear a higher bar.
        strict = min(max(level, 1 - 2 * (1 - level) / len(names)), 1 - 1e-9)
        inside = np.array([self._shapes(self._segments[name]) for name in names]).T
        outside = np.array([self._shapes(self._wholes[n.partition("=")[0]] - self._segments[n]) for n in names]).T
        elsewhere = outside[0] / outside.sum(axis=0)
        lowest = np.asarray(credible_interval(inside[0], inside[1], strict)[0])
        # This cheap comparison leaves few for the exact one.
        likely = [i for i in np.argsort(-lowest, kind="stable").tolist() if lowest[i] > elsewhere[i]][: 10 * most]
        if not likely:
            return []
        excess, _ = difference_interval(*outside[:, likely], *inside[:, likely], level=strict)  # type: ignore[misc]
        risks, metric = [], self._metric
        for i, least in zip(likely, np.asarray(excess).tolist(), strict=True):
            name, rest = names[i], float(elsewhere[i])
            (n, good, _), own, (key, _, value) = self._segments[name].tolist(), answers[name], name.partition("=")
            low, high = credible_interval(inside[0, i], inside[1, i], level)
            values = metric.value(good / n), metric.interval((1 - high, 1 - low)), metric.value(1 - rest)
            risk = self.of({key: value})
            risks.append(Risk(name, own.successes, own.failures, risk, (low, high), rest, least, round(n), *values))
        return [risk for risk in risks if risk.excess > 0][:most]

    def _row(self, sums: Floats) -> dict[str, float]:
        n, good, _ = sums.tolist()
        return {_RIGHT: good + self._prior[0], _WRONG: n - good + self._prior[1]}

    def _shapes(self, sums: Floats) -> tuple[float, float]:
        """Of the Beta posterior of the risk."""
        n, good, squares = sums.tolist()
        return mean_posterior(n, good, squares, self._prior)[::-1]


def _sums(own: Totals) -> Floats:
    return np.array([own.n, own.good, own.squares], dtype=float)
