"""One self-contained HTML page, with no script.

displaCy's span view is not used: it works on tokens, and its labels collide over short Chinese
spans. Here each event has a number, and overlapping marks stack as underlines.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import jinja2
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import (
    CAUSES,
    SAME,
    Argument,
    Event,
    Record,
    UnplacedArgument,
    annotate,
    store,
    to_dict,
)
from ..annotations.validate import Json, validate
from ..text import view_of
from ..text.tokenizer import CharacterTokenizer
from .graph import causal_chains
from .happenings import happenings
from .overview import Overview, colour_of
from .rows import HEADINGS
from .shown import NAMES, shown_events
from .tellings import RECORD_TYPES, one_line, with_unit

_MOST_LANES = 6


class Html(str):
    """The page as a string, which a notebook shows as HTML."""

    fragment: str

    def _repr_html_(self) -> str:
        return self.fragment


class Mark(NamedTuple):
    start: int
    end: int
    kind: str  # trigger, argument or value
    label: str
    number: int  # of its event, from 1
    colour: str
    lane: int = 0


@dataclass
class Block:
    """A sentence with its events, or a run of sentences with nothing marked."""

    start: int
    end: int
    events: list[tuple[int, Event]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def pieces(self, text: str) -> Iterator[tuple[str, list[Mark], list[int]]]:
        """Each stretch between two edges of marks: its marks, and the triggers that end with it."""
        opening = defaultdict(list)
        for mark in self.marks:
            opening[mark.start].append(mark)
        edges = sorted({self.start, self.end, *opening, *(mark.end for mark in self.marks)})
        open_marks: list[Mark] = []
        for start, end in pairwise(edges):
            open_marks = [mark for mark in open_marks if mark.end > start] + opening[start]
            ending = [m.number for m in open_marks if m.kind == "trigger" and m.end == end]
            yield text[start:end], open_marks, ending


def _label(argument: Argument | UnplacedArgument) -> str:
    return argument.label or HEADINGS.get(argument.role, argument.role)


def _marks(doc: Doc, events: list[Event]) -> Iterator[Mark]:
    for number, event in enumerate(events, 1):
        colour = colour_of(event.type)
        yield Mark(*event.trigger.offsets, "trigger", event.type, number, colour)
        yield from (Mark(*a.offsets, "argument", _label(a), number, colour) for a in event.stated)
    yield from {
        Mark(*a.offsets, "value", _label(a), 0, colour_of(record.type)): None
        for record in doc._.event_records
        for a in record.arguments
        if isinstance(a, Argument)
    }


def _in_lanes(marks: list[Mark]) -> list[Mark]:
    free_from = [0] * _MOST_LANES
    placed = []
    for mark in sorted(marks):
        if mark.kind != "trigger":
            lane = next(
                (i for i, end in enumerate(free_from) if end <= mark.start), _MOST_LANES - 1
            )
            free_from[lane] = mark.end
            mark = mark._replace(lane=lane)
        placed.append(mark)
    return placed


def _blocks(doc: Doc, events: list[Event]) -> list[Block]:
    view = view_of(doc)
    starts = [0, *(int(view.offsets[start]) for start, _ in view.sentences[1:])]
    sentences = [Block(start, end) for start, end in pairwise([*starts, len(view.source)])]
    for mark in _marks(doc, events):
        first, last = bisect_right(starts, mark.start) - 1, bisect_right(starts, mark.end - 1)
        if mark.kind == "trigger":
            sentences[first].events.append((mark.number, events[mark.number - 1]))
        for block in sentences[first:last]:
            block.marks.append(
                mark._replace(start=max(mark.start, block.start), end=min(mark.end, block.end))
            )
    blocks: list[Block] = []
    for block in sentences:
        block.marks = _in_lanes(block.marks)
        if blocks and not (block.marks or blocks[-1].marks):
            blocks[-1].end = block.end
        else:
            blocks.append(block)
    return blocks


def _tables(doc: Doc) -> Iterator[tuple[str, list[str], list[Record]]]:
    by_type = defaultdict(list)
    for record in doc._.event_records:
        by_type[record.type].append(record)
    for kind, records in by_type.items():
        fullest = sorted(records, key=lambda record: -len(record.arguments))
        yield kind, list({_label(a): None for r in fullest for a in r.arguments}), records


def _cell(record: Record, label: str) -> str:
    values = ((a.text, a.value or {}) for a in record.arguments if _label(a) == label)
    return "; ".join(with_unit(text, v.get("number"), v.get("unit")) for text, v in values)


def record_tables(doc: Doc) -> list[tuple[str, list[str], list[dict[str, str]]]]:
    """For each record type: its name, the roles in use, and each record's values by role."""
    return [
        (kind, roles, [{role: _cell(record, role) for role in roles} for record in records])
        for kind, roles, records in _tables(doc)
    ]


def _describe(doc: Doc, anchor: str, overview: Overview) -> dict[str, Any]:
    events, links = shown_events(doc), defaultdict(list)
    numbers = {event.key: number for number, event in enumerate(events, 1)}
    for link in doc._.event_relations:
        if link.type not in (CAUSES, SAME) and link.target.key in numbers:
            links[link.source.key].append(link)
    everything, repeats = doc._.events, dict[str, str]()
    for one in happenings(to_dict(doc)):
        tellings = [everything[i] for i in sorted(one.events) if everything[i].key in numbers]
        if one.is_record:
            overview.add(one, anchor, tellings)
            repeats |= {event.key: "记录" for event in tellings}
        elif tellings:
            overview.add(one, f"{anchor}-{numbers[tellings[0].key]}", tellings)
            repeats |= {event.key: str(numbers[tellings[0].key]) for event in tellings[1:]}
    return {
        "name": store.get(doc, store.ID) if store.is_set(doc, store.ID) else None,
        "date": store.read_fact(doc, "date"),
        "meta": store.read_fact(doc, "meta") or {},
        "anchor": anchor,
        "text": view_of(doc).source,
        "found": [*events, *doc._.event_records],
        "numbers": numbers,
        "repeats": repeats,
        "blocks": _blocks(doc, events),
        "chains": causal_chains(doc),
        "links": links,
        "tables": list(_tables(doc)),
    }


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("eventx_spacy.outputs"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"one_line": one_line, "label": _label, "colour": colour_of, "cell": _cell}
    templates.globals |= {"names": NAMES, "record_types": RECORD_TYPES}
    return templates


def render(docs: Doc | Json | Iterable[Doc | Json]) -> Html:
    """A page for one Doc or for several, or for their dicts."""
    tokenize = CharacterTokenizer(Vocab())

    def as_doc(given: Doc | Json) -> Doc:
        if isinstance(given, Doc):
            return given
        validate(given)
        return annotate(tokenize(given["text"]), given)

    overview = Overview()
    each = enumerate(map(as_doc, [docs] if isinstance(docs, Doc | dict) else docs))
    described = [_describe(doc, f"eventx-{place}", overview) for place, doc in each]
    template = _templates().get_template("documents.html")
    fragment = template.render(documents=described, overview=overview)
    page = Html(_templates().get_template("page.html").render(fragment=fragment))
    page.fragment = fragment
    return page
