"""Which events people are shown, and under what names."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..annotations import CATCH_ALL, CAUSES, Argument, Event, UnplacedArgument
from ..annotations.schema import Json


def _shown(types: Sequence[str], linked: set[int]) -> list[int]:
    """An event of the catch-all type says little, unless it is a cause or an effect."""
    return [i for i, kind in enumerate(types) if kind != CATCH_ALL or i in linked]


def shown_events(doc: Doc) -> list[Event]:
    events = doc._.events
    linked = {i for i, event in enumerate(events) if event.causes or event.effects}
    return [events[i] for i in _shown([event.type for event in events], linked)]


def shown_json(data: Json) -> list[Json]:
    events, links = data.get("events") or [], data.get("relations") or ()
    linked = {link[end] for link in links if link["type"] == CAUSES for end in ("source", "target")}
    return [events[i] for i in _shown([event["type"] for event in events], linked)]


def role_name(argument: Argument | UnplacedArgument) -> str:
    return argument.label or argument.role
