"""Rows of JSON: one a line, an array, or objects that each take several lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO

from ..errors import EventxError
from .decoding import Located, bounded_lines, json_object, not_json, numbered_lines, require_decoded
from .fields import Row
from .limits import MOST_ROW

_BLOCK = 65_536
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def by_line(lines: Iterable[tuple[str, str]], encoding: str, *, as_json: bool) -> Iterator[Row]:
    for place, line in lines:
        try:
            require_decoded(place, line, encoding)
            yield Located(place, json_object(place, line) if as_json else {"text": line})
        except EventxError as error:
            yield error


def is_one_a_line(start: str) -> bool:
    """A first line that opens an object and stops at a seam is the start of a longer one."""
    first = start.lstrip("\ufeff \t\r\n").partition("\n")[0].rstrip()
    return not first.startswith("[") and not first.endswith(("{", "[", ","))


def json_rows(stream: IO[str], name: str) -> Iterator[Row]:
    start = stream.read(_BLOCK)
    stream.seek(0)
    encoding = getattr(stream, "encoding", "")
    if is_one_a_line(start if "\n" in start.lstrip() else f"{start}}}"):
        return by_line(numbered_lines(bounded_lines(stream, name), name), encoding, as_json=True)
    return _values(stream, name, encoding)


def _values(stream: IO[str], name: str, encoding: str) -> Iterator[Row]:
    """`json.load` would hold the whole array, and streaming parsers refuse Python's NaN."""
    decode = json.JSONDecoder().raw_decode
    text, at, line, number, inside, ended = "", 0, 1, 0, False, False
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        at, line = start, line + text.count("\n", at, start)
        if text[at : at + 1] == "[]"[inside]:
            at, inside = at + 1, not inside
            continue
        if ended and at == len(text) and not inside:
            return
        try:
            value, end = decode(text, at)
        except (ValueError, RecursionError) as error:
            if ended or isinstance(error, RecursionError):
                line += text.count("\n", at, getattr(error, "pos", at))
                raise not_json(f"{name}:{line}", error) from None
            if len(text) - at > MOST_ROW:
                raise EventxError(
                    f"{name}:{line}: not valid JSON, or over the limit of {MOST_ROW:,} characters"
                ) from None
            more = stream.read(max(_BLOCK, len(text) - at))
            text, at, ended = text[at:] + more, 0, not more
            continue
        place = f"{name}:{line}: item {(number := number + 1)}"
        try:
            require_decoded(place, text[at:end], encoding)
            if not isinstance(value, dict | str):
                raise EventxError(f"{place}: expected a JSON object")
            yield Located(place, value if isinstance(value, dict) else {"text": value})
        except EventxError as error:
            yield error
        at, line = end, line + text.count("\n", at, end)
