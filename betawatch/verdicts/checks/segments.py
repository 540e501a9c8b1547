"""The challenger must not be materially worse on any segment of the keys in `guard_segments`."""

from collections.abc import Iterator

from betawatch.verdicts.case import Case, Check
from betawatch.verdicts.wording import standing
from stream.events.values import shown


def check(case: Case) -> Iterator[Check]:
    for key in case.subject.options.guard_segments:
        own = {name: found for name, found in case.segments.items() if name.startswith(f"{key}=")}
        worse = {name: found for name, found in own.items() if found.materially_worse}
        for name, found in worse.items():
            contest = found.contest
            new, old = (standing(contest.subject, one) for one in (contest.challenger, contest.baseline))
            reason = f"{case.name} is worse than {case.other} on {shown(name)} by more than the tolerance"
            yield Check(f"segment:{name}", "fail", f"{reason} ({new} against {old}). Retire it.")
        if not any(found.contest.challenger.n and found.contest.baseline.n for found in own.values()):
            reason = (
                f"No segment of the key {shown(key)} has outcomes of both models. Send it, or mend `guard_segments`."
            )
            yield Check(f"segment:{key}", "wait", reason)
        elif not worse:
            yield Check(
                f"segment:{key}", "pass", f"{case.name} is not shown to be materially worse on any {shown(key)}."
            )
