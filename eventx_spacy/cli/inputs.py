"""The texts that `extract`, `show` and `render` read. A bad one is reported, and the rest go on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import store
from ..errors import EventxError
from ..formats import native
from ..formats.source import STDIN, Located, Source, json_object, numbered_lines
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
        self.files: list[Path] = []
        for path in paths:
            found = Source(path).files(".txt", ".jsonl")
            others = list(set(Source(path).files("")) - set(found))
            found, others = (
                [file for file in files if not (output and file.resolve() == output.resolve())]
                for files in (found, others)
            )
            if others:
                tell(f"Warning: {path}: {len(others)} files were skipped: not .txt or .jsonl")
            self.files += found
        self.errors = 0

    def report(self, error: Exception) -> None:
        self.errors += 1
        tell(f"Error: {error}")

    def documents(self, longest: int) -> Iterator[Located]:
        """Each has an `id` and a `text` of at most `longest` characters."""
        for path in self.files:
            try:
                if path.suffix == ".spacy":
                    yield from (_checked(d, longest) for d in native.read_file(self.source, path))
                    continue
                with self.source.open(path) as stream:
                    yield from self._read(path, stream, longest)
            except (EventxError, OSError) as error:
                self.report(error)

    def _read(self, path: Path, stream: IO[str], longest: int) -> Iterator[Located]:
        name = "stdin" if path == STDIN else str(path)
        is_json = path.suffix.lower() in _JSON_LINES
        if path == STDIN:
            is_json = stream.read(4096).lstrip("\ufeff \t\r\n")[:1] in ("{", "")
            stream.seek(0)
        if not is_json:
            text = stream.read(longest + 2).removeprefix("\ufeff")
            if len(_CONTROL.findall(text)) > 1 + len(text) // 50:
                raise EventxError(f"{name}: this is binary data, not text")
            yield _checked(Located(name, {"text": text}), longest)
            return
        for place, line in numbered_lines(stream, name):
            try:
                yield _checked(Located(place, json_object(place, line)), longest)
            except EventxError as error:
                self.report(error)

    def docs(self, nlp: Language) -> Iterator[Doc]:
        """The pipeline's results. Any labels in the input are ignored."""
        return nlp.pipe(as_doc(nlp, data) for _, data in self.documents(nlp.max_length))


def as_doc(nlp: Language, data: dict) -> Doc:
    doc = nlp.make_doc(data["text"])
    store.put(doc, store.ID, data["id"])
    return doc


def _checked(located: Located, longest: int) -> Located:
    place, data = located
    named = f"{place}: document {data['id']!r}" if "id" in data else place
    if not isinstance(text := data.get("text"), str):
        raise EventxError(f'{named}: "text" is missing, or is not a string')
    if len(text) > longest:
        raise EventxError(f"{named}: longer than the limit of {longest:,} characters. Split it.")
    if (whole := replace_surrogates(text)) != text:
        tell(f"Warning: {named}: half a surrogate pair was replaced by U+FFFD")
    return Located(place, {"id": place, **data, "text": whole})
