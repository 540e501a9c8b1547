"""Service-wide counters, kept in total and by minute of arrival."""

from collections.abc import Mapping

from sqlalchemy import func, select, text

from storage.aggregates.buckets import MINUTE, floor
from storage.database import Connection
from storage.database.tables import counters

ACCEPTED, REJECTED, TOMBSTONES = "accepted", "rejected", "tombstones"
REJECTS_UNSTORED = "rejects_unstored"  # rejected while the store of rejects was full
REJECT_BYTES = "reject_bytes"  # falls again when rejects are replayed or expire
TOTAL = -1
_ADD = text(
    "INSERT INTO counters (name, minute, n) VALUES (:name, :minute, :n) "
    "ON CONFLICT (name, minute) DO UPDATE SET n = counters.n + excluded.n"
)


def add_to_counters(transaction: Connection, amounts: Mapping[str, int], now: float) -> None:
    """Every writer shares these rows, so this is the last step of a transaction."""
    rows = [
        {"name": name, "minute": minute, "n": amount}
        for name, amount in sorted(amounts.items())
        for minute in (TOTAL, floor(now, MINUTE))
        if amount
    ]
    if rows:
        transaction.execute(_ADD, rows)


def read_counters(snapshot: Connection, since: float | None = None) -> dict[str, int]:
    """The totals, or the sums from the minute of `since` on. Minutes are kept for a day."""
    when = counters.c.minute == TOTAL if since is None else counters.c.minute >= max(0, floor(since, MINUTE))
    sums = snapshot.execute(select(counters.c.name, func.sum(counters.c.n)).where(when).group_by(counters.c.name))
    zeros = dict.fromkeys((ACCEPTED, REJECTED, TOMBSTONES, REJECTS_UNSTORED, REJECT_BYTES), 0)
    return zeros | {name: int(n) for name, n in sums}
