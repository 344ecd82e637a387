"""doccano: JSON Lines of spans and relations, alone or in the zip file that it exports."""

import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import cast

from ..errors import EventxError
from ..files import write_json_lines
from .arrows import CARRIED, Arrow, Drawing, Labelled, assemble
from .build import mention
from .offsets import UNITS, Offsets
from .source import Json, Located, Source, expecting
from .teams import agreed

_SUFFIXES = (".jsonl", ".json")


def read(source: Source) -> Iterator[Located]:
    return agreed(_versions(source), source)


def _offsets(source: Source, text: str) -> Offsets:
    if source.offsets not in UNITS:
        raise EventxError(f"--offsets must be one of {', '.join(UNITS)}")
    return UNITS[source.offsets](text)


def _versions(source: Source) -> Iterator[tuple[str, Located]]:
    """Each document under its file's name: a team's export has a file for each member."""
    for path in source.files(*_SUFFIXES, ".zip"):
        if source.path.is_dir() and path.name.startswith("label_config"):
            continue
        for place, line in _lines(source, path):
            with expecting("doccano", place):
                yield place.rpartition(":")[0], Located(place, _document(line, source, place))


def _lines(source: Source, path: Path) -> Iterator[Located]:
    if path.suffix.lower() != ".zip":
        yield from source.json_lines(path)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.endswith(_SUFFIXES) and not name.startswith("__MACOSX"):
                    yield from source.json_lines(cast(Path, zipfile.Path(archive, name)))
    except zipfile.BadZipFile as error:
        raise EventxError(f"{path}: not a zip file, or one that was cut short ({error})") from None


def _document(line: Json, source: Source, place: str) -> Json:
    text, place = line["text"], f"{place}: document {line['id']}"
    offsets = _offsets(source, text)
    # A project without relations exports bare triples.
    triples = None if "entities" in line else line.get("label", line.get("labels"))
    entities = (
        line["entities"]
        if triples is None
        else [
            {"id": i, "start_offset": start, "end_offset": end, "label": label}
            for i, (start, end, label) in enumerate(triples)
        ]
    )
    spans: dict[object, Labelled] = {}
    for entity in entities:
        start, end = entity["start_offset"], entity["end_offset"]
        with source.skipping(place):
            if start not in offsets or end not in offsets:
                raise EventxError(
                    f"the span {start}–{end} lies past the text or inside a character, counted "
                    f"in {source.offsets}. If it counts otherwise, set --offsets."
                )
            found = mention(text, offsets[start], offsets[end])
            spans[entity["id"]] = Labelled([entity["label"]], found)
    arrows = None
    if "relations" in line:
        arrows = [Arrow(one["from_id"], one["to_id"], one["type"]) for one in line["relations"]]
    return assemble(line["id"], text, spans, arrows, source, place, line.get(CARRIED))


def write(drawings: Sequence[Drawing], output: Path, source: Source) -> str:
    """Returns what to do next."""
    # doccano looks a span up by its id in the whole file, not in its line.
    ids, lines = count(1), []
    for text, spans, arrows, carried, _ in drawings:
        units, indices = zip(*_offsets(source, text).items(), strict=True)
        entities = [
            {
                "id": next(ids),
                "label": labels[0],
                "start_offset": units[bisect_right(indices, span["start"]) - 1],
                "end_offset": units[bisect_left(indices, span["end"])],
            }
            for labels, span, _ in spans
        ]
        relations = [
            {"id": next(ids), "from_id": entities[a]["id"], "to_id": entities[b]["id"], "type": n}
            for a, b, n in arrows
        ]
        drawn = {"entities": entities, "relations": relations}
        lines.append({"id": carried["id"], "text": text, **drawn, CARRIED: carried})
    write_json_lines(output, lines)
    return (
        "Import it as JSONL with relations, into a sequence labeling project that allows "
        "overlapping spans and uses relation labeling."
    )
