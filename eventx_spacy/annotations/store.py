"""Keep the three layers in `Doc.user_data` as plain data, and read them back as typed views.

A layer is set when its key is present. Stored rows are replaced whole and never changed in place.
This is a stored format: Docs that users saved must keep opening.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from spacy.tokens import Doc

from ..errors import EventxError
from ..text import text_of
from .types import CAUSES, Argument, Event, FrozenList, Mention, Record, Relation, UnplacedArgument

EVENTS, RELATIONS, RECORDS, ENTITIES, ID = "events", "relations", "records", "entities", "id"
FORMAT = 1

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
    def causal_tags(self) -> dict[int, str]:
        """C or E for each character of a linked trigger."""
        links = [link for link in self if link.type == CAUSES]
        tags = {i: "C" for link in links for i in range(*link.source.trigger.offsets)}
        return tags | {i: "E" for link in links for i in range(*link.target.trigger.offsets)}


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


# The views read last, so that `doc._.events[i]` or `token._.causal_tag` in a loop stays linear.
# A cache for every Doc could not be weak, as views hold their Doc.
_last: dict[str, tuple[Doc, object, object, Any]] = {}


def _recall(doc: Doc, name: str) -> Any:
    last = _last.get(name)
    if last and last[0] is doc and last[1] is get(doc, name) and last[2] is get(doc, EVENTS):
        return last[3]
    return None


def _remember(doc: Doc, name: str, views: Any) -> Any:
    _last[name] = doc, get(doc, name), get(doc, EVENTS), views
    return views


def _argument(doc: Doc, row: Row) -> Argument:
    return Argument(
        doc, row["start"], row["end"], row["role"], row["score"], row["by"], row["lender"]
    )


def _argument_row(doc: Doc, argument: Argument | UnplacedArgument) -> Row:
    row = {"role": argument.role, **_credit(argument)}
    if isinstance(argument, UnplacedArgument):
        return row | {"text": argument.text}
    return row | _place(doc, argument) | {"lender": argument.lender_key}


def _credit(item: Argument | UnplacedArgument | Event | Relation | Record) -> Row:
    return {"score": None if item.score is None else float(item.score), "by": item.by}


def _place(doc: Doc, mention: Mention) -> Row:
    if mention.doc is not doc and not text_of(doc).startswith(mention.text, mention.start_char):
        raise EventxError(f"{mention!r} belongs to another text")
    return {"start": int(mention.start_char), "end": int(mention.end_char)}


def read_events(doc: Doc) -> Events:
    if (known := _recall(doc, EVENTS)) is not None:
        return known
    events = Events(
        Event(
            row["type"],
            Mention(doc, row["start"], row["end"]),
            [_argument(doc, argument) for argument in row["arguments"]],
            row["score"],
            row["by"],
            row["key"],
        )
        for row in get(doc, EVENTS)
    )
    return _remember(doc, EVENTS, events)


def with_unique_keys(events: Iterable[Event]) -> list[Event]:
    """Gold may hold two events with one type and trigger."""
    unique: dict[str, Event] = {}
    for event in events:
        while event.key in unique:
            event = replace(event, key=f"{event.key}#{len(unique)}")
        unique[event.key] = event
    return list(unique.values())


def write_events(doc: Doc, events: Iterable[Event]) -> None:
    """Set the events, in text order, and drop the links and fills of those that are gone."""
    events = sorted(with_unique_keys(events), key=lambda event: event.trigger.start_char)
    kept = {None, *(event.key for event in events)}
    rows = [
        {"key": event.key, "type": event.type, **_place(doc, event.trigger), **_credit(event)}
        | {"arguments": [_argument_row(doc, a) for a in event.arguments if a.lender_key in kept]}
        for event in events
    ]
    put(doc, EVENTS, rows)
    if links := get(doc, RELATIONS):
        put(doc, RELATIONS, [row for row in links if {row["source"], row["target"]} <= kept])


def read_relations(doc: Doc) -> Relations:
    if (known := _recall(doc, RELATIONS)) is not None:
        return known
    events = read_events(doc).by_key
    links = Relations(
        Relation(row["type"], events[row["source"]], events[row["target"]], row["score"], row["by"])
        for row in get(doc, RELATIONS)
    )
    return _remember(doc, RELATIONS, links)


def write_relations(doc: Doc, links: Iterable[Relation]) -> None:
    keys = {row["key"] for row in get(doc, EVENTS)}
    rows = []
    for link in links:
        source, target = link.source.key, link.target.key
        if not {source, target} <= keys:
            raise EventxError(f"{link!r} joins an event that is not in doc._.events")
        if source == target:
            raise EventxError(f"{link!r} joins an event to itself")
        rows.append({"type": link.type, "source": source, "target": target, **_credit(link)})
    put(doc, RELATIONS, rows)


def read_records(doc: Doc) -> FrozenList[Record]:
    def value(row: Row) -> Argument | UnplacedArgument:
        if "start" in row:
            return _argument(doc, row)
        return UnplacedArgument(row["role"], row["text"], row["score"], row["by"])

    return FrozenList(
        Record(row["type"], [value(a) for a in row["arguments"]], row["score"], row["by"])
        for row in get(doc, RECORDS)
    )


def write_records(doc: Doc, records: Iterable[Record]) -> None:
    rows = [
        {"type": record.type, **_credit(record)}
        | {"arguments": [_argument_row(doc, argument) for argument in record.arguments]}
        for record in records
    ]
    put(doc, RECORDS, rows)
