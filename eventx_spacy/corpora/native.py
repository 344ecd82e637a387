"""Our own two formats: JSON Lines, and spaCy's DocBin."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import to_dict
from ..errors import EventxError
from .source import Located, Source

SUFFIXES = (".jsonl", ".spacy")
_OTHER_FORMATS = {"event_list", "event_mentions", "annotations"}


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        stored = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise EventxError(f"{path}: not a .spacy file, or one that was cut short") from None
    return stored.get_docs(vocab)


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
    for number, doc in enumerate(read_docs(path, Vocab()), 1):
        yield Located(f"{path}: document {number}", to_dict(doc))


def read(source: Source) -> Iterator[Located]:
    for path in source.files(*SUFFIXES):
        yield from read_file(source, path)
