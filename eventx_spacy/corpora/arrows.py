"""Events from labelled spans and arrows, as doccano and Label Studio export them.

A span labelled `X触发词` is the trigger of an event of type X. An arrow between a trigger and
another span is an argument, whichever way it points. An arrow between two triggers is a link.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import EventxError
from .build import document, event
from .source import Json, Located, Source

TRIGGER_SUFFIX = "触发词"
_UNLINKED = "spans that no arrow joins to a trigger"


class Labelled(NamedTuple):
    labels: list[str]
    mention: Json


class Arrow(NamedTuple):
    source: object
    target: object
    label: str | None


def assemble(
    id_: object, text: str, spans: dict[object, Labelled], arrows: Iterable[Arrow], source: Source
) -> Json:
    events: list[Json] = []
    held: dict[object, list[int]] = {key: [] for key in spans}
    for key, (labels, mention) in spans.items():
        for label in labels:
            if label.endswith(TRIGGER_SUFFIX):
                held[key].append(len(events))
                events.append(event(label.removesuffix(TRIGGER_SUFFIX) or label, mention))
    links, used = [], {key for key in spans if held[key]}
    for start, end, name in arrows:
        if start not in spans or end not in spans:
            raise EventxError(f"an arrow from {start} to {end} names a span that is missing")
        if held[start] and held[end] and name:
            links += [(name, first, second) for first in held[start] for second in held[end]]
        elif bool(held[start]) == bool(held[end]):
            source.skipped["arrows with no trigger, or between triggers with no label"] += 1
        else:
            trigger, other = (start, end) if held[start] else (end, start)
            used.add(other)
            for role in [name] if name else spans[other].labels:
                argument = {"role": role, **spans[other].mention}
                for arguments in (events[i]["arguments"] for i in held[trigger]):
                    if argument not in arguments:
                        arguments.append(argument)
    source.skipped[_UNLINKED] += len(spans) - len(used)
    return document(id_, text, events, links)


def with_some_trigger(documents: Iterable[Located], source: Source) -> Iterator[Located]:
    """A project labelled another way would otherwise convert, and lose every label."""
    found = False
    for located in documents:
        found |= bool(located.data.get("events"))
        yield located
    if source.skipped[_UNLINKED] and not found:
        raise EventxError(
            f"{source.path}: no span is a trigger. Label the trigger of an event of type X as "
            f"X{TRIGGER_SUFFIX}, and draw arrows from it to its arguments."
        )
