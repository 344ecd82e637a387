"""Docs to and from the JSON format."""

from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..text import text_of
from . import store
from .schema import FACTS, plain_from, plain_of
from .store import ENTITIES, EVENTS, ID, RECORDS, RELATIONS
from .types import Argument, Event, Mention, Record, Relation, UnplacedArgument
from .validate import Json, validate


def to_dict(doc: Doc) -> Json:
    """The Doc's id, its text, and exactly those facts and layers that were set."""
    data: Json = {"id": store.get(doc, ID)} if store.is_set(doc, ID) else {}
    data |= {name: store.read_fact(doc, name) for name in FACTS if store.is_set(doc, name)}
    data["text"] = text_of(doc)
    events = store.read_events(doc)
    index = {event.key: i for i, event in enumerate(events)}
    if store.is_set(doc, EVENTS):
        data[EVENTS] = [event_json(event, index) for event in events]
    if store.is_set(doc, RELATIONS):
        data[RELATIONS] = [
            {"type": link.type, "source": index[link.source.key], "target": index[link.target.key]}
            | plain_of(link)
            for link in store.read_relations(doc)
        ]
    if store.is_set(doc, RECORDS):
        data[RECORDS] = [
            plain_of(record) | {"arguments": [_argument_json(value) for value in record.arguments]}
            for record in store.read_records(doc)
        ]
    if store.is_set(doc, ENTITIES):
        data[ENTITIES] = [
            {"label": label, **_mention_json(Mention(doc, start, end))}
            for label, start, end in store.get(doc, ENTITIES)
        ]
    return data


def from_dict(nlp: Language, data: Json) -> Doc:
    """A Doc with the annotations of `data`. Only the tokenizer runs."""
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


def _mention_json(mention: Mention | UnplacedArgument) -> Json:
    return {"text": mention.text, "start": mention.start_char, "end": mention.end_char}


def _argument_json(argument: Argument | UnplacedArgument) -> Json:
    return {"role": argument.role, **_mention_json(argument), **plain_of(argument)}


def event_json(event: Event, index: dict[str, int]) -> Json:
    arguments = []
    for argument in event.arguments:
        arguments.append(_argument_json(argument))
        if argument.lender_key is not None or argument.score is not None:
            arguments[-1]["filled_from"] = index.get(argument.lender_key or "")
    trigger = _mention_json(event.trigger)
    return {**plain_of(event), "trigger": trigger, "arguments": arguments}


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
