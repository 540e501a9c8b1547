"""Doubts about answers that have no outcome: those that have one may be no fair sample."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from betawatch.durations import format_duration
from betawatch.experiments.labelling import Coverage
from betawatch.experiments.metrics import ACCURACY
from betawatch.formats import percent
from betawatch.stats.missing import LOG_SUSPICIOUS, LOG_THRESHOLD, log_challenger_lacks, log_labels_selective
from betawatch.stats.screens import may_be_selective
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import NO_SWAY, Doubt, Sway
from betawatch.verdicts.doubts.classes import could_hide_a_class
from betawatch.verdicts.judge import shows
from betawatch.verdicts.wording import class_name
from storage.experiments import notices
from storage.experiments.names import NO_ANSWER
from stream.aggregation.statistics import Brier
from stream.events.values import shown

UNLABELLED = "unlabelled"  # the cause that these doubts share


def of_case(case: Case) -> Iterator[Doubt]:
    options, settled = case.subject.options, case.records[0].found.contest.settled
    if options.allow_selective_labels:
        return
    # A pass cannot be taken back, so a strong sign is enough to put it off.
    is_near = all(
        shows(record.found, case.lead_needed(record)) for record in case.records if record.labelling.coverages
    )
    for record in case.records:
        yield from _uneven(case, record, is_near)
    unlabelled = sum(settled.answers(model).unlabelled for model in (case.baseline, case.model))
    if not unlabelled or not any(record.labelling.is_of_labels for record in case.records):
        return
    is_shown = _selective(case, is_near=False) is not None
    if finding := _selective(case, is_near=is_near and not is_shown):
        yield Doubt(
            "labels_selective",
            f"{finding}, so the labelled examples {'are' if is_shown else 'may be'} no fair sample. {_advice(case)}",
            lambda case, record: unlabelled_sway(case, record, either_way=is_shown),
            case.names[1:],
            cause=UNLABELLED,
            check="selection",
            is_quiet=True,
        )
    if options.default_label or not options.has_label_delay:
        yield Doubt(
            "labels_pending",
            f"{unlabelled:,} predictions of {case.name} and {case.other} have no label, and those labels could change "
            f"the answer. {_advice(case)}",
            unlabelled_sway,
            case.names[1:],
            cause=UNLABELLED,
            is_quiet=True,
        )


def unlabelled_sway(case: Case, record: Record, *, either_way: bool = False) -> Sway:
    """With the worst labels for the predictions that have none, and with the best."""
    if not record.labelling.is_of_labels:
        return NO_SWAY
    contest, agreement = record.found.contest, case.agreement
    old, new = map(contest.settled.answers, (case.baseline, case.model))
    # Two probabilities can differ where the predictions are the same.
    by_pairs = contest.design == "paired" and not isinstance(record.metric.source, Brier)
    if by_pairs and agreement and 2 * sum(agreement) >= new.scored + new.unlabelled:
        shared = agreement.same_unlabelled + agreement.differing_unlabelled
        unshared = max(new.unlabelled - shared, min(old.unlabelled - shared, new.scored + shared - sum(agreement)), 0)
        differing, labelled = agreement.differing_unlabelled + unshared, sum(agreement) - shared
        if record.metric.measure == ACCURACY.measure:
            # Whatever their labels, the others are ties. They draw the difference towards 0.
            lead, more = case.lead_needed(record), (shared + unshared) / max(1, labelled)
            most = differing / max(1, labelled)
            sway = Sway(max(0.0, most + lead * more), most + contest.margin * (1 + more))
        else:
            most = differing / max(
                1.0, contest.pair.n if not case.subject.per_unit else contest.settled.events(case.model).n
            )
            sway = Sway(most, most)
    else:
        coverage, differing = record.labelling.coverages.get(case.model), new.unlabelled
        sway = _of_missing(case, record, coverage, [old.unlabelled, new.unlabelled])
    # A number's error has no bound, so one label could undo any lead.
    is_unbounded = (record.metric.is_open and differing > 0) or could_hide_a_class(case, differing)
    return Sway(inf if is_unbounded else sway.against, sway.in_favour * either_way)


def _of_missing(case: Case, record: Record, coverage: Coverage | None, most: Sequence[int]) -> Sway:
    """`most` is how many outcomes the baseline and the challenger lack. Those from before the two met do not count."""
    contest, moves = record.found.contest, []
    shares = (coverage.baseline, coverage.challenger) if coverage else (0.0, 0.0)
    for model, have, limit in zip((case.baseline, case.model), shares, most, strict=True):
        own, outcomes = contest.settled.events(model), record.labelling.outcomes(model)
        missing = outcomes * (1 - have) / have if have else limit
        if limit < record.labelling.missing(model):
            missing = min(missing, limit * outcomes / max(1, record.labelling.outcomes(case.model)))
        # All of them could be of the rare class that the metric counts.
        share = missing / (missing + own.n) if missing else 0.0
        moves.append((share * own.mean, share * (1 - own.mean)))
    (old_falls, old_rises), (new_falls, new_rises) = moves
    scale = abs(record.metric.slope()) if contest.is_of_ratios else 1
    return Sway(scale * (new_falls + old_rises), scale * (new_rises + old_falls))


def _uneven(case: Case, record: Record, is_near: bool) -> Iterator[Doubt]:
    labelling, subject = record.labelling, case.subject
    if not (coverage := labelling.coverages.get(case.model)):
        return
    is_suspicious = is_near and labelling.log_gap(coverage, log_challenger_lacks) >= LOG_SUSPICIOUS
    if not is_suspicious and labelling.log_gap(coverage) < LOG_THRESHOLD:
        return

    def sway(case: Case, record: Record) -> Sway:
        missing = [record.labelling.missing(model) for model in (case.baseline, case.model)]
        found = _of_missing(case, record, record.labelling.coverages.get(case.model), missing)
        # Only where the baseline has the fewer outcomes may it lead because its failures go unreported.
        return found if coverage.gap.s >= 0 else Sway(inf if record.metric.is_open else found.against)

    what = "an outcome" if labelling.is_of_labels else f"a value of {shown(record.metric.name)}"
    stand_in = "the answer that your application falls back on" if labelling.is_of_labels else "the worst value"
    failed = "send failed calls with `error`" if labelling.uses_every_label else f"give failed calls {stand_in}"
    is_late = labelling.is_of_labels and any(labelling.tally.answers(m).pending for m in (case.baseline, case.model))
    advice = f"If the gap is harmless, run {subject.setting('allow_selective_labels=true')}."
    yield Doubt(
        "labels_selective",
        f"{percent(1 - coverage.challenger)} of the answers of {case.name} lack {what}, against "
        f"{percent(1 - coverage.baseline)} of those of {case.other}, so the rest may be no fair sample. Send the "
        f"missing ones, and {failed}. {_advice(case) if is_late else advice}",
        sway,
        case.names[1:],
        (record.metric.name,),
        cause=UNLABELLED,
        check="coverage",
    )


def _selective(case: Case, *, is_near: bool) -> str | None:
    """Whether the chance of a label depends on what a model predicts, or on whether the two agree."""
    groups = []
    for model in (case.baseline, case.model) if case.classes else ():
        assert case.classes
        # A failed call needs no label to be wrong.
        counts = {number: one for number, one in case.classes.models.get(model, {}).items() if number != NO_ANSWER}
        called = f"what {shown(case.subject.models[model])} calls"
        groups.append(
            {f"{called} {class_name(case.classes, n)}": (one.predictions, one.labelled) for n, one in counts.items()}
        )
    if own := case.agreement:
        groups.append(
            {
                "the examples on which the two differ": (
                    own.differing_labelled + own.differing_unlabelled,
                    own.differing_labelled,
                ),
                "the examples on which the two agree": (own.same_labelled + own.same_unlabelled, own.same_labelled),
            }
        )
    for group in filter(None, groups):
        predictions, labelled = np.array(list(group.values())).T
        cluster = case.records[0].labelling.cluster
        if is_near:
            is_odd = may_be_selective(predictions, labelled, cluster)
        else:
            is_odd = log_labels_selective(predictions, labelled, cluster) >= LOG_THRESHOLD
        if is_odd.any():
            shares = labelled / np.maximum(predictions, 1)
            i = int(np.where(is_odd, shares, -1).argmax())
            elsewhere = (labelled.sum() - labelled[i]) / max(1, predictions.sum() - predictions[i])
            return (
                f"A label comes for {percent(shares[i])} of {list(group)[i]}, and for {percent(elsewhere)} of the rest"
            )
    return None


def _longest_delay(case: Case) -> float | None:
    """A bound on all but a thousandth of the delays."""
    seen = Counter({float(one.subject): one.n for one in case.facts.notices if one.code == notices.LABEL_DELAYS})
    later = seen.total()
    return next((bound for bound in sorted(seen) if (later := later - seen[bound]) <= seen.total() / 1000), None)


def _delays(case: Case) -> str:
    if (longest := _longest_delay(case)) is None:
        return "No label has come late so far."
    return f"The labels so far came within {format_duration(longest)}, but slower ones may be on their way."


def _advice(case: Case) -> str:
    subject, options = case.subject, case.subject.options
    harmless = f"If labels go missing only by chance, run {subject.setting('allow_selective_labels=true')}."
    if options.default_label:
        return f"Default labels are due: a running service gives them, or `betawatch db recount`. {harmless}"
    if options.has_label_delay:
        return (
            f"Label a random sample, or raise `label_delay` if they are only late. If no label means one class, run "
            f"{subject.setting('default_label=CLASS')}. {harmless}"
        )
    delay = format_duration(longest) if (longest := _longest_delay(case)) else "1h"
    return (
        f"{_delays(case)} To say how long a label can take, run {subject.setting(f'label_delay={delay}')}, with "
        "the longest delay that you expect. If no label means one class, set `default_label` too."
    )
