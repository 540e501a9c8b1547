"""Leases: of several processes, one at a time does a job."""

from dataclasses import dataclass

from sqlalchemy import case, select, update

from storage.database import Connection, upsert
from storage.database.history import Era, era_of
from storage.database.tables import leases
from storage.errors import Fenced


@dataclass(frozen=True)
class Lease:
    """One unbroken term. Clocks decide only when a term may end; the epoch decides who may write.

    A term ends with its era, since a database that went back gives out the same epochs again.
    """

    name: str
    epoch: int
    seconds: float
    era: Era

    def hold(self, transaction: Connection, now: float) -> None:
        """Extend the term, and keep it until this transaction ends. Raises `Fenced` if another has begun."""
        self.era.confirm(transaction)
        own = update(leases).filter_by(name=self.name, epoch=self.epoch).values(expires=now + self.seconds)
        if not transaction.execute(own.returning(leases.c.epoch)).first():
            raise Fenced(f"another process has taken over as {self.name}")

    def release(self, transaction: Connection) -> None:
        if era_of(transaction) is self.era:
            transaction.execute(update(leases).filter_by(name=self.name, epoch=self.epoch).values(expires=0))


def acquire(transaction: Connection, name: str, holder: str, seconds: float, now: float) -> Lease | None:
    """Take or extend the lease, unless another holds it."""
    column = leases.c
    new = upsert(transaction, leases).values(name=name, holder=holder, epoch=1, expires=now + seconds)
    epoch = case((column.holder == holder, column.epoch), else_=column.epoch + 1)
    taken = new.on_conflict_do_update(
        index_elements=["name"],
        set_={"holder": holder, "epoch": epoch, "expires": now + seconds},
        where=(column.holder == holder) | (column.expires <= now),
    )
    found = transaction.execute(taken.returning(column.epoch)).scalar()
    return None if found is None else Lease(name, found, seconds, era_of(transaction))


def expiry(snapshot: Connection, name: str) -> float | None:
    """When the current term ends. If that is past, nobody is doing the job."""
    return snapshot.execute(select(leases.c.expires).where(leases.c.name == name)).scalar()
