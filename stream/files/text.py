"""Bytes as UTF-8 text, in blocks of whole lines."""

import codecs
from collections.abc import Iterator

from stream.files.content import Content, too_long, without_endless_line
from stream.files.options import FileError

UTF_8, UTF_16 = "utf_8", "utf_16"
_ENCODINGS = (UTF_8, UTF_16, "cp1252")


def encoding_of(content: Content) -> str | None:
    # ASCII reads alike in UTF-8 and Windows-1252, so only a block with something else in it can tell them apart.
    blocks = without_endless_line(content.blocks(), content.limits)
    sample = next((block for block in blocks if not block.isascii()), None)
    if sample is None:
        return UTF_8
    from charset_normalizer import from_bytes

    if b"\0" not in sample[:4]:  # a block can start or end in the middle of a character
        sample = sample.lstrip(bytes(range(0x80, 0xC0))).rstrip(bytes(range(0x80, 0x100)))
    matches = from_bytes(sample, cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False)
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in _ENCODINGS if name in possible), None)


def utf8_blocks(content: Content, encoding: str) -> Iterator[bytes]:
    """UTF-8 passes unchecked, so that a bad byte costs one event and no more."""
    blocks = content.blocks()
    if encoding != UTF_8:
        blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    if first[:1000].count(0) > len(first[:1000]) / 8 and first.strip(b"\0"):
        raise FileError("it is not text; save it as CSV or JSON in UTF-8, as Parquet or as xlsx")
    yield first
    yield from blocks


def line_blocks(content: Content, encoding: str) -> Iterator[bytes]:
    """Every line ends in a plain newline, except perhaps the last."""
    begun: list[bytes] = []
    size = lines = 0
    after_return = False
    for block in utf8_blocks(content, encoding):
        text = block.removeprefix(b"\n") if after_return else block
        after_return = block.endswith(b"\r")
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if end := text.rfind(b"\n") + 1:
            yield b"".join([*begun, text[:end]])
            begun, size, lines = [], 0, lines + text.count(b"\n")
        begun.append(text[end:])
        size += len(text) - end
        if size > content.limits.message_bytes:
            raise too_long(f"line {lines + 1:,}", content.limits.message_bytes)
    if size:
        yield b"".join(begun)
