"""brat: pairs of X.txt and X.ann."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import EventxError
from .build import document, event, mention
from .offsets import Claim, fit
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in dict.fromkeys(found.with_suffix(".txt") for found in source.files(".txt", ".ann")):
        labels = path.with_suffix(".ann")
        if not path.exists() or not (labels.exists() or source.path.is_dir()):
            raise EventxError(f"{source.path}: brat needs both {path.name} and {labels.name}")
        if labels.exists():
            yield Located(str(labels), _document(source, path, labels))
        else:
            yield Located(str(path), document(path.stem, source.text(path), None))


def _spans(
    source: Source, text: str, lines: dict[str, tuple[str, str]], path: Path
) -> dict[str, Json]:
    claims: dict[str, Claim] = {}
    for id_, (place, body) in lines.items():
        if id_[0] == "T":
            with expecting("brat", place):
                head, quoted = body.split("\t", 1)
                fragments = [fragment.split() for fragment in head.split(" ", 1)[1].split(";")]
                claims[id_] = [(int(start), int(end)) for start, end in fragments], quoted
    with expecting("brat", str(path)):
        offsets, repair = fit(text, list(claims.values()))
        source.repaired[repair] += bool(repair)
        source.repaired["spans in pieces, joined"] += sum(len(f) > 1 for f, _ in claims.values())
        return {
            id_: mention(text, offsets[min(fragments)[0]], offsets[max(fragments)[1]])
            for id_, (fragments, _) in claims.items()
        }


def _document(source: Source, text_path: Path, path: Path) -> Json:
    text, lines = source.text(text_path), {}
    for place, line in source.lines(path):
        if not re.match(r"[TERAMN#*]\S*\t", line):
            raise EventxError(f"{place}: not a line of a brat .ann file")
        id_, body = line.split("\t", 1)
        if id_[0] not in "TER":
            source.skipped["attributes, such as negation, and notes"] += 1
        elif id_ in lines:
            raise EventxError(f"{place}: {id_} is defined twice")
        else:
            lines[id_] = place, body
    spans = _spans(source, text, lines, path)
    index = {id_: i for i, id_ in enumerate(id_ for id_ in lines if id_[0] == "E")}
    events, links, used = [], [], set()
    for id_, (place, body) in lines.items():
        if id_[0] == "T":
            continue
        with expecting("brat", place):
            parts = [part.rpartition(":")[::2] for part in body.split()]
            targets = [target for name, target in parts if name]
            if missing := [target for target in targets if target not in lines]:
                raise EventxError(f"{missing[0]} is not defined")
            if id_[0] == "R":
                first, second = (target for _, target in sorted(parts[1:]))
                if first in index and second in index:
                    links.append((parts[0][1], index[first], index[second]))
                else:
                    source.skipped["relations that do not join two events"] += 1
                continue
            used.update(targets)
            events.append(event(parts[0][0], spans[parts[0][1]]))
            for name, target in parts[1:]:
                role = re.sub(r"(?<=\D)\d+$", "", name)
                if target in index:
                    links.append((role, index[id_], index[target]))
                else:
                    events[-1]["arguments"].append({"role": role, **spans[target]})
    source.skipped["spans that are in no event"] += len(spans.keys() - used)
    return document(text_path.stem, text, events, links)
