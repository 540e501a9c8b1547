"""A rig whose rules a test sets directly, and which reads the stored counts without the layers above."""

from functools import reduce

from storage.aggregates.buckets import OVERALL, Span, without_span
from storage.experiments import names, notices
from stream.aggregation import sums
from stream.aggregation.definitions import counted_measures
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import Cells
from stream.aggregation.statistics.outcomes import model_counts
from stream.commit import Committer
from tests.rig import Rig


def recall(positive):
    return Cells(1, None, 0, None, positive)


class Ruled(Rig):
    def __init__(self, database, rules=None, experiment="default", **settings):
        super().__init__(database, **settings)
        self.rules, self.experiment = rules or Rules(), experiment
        self.committer = Committer(
            database,
            self.runtime.settings.limits,
            rules_of=lambda _, wanted: dict.fromkeys(wanted, self.rules),
            clock=lambda: self.now,
        )

    def read(self, reader, *arguments, segment=None):
        """What a reader gives for the experiment, with models' names for their numbers."""
        with self.database.read() as snapshot:
            number = names.find_experiment(snapshot, self.experiment).id
            known = names.read_names(snapshot, [number], names.MODEL, names.SEGMENT)[number]
            models = {name.number: name.value for name in known if name.kind == names.MODEL}
            [own] = [name.number for name in known if (name.key, name.value) == segment] if segment else [OVERALL]
            return reader(snapshot, [number], [own], *arguments)[number, own], models

    def stored(self, segment=None):
        found, models = self.read(model_counts, segment=segment)
        return {models[model]: own for model, own in found.items() if any(own)}

    def sums(self, measure, per_unit=False, segment=None, span=None):
        found, models = self.read(
            sums.model_sums, [span or Span()], measure, self._within(per_unit, span), segment=segment
        )
        return {models[model]: own for model, own in found.items() if own.n}

    def means(self, measure, per_unit=False):
        return {model: (own.n, own.total / own.n) for model, own in self.sums(measure, per_unit).items()}

    def pair(self, a, b, measure, per_unit=False, segment=None, span=None):
        found, models = self.read(
            sums.pair_sums, [span or Span()], measure, self._within(per_unit, span), segment=segment
        )
        numbers = {name: number for number, name in models.items()}
        a, b = numbers.get(a, -1), numbers.get(b, -2)
        own = found.get((min(a, b), max(a, b)), sums.PairSums())
        return own if a < b else sums.PairSums(own.n, own[1] + own.difference, -own.difference, own.squares, -own.cubes)

    def _within(self, per_unit, span):
        return tuple(reduce(without_span, self.rules.excluded, [span or Span()])) if per_unit else None

    def counting(self):
        return self._of_experiment(counted_measures)

    def notices(self):
        return [own[:3] for own in self._of_experiment(notices.read_notices) if own.code != notices.LABEL_DELAYS]

    def _of_experiment(self, reader):
        with self.database.read() as snapshot:
            number = names.find_experiment(snapshot, self.experiment).id
            return reader(snapshot, [number])[number]
