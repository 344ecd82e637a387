"""Keep the three layers in `Doc.user_data` as plain data, and read them back as typed views.

A layer is set when its key is present. Stored rows are replaced whole and never changed in place.
This is a stored format: Docs that users saved must keep opening.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from scipy.cluster.hierarchy import DisjointSet
from spacy.tokens import Doc

from ..errors import EventxError
from ..text import text_of
from .links import CAUSES, SAME
from .schema import plain_from, plain_of
from .types import Argument, Event, FrozenList, Mention, Record, Relation, T, UnplacedArgument

EVENTS, RELATIONS, RECORDS, ENTITIES, ID = "events", "relations", "records", "entities", "id"
FORMAT = 2  # a row of format 1 is a row of format 2 that lacks some keys

Row = dict[str, Any]


class Events(FrozenList[Event]):
    @cached_property
    def by_key(self) -> dict[str, Event]:
        return {event.key: event for event in self}


class Relations(FrozenList[Relation]):
    @cached_property
    def causal(self) -> dict[str, list[Relation]]:
        """The CAUSES links at either end of each event key."""
        found = defaultdict(list)
        for link in self:
            if link.type == CAUSES:
                found[link.source.key].append(link)
                found[link.target.key].append(link)
        return dict(found)

    @cached_property
    def first_tellings(self) -> dict[str, Event]:
        """For the key of each retelling, the first event that SAME links join it to."""
        pairs = [(link.source, link.target) for link in self if link.type == SAME]
        groups = DisjointSet(event.key for pair in pairs for event in pair)
        for one, other in pairs:
            groups.merge(one.key, other.key)
        events = sorted({e.key: e for pair in pairs for e in pair}.values(), key=_text_order)
        first = {groups[event.key]: event for event in reversed(events)}
        return {e.key: first[groups[e.key]] for e in events if first[groups[e.key]] is not e}

    @cached_property
    def causal_tags(self) -> dict[int, str]:
        """C or E for each character of a linked trigger."""
        links = [link for link in self if link.type == CAUSES]
        tags = {i: "C" for link in links for i in range(*link.source.trigger.offsets)}
        return tags | {i: "E" for link in links for i in range(*link.target.trigger.offsets)}


def _text_order(event: Event) -> int:
    return event.trigger.start_char


@cache
def _key(name: str) -> tuple[str, str, None, None]:
    # Keyed as spaCy keys a Doc extension, so that `Span.as_doc` copies no stale offsets.
    return "._.", f"eventx_{name}", None, None


def is_set(doc: Doc, name: str) -> bool:
    return _key(name) in doc.user_data


def get(doc: Doc, name: str) -> Any:
    stored: dict[Any, Any] = doc.user_data
    if stored.get(_key("format"), FORMAT) > FORMAT:
        raise EventxError("This Doc was saved by a newer eventx_spacy. Upgrade to read it.")
    return stored.get(_key(name), ())


def put(doc: Doc, name: str, value: Any) -> None:
    stored: dict[Any, Any] = doc.user_data
    stored[_key("format")] = FORMAT
    stored[_key(name)] = value


def read_fact(doc: Doc, name: str) -> Any:
    """One of the document's `FACTS`, or None."""
    return json.loads(get(doc, name) or "null")


def write_fact(doc: Doc, name: str, value: Any) -> None:
    # As text, because a DocBin would give its lists back as tuples.
    put(doc, name, json.dumps(value))


class Views:
    """A Doc's typed views, which are made again only when its rows change.

    They hold their Doc, so nothing could keep them for just as long as it lives. They are kept
    while someone holds this object: a component for its batch, and this module for the last Doc.
    """

    _held: ClassVar[WeakValueDictionary[int, "Views"]] = WeakValueDictionary()
    _last: ClassVar["Views"]

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self._made: dict[str, tuple[object, object, Any]] = {}

    @classmethod
    def of(cls, doc: Doc) -> "Views":
        views = cls._last = cls._held.get(id(doc)) or cls._held.setdefault(id(doc), cls(doc))
        return views

    def read(self, name: str, make: Callable[[Doc, list[Row]], T]) -> T:
        stored: dict[Any, Any] = self.doc.user_data
        rows, events, made = stored.get(_key(name)), stored.get(_key(EVENTS)), self._made.get(name)
        if not (made and made[0] is rows and made[1] is events):
            made = self._made[name] = rows, events, make(self.doc, get(self.doc, name))
        return made[2]


