"""Doubts about the settings, and about names that do not fit them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

from betawatch.durations import format_duration
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.formats import listed, number
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import NO_SWAY, Doubt, Sway, of_outcomes
from betawatch.verdicts.doubts.labels import UNLABELLED, unlabelled_sway
from stream.events.values import shown


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    subject, options = facts.subject, facts.subject.options
    yield from (Doubt(*caution) for caution in subject.cautions)
    if subject.baseline == UNSEEN_MODEL:
        yield Doubt(
            "baseline_unseen",
            f"The baseline {shown(options.baseline)} has sent no events. If it is misspelt, run "
            f"{subject.setting('baseline=MODEL')}.",
        )
    if subject.models and (unseen := [name for name in options.split or () if not subject.number(name)]):
        yield Doubt(
            "split_unseen",
            f"`split` names {listed(unseen)}, which sent no events, so lost events could go unnoticed. If a name is "
            f"misspelt, run {subject.setting('split={MODEL = SHARE, MODEL = SHARE}')}.",
            _unless_both_are_in_the_split,
        )
    if options.label_delay > facts.retention:
        yield Doubt(
            "label_delay_long",
            f"`label_delay` is {format_duration(options.label_delay)}, but predictions expire after "
            f"{format_duration(facts.retention)}, so late labels are lost. Raise `retention.examples` in the file of "
            f"settings. If those labels do not matter, run {subject.accepting('label_delay_long')}.",
            unlabelled_sway,
            cause=UNLABELLED,
        )
    yield from _alike_names(facts)


def of_case(case: Case) -> Iterator[Doubt]:
    found, options = case.records[0].found, case.subject.options
    metric, tolerance, value = case.records[0].metric, tolerance_of(found.contest.settled), found.contest.values[0]
    is_set = options.tolerance is not None or metric.tolerance is not None
    if is_set and found.enough and tolerance > metric.size(value) / 4:
        what = "an accuracy" if metric.name == ACCURACY.name else f"a {shown(metric.name)}"
        yield Doubt(
            "tolerance_large",
            f"The tolerance that is set, {number(tolerance)}, is large beside {what} of {number(value, 2)}, so being "
            "within it says little. Without the setting, the tolerance follows the baseline's value.",
            metrics=(metric.name,),
        )


def _unless_both_are_in_the_split(case: Case, record: Record) -> Sway:
    return NO_SWAY if {*case.names} <= (case.subject.options.split or {}).keys() else Sway()


def _alike_names(facts: Facts) -> Iterator[Doubt]:
    subject, alike = facts.subject, defaultdict(list)
    for model, name in subject.models.items():
        if model not in subject.retired:
            alike[re.sub(r"[\s_.,-]+", " ", normalize("NFKC", name).casefold()).strip()].append(model)
    for models in (own for own in alike.values() if len(own) > 1):
        sizes = {subject.models[model]: facts.tallies[0].answers(model).answered for model in models}
        rarest = min(sizes, key=sizes.__getitem__)
        yield Doubt(
            "models_alike",
            f"The names {listed(sizes)} differ only in spelling, and count as different models. If one is a mistake, "
            f"mend its sender and run {subject.command('retire', rarest)}. If both are meant, run "
            f"{subject.accepting('models_alike')}.",
            of_outcomes(sum(sizes.values()) - max(sizes.values())),
            tuple(sizes),
        )
