"""The answers given to requests with an Idempotency-Key, so that a retry counts nothing twice."""

import zlib
from typing import NamedTuple

from sqlalchemy import select, update

from storage.database import Connection, upsert
from storage.database.tables import digest, requests

KEPT_SECONDS = 24 * 3600


class Answered(NamedTuple):
    body_hash: bytes
    answer: bytes


def claim_request(transaction: Connection, key: str, body_hash: bytes, now: float) -> Answered | None:
    """Take the key, or give what it was first used for. Of two requests at once, the second waits here."""
    column, fresh = requests.c, {"body_hash": body_hash, "answer": None, "created": now}
    new = upsert(transaction, requests).values(key_hash=digest(key), **fresh)
    claim = new.on_conflict_do_update(
        index_elements=["key_hash"], set_=fresh, where=column.created <= now - KEPT_SECONDS
    )
    if transaction.execute(claim.returning(column.created)).first():
        return None
    first = transaction.execute(select(column.body_hash, column.answer).filter_by(key_hash=digest(key))).one()
    return Answered(first.body_hash, zlib.decompress(first.answer))


def store_answer(transaction: Connection, key: str, answer: bytes) -> None:
    # Thousands of alike reasons would take far more room than the body that caused them.
    transaction.execute(update(requests).filter_by(key_hash=digest(key)).values(answer=zlib.compress(answer)))
