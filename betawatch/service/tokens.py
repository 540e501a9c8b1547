"""Named tokens: making, listing and revoking them."""

import re
import secrets
from collections.abc import Collection, Sequence
from enum import StrEnum
from hashlib import sha256

import msgspec

from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.changes import checked_text
from betawatch.experiments.subjects import unknown
from betawatch.runtime import Runtime
from storage import tokens
from stream.events.values import shown

PREFIX = "bw_"


class Need(StrEnum):
    READ = "read"
    WRITE = "write"
    MANAGE = "manage"


class TokenEntry(msgspec.Struct):
    name: str
    can: list[str]
    experiments: list[str] | None  # globs; null for all experiments
    created: str
    revoked: str | None


def hashed(token: str) -> bytes:
    """A named token has 256 random bits, so a slow hash would add nothing."""
    return sha256(token.encode()).digest()


def allows(token: tokens.Token, need: Need) -> bool:
    return need in token.can or Need.MANAGE in token.can


def create_token(runtime: Runtime, name: str, can: Collection[Need], globs: Sequence[str] = ()) -> str:
    """Gives the token, which cannot be had again."""
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
        raise BadInput("a token's name is up to 64 letters, digits and . _ @ + -, since the log shows it as who acted")
    globs = [checked_text(glob, "an experiment") for glob in globs]
    if not all(globs):
        raise BadInput("--experiment needs a name or a glob, such as 'search/*'")
    secret = PREFIX + secrets.token_hex(32)
    token = tokens.Token(hashed(secret), name, [one for one in Need if one in can], globs or None, runtime.clock())
    with runtime.database.write() as transaction:
        if not tokens.add_token(transaction, token):
            raise BadInput(f"there is a token named {shown(name)} already; revoke it, or choose another name")
    return secret


def list_tokens(runtime: Runtime) -> list[TokenEntry]:
    with runtime.database.read() as snapshot:
        return [
            TokenEntry(one.name, one.can, one.experiments, iso(one.created), iso(one.revoked) if one.revoked else None)
            for one in tokens.read_tokens(snapshot)
        ]


def revoke_token(runtime: Runtime, name: str) -> None:
    with runtime.database.write() as transaction:
        if not tokens.revoke_token(transaction, name, runtime.clock()):
            raise unknown("token", name, [one.name for one in tokens.read_tokens(transaction) if one.revoked is None])
