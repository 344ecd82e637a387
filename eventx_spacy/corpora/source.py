"""What every reader shares: files, their text, and a tally of repairs."""

import codecs
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import charset_normalizer
from defusedxml import DefusedXmlException, ElementTree

from ..annotations.validate import Json
from ..errors import EventxError

STDIN = Path("-")


class Located(NamedTuple):
    """A document in the JSON format, and where to look if it is wrong."""

    place: str
    data: Json


@dataclass
class Source:
    """A file or a folder to read, with the user's options."""

    path: Path
    encoding: str | None = None
    offsets: str = "utf-16"
    repaired: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    repairs: list[str] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)  # id: the article that it is part of

    def repair(self, kind: str, where: str) -> None:
        """Count a repair that is a guess, and so worth a look."""
        self.repaired[kind] += 1
        self.repairs.append(f"{where}: {kind}")

    def files(self, *suffixes: str) -> list[Path]:
        """The file itself, or the folder's files with those suffixes, by name."""
        if self.path != STDIN and not self.path.exists():
            raise EventxError(f"{self.path}: no such file or folder")
        if not self.path.is_dir():
            return [self.path]
        found = [
            path
            for path in sorted(self.path.rglob("*"))
            if path.is_file() and not any(p[0] == "." for p in path.relative_to(self.path).parts)
        ]
        wanted = [path for path in found if path.name.lower().endswith(suffixes)]
        if not wanted:
            kind = f"{' or '.join(suffixes)} file".lstrip()
            raise EventxError(f"{self.path}: no {kind} in this folder")
        return wanted

    @contextmanager
    def open(self, path: Path, *, strict: bool = True) -> Iterator[IO[str]]:
        """The file as text, with its line ends untouched.

        If not `strict`, a bad byte spoils only its line, which `require_decoded` then refuses.
        """
        with _seekable(path) as raw:
            encoding = self.encoding or _detect_encoding(raw) or ("" if strict else "utf-8")
            if not encoding:
                raise EventxError(
                    f"{path}: not UTF-8, UTF-16 or GB18030. If it is text, name its --encoding."
                )
            errors = "strict" if strict else "surrogateescape"
            stream = TextIOWrapper(raw, _without_bom(encoding), errors, newline="")
            try:
                yield stream
            except UnicodeError:
                line = _first_bad_line(raw, encoding)
                raise _undecodable(f"{path}:{line}", encoding) from None

    def text(self, path: Path) -> str:
        with self.open(path) as stream:
            return stream.read().removeprefix("\ufeff")

    def lines(self, path: Path) -> Iterator[tuple[str, str]]:
        """The place and the text of each line that is not blank."""
        with self.open(path) as stream:
            yield from numbered_lines(stream, path)

    def json_lines(self, path: Path) -> Iterator[Located]:
        for place, line in self.lines(path):
            yield Located(place, json_object(place, line))

    def json_array(self, path: Path) -> list[Any]:
        try:
            value = json.loads(self.text(path))
        except json.JSONDecodeError as error:
            raise EventxError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
        if not isinstance(value, list):
            raise EventxError(f"{path}:1: expected one JSON array")
        return value

    def xml(self, path: Path) -> Element:
        try:
            return ElementTree.fromstring(self.text(path).lstrip())
        except ParseError as error:
            raise EventxError(f"{path}:{error.position[0]}: not valid XML: {error}") from None
        except DefusedXmlException:
            raise EventxError(f"{path}: XML that declares entities is not read") from None


def numbered_lines(stream: IO[str], name: object) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(stream, 1):
        if (line := line.lstrip("\ufeff").rstrip("\r\n")).strip():
            yield f"{name}:{number}", line


def require_decoded(place: str, text: str, stream: IO[str]) -> str:
    if re.search("[\udc80-\udcff]", text):
        raise _undecodable(place, getattr(stream, "encoding", "").removesuffix("-sig"))
    return text


def _undecodable(place: str, encoding: str) -> EventxError:
    return EventxError(f"{place}: not valid {encoding}. Name the encoding with --encoding.")


def json_object(place: str, line: str) -> Json:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply or a number too long")
        raise EventxError(f"{place}: not valid JSON: {reason}") from None
    if not isinstance(value, dict):
        raise EventxError(f"{place}: expected one JSON object a line")
    return value


@contextmanager
def expecting(format_name: str, place: str) -> Iterator[None]:
    """Turn what goes wrong in a document of another shape into a message with its place."""
    try:
        yield
    except EventxError as error:
        named = str(error).startswith(place)
        raise EventxError(str(error) if named else f"{place}: {error}") from None
    except KeyError as error:
        raise EventxError(f"{place}: missing {error}. Is this {format_name} data?") from None
    except (TypeError, AttributeError, IndexError, ValueError) as error:
        raise EventxError(f"{place}: this is not {format_name} data ({error})") from None


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    if path != STDIN and path.is_file():
        with path.open("rb") as file:
            yield file
        return
    # The encoding is judged from the whole input, and a pipe can be read only once.
    with TemporaryFile() as copy:
        if path == STDIN:
            copyfileobj(sys.stdin.buffer, copy)
        else:
            with path.open("rb") as pipe:
                copyfileobj(pipe, copy)
        copy.seek(0)
        yield copy


def _detect_encoding(raw: IO[bytes]) -> str | None:
    if raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raw.seek(0)
        return "utf_16"
    raw.seek(0)
    sample = b"".join(islice((line for line in raw if not line.isascii()), 100))
    raw.seek(0)
    best = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0
    ).best()
    return None if best is None else best.encoding


def _without_bom(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        raise EventxError(f"--encoding: no encoding is called {encoding!r}") from None
    return "utf-8-sig" if name == "utf-8" else name


def _first_bad_line(raw: IO[bytes], encoding: str) -> int:
    raw.seek(0)
    lines = TextIOWrapper(raw, encoding=encoding, errors="replace", newline="")
    return next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)
