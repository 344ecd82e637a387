"""One self-contained HTML page, with no script.

displaCy's span view is not used: it works on tokens, and its labels collide over short Chinese
spans. Here each event has a colour, and overlapping marks stack as underlines.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count, pairwise
from typing import Any, NamedTuple

import jinja2
from spacy.tokens import Doc

from ..annotations import CAUSES, Argument, Event, store
from ..text import view_of
from .graph import causal_chains
from .shown import role_name, shown_events
from .tables import by_role

_COLOURS = 8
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


def _marks(doc: Doc, events: list[Event]) -> Iterator[Mark]:
    for number, event in enumerate(events, 1):
        start, end = event.trigger.offsets
        yield Mark(start, end, "trigger", event.type, number)
        yield from (
            Mark(a.start_char, a.end_char, "argument", role_name(a), number) for a in event.stated
        )
    values = (a for record in doc._.event_records for a in record.arguments)
    yield from {
        Mark(a.start_char, a.end_char, "value", role_name(a), 0): None
        for a in values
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


def record_tables(doc: Doc) -> list[tuple[str, list[str], list[dict[str, str]]]]:
    """For each record type: its name, the roles in use, and each record's values by role."""
    tables = defaultdict(list)
    for record in doc._.event_records:
        tables[record.type].append(by_role((role_name(a), a.text) for a in record.arguments))
    return [
        (
            kind,
            list({role: None for row in sorted(rows, key=len, reverse=True) for role in row}),
            rows,
        )
        for kind, rows in tables.items()
    ]


def _describe(doc: Doc, place: int) -> dict[str, Any]:
    events, links = shown_events(doc), defaultdict(list)
    numbers = {event.key: number for number, event in enumerate(events, 1)}
    for link in doc._.event_relations:
        if link.type != CAUSES and link.target.key in numbers:
            links[link.source.key].append(link)
    return {
        "name": store.get(doc, store.ID) if store.is_set(doc, store.ID) else None,
        "anchor": f"eventx-{place}",
        "text": view_of(doc).source,
        "numbers": numbers,
        "blocks": _blocks(doc, events),
        "chains": causal_chains(doc),
        "links": links,
        "tables": record_tables(doc),
    }


def one_line(text: str) -> str:
    """A value without the line breaks that a PDF put into it."""
    joined = re.sub(r"(?<=[A-Za-z])[\r\n]+(?=[A-Za-z])", " ", text)
    return "".join(joined.splitlines())


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("eventx_spacy.outputs"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"one_line": one_line, "role_name": role_name}
    return templates


def render(docs: Doc | Iterable[Doc]) -> Html:
    """A page for one Doc or for several."""
    described = list(map(_describe, [docs] if isinstance(docs, Doc) else docs, count()))
    fragment = (
        _templates().get_template("documents.html").render(documents=described, colours=_COLOURS)
    )
    page = Html(_templates().get_template("page.html").render(fragment=fragment))
    page.fragment = fragment
    return page
