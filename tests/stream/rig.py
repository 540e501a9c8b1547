"""A rig whose rules a test sets directly, and which reads the stored counts without the layers above."""

from dataclasses import astuple

from storage import counts, schemes, sums
from storage.aggregates.buckets import OVERALL
from storage.experiments import names, notices
from storage.measures import Cells
from stream.commit import Committer
from stream.rules import Rules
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
        found, models = self.read(counts.model_counts, segment=segment)
        return {models[model]: own for model, own in found.items() if any(astuple(own))}

    def sums(self, measure, per_unit=False, segment=None, span=None):
        found, models = self.read(sums.model_sums, span, measure, per_unit, segment=segment)
        return {models[model]: own for model, own in found.items() if own.n}

    def means(self, measure, per_unit=False):
        return {model: (own.n, own.total / own.n) for model, own in self.sums(measure, per_unit).items()}

    def pair(self, a, b, measure, per_unit=False, segment=None, span=None):
        found, models = self.read(sums.pair_sums, span, measure, per_unit, segment=segment)
        numbers = {name: number for number, name in models.items()}
        return found.between(numbers.get(a, -1), numbers.get(b, -2))

    def counting(self):
        return self._of_experiment(schemes.counted_measures)

    def notices(self):
        return [own[:3] for own in self._of_experiment(notices.read_notices) if own.code != notices.LABEL_DELAYS]

    def _of_experiment(self, reader):
        with self.database.read() as snapshot:
            number = names.find_experiment(snapshot, self.experiment).id
            return reader(snapshot, [number])[number]
