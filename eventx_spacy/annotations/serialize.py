"""Docs to and from the JSON format."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..text import text_of
from ..text.dates import day_of
from . import store
from .schema import FACTS, plain_from
from .store import ENTITIES, EVENTS, ID, RECORDS, RELATIONS, Row
from .types import Argument, Event, Mention, Record, Relation, UnplacedArgument
from .validate import Json, validate


def to_dict(doc: Doc) -> Json:
    """The Doc's id, its text, and exactly those facts and layers that were set."""
    data: Json = {"id": store.get(doc, ID)} if store.is_set(doc, ID) else {}
    data |= {name: store.read_fact(doc, name) for name in FACTS if store.is_set(doc, name)}
    text = data["text"] = text_of(doc)
    # From the stored rows, because making views of them would take longer than all the rest.
    index = {row["key"]: i for i, row in enumerate(store.get(doc, EVENTS))}
    as_json: dict[str, Callable[[Any], Json]] = {
        EVENTS: lambda row: event_json(text, row, index),
        RELATIONS: lambda row: (
            {"type": row["type"], "source": index[row["source"]], "target": index[row["target"]]}
            | plain_from(Relation, row)
        ),
        RECORDS: lambda row: (
            plain_from(Record, row)
            | {"arguments": [_argument_json(text, value) for value in row["arguments"]]}
        ),
        ENTITIES: lambda entity: {"label": entity[0], **_mention_json(text, *entity[1:])},
    }
    for name, convert in as_json.items():
        if store.is_set(doc, name):
            data[name] = list(map(convert, store.get(doc, name)))
    return data


def from_dict(nlp: Language, data: Json) -> Doc:
    """A Doc with the annotations of `data`. Only the tokenizer runs."""
    if isinstance(data, dict) and isinstance(data.get("date"), date):
        data = data | {"date": day_of(data["date"])}
    validate(data)
    return annotate(nlp.make_doc(data["text"]), data)


def annotate(doc: Doc, data: Json) -> Doc:
    """Set the layers of valid `data` on a Doc of its text."""
    if ID in data:
        store.put(doc, ID, data[ID])
    for name in FACTS:
        if data.get(name) is not None:
            store.write_fact(doc, name, data[name])
    events = events_from_json(doc, data.get(EVENTS) or [])
    if data.get(EVENTS) is not None:
        store.write_events(doc, events)
    if data.get(RELATIONS) is not None:
        store.write_relations(doc, [relation_from_json(events, r) for r in data[RELATIONS]])
    if data.get(RECORDS) is not None:
        store.write_records(doc, [record_from_json(doc, record) for record in data[RECORDS]])
    if data.get(ENTITIES) is not None:
        store.put(doc, ENTITIES, [(e["label"], e["start"], e["end"]) for e in data[ENTITIES]])
    return doc


def _mention_json(text: str, start: int, end: int) -> Json:
    return {"text": text[start:end], "start": start, "end": end}


def _argument_json(text: str, row: Row) -> Json:
    if "start" in row:
        place = _mention_json(text, row["start"], row["end"])
    else:
        place = {"text": row["text"], "start": None, "end": None}
    return {"role": row["role"], **place, **plain_from(Argument, row)}


def event_json(text: str, row: Row, index: dict[str, int]) -> Json:
    arguments = [_argument_json(text, argument) for argument in row["arguments"]]
    for data, argument in zip(arguments, row["arguments"], strict=True):
        if argument["lender"] is not None or "score" in data:
            data["filled_from"] = index.get(argument["lender"])
    trigger = _mention_json(text, row["start"], row["end"])
    return {**plain_from(Event, row), "trigger": trigger, "arguments": arguments}


def _argument(doc: Doc, item: Json, lender: str | None = None) -> Argument:
    plain = plain_from(Argument, item)
    return Argument(doc, item["start"], item["end"], lender_key=lender, **plain)


def events_from_json(doc: Doc, items: list[Json | Event]) -> list[Event]:
    """Events in the order given, which is what `filled_from` indexes. Event objects pass."""

    def bare(item: Json) -> Event:
        trigger = Mention(doc, item["trigger"]["start"], item["trigger"]["end"])
        return Event(trigger=trigger, **plain_from(Event, item))

    def argument(item: Json) -> Argument:
        lender = item.get("filled_from")
        return _argument(doc, item, None if lender is None else events[lender].key)

    events = store.with_unique_keys(i if isinstance(i, Event) else bare(i) for i in items)
    return [
        event
        if isinstance(item, Event)
        else replace(event, arguments=[argument(a) for a in item.get("arguments", ())])
        for event, item in zip(events, items, strict=True)
    ]


def relation_from_json(events: list[Event], item: Json) -> Relation:
    source, target = events[item["source"]], events[item["target"]]
    return Relation(source=source, target=target, **plain_from(Relation, item))


def record_from_json(doc: Doc, item: Json) -> Record:
    values = [
        _argument(doc, value)
        if value.get("start") is not None
        else UnplacedArgument(text=value["text"], **plain_from(UnplacedArgument, value))
        for value in item["arguments"]
    ]
    return Record(arguments=values, **plain_from(Record, item))
