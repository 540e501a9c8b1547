"""Which segment values raise a model's risk of an error, by naive Bayes. No I/O."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from betawatch.explain.document import Given, Risk
from betawatch.stats.beta import credible_interval
from betawatch.stats.independent import difference_interval
from betawatch.stats.naive_bayes import NaiveBayes
from storage.counts import Counts

OVERLAP_NOTE = "Naive Bayes takes the keys to be independent, so keys that overlap (country and language) count twice."
_RIGHT, _WRONG = "right", "wrong"
_ABSENT = ""  # no segment has this value
_FEWEST_EVENTS = 10


class Risks:
    """One model's errors, over all events and by segment (KEY=VALUE).

    Each value is smoothed towards the model's overall error rate, by as many events as hold one of the rarer outcome.
    The usual one right and one wrong would make every small segment of a good model look bad.
    """

    def __init__(self, overall: Counts, segments: Mapping[str, Counts]) -> None:
        self._overall = overall
        self._segments = {name: own for name, own in segments.items() if own.scored}
        rarer = min(overall.successes, overall.failures) + 1
        self._prior = (overall.failures + 1) / rarer, (overall.successes + 1) / rarer
        by_key: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for name, own in self._segments.items():
            key, _, value = name.partition("=")
            by_key[key][value] = own.failures, own.successes
        tables = {key: self._table(values) for key, values in by_key.items()}
        classes = {_WRONG: overall.failures, _RIGHT: overall.successes}
        self._classifier = NaiveBayes(smoothing=1e-9).update_counts(classes, tables)

    def of(self, features: Mapping[str, str]) -> float:
        return self._classifier.predict_proba(features)[_WRONG]

    def given(self, features: Mapping[str, str]) -> Given:
        unseen = [name for key, value in features.items() if (name := f"{key}={value}") not in self._segments]
        return Given(dict(features), unseen, self.of(features), OVERLAP_NOTE)

    def ranked(self, level: float, most: int) -> list[Risk]:
        """The segments that are credibly riskier than the rest, ranked by the least that their risk may credibly be."""
        names = [name for name, own in self._segments.items() if own.scored >= _FEWEST_EVENTS]
        if not names:
            return []
        # Among many segments some look bad by chance, so each has to clear a higher bar.
        strict = min(max(level, 1 - 2 * (1 - level) / len(names)), 1 - 1e-9)
        inside = np.array([(self._segments[name].failures, self._segments[name].successes) for name in names])
        outside = np.maximum(np.array([self._overall.failures, self._overall.successes]) - inside, 0)
        inside, outside = (inside + self._prior).T, (outside + self._prior).T
        elsewhere = outside[0] / outside.sum(axis=0)
        lowest = np.asarray(credible_interval(inside[0], inside[1], strict)[0])
        # This cheap comparison leaves few for the exact one.
        likely = [i for i in np.argsort(-lowest, kind="stable").tolist() if lowest[i] > elsewhere[i]][: 10 * most]
        if not likely:
            return []
        excess, _ = difference_interval(*outside[:, likely], *inside[:, likely], level=strict)  # type: ignore[misc]
        risks = []
        for i, least in zip(likely, np.asarray(excess).tolist(), strict=True):
            own, (key, _, value) = self._segments[names[i]], names[i].partition("=")
            risk, interval = self.of({key: value}), credible_interval(inside[0, i], inside[1, i], level)
            risks.append(Risk(names[i], own.successes, own.failures, risk, interval, float(elsewhere[i]), least))
        return [risk for risk in risks if risk.excess > 0][:most]

    def _table(self, values: Mapping[str, tuple[int, int]]) -> dict[str, dict[str, float]]:
        # Without a row for the events that lack the key, a key with one value could never say anything.
        wrong, right = map(sum, zip(*values.values(), strict=True))
        absent = max(0, self._overall.failures - wrong), max(0, self._overall.successes - right)
        return {
            value: {_WRONG: own[0] + self._prior[0], _RIGHT: own[1] + self._prior[1]}
            for value, own in {**values, _ABSENT: absent}.items()
        }
