"""Bytes to text, and text to lines that know their place."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, RawIOBase, TextIOWrapper
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import charset_normalizer

from ..annotations.validate import Json
from ..errors import EventxError
from .limits import MOST_BYTES, MOST_PACKING, MOST_ROW

_BLOCK = 65_536
_PRIVATE = re.compile("[\ue4c6-\ue765]")


class Located(NamedTuple):
    """A document in the JSON format, and where to look if it is wrong."""

    place: str
    data: Json


class _Unpacked(RawIOBase):
    """A gzip file, up to the limit."""

    def __init__(self, packed: IO[bytes], name: object) -> None:
        self.packed, self.name, self.inner = packed, name, gzip.GzipFile(fileobj=packed)
        self.seek, self.tell = self.inner.seek, self.inner.tell  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True

    seekable = readable

    def readinto(self, buffer: Any) -> int:
        try:
            size = self.inner.readinto1(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise EventxError(f"{self.name}: damaged, or cut short") from None
        if self.inner.tell() > max(MOST_ROW, MOST_PACKING * self.packed.tell()):
            raise EventxError(
                f"{self.name}: unpacks to more than the limit of {MOST_PACKING} times its size"
            )
        return size


@contextmanager
def open_bytes(path: Path, name: object = None) -> Iterator[IO[bytes]]:
    """The file, unpacked if it is gzipped. It can be read again, though it be a pipe."""
    with path.open("rb") as file, _seekable(file) as raw:
        packed = raw.read(2) == b"\x1f\x8b"
        raw.seek(0)
        yield BufferedReader(_Unpacked(raw, name or path), _BLOCK) if packed else raw


@contextmanager
def _seekable(file: IO[bytes]) -> Iterator[IO[bytes]]:
    if file.seekable():
        yield file
        return
    with TemporaryFile() as copy:
        copyfileobj(file, copy)
        copy.seek(0)
        yield copy


def checked_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode(encoding or "ascii")  # this refuses codecs that are not for text, such as hex
        return encoding and codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise EventxError(f"--encoding: no encoding is called {encoding!r}") from None


def encoding_of(sample: bytes) -> str | None:
    known = ["utf_8", "utf_16", "gb18030"]
    best = charset_normalizer.from_bytes(sample, cp_isolation=known, threshold=1.0).best()
    # Big5 is valid GB18030 too, but much of it then falls among the private characters.
    if best and best.encoding == "gb18030" and len(_PRIVATE.findall(str(best))) > len(sample) / 30:
        return None
    return None if best is None else checked_encoding(best.encoding)


def _detected(raw: IO[bytes]) -> str | None:
    if raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    raw.seek(0)
    sample = b""
    while sample.count(b"\n") < 100 and len(sample) < 100 * _BLOCK and (block := raw.read(_BLOCK)):
        sample += block if sample or not block.isascii() else b""
    # Neither byte is ever part of a wider character, so these pieces are whole, but for the last.
    *pieces, last = re.split(b'[\n"]', sample)
    telling = [piece for piece in pieces + [last] * (not raw.read(1)) if not piece.isascii()]
    return encoding_of(b"\n".join(telling[:100]))


@contextmanager
def as_text(
    raw: IO[bytes], name: object, encoding: str | None, *, strict: bool = True
) -> Iterator[IO[str]]:
    """With its line ends untouched.

    If not `strict`, a bad byte spoils only its row, which `require_decoded` then refuses.
    """
    encoding = checked_encoding(encoding) or _detected(raw) or ("" if strict else "utf-8")
    if not encoding:
        raise EventxError(
            f"{name}: not UTF-8, UTF-16 or GB18030. Name its --encoding, such as big5."
        )
    raw.seek(0)
    errors = "strict" if strict else "surrogateescape"
    stream = TextIOWrapper(raw, "utf-8-sig" if encoding == "utf-8" else encoding, errors, "")
    try:
        yield stream
    except UnicodeError:
        raw.seek(0)
        lines = TextIOWrapper(raw, encoding=encoding, errors="replace", newline="")
        bad = (number for number, line in enumerate(lines, 1) if "\ufffd" in line)
        raise undecodable(f"{name}:{next(bad, 1)}", encoding) from None


def whole_text(stream: IO[str], name: object) -> str:
    if len(text := stream.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise EventxError(f"{name}: longer than the limit of {MOST_BYTES:,} characters")
    return text.removeprefix("\ufeff")


def bounded_lines(stream: IO[str], name: object) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, MOST_ROW + 1), ""), 1):
        if len(line) > MOST_ROW:
            raise EventxError(f"{name}:{number}: longer than the limit of {MOST_ROW:,} characters")
        yield line.lstrip("\ufeff")


def numbered_lines(lines: Iterable[str], name: object, first: int = 1) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is not blank."""
    for number, line in enumerate(lines, first):
        if (line := line.lstrip("\ufeff").rstrip("\r\n")).strip():
            yield f"{name}:{number}", line


def require_decoded(place: str, text: str, encoding: str) -> str:
    if re.search("[\udc80-\udcff]", text):
        raise undecodable(place, encoding.removesuffix("-sig"))
    return text


def undecodable(place: str, encoding: str) -> EventxError:
    return EventxError(f"{place}: not valid {encoding}. Name the encoding with --encoding.")


def not_json(place: str, error: Exception) -> EventxError:
    reason = getattr(error, "msg", "nested too deeply or a number too long")
    return EventxError(f"{place}: not valid JSON: {reason}")


def json_object(place: str, line: str) -> Json:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise not_json(place, error) from None
    if not isinstance(value, dict):
        raise EventxError(f"{place}: expected one JSON object a line")
    return value
