"""Our own two formats: JSON Lines, and spaCy's DocBin."""

from collections.abc import Iterator
from pathlib import Path

from ..documents.docbin import saved_docs
from ..errors import EventxError
from .source import Located, Source

SUFFIXES = (".jsonl", ".spacy")
_OTHER_FORMATS = {"event_list", "event_mentions", "annotations"}


def read_file(source: Source, path: Path) -> Iterator[Located]:
    if path.suffix != ".spacy":
        for located in source.json_lines(path):
            # Any JSON with a `text` is valid, so another tool's labels would be lost unseen.
            if foreign := located.data.keys() & _OTHER_FORMATS:
                raise EventxError(
                    f"{located.place}: {foreign.pop()!r} is not part of the eventx format. "
                    "Name this file's format: eventx convert --from FORMAT"
                )
            yield located
        return
    yield from saved_docs(path)


def read(source: Source) -> Iterator[Located]:
    for path in source.files(*SUFFIXES):
        yield from read_file(source, path)
