"""A challenger that was rolled back must not come back by itself."""

from collections.abc import Iterator

from betawatch.verdicts.case import Case, Check


def check(case: Case) -> Iterator[Check]:
    if case.subject.models[case.model] in case.subject.options.alerts.retired:
        yield Check("retired", "wait", f"{case.name} is retired. To try it again, run `betawatch experiments restore`.")
