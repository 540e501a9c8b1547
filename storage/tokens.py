"""Named tokens. Only their hashes are stored."""

from typing import NamedTuple

from sqlalchemy import JSON, Column, Double, LargeBinary, Table, Text, select, update

from storage.database import Connection, upsert
from storage.database.tables import metadata

tokens = Table(
    "tokens",
    metadata,
    Column("hash", LargeBinary, primary_key=True),
    Column("name", Text, nullable=False),
    Column("can", JSON, nullable=False),
    Column("experiments", JSON(none_as_null=True)),
    Column("created", Double, nullable=False),
    Column("revoked", Double),  # the row stays, so that revoking the last token does not open the service
    Column("live_name", Text, unique=True),  # null once revoked, which frees the name
)


class Token(NamedTuple):
    hash: bytes
    name: str
    can: list[str]
    experiments: list[str] | None  # globs; None for all experiments
    created: float
    revoked: float | None = None


_EVERY = select(*tokens.c[Token._fields]).order_by(tokens.c.created, tokens.c.name)


def read_tokens(snapshot: Connection) -> list[Token]:
    """The oldest first, with those that are revoked."""
    return [Token(*row) for row in snapshot.execute(_EVERY)]


def add_token(transaction: Connection, token: Token) -> bool:
    """False if a token that is not revoked has this name."""
    new = upsert(transaction, tokens).values(**token._asdict(), live_name=token.name).on_conflict_do_nothing()
    return transaction.execute(new.returning(tokens.c.name)).first() is not None


def revoke_token(transaction: Connection, name: str, now: float) -> bool:
    """False if there is no such token, or it is revoked already."""
    return (
        transaction.execute(update(tokens).filter_by(live_name=name).values(revoked=now, live_name=None)).rowcount > 0
    )
