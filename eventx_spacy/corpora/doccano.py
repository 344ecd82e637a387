"""doccano: JSON Lines of spans and relations, alone or in the zip file that it exports."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..errors import EventxError
from .arrows import Arrow, Labelled, assemble, with_some_trigger
from .build import mention
from .offsets import UNITS
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    if source.offsets not in UNITS:
        raise EventxError(f"--offsets must be one of {', '.join(UNITS)}")
    return with_some_trigger(_documents(source), source)


def _documents(source: Source) -> Iterator[Located]:
    for path in source.files(".jsonl", ".zip"):
        for place, line in _lines(source, path):
            with expecting("doccano", place):
                yield Located(place, _document(line, source))


def _lines(source: Source, path: Path) -> Iterator[Located]:
    if path.suffix.lower() != ".zip":
        yield from source.json_lines(path)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.endswith(".jsonl") and not name.startswith("__MACOSX"):
                    yield from source.json_lines(cast(Path, zipfile.Path(archive, name)))
    except zipfile.BadZipFile as error:
        raise EventxError(f"{path}: not a zip file, or one that was cut short ({error})") from None


def _document(line: Json, source: Source) -> Json:
    text = line["text"]
    offsets = UNITS[source.offsets](text)
    spans: dict[object, Labelled] = {}
    for entity in line["entities"]:
        start, end = entity["start_offset"], entity["end_offset"]
        if start not in offsets or end not in offsets:
            raise EventxError(
                f"document {line['id']}: the span {start}–{end} lies past the text or inside a "
                f"character, counted in {source.offsets}. If it counts otherwise, set --offsets."
            )
        spans[entity["id"]] = Labelled(
            [entity["label"]], mention(text, offsets[start], offsets[end])
        )
    arrows = [Arrow(arrow["from_id"], arrow["to_id"], arrow["type"]) for arrow in line["relations"]]
    return assemble(line["id"], text, spans, arrows, source)
