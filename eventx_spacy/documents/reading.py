"""A file, a folder or standard input, as documents."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ..annotations.validate import Json
from ..errors import EventxError
from ..text.tokenizer import replace_surrogates
from . import sheets, streams
from .decoding import (
    Located,
    as_text,
    bounded_lines,
    checked_encoding,
    numbered_lines,
    open_bytes,
    whole_text,
)
from .docbin import saved_docs
from .fields import Fields, Row
from .folders import files_in
from .formats import BY_SUFFIX, format_of, suffix_of
from .json_rows import by_line, is_one_a_line, json_rows
from .parquet import parquet_rows
from .results import is_extracted, is_page

STDIN = Path("-")
LONGEST = 1_000_000


def read(
    path: str | os.PathLike[str],
    *,
    text_field: str | None = None,
    id_field: str | None = None,
    date_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    on_error: Callable[[EventxError], object] | None = None,
) -> Iterator[Json]:
    """The documents of a file or a folder, one at a time, as dicts for `from_dict`.

    A bad file or row raises `EventxError`. With `on_error`, it goes there, and the rest are read.
    """
    reader = Reader(Fields(text_field, id_field, date_field), lines, encoding)
    files = without_results(readable_in(Path(path)), Path(path), is_result)

    def documents() -> Iterator[Json]:
        for row in chain.from_iterable(map(reader.rows, files)):
            if isinstance(row, Located):
                yield row.data
            elif row and on_error:
                on_error(row)
            elif row:
                raise row

    return documents()


def is_result(path: Path) -> bool:
    return is_page(path) or is_extracted(path)


def readable_in(path: Path) -> list[Path]:
    """The file itself, or those of the folder that have a suffix that we know."""
    if path == STDIN or not path.is_dir():
        return [path] if path == STDIN else files_in(path)

    def is_wanted(file: Path) -> bool:
        # Spark and Hive keep unfinished copies of their parts under such names.
        spare = file.suffix == ".parquet" and any(p[0] == "_" for p in file.relative_to(path).parts)
        return suffix_of(file) in BY_SUFFIX and not spare

    found = [
        f for f in files_in(path) if not re.search(r"\.[0-9a-f]{8}\.(partial|\w+\.old)$", f.name)
    ]
    if others := [file for file in found if not is_wanted(file)]:
        kinds = Counter(suffix_of(file)[1:].upper() or "with no suffix" for file in others)
        listed = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        warnings.warn(
            f"{path}: files that were not read: {listed}, such as {others[0]}", stacklevel=3
        )
    return list(filter(is_wanted, found))


def without_results(files: list[Path], given: Path, is_own: Callable[[Path], bool]) -> list[Path]:
    """In a folder, earlier results are no input. A file that is named is read whatever it is."""
    if given == STDIN or not given.is_dir():
        return files
    own = set(filter(is_own, files))
    if own:
        warnings.warn(
            f"{given}: earlier results that were not read: {len(own)}, such as {min(own)}. "
            "To read one, name it.",
            stacklevel=3,
        )
    if len(own) == len(files):
        raise EventxError(f"{given}: this folder has no file to read")
    return [file for file in files if file not in own]


@dataclass
class Reader:
    fields: Fields = field(default_factory=Fields)
    lines: bool = False  # whether a plain text has a document a line
    encoding: str | None = None
    longest: int = LONGEST

    def __post_init__(self) -> None:
        self.encoding = checked_encoding(self.encoding)

    def rows(self, path: Path) -> Iterator[Row]:
        """Each document has an `id`, and a `text` of at most `longest` characters."""
        try:
            for row in self._stdin() if path == STDIN else self._file(path, str(path)):
                yield self._checked(row) if isinstance(row, Located) else row
        except EventxError as error:
            yield error
        except OSError as error:
            yield EventxError(f"{path}: {error.strerror or error}")

    def _checked(self, row: Located) -> Located | EventxError:
        place, data = row
        named = f"{place}: document {data['id']!r}" if "id" in data else place
        if problem := text_problem(data.get("text"), self.longest):
            return EventxError(f"{named}: {problem}")
        if (whole := replace_surrogates(data["text"])) != data["text"]:
            warnings.warn(f"{named}: half a surrogate pair was replaced by U+FFFD", stacklevel=2)
        return Located(named, {"id": place, **data, "text": whole})

    def _stdin(self) -> Iterator[Row]:
        blocks = streams.arriving()
        head = streams.first_line(blocks)
        start, blocks = head.decode("utf-8-sig", "ignore").lstrip(), chain([head], blocks)
        as_json = start.startswith("{") and is_one_a_line(start)
        if (
            b"\0" not in head
            and not head.startswith(b"\xff\xfe")
            and (as_json or self.lines or not start)
        ):
            rows = streams.streamed_rows(blocks, self.encoding, as_json=as_json)
            yield from self.fields.documents(rows, "stdin") if as_json else rows
            return
        with TemporaryDirectory() as folder:
            with (copy := Path(folder) / "stdin").open("wb") as file:
                file.writelines(blocks)
            yield from self._file(copy, "stdin")

    def _file(self, path: Path, name: str) -> Iterator[Row]:
        with open_bytes(path, name) as raw:
            kind = format_of(path, name, raw.read(8192), self.encoding)
            raw.seek(0)
            if kind in ("json", "delimited") or (kind == "text" and self.lines):
                with as_text(raw, name, self.encoding, strict=False) as stream:
                    yield from self._text_rows(kind, stream, name)
            elif kind in ("text", "html", "markdown"):
                with as_text(raw, name, self.encoding) as stream:
                    yield Located(name, self._text(kind, stream, name))
            elif kind in ("pdf", "docx"):
                yield Located(name, _article(kind, path))
            elif kind == "spacy":
                yield from saved_docs(path)
            else:
                is_book = kind == "xlsx"
                rows = (
                    sheets.workbook(path, name, self.fields)
                    if is_book
                    else parquet_rows(path, name)
                )
                yield from self.fields.documents(rows, name)

    def _text_rows(self, kind: str, stream: IO[str], name: str) -> Iterator[Row]:
        if kind == "text":
            lines = numbered_lines(bounded_lines(stream, name), name)
            return by_line(lines, getattr(stream, "encoding", ""), as_json=False)
        rows = (
            json_rows(stream, name)
            if kind == "json"
            else sheets.delimited(stream, name, self.fields)
        )
        return self.fields.documents(rows, name)

    def _text(self, kind: str, stream: IO[str], name: str) -> Json:
        if kind == "text":
            return {"text": stream.read(self.longest + 2).removeprefix("\ufeff")}
        markup = whole_text(stream, name)
        if not (data := _article(kind, markup, name))["text"] and "<script" in markup:
            warnings.warn(f"{name}: no text; a script may write it, and none is run", stacklevel=2)
        return data


def _article(kind: str, *source: object) -> Json:
    # Each of these libraries takes a while to import.
    reader = import_module(f".{'word' if kind == 'docx' else kind}", __package__)
    text, day = reader.read(*source)
    return ({"date": day} if day else {}) | {"text": text}


def text_problem(text: object, longest: int) -> str | None:
    if not isinstance(text, str):
        return '"text" is missing, or is not a string'
    if len(text) > longest:
        return f"longer than the limit of {longest:,} characters. Split it."
    return None
