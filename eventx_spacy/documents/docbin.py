"""Docs that were saved as a `.spacy` file."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import to_dict
from ..errors import EventxError
from .decoding import Located


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        stored = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise EventxError(f"{path}: not a .spacy file, or one that was cut short") from None
    return stored.get_docs(vocab)


def saved_docs(path: Path) -> Iterator[Located]:
    for number, doc in enumerate(read_docs(path, Vocab()), 1):
        yield Located(f"{path}: document {number}", to_dict(doc))
