"""Standard input, read as it comes."""

import select
import sys
from collections.abc import Iterator
from itertools import chain

from ..errors import EventxError
from .decoding import encoding_of, numbered_lines
from .fields import Row
from .json_rows import by_line
from .limits import MOST_ROW

_BLOCK = 65_536


def arriving() -> Iterator[bytes]:
    """What has come, and then an empty block whenever the next read would wait."""
    while block := sys.stdin.buffer.read1(_BLOCK):  # type: ignore[union-attr]
        yield block
        try:
            more = bool(select.select([sys.stdin], [], [], 0)[0])
        except (OSError, ValueError):  # on Windows, only sockets can be asked
            more = False
        if not more:
            yield b""


def first_line(blocks: Iterator[bytes]) -> bytes:
    """The blocks up to the one that ends the first line with anything on it."""
    head = bytearray()
    for block in blocks:
        head += block
        if (b"\n" in block and b"\n" in head.lstrip()) or len(head) > MOST_ROW:
            break
    return bytes(head)


def streamed_rows(blocks: Iterator[bytes], encoding: str | None, *, as_json: bool) -> Iterator[Row]:
    """Nothing can be read twice, so the first lines that are not ASCII decide the encoding."""
    rest, number = bytearray(), 1
    for block in chain(blocks, [b"\n"]):
        rest += block
        if not block:
            yield None
        elif b"\n" in block:
            *lines, rest = rest.split(b"\n")
            if not encoding and (telling := [line for line in lines if not line.isascii()]):
                encoding = encoding_of(b"\n".join(telling[:100]))
            used = encoding or "utf-8"
            texts = (line.decode(used, "surrogateescape") for line in lines)
            yield from by_line(numbered_lines(texts, "stdin", number), used, as_json=as_json)
            number += len(lines)
        elif len(rest) > 3 * MOST_ROW:
            raise EventxError(f"stdin:{number}: longer than the limit of {MOST_ROW:,} characters")
