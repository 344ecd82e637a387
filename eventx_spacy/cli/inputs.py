"""The texts that `extract`, `show` and `render` read. A bad one is reported, and the rest go on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from ..corpora import native, parquet
from ..corpora.source import STDIN, Located, Source, json_object, numbered_lines, require_decoded
from ..engines.extractor import text_problem
from ..errors import EventxError
from ..text.tokenizer import replace_surrogates
from .common import refuse_overwriting, tell

_JSON_LINES = (".jsonl", ".ndjson", ".json")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class Inputs:
    def __init__(
        self, paths: Sequence[Path], encoding: str | None, output: Path | None = None
    ) -> None:
        refuse_overwriting(output, paths)
        self.source = Source(STDIN, encoding)
        self.files = [file for path in paths for file in _files(path, output)]
        self.errors = 0

    def report(self, error: Exception) -> None:
        self.errors += 1
        tell(f"Error: {error}")

    def documents(self, longest: int) -> Iterator[Located]:
        """Each has an `id` and a `text` of at most `longest` characters."""
        for path in self.files:
            try:
                if path.suffix == ".spacy":
                    yield from self._good(native.read_file(self.source, path), longest)
                elif path.suffix.lower() == ".parquet":
                    yield from self._good(parquet.read_texts(path, self.report), longest)
                else:
                    by_line = path == STDIN or path.suffix.lower() in _JSON_LINES
                    with self.source.open(path, strict=not by_line) as stream:
                        yield from self._read(path, stream, longest)
            except (EventxError, OSError) as error:
                self.report(error)

    def _good(self, documents: Iterable[Located], longest: int) -> Iterator[Located]:
        for located in documents:
            try:
                yield _checked(located, longest)
            except EventxError as error:
                self.report(error)

    def _read(self, path: Path, stream: IO[str], longest: int) -> Iterator[Located]:
        name = "stdin" if path == STDIN else str(path)
        is_json = path.suffix.lower() in _JSON_LINES
        if path == STDIN:
            is_json = stream.read(4096).lstrip("\ufeff \t\r\n")[:1] in ("{", "")
            stream.seek(0)
        if not is_json:
            text = require_decoded(name, stream.read(longest + 2), stream).removeprefix("\ufeff")
            if len(_CONTROL.findall(text)) > 1 + len(text) // 50:
                raise EventxError(f"{name}: this is binary data, not text")
            yield _checked(Located(name, {"text": text}), longest)
            return
        for place, line in numbered_lines(stream, name):
            try:
                data = json_object(place, require_decoded(place, line, stream))
                yield _checked(Located(place, data), longest)
            except EventxError as error:
                self.report(error)


def _files(path: Path, output: Path | None) -> list[Path]:
    if not path.is_dir():
        return Source(path).files()
    found = [f for f in Source(path).files("") if not (output and f.resolve() == output.resolve())]

    def is_input(file: Path) -> bool:
        if file.suffix.lower() == ".parquet":
            # Spark and Hive keep unfinished copies of their parts under such names.
            return not any(part.startswith("_") for part in file.relative_to(path).parts)
        return file.suffix.lower() in (".txt", ".jsonl")

    if not (wanted := list(filter(is_input, found))):
        raise EventxError(f"{path}: no .txt, .jsonl or .parquet file in this folder")
    if others := sorted(set(found) - set(wanted)):
        tell(f"Warning: {path}: files that were skipped: {len(others)}, such as {others[0]}")
    return wanted


def _checked(located: Located, longest: int) -> Located:
    place, data = located
    named = f"{place}: document {data['id']!r}" if "id" in data else place
    if problem := text_problem(data.get("text"), longest):
        raise EventxError(f"{named}: {problem}")
    if (whole := replace_surrogates(data["text"])) != data["text"]:
        tell(f"Warning: {named}: half a surrogate pair was replaced by U+FFFD")
    return Located(named, {"id": place, **data, "text": whole})