def _argument(doc: Doc, row: Row) -> Argument:
    plain = plain_from(Argument, row)
    return Argument(doc, row["start"], row["end"], lender_key=row["lender"], **plain)


def _argument_row(doc: Doc, argument: Argument | UnplacedArgument) -> Row:
    row = plain_of(argument)
    if isinstance(argument, UnplacedArgument):
        return row | {"text": argument.text}
    return row | _place(doc, argument) | {"lender": argument.lender_key}


def _place(doc: Doc, mention: Mention) -> Row:
    if mention.doc is not doc and not text_of(doc).startswith(mention.text, mention.start_char):
        raise EventxError(f"{mention!r} belongs to another text")
    return {"start": int(mention.start_char), "end": int(mention.end_char)}


def _events(doc: Doc, rows: list[Row]) -> Events:
    return Events(
        Event(
            trigger=Mention(doc, row["start"], row["end"]),
            arguments=[_argument(doc, argument) for argument in row["arguments"]],
            key=row["key"],
            **plain_from(Event, row),
        )
        for row in rows
    )


def read_events(doc: Doc) -> Events:
    return Views.of(doc).read(EVENTS, _events)


def with_unique_keys(events: Iterable[Event]) -> list[Event]:
    """Gold may hold two events with one type and trigger."""
    unique: dict[str, Event] = {}
    for event in events:
        while event.key in unique:
            event = replace(event, key=f"{event.key}#{len(unique)}")
        unique[event.key] = event
    return list(unique.values())


def event_row(doc: Doc, event: Event, lenders: Container[str | None] | None = None) -> Row:
    """With `lenders`, arguments that were filled from any other event are left out."""
    kept = [a for a in event.arguments if lenders is None or a.lender_key in lenders]
    row = {"key": event.key, **_place(doc, event.trigger), **plain_of(event)}
    return row | {"arguments": [_argument_row(doc, argument) for argument in kept]}


def write_events(doc: Doc, events: Iterable[Event]) -> None:
    """Set the events, in text order, and drop the links and fills of those that are gone."""
    events = sorted(with_unique_keys(events), key=_text_order)
    kept = {None, *(event.key for event in events)}
    put(doc, EVENTS, [event_row(doc, event, kept) for event in events])
    if links := get(doc, RELATIONS):
        put(doc, RELATIONS, [row for row in links if {row["source"], row["target"]} <= kept])


def _relations(doc: Doc, rows: list[Row]) -> Relations:
    events = read_events(doc).by_key
    return Relations(
        Relation(
            source=events[row["source"]], target=events[row["target"]], **plain_from(Relation, row)
        )
        for row in rows
    )


def read_relations(doc: Doc) -> Relations:
    return Views.of(doc).read(RELATIONS, _relations)


def write_relations(doc: Doc, links: Iterable[Relation]) -> None:
    keys = {row["key"] for row in get(doc, EVENTS)}
    rows = []
    for link in links:
        source, target = link.source.key, link.target.key
        if not {source, target} <= keys:
            raise EventxError(f"{link!r} joins an event that is not in doc._.events")
        if source == target:
            raise EventxError(f"{link!r} joins an event to itself")
        rows.append({"source": source, "target": target, **plain_of(link)})
    put(doc, RELATIONS, rows)


def read_records(doc: Doc) -> FrozenList[Record]:
    def value(row: Row) -> Argument | UnplacedArgument:
        if "start" in row:
            return _argument(doc, row)
        return UnplacedArgument(text=row["text"], **plain_from(UnplacedArgument, row))

    return FrozenList(
        Record(arguments=[value(a) for a in row["arguments"]], **plain_from(Record, row))
        for row in get(doc, RECORDS)
    )


def write_records(doc: Doc, records: Iterable[Record]) -> None:
    rows = [
        plain_of(record)
        | {"arguments": [_argument_row(doc, argument) for argument in record.arguments]}
        for record in records
    ]
    put(doc, RECORDS, rows)
