"""A file's text as UTF-8, in blocks of whole lines."""

from collections import deque
from collections.abc import Iterator

from stream.sources.files.content import Content, too_long
from stream.sources.files.options import FileError
from stream.sources.text import decoded

AS_IT_IS = "surrogateescape"  # JSON is Unicode, so a stray byte there is one bad event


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
