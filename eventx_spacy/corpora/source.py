"""What every reader shares: files, their text, and a tally of repairs."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ..annotations.validate import Json
from ..documents.decoding import Located, as_text, json_object, numbered_lines, open_bytes
from ..documents.folders import files_in, without_outputs
from ..errors import EventxError

__all__ = ["Json", "Located", "Source", "expecting"]

T = TypeVar("T")
U = TypeVar("U")


@dataclass
class Source:
    """A file or a folder to read, with the user's options."""

    path: Path
    encoding: str | None = None
    offsets: str = "utf-16"
    outputs: Sequence[Path] = ()  # what the command is about to write
    is_own: Callable[[Path], bool] = lambda path: False  # whether a file is its earlier result
    repaired: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    repairs: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)  # id: the article that it is part of

    def repair(self, kind: str, where: str) -> None:
        """Count a repair that is a guess, and so worth a look."""
        self.repaired[kind] += 1
        self.repairs.append(f"{where}: {kind}")

    def skip(self, kind: str, what: str) -> None:
        """Count a loss that the user can put right, and keep where it is."""
        self.skipped[kind] += 1
        self.skips.append(what)

    @contextmanager
    def skipping(self, place: str) -> Iterator[None]:
        """One bad span costs only itself, not the conversion."""
        try:
            yield
        except EventxError as error:
            self.skip("bad spans", f"{place}: {error}")

    def sound(self, place: str, make: Callable[[T], U], items: Iterable[T]) -> list[U]:
        """What is made of each item whose span is not bad."""
        made = []
        for item in items:
            with self.skipping(place):
                made.append(make(item))
        return made

    def files(self, *suffixes: str) -> list[Path]:
        """The file itself, or the folder's files with those suffixes, by name."""
        found = files_in(self.path)
        if not self.path.is_dir():
            return without_outputs(found, self.outputs)
        wanted = [path for path in found if path.name.lower().endswith(suffixes)]
        wanted = without_outputs(wanted, self.outputs, self.is_own)
        if not wanted:
            kind = f"{' or '.join(suffixes)} file".lstrip()
            raise EventxError(f"{self.path}: no {kind} in this folder")
        return wanted

    def text(self, path: Path) -> str:
        with open_bytes(path) as raw, as_text(raw, path, self.encoding) as stream:
            return stream.read().removeprefix("\ufeff")

    def lines(self, path: Path) -> Iterator[tuple[str, str]]:
        """The place and the text of each line that is not blank."""
        with open_bytes(path) as raw, as_text(raw, path, self.encoding) as stream:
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


def listed(counts: Counter[str]) -> str:
    return "; ".join(f"{count} {what}" for what, count in (+counts).items()) or "nothing"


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
