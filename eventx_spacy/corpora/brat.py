"""brat: pairs of X.txt and X.ann."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import EventxError
from .arrows import Arrow, Labelled, assemble
from .build import document, event
from .offsets import Claim, claimed, fit, holds
from .source import Json, Located, Source, expecting

# Names of flags, or values of the attributes in _SCALES.
_WORDS = {
    word: status
    for status, words in {
        "negated": "negation negated negative neg 否定",
        "possible": "speculation speculated possible probable uncertain other 可能 推测"
        " hypothetical",
        "planned": "planned future intended 计划 计划中 将来",
    }.items()
    for word in words.split()
}
_SCALES = {"status", "polarity", "modality", "tense", "factuality", "状态", "极性", "时态"}
_PLAIN = {"happened", "positive", "asserted", "past", "present", "certain", "肯定", "已发生"}
_STRONGEST_FIRST = ("negated", "possible", "planned", "happened")


def read(source: Source) -> Iterator[Located]:
    paths = dict.fromkeys(found.with_suffix(".txt") for found in source.files(".txt", ".ann"))
    # An unmarked event has happened only in a corpus that marks those that have not.
    marked = (path.with_suffix(".ann") for path in paths)
    usual = "happened" if any(p.exists() and _marks_status(source, p) for p in marked) else None
    for path in paths:
        labels = path.with_suffix(".ann")
        if not path.exists() or not (labels.exists() or source.path.is_dir()):
            raise EventxError(f"{source.path}: brat needs both {path.name} and {labels.name}")
        if labels.exists():
            yield Located(str(labels), _document(source, path, labels, usual))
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
    offsets, repair = fit(text, list(claims.values()))
    source.repaired[repair] += bool(repair)
    source.repaired["spans in pieces, joined"] += sum(len(f) > 1 for f, _ in claims.values())
    spans = {}
    for id_, claim in claims.items():
        with source.skipping(lines[id_][0]):
            spans[id_] = claimed(text, offsets, claim)
    if not all(holds(text, offsets, claim) for claim in claims.values()):
        closed = re.sub(r"\n\s*\n", "\n", text)
        offsets, _ = fit(closed, list(claims.values()))
        if all(holds(closed, offsets, claim) for claim in claims.values()):
            raise EventxError(f"{path}: blank lines were added to the text after it was labelled")
    return spans


def _relation(body: str) -> Arrow:
    """Ends with names of their own run as they are written."""
    kind, *ends = body.split()
    if sorted(ends)[0].startswith("Arg1:"):
        ends.sort()
    first, second = (end.rpartition(":")[2] for end in ends)
    return Arrow(first, second, kind)


def _status_of(body: str) -> str | None:
    """What an attribute line says: `Negation E1`, or with a value, `Polarity E1 Negative`."""
    name, _, *value = body.lower().split()
    if name in _SCALES:
        return _WORDS.get("".join(value), "happened" if value and value[0] in _PLAIN else None)
    return _WORDS.get(name) and ("happened" if value in (["false"], ["no"]) else _WORDS[name])


def _marks_status(source: Source, path: Path) -> bool:
    lines = (re.match(r"[AM]\S*\t(\S+ E\S+.*)", line) for _, line in source.lines(path))
    return any(_status_of(line[1]) for line in lines if line)


def _statuses(
    source: Source, attributes: list[tuple[str, str]], events: Collection[str]
) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for place, body in attributes:
        with expecting("brat", place):
            status, target = _status_of(body), body.split()[1]
        if status and target in events:
            found[target] = min(status, found.get(target) or status, key=_STRONGEST_FIRST.index)
        elif target in events and re.match(r"(?i)(status|状态|modality|factuality) ", body):
            found.setdefault(target, None)
            source.skip("statuses that are not known", f"{place}: {body}")
        else:
            source.skipped["attributes that give no event's status"] += 1
    return found


def _document(source: Source, text_path: Path, path: Path, usual: str | None) -> Json:
    text, lines, attributes = source.text(text_path), {}, []
    for place, line in source.lines(path):
        if not re.match(r"[TERAMN#*]\S*\t", line):
            raise EventxError(f"{place}: not a line of a brat .ann file")
        id_, body = line.split("\t", 1)
        if id_[0] in "AM":
            attributes.append((place, body))
        elif id_[0] not in "TER":
            source.skipped["notes, normalizations and equivalences"] += 1
        elif id_ in lines:
            raise EventxError(f"{place}: {id_} is defined twice")
        else:
            lines[id_] = place, body
    spans = _spans(source, text, lines, path)
    arrows, given = [], {}
    for id_, (place, body) in lines.items():
        with expecting("brat", place):
            parts = [part.rpartition(":")[::2] for part in body.split()] if id_[0] != "T" else []
            if missing := [target for name, target in parts if name and target not in lines]:
                raise EventxError(f"{missing[0]} is not defined")
            if id_[0] == "R":
                arrows.append(_relation(body))
            elif id_[0] == "E" and parts[0][1] not in lines:
                raise EventxError("this event names no trigger")
            elif id_[0] == "E" and parts[0][1] in spans:
                given[id_] = parts
    statuses = _statuses(source, attributes, given)
    if not any(id_[0] == "E" for id_ in lines):
        labelled: dict[object, Labelled] = {
            id_: Labelled(lines[id_][1].split()[:1], span) for id_, span in spans.items()
        }
        return assemble(text_path.stem, text, labelled, arrows, source, str(path))
    index: dict[object, int] = {id_: i for i, id_ in enumerate(given)}
    links = [(str(kind), index[a], index[b]) for a, b, kind in arrows if {a, b} <= index.keys()]
    source.skipped["relations that do not join two events"] += len(arrows) - len(links)
    events = []
    for id_, ((kind, trigger), *parts) in given.items():
        events.append(event(kind, spans[trigger], (), statuses.get(id_, usual)))
        for name, target in parts:
            role = re.sub(r"(?i)(?<=\D)(?<!^arg)\d+$", "", name)
            if target in index:
                links.append((role, index[id_], index[target]))
            elif target in spans:
                events[-1]["arguments"].append({"role": role, **spans[target]})
            else:
                source.skip("arrows to a missing span", f"{lines[id_][0]}: {name}:{target}")
    used = {target for parts in given.values() for _, target in parts}
    source.skipped["spans that are in no event"] += len(spans.keys() - used)
    return document(text_path.stem, text, events, links)
