"""Unless a metric is named, the challenger must not win on accuracy by giving up a class."""

from collections.abc import Iterator

from betawatch.verdicts.bias import neglected_class
from betawatch.verdicts.case import Case, Check


def check(case: Case) -> Iterator[Check]:
    if reason := neglected_class(case.subject, case.classes, case.model):
        yield Check("classes", "wait", reason)
    else:
        named = case.subject.options.metric
        yield Check("classes", "pass", "A metric is named." if named else "No class is shown to be neglected.")
