"""A file's bytes: fixed in length while they are read, unpacked if gzipped, and readable more than once."""

import gzip
import os
import stat
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from stream.events.limits import Limits
from stream.sources.files.options import FileError

STDIN = "-"
_BLOCK = 2**17
_INFLATION = 200  # real results shrink up to about 100-fold, and bombs 1,000-fold


class Content:
    """What is appended after this is made stays unseen until `refresh`, so every pass reads the same bytes."""

    def __init__(self, name: str, scratch: Path, limits: Limits, encoding: str | None = None) -> None:
        self.limits, self.encoding = limits, encoding
        self.path = Path(name)
        self._scratch = scratch
        if name == STDIN:
            self._stored = self._spool(self._piped(sys.stdin.buffer))
        elif stat.S_ISREG(self.path.stat().st_mode):
            self._stored = self.path
        else:
            with self.path.open("rb") as pipe:
                self._stored = self._spool(self._piped(pipe))
        with self._stored.open("rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                self._stored = self._spool(self._unpacked(file))
        self._seen = self._stored.stat()
        self.head = next(self.blocks(), b"")

    def refresh(self) -> None:
        if os.path.samestat(now := self._stored.stat(), self._seen):
            self._seen = now

    def blocks(self) -> Iterator[bytes]:
        with self._stored.open("rb") as file:
            if not os.path.samestat(os.fstat(file.fileno()), self._seen):
                raise FileError("it was replaced while it was being read; run the command again")
            left = self._seen.st_size
            while left:
                if not (block := file.read(min(left, _BLOCK))):
                    raise FileError("it shrank while it was being read; run the command again")
                left -= len(block)
                yield block

    def plain_path(self) -> Path:
        """For formats that are read out of order. The name is ours, so no library takes it for a pattern or URL."""
        link = self._spool(())
        link.unlink()
        try:
            link.symlink_to(self._stored.resolve())
        except OSError:  # Windows reserves links for administrators
            return self._spool(self.blocks())
        return link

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
