"""The latest published results: the `comparisons` table, and the outbox from which Kafka gets them."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from storage.database import Connection, upsert
from storage.database.tables import comparisons, digest, experiments, results


class Row(NamedTuple):
    """A row of the `comparisons` table."""

    baseline: str
    challenger: str
    confidence: float
    paired_confidence: float | None
    verdict: str | None


class Publication(NamedTuple):
    """A result, or with no document, the end of one."""

    experiment: str
    period: str
    revision: int
    fingerprint: bytes | None  # of what it says, so that the same is not said twice
    document: bytes | None
    rows: Sequence[Row] = ()


_FIELDS = [results.c[field] for field in Publication._fields[:-1]]
_REVISION = select(results.c.revision).filter_by(experiment_hash=bindparam("hash"), period=bindparam("period"))


def next_revision(latest: int, now: float) -> int:
    """The clock, in milliseconds, is what keeps revisions rising when the database goes back in time."""
    return max(latest + 1, int(now * 1000))


def latest_revision(snapshot: Connection, experiment: str, period: str) -> int:
    return snapshot.execute(_REVISION, {"hash": digest(experiment), "period": period}).scalar() or 0


def read_revisions(snapshot: Connection, names: Collection[str]) -> dict[str, dict[str, tuple[int, bytes | None]]]:
    """By experiment and period: the latest revision, and its fingerprint unless it is a tombstone."""
    query = select(*_FIELDS[:4]).where(results.c.experiment_hash.in_(map(digest, names)))
    found: dict[str, dict[str, tuple[int, bytes | None]]] = {name: {} for name in names}
    for experiment, period, revision, fingerprint in snapshot.execute(query):
        found[experiment][period] = revision, fingerprint
    return found


def read_documents(snapshot: Connection, period: str, limit: int) -> list[bytes]:
    """The latest published results of one period, the most recently changed first."""
    query = select(results.c.document).where(results.c.period == period, results.c.document.is_not(None))
    return list(snapshot.execute(query.order_by(results.c.published.desc()).limit(limit)).scalars())


def last_published(snapshot: Connection) -> float | None:
    return snapshot.execute(select(func.max(results.c.published))).scalar()


def still_live(transaction: Connection, ids: Collection[int]) -> set[int]:
    """Those of the experiments that are not deleted, and cannot be until this transaction ends. Blocks no commit."""
    query = select(experiments.c.id).where(experiments.c.id.in_(ids), experiments.c.name_hash.is_not(None))
    return set(
        transaction.execute(query.order_by(experiments.c.id).with_for_update(read=True, key_share=True)).scalars()
    )


def publish(transaction: Connection, publications: Sequence[Publication], now: float) -> None:
    if not publications:
        return
    outbox, rows = [], []
    hashes: dict[str, list[bytes]] = {}
    as_of = datetime.fromtimestamp(int(now), UTC)
    for one in sorted(publications):  # the order in which `mark_sent` locks them
        key = {"experiment_hash": digest(one.experiment), "experiment": one.experiment, "period": one.period}
        outbox.append(dict(zip(Publication._fields[:-1], one, strict=False)) | key | {"sent": False, "published": now})
        rows += [{**key, **row._asdict(), "challenger_number": i, "as_of": as_of} for i, row in enumerate(one.rows)]
        hashes.setdefault(one.period, []).append(digest(one.experiment))
    new = upsert(transaction, results)
    latest = {name: new.excluded[name] for name in ("revision", "fingerprint", "document", "sent", "published")}
    transaction.execute(new.on_conflict_do_update(index_elements=["experiment_hash", "period"], set_=latest), outbox)
    for period, own in hashes.items():
        transaction.execute(
            delete(comparisons).where(comparisons.c.period == period, comparisons.c.experiment_hash.in_(own))
        )
    if rows:
        transaction.execute(insert(comparisons), rows)


def withdraw(transaction: Connection, experiment: str, now: float) -> None:
    """Put a tombstone in place of each of an experiment's results."""
    periods = read_revisions(transaction, [experiment])[experiment]
    publish(
        transaction,
        [
            Publication(experiment, period, next_revision(revision, now), None, None)
            for period, (revision, _) in periods.items()
        ],
        now,
    )


def unsent(snapshot: Connection, limit: int) -> list[Publication]:
    query = select(*_FIELDS).where(results.c.sent.is_(False)).order_by(results.c.published).limit(limit)
    return [Publication(*row) for row in snapshot.execute(query)]


def mark_sent(transaction: Connection, publications: Sequence[Publication]) -> None:
    """Whoever has sent an outdated revision marks the result unsent, so that the latest one ends up last in Kafka."""
    column = results.c
    same = update(results).where(column.experiment_hash == bindparam("h"), column.period == bindparam("p"))
    rows = [{"h": digest(one.experiment), "p": one.period, "r": one.revision} for one in sorted(publications)]
    transaction.execute(same.values(sent=column.revision == bindparam("r")), rows)


def outdate_all(transaction: Connection) -> None:
    """Have every result published anew, and none sent under its present revision."""
    transaction.execute(update(results).where(results.c.document.is_not(None)).values(fingerprint=b"-", sent=True))
