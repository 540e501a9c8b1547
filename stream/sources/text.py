"""The one place where a file's bytes become text."""

import codecs
import json
from collections.abc import Iterable, Iterator
from itertools import chain

codecs.register_error("cp1252", lambda error: (error.object[error.start : error.end].decode("cp1252"), error.end))  # type: ignore[union-attr]


def decoded(blocks: Iterable[bytes], encoding: str | None = None, errors: str = "cp1252") -> Iterator[str]:
    """Any form of Unicode, unless `encoding` names another. A byte that does not fit is read as Windows-1252.

    >>> ["".join(decoded(["v1→é".encode(name, "ignore")])) for name in ("utf-8-sig", "utf-16", "cp1252")]
    ['v1→é', 'v1→é', 'v1é']
    """
    first = next(rest := iter(blocks), b"")
    return codecs.iterdecode(chain([first], rest), encoding or json.detect_encoding(first), errors)
