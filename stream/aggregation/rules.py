"""What an experiment's settings ask of counting."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from storage.aggregates.buckets import DAY, Span
from storage.database import Connection
from stream.aggregation.statistics import Measure


@dataclass(frozen=True)
class Rules:
    """Classes are in the form that `stream.events.values.as_class` gives, and durations in seconds."""

    baseline: str | None = None
    retired: frozenset[str] = frozenset()
    retire_after: float = 14 * DAY
    label_delay: float = 0.0
    default_label: str | None = None
    # By the name of its metric. `Accuracy()`, and `Score(name)` for each name seen, are counted without being here.
    measures: Mapping[str, Measure] = field(default_factory=dict)
    lower_is_better: frozenset[str] = frozenset()  # names of scores' metrics whose high values are the failures
    is_regression: bool = False  # predictions and labels are numbers
    positive: str | None = None
    threshold: float | Mapping[str, float] | None = None  # for all models, or by model; None where it is not set
    costs: tuple[float, float] | None = None  # of a false positive and of a false negative
    unit: str | None = None  # the field that stands for `unit_id`
    keep_examples: int = 100
    excluded: tuple[Span, ...] = ()  # the periods that units leave out of their means


# Called inside a transaction, with the names of experiments, some of which may not exist yet.
RulesOf = Callable[[Connection, Collection[str]], Mapping[str, Rules]]


def everywhere(rules: Rules) -> RulesOf:
    return lambda transaction, experiments: dict.fromkeys(experiments, rules)
