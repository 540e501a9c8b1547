"""Whether a label comes must not depend on the prediction."""

from collections.abc import Iterator

from betawatch.verdicts.bias import selective_labels
from betawatch.verdicts.case import Case, Check


def check(case: Case) -> Iterator[Check]:
    for record in case.records:
        for model in filter(None, (case.subject.baseline, case.model)):
            if reason := selective_labels(record.labelling, case.classes, model):
                yield Check("selection", "wait", reason)
                return
    yield Check("selection", "pass", "Labels are not shown to depend on the predicted class.")
