"""Unpacking a record batch a piece at a time, since a few kilobytes can stand for gigabytes."""

import gzip
import io
from collections.abc import Iterator
from functools import partial

import lz4.frame
import zstandard

from stream.sources.kafka.internals import snappy_decode

_NONE, _GZIP, _SNAPPY, _LZ4, _ZSTD = range(5)
_PIECE = 1 << 17


class Unpacker:
    """Unpacks one batch after another. It keeps zstd's tables, which cost more to make than a small batch to unpack."""

    def __init__(self) -> None:
        self._zstd = zstandard.ZstdDecompressor()

    def pieces(self, codec: int, packed: bytes) -> Iterator[bytes]:
        """Each library has errors of its own for bytes that it cannot unpack."""
        if codec == _NONE:
            yield packed
        elif codec == _GZIP:
            yield from iter(partial(gzip.GzipFile(fileobj=io.BytesIO(packed)).read, _PIECE), b"")
        elif codec == _SNAPPY:
            yield snappy_decode(packed)  # its format cannot pack better than about 21 to 1
        elif codec == _LZ4:
            context, rest, ended = lz4.frame.create_decompression_context(), memoryview(packed), False
            while not ended:
                piece, used, ended = lz4.frame.decompress_chunk(context, rest, _PIECE)
                if not (piece or used or ended):
                    raise EOFError("the lz4 frame is cut short")
                rest = rest[used:]
                yield piece
        elif codec == _ZSTD:
            yield from iter(partial(self._zstd.stream_reader(packed, read_across_frames=True).read, _PIECE), b"")
        else:
            raise ValueError(f"codec {codec} is unknown")
