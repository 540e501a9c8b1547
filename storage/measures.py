"""Measures: small values that say how an outcome becomes a number x between 0 and 1."""

from msgspec import Struct

# x is counted in whole steps, so that adding and taking back are exact. Thousandths are exact, and so are the grades
# of any scale with up to eleven.
STEPS = 63_000
EXCESS_BITS = 28  # in each of the two digits of an excess
MOST_EXCESS = 2.0 ** (2 * EXCESS_BITS)  # steps, which is over 1e12 times the range
ROUNDING = 1e-9 * STEPS  # a value that is no further past its range than this is inside it


class _Measure(Struct, frozen=True, tag=True, cache_hash=True):
    """These are stored by their names and their fields' names, so neither may change."""


class Accuracy(_Measure, frozen=True):
    """1 for right and 0 for wrong."""


class Served(_Measure, frozen=True):
    """1 for every answer, scored or not. Per unit, it counts the units that a model served."""


class Score(_Measure, frozen=True):
    """A named score: its place within a range, or with a bound, 1 if it keeps to the bound and else 0.

    >>> Score("helpful", 1, 5).steps(4) / STEPS, Score("latency", at_most=800).steps(310) / STEPS
    (0.75, 1.0)
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_bounded(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    @property
    def bounds(self) -> tuple[float, float]:
        """The values that pass, or the range."""
        if not self.is_bounded:
            return self.low, self.high
        infinity = float("inf")
        return -infinity if self.at_least is None else self.at_least, infinity if self.at_most is None else self.at_most

    def steps(self, value: float) -> int:
        low, high = self.bounds
        if self.is_bounded:
            return STEPS * (low <= value <= high)
        return round((min(max(value, low), high) - low) / (high - low) * STEPS)

    def clips(self, value: float) -> bool:
        """Whether it is outside the range at all, if only by rounding."""
        return not self.is_bounded and not self.low <= value <= self.high

    def excess(self, value: float) -> int:
        """The steps by which it lies above the range, or if negative, below it.

        >>> [Score("safe").excess(value) / STEPS for value in (3, -0.5, 0.7, 1.0000000000000002)]
        [2.0, -0.5, 0.0, 0.0]
        """
        if not self.clips(value):
            return 0
        past = max(self.low - value, value - self.high) / (self.high - self.low) * STEPS
        steps = round(min(max(past, 1), MOST_EXCESS)) if past > ROUNDING else 0
        return steps if value > self.high else -steps


class Cells(_Measure, frozen=True):
    """The x of each cell of one class's confusion table, or None for a cell that is not counted.

    Recall is `Cells(1, None, 0, None, positive)`. A pair counts where the cells of both models do.
    """

    tp: float | None
    fp: float | None
    fn: float | None
    tn: float | None
    positive: str

    @property
    def parts(self) -> tuple["Cells", "Cells"]:
        """What is stored for outcomes: being right among the positives, and among the negatives."""
        return Cells(1.0, None, 0.0, None, self.positive), Cells(None, 0.0, None, 1.0, self.positive)


class Brier(_Measure, frozen=True):
    """1 - (p - y)^2, where p is the probability given to the positive class, and y is 1 if that is the label."""

    positive: str


Measure = Accuracy | Served | Score | Cells | Brier


class Source(Struct, frozen=True, omit_defaults=True):
    """The forms in which a score has come. It is stored by its fields' names.

    >>> (Source(passing=(0.1, 0.1)) | Source(passing=(0.3, 0.4))).passing
    (0.1, 0.4)
    """

    has_values: bool = False
    has_labels: bool = False  # a pass or a fail without a value
    has_counts: bool = False  # passes and fails in a counts event
    passing: tuple[float, float] | None = None  # the least and the greatest value that came with a pass
    failing: tuple[float, float] | None = None

    def __or__(self, other: "Source") -> "Source":
        return Source(
            self.has_values or other.has_values,
            self.has_labels or other.has_labels,
            self.has_counts or other.has_counts,
            _hull(self.passing, other.passing),
            _hull(self.failing, other.failing),
        )


def _hull(a: tuple[float, float] | None, b: tuple[float, float] | None) -> tuple[float, float] | None:
    return (min(a[0], b[0]), max(a[1], b[1])) if a and b else a or b
