"""A request's bytes as documents, and results as the bytes of a page or a sheet."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException

from ..annotations.schema import Json
from ..annotations.validate import problems
from ..documents.decoding import Located
from ..documents.fields import Fields
from ..documents.reading import read
from ..engines.extractor import as_input
from ..errors import EventxError
from ..outputs import page, tables
from ..outputs.filters import Filter
from ..text.dates import day_of
from ..text.tokenizer import replace_surrogates
from .guards import Gate

_notes: ContextVar[list[str]] = ContextVar("notes")


def keep_warnings_from_the_log() -> None:
    """A warning may quote a file, so it goes to that file's sender, and nowhere else."""
    warnings.simplefilter("always", UserWarning)
    warnings.showwarning = lambda message, *_, **__: _notes.get([]).append(str(message))


def parsed(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8: {error}") from None


def documents_in(given: object) -> Iterator[Located]:
    for index, data in enumerate(given if isinstance(given, list) else [given]):
        place = f"document {index}" if isinstance(given, list) else "the document"
        if not isinstance(data, dict):
            raise EventxError(f'{place}: must be an object, such as {{"text": "…"}}')
        for problem in problems({k: data[k] for k in ("text", "date", "meta") if k in data}):
            raise EventxError(f"{place}: {problem}")
        if data.get("date") and not day_of(data["date"]):
            raise EventxError(f"{place}: date: must be a day, such as 2024-05-09")
        data = data | {"text": replace_surrogates(data["text"]), "meta": data.get("meta") or {}}
        for row in Fields("text").documents([Located(place, data)], place):
            if not isinstance(row, Located):
                raise EventxError(row)
            yield row


def read_file(body: bytes, name: str, gate: Gate, options: Json) -> Json:
    """The file is on disk while it is read, under a name of ours."""
    errors: list[EventxError] = []
    _notes.set([])
    with TemporaryDirectory(prefix="eventx-") as folder:
        suffix = re.search(r"\.[A-Za-z]{1,10}(\.gz)?\Z", name, re.IGNORECASE)
        (path := Path(folder) / f"file{suffix[0] if suffix else ''}").write_bytes(body)

        def named(value: object) -> object:
            return value.replace(str(path), name) if isinstance(value, str) else value

        def report(error: EventxError) -> None:
            errors.append(error)
            if len(errors) > gate.limits.documents:
                raise EventxError(named(str(errors[0])))

        found = read(path, **options, on_error=report)
        rows = gate.bounded(Located(name, data | {"id": named(data["id"])}) for data in found)
    said = [named(str(problem)) for problem in (*errors, *_notes.get())]
    if not any(row.data["text"].strip() for row in rows):
        raise EventxError(said[0] if said else f"{name}: this file holds no text")
    return {"documents": [as_input(row.data) for row in rows], "problems": said}


def as_page(results: Iterable[Json]) -> bytes:
    return page.render(results).encode("utf-8", "replace")


def as_sheet(results: list[Json], keep: Filter) -> bytes:
    with TemporaryDirectory(prefix="eventx-") as folder:
        numbered = [{"id": number} | data for number, data in enumerate(results, 1)]
        tables.write_xlsx(path := Path(folder) / "events.xlsx", lambda: numbered, keep)
        return path.read_bytes()
