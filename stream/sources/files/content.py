"""A file's bytes and lines: fixed in length while they are read, unpacked if gzipped, and readable more than once."""

import gzip
import os
import stat
import sys
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from stream.events.limits import Limits
from stream.sources.files.options import FileError
from stream.sources.text import decoded

STDIN = "-"
AS_IT_IS = "surrogateescape"  # JSON is Unicode, so a stray byte there is one bad event
_BLOCK = 2**17
_INFLATION = 200  # real results shrink up to about 100-fold, and bombs 1,000-fold


class Content:
    """What is appended after this is made stays unseen until `refresh`, so every pass reads the same bytes."""

    def __init__(self, name: str, scratch: Path, limits: Limits, encoding: str | None = None) -> None:
        self.limits, self.encoding = limits, encoding
        self.path = Path(name)
        self._scratch = scratch
        if name == STDIN:
            self.stored = self._spool(self._piped(sys.stdin.buffer))
        elif stat.S_ISREG(self.path.stat().st_mode):
            self.stored = self.path
        else:
            with self.path.open("rb") as pipe:
                self.stored = self._spool(self._piped(pipe))
        with self.stored.open("rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                self.stored = self._spool(self._unpacked(file))
        self._seen = self.stored.stat()
        self.head = next(self.blocks(), b"")

    def refresh(self) -> None:
        if os.path.samestat(now := self.stored.stat(), self._seen):
            self._seen = now

    def blocks(self) -> Iterator[bytes]:
        with self.stored.open("rb") as file:
            if not os.path.samestat(os.fstat(file.fileno()), self._seen):
                raise FileError("it was replaced while it was being read; run the command again")
            left = self._seen.st_size
            while left:
                if not (block := file.read(min(left, _BLOCK))):
                    raise FileError("it shrank while it was being read; run the command again")
                left -= len(block)
                yield block

    def _unpacked(self, file: IO[bytes]) -> Iterator[bytes]:
        size = lines = 0
        unpacking = gzip.GzipFile(fileobj=file)
        try:
            while block := unpacking.read(_BLOCK):
                size, lines = size + len(block), lines + block.count(b"\n")
                check_inflation(file.tell(), size, self.limits)
                yield block
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            fault = "cut off" if isinstance(error, EOFError) else "corrupt"
            place = f"near byte {file.tell():,}, after {lines:,} good lines"
            raise FileError(f"its gzip data is {fault} {place}; copy or write the file again") from None

    def _piped(self, pipe: IO[bytes]) -> Iterator[bytes]:
        """A JSON array may be one line, so a brace ends a line too."""
        unbroken = 0
        while block := pipe.read(_BLOCK):
            unbroken = 0 if b"\n" in block or b"\r" in block or b"}" in block else unbroken + len(block)
            if unbroken > self.limits.message_bytes:
                raise too_long("a line", self.limits.message_bytes)
            yield block

    def _spool(self, blocks: Iterable[bytes]) -> Path:
        with NamedTemporaryFile(dir=self._scratch, delete=False) as file:
            file.writelines(blocks)
        return Path(file.name)


def utf8_blocks(content: Content, errors: str) -> Iterator[bytes]:
    return (text.encode(errors=AS_IT_IS) for text in decoded(content.blocks(), content.encoding, errors))


def line_blocks(content: Content, errors: str) -> Iterator[bytes]:
    """Every line ends in a plain newline, except perhaps the last."""
    begun, after_return = b"", False
    try:
        for block in utf8_blocks(content, errors):
            text = block.removeprefix(b"\n") if after_return else block
            after_return = block.endswith(b"\r")
            if b"\r" in text:
                text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if end := text.rfind(b"\n") + 1:
                yield begun + text[:end]
            if len(begun := text[end:] if end else begun + text) > content.limits.message_bytes:
                raise too_long("a line", content.limits.message_bytes)
    except UnicodeError as error:
        raise FileError(
            f"it is not text in a known encoding ({error}); save it as UTF-8, or add --encoding NAME"
        ) from None
    if begun:
        yield begun


def ends_within_a_letter(content: Content) -> bool:
    """As a file does that is still being written. Its last bytes are then no letter of Windows-1252."""
    try:
        deque(utf8_blocks(content, "strict"), 0)
    except UnicodeDecodeError as error:
        return error.reason == "unexpected end of data"
    return False


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise FileError(f"its zip data is cut off or corrupt ({error}); copy or write the file again") from None


def check_inflation(packed: int, unpacked: int, limits: Limits) -> None:
    if unpacked > max(_INFLATION * packed, 2 * limits.message_bytes):
        raise FileError(
            f"it unpacks to over {_INFLATION} times its size, and past the limit of {2 * limits.message_bytes:,} bytes "
            "for such a file (twice limits.message_bytes); if it is real, unpack it first or raise the limit"
        )


def too_long(what: str, limit: float) -> FileError:
    return FileError(f"{what} is longer than the limit of {limit:,} bytes (limits.message_bytes)")
