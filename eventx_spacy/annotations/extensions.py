"""`doc._.events` and the others. Each layer can be assigned typed views or dicts of the JSON."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Token

from ..errors import EventxError
from ..text import text_of
from . import store
from .serialize import event_json, events_from_json, record_from_json, relation_from_json, to_dict
from .types import Event, Record, Relation
from .validate import Json, validate


def _set_events(doc: Doc, events: Iterable[Event | Json]) -> None:
    items, text = list(events), text_of(doc)
    as_json = [
        event_json(text, store.event_row(doc, item), {}) if isinstance(item, Event) else item
        for item in items
    ]
    validate({"text": text, "events": as_json})
    store.write_events(doc, events_from_json(doc, items))


def _set_relations(doc: Doc, links: Iterable[Relation | Json]) -> None:
    items, events = list(links), store.read_events(doc)
    validate(to_dict(doc) | {"relations": [i for i in items if not isinstance(i, Relation)]})
    typed = (i if isinstance(i, Relation) else relation_from_json(events, i) for i in items)
    store.write_relations(doc, typed)


def _set_records(doc: Doc, records: Iterable[Record | Json]) -> None:
    items = list(records)
    validate({"text": text_of(doc), "records": [i for i in items if not isinstance(i, Record)]})
    typed = (i if isinstance(i, Record) else record_from_json(doc, i) for i in items)
    store.write_records(doc, typed)


def _causal_tag(token: Token) -> str:
    by_character = store.read_relations(token.doc).causal_tags
    tags = {by_character.get(i) for i in range(token.idx, token.idx + len(token))}
    return "E" if "E" in tags else "C" if "C" in tags else "O"


_EXTENSIONS: list[tuple[Any, str, Any, Any]] = [
    (Doc, "events", store.read_events, _set_events),
    (Doc, "event_relations", store.read_relations, _set_relations),
    (Doc, "event_records", store.read_records, _set_records),
    (Token, "causal_tag", _causal_tag, None),
]


def register() -> None:
    """Set those that are free. One that the program has set stays its own."""
    for owner, name, getter, setter in _EXTENSIONS:
        if not owner.has_extension(name):
            owner.set_extension(name, getter=getter, setter=setter)


def require() -> None:
    register()
    for owner, name, getter, _ in _EXTENSIONS:
        if owner.get_extension(name)[2] is not getter:
            raise EventxError(
                f"{owner.__name__}._.{name} is already set by another part of this program, and "
                "eventx's components need that name. Give that extension another."
            )
