"""Every statistic. A new one is a file here, and an entry in `Measure` if settings define it, or else in `BUILT_IN`."""

from stream.aggregation.statistic import Statistic
from stream.aggregation.statistics import agreement, calibration, confusions, unmatched
from stream.aggregation.statistics.amounts import Amount
from stream.aggregation.statistics.classes import Brier, Cells
from stream.aggregation.statistics.errors import Errors
from stream.aggregation.statistics.means import STEPS
from stream.aggregation.statistics.outcomes import ACCURACY, SERVED, Accuracy, Served
from stream.aggregation.statistics.percentiles import Percentile
from stream.aggregation.statistics.ranks import Ranks
from stream.aggregation.statistics.scores import Score

__all__ = [
    "ACCURACY", "BUILT_IN", "SERVED", "STEPS", "Accuracy", "Amount", "Brier", "Cells", "Errors", "Measure",
    "Percentile", "Ranks", "Score", "Served",
]  # fmt: skip

# Those that a metric can be made from.
Measure = Accuracy | Served | Score | Cells | Brier | Amount | Errors | Percentile | Ranks
# By the numbers that they are stored under. No verdict rests on a negative one, so all its fine buckets may expire.
BUILT_IN: dict[int, Statistic] = {
    ACCURACY: Accuracy(),
    SERVED: Served(),
    calibration.NUMBER: calibration.Calibration(),
    confusions.NUMBER: confusions.Confusions(),
    agreement.NUMBER: agreement.Agreement(),
    unmatched.NUMBER: unmatched.UnmatchedLabels(),
}
