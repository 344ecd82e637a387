"""Readers: each turns one corpus format into documents of our JSON format."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from ..annotations.validate import validate
from ..errors import EventxError
from ..text.tokenizer import replace_surrogates
from . import (
    ace2005,
    brat,
    cec,
    chfinann,
    doccano,
    duee,
    fewfc,
    label_studio,
    native,
    oneie,
    sheet,
    timeml,
)
from .arrows import TRIGGER_SUFFIX, UNLINKED
from .source import Json, Located, Source, expecting, listed

__all__ = ["READERS", "Source", "read", "read_corpus", "read_unchecked"]

READERS: dict[str, Callable[[Source], Iterator[Located]]] = {
    "eventx": native.read,
    "doccano": doccano.read,
    "label_studio": label_studio.read,
    "sheet": sheet.read,
    "brat": brat.read,
    "duee": duee.read,
    "duee_fin": duee.read_financial,
    "ace2005": ace2005.read,
    "oneie": oneie.read,
    "fewfc": fewfc.read,
    "cec": cec.read,
    "chfinann": chfinann.read,
    "timeml": timeml.read,
}


def read_unchecked(format_name: str, source: Source) -> Iterator[Located]:
    if format_name not in READERS:
        raise EventxError(f"no format is called {format_name!r}. Choose from {', '.join(READERS)}.")
    empty, labelled = True, False
    for located in READERS[format_name](source):
        empty = False
        labelled |= bool(located.data.get("events") or located.data.get("records"))
        text = located.data.get("text")
        if isinstance(text, str) and replace_surrogates(text) != text:
            source.repair("texts with half a surrogate pair, replaced by U+FFFD", located.place)
            cleaned = replace_surrogates(json.dumps(located.data, ensure_ascii=False))
            located = Located(located.place, json.loads(cleaned))
        yield located
    if empty:
        raise EventxError(f"{source.path}: holds no documents")
    if +source.skipped and not labelled:
        lines = [f"{source.path}: no label is left. Skipped: {listed(source.skipped)}"]
        if source.skipped[UNLINKED] and not source.skips:
            lines[0] += (
                f", since no span is a trigger. Label the trigger of an event of type X as "
                f"X{TRIGGER_SUFFIX}, and draw arrows from it to its arguments."
            )
        raise EventxError("\n  ".join(lines + source.skips))


def read(format_name: str, source: Source) -> Iterator[Located]:
    """The documents of a file or a folder, each of them checked."""
    for located in read_unchecked(format_name, source):
        with expecting(format_name, located.place):
            validate(located.data)
        yield located


def read_corpus(path: str | Path) -> list[Json]:
    return [data for _, data in read("eventx", Source(Path(path)))]
