"""Whose turn it is to be published, when there is more to publish than time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from math import inf

_GROUP_SECONDS = 0.5  # small experiments share a snapshot and a transaction, since that costs far less
_SECONDS_A_MODEL = 0.001  # a guess, until an experiment has been timed
_REST = 3  # one that takes longer than a whole round rests for this many times as long


class Turns:
    """The next is the experiment that has waited longest for its cost.

    So each one's delay is in proportion to its own size, and a large one is never left out. Behind a long backlog, one
    slow turn would cost a small experiment minutes, so a fifth of each round goes to those with the fewest models.

    >>> turns = Turns()
    >>> turns.admit({1: 500, 2: 500, 3: 2, 4: 2}, now=0)
    >>> list(turns.groups([1, 2, 3, 4], now=1, budget=5))
    [[3, 4], [1], [2]]
    >>> turns.took([3], seconds=0.6, now=100)
    >>> list(turns.groups([1, 2, 3], now=105, budget=5))
    [[3], [1], [2]]
    """

    def __init__(self) -> None:
        self._cost: dict[int, float] = {}  # by experiment, in seconds
        self._models: dict[int, int] = {}
        self._since: dict[int, float] = {}  # the end of its last turn

    def __contains__(self, experiment: int) -> bool:
        return experiment in self._cost

    def admit(self, models: Mapping[int, int], now: float) -> None:
        """Take in new experiments, given the number of models in each."""
        self._models |= models
        for experiment, count in models.items():
            self._cost[experiment], self._since[experiment] = (count + 1) * _SECONDS_A_MODEL, now - 1

    def groups(self, due: Sequence[int], now: float, budget: float) -> Iterator[list[int]]:
        """Those that are due, in their order. `budget` is the seconds that a round may take."""
        ratios = {one: (now - self._since[one]) / self._cost[one] for one in due}
        rested = [one for one in due if self._cost[one] <= budget or ratios[one] >= _REST]
        rested.sort(key=lambda one: -ratios[one])
        smallest = sorted((one for one in rested if self._cost[one] <= budget / 2), key=self._models.__getitem__)
        spent = accumulate((self._cost[one] for one in smallest), initial=0.0)
        first = [one for one, before in zip(smallest, spent, strict=False) if before < budget / 5 < inf]
        group: list[int] = []
        cost = 0.0
        for experiment in dict.fromkeys([*first, *rested]):
            if group and cost + self._cost[experiment] > _GROUP_SECONDS:
                yield group
                group, cost = [], 0.0
            group.append(experiment)
            cost += self._cost[experiment]
        if group:
            yield group

    def took(self, group: Sequence[int], seconds: float, now: float) -> None:
        """A costly member makes its whole group look costly, so it is soon in a group of its own."""
        scale = max(seconds, _SECONDS_A_MODEL) / sum(self._cost[one] for one in group)
        for experiment in group:
            self._cost[experiment] *= scale
            self._since[experiment] = now
