"""Our own two formats: JSON Lines, and spaCy's DocBin."""

from collections.abc import Iterator
from pathlib import Path

from ..documents.docbin import saved_docs
from ..errors import EventxError
from .source import Json, Located, Source

SUFFIXES = (".jsonl", ".spacy")
_OTHER_FORMATS = {"event_list", "event_mentions", "annotations"}


def _of_doccano(data: Json) -> set[str]:
    """The keys that hold its spans."""
    spans = {k: data.get(k) for k in ("label", "labels", "entities")}
    firsts = {k: found[0] for k, found in spans.items() if found and isinstance(found, list)}
    return {
        key
        for key, first in firsts.items()
        if isinstance(first, list) or (isinstance(first, dict) and "start_offset" in first)
    }


def read_file(source: Source, path: Path) -> Iterator[Located]:
    if path.suffix != ".spacy":
        for located in source.json_lines(path):
            # Any JSON with a `text` is valid, so another tool's labels would be lost unseen.
            if foreign := located.data.keys() & _OTHER_FORMATS or _of_doccano(located.data):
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
