"""What went amiss while events were counted, for the warnings on a result."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from storage.database import Connection, among
from storage.database.tables import digest, notices

SEGMENTS_CONFLICT = "segments_conflict"  # two models gave one example different values of this key
FIELD_UNUSABLE = "field_unusable"  # the value of this field, or of "scores.NAME", was left out
TOO_MANY_METRICS = "too_many_metrics"  # this score's name was left out
POSITIVE_UNKNOWN = "positive_unknown"  # a probability met a label other than 0 and 1, and `positive` is not set
USERS_REPEAT = "unit_missing"  # outcomes carried this field and no unit. Each counts under one field, and for good.
VALUES_LOST = "values_lost"  # the task became regression after numbers had been stored as hashes
OF_FILES = "file:"  # before the code of what reading a file left in doubt; the subject is the model that it understates
COUNTLESS = 2**40  # the `n` of such a doubt that has no bound
LABEL_DELAYS = "label_delays"  # labels came within this many seconds of their predictions, or for the last, later too
DELAY_BOUNDS = 60, 600, 3600, 21600, 86400, 259200, 604800, 1209600, 2592000, 7776000

OTHERS = "..."  # the subject of all notices of a code, past its first few subjects
_SUBJECTS = len(DELAY_BOUNDS)
_READ = select(*notices.c["experiment_id", "code", "subject", "n", "updated", "latest"]).where(
    among(notices.c.experiment_id, "ids")
)


class Notice(NamedTuple):
    code: str
    subject: str
    n: int
    updated: float  # when the last one was counted
    latest: float | None = None  # of `USERS_REPEAT`: the timestamp of the latest such outcome, to the minute


def read_notices(snapshot: Connection, ids: Collection[int]) -> dict[int, list[Notice]]:
    """By experiment, in order of code and subject. A missing key gives an empty list."""
    found: dict[int, list[Notice]] = defaultdict(list)
    for experiment, *notice in sorted(snapshot.execute(_READ, {"ids": list(ids)})):
        found[experiment].append(Notice(*notice))
    return found


def add_notices(
    transaction: Connection,
    experiment: int,
    amounts: Mapping[tuple[str, str], int],
    latest: Mapping[tuple[str, str], float],
    now: float,
) -> None:
    """Add to the counts by (code, subject). The caller holds the lock on the experiment."""
    if not amounts:
        return
    stored: dict[str, set[str]] = defaultdict(set)
    known = {(own.code, own.subject): own.latest for own in read_notices(transaction, [experiment])[experiment]}
    for code, subject in known:
        stored[code].add(subject)
    bounded: dict[tuple[str, str], int] = defaultdict(int)
    for (code, subject), n in amounts.items():
        if len(stored[code]) < _SUBJECTS:
            stored[code].add(subject)
        bounded[code, subject if subject in stored[code] else OTHERS] += n
    for (code, subject), n in bounded.items():
        key = {"experiment_id": experiment, "code": code, "subject_hash": digest(subject)}
        times = [time for time in (known.get((code, subject)), latest.get((code, subject))) if time is not None]
        values = {"updated": now, "latest": max(times, default=None)}
        if (code, subject) in known:
            transaction.execute(update(notices).filter_by(**key).values(n=notices.c.n + n, **values))
        else:
            transaction.execute(insert(notices).values(**key, subject=subject, n=n, **values))


def clear_notices(transaction: Connection, experiment: int, code: str, subjects: Collection[str]) -> None:
    own = delete(notices).filter_by(experiment_id=experiment, code=code)
    transaction.execute(own.where(notices.c.subject.in_(subjects)))
