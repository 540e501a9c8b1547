"""Published results, looked up by experiment."""

from collections.abc import Collection

from sqlalchemy import select

from storage.database import Connection
from storage.database.tables import comparisons, digest, results


def documents_of(snapshot: Connection, experiments: Collection[str], period: str) -> dict[str, bytes]:
    """The latest published result of each of these experiments that has one."""
    column = results.c
    query = select(column.experiment, column.document).where(column.period == period, column.document.is_not(None))
    rows = snapshot.execute(query.where(column.experiment_hash.in_(map(digest, experiments))))
    return {experiment: document for experiment, document in rows}


def experiments_with_verdict(snapshot: Connection, verdict: str) -> set[str]:
    return set(snapshot.execute(select(comparisons.c.experiment).filter_by(verdict=verdict)).scalars())
