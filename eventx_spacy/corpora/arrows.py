"""Events to and from labelled spans and arrows, which is all that annotation tools hold.

A span labelled `X触发词` is the trigger of an event of type X. An arrow between a trigger and
another span is an argument, whichever way it points. An arrow between two triggers is a link.
A span labelled `状态:planned` on a trigger gives its status.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..annotations.types import STATUSES
from .build import document, event
from .source import Json, Source

TRIGGER_SUFFIX = "触发词"
UNLINKED = "spans that no arrow joins to a trigger"
STATUS_LABELS = {f"状态:{status}": status for status in STATUSES}
# The field of a task in which the tool carries along what annotators need not see.
CARRIED = "eventx"
_FACTS = ("id", "date", "meta")


class Labelled(NamedTuple):
    labels: list[str]
    mention: Json
    score: float | None = None


class Arrow(NamedTuple):
    source: object
    target: object
    label: str | None


def assemble(
    id_: object,
    text: str,
    spans: dict[object, Labelled],
    arrows: Iterable[Arrow] | None,
    source: Source,
    place: str,
    carried: Json | None = None,
) -> Json:
    """`arrows` is None where the export cannot have any."""
    carried = carried or {}
    events: list[Json] = []
    held: dict[object, list[int]] = {key: [] for key in spans}
    for key, span in spans.items():
        for label in span.labels:
            if label.endswith(TRIGGER_SUFFIX):
                held[key].append(len(events))
                kind = label.removesuffix(TRIGGER_SUFFIX) or label
                events.append(event(kind, span.mention, (), _status(span) or carried.get("status")))
    triggers = [key for key in spans if held[key]]
    marks = {key: status for key in spans if not held[key] and (status := _status(spans[key]))}
    drawn = list(arrows or ())
    if arrows is None and len(triggers) == 1:
        drawn = [Arrow(triggers[0], key, None) for key in spans if not held[key]]
    for mark in [k for k in marks if not any(k in arrow[:2] for arrow in drawn)]:
        drawn += [Arrow(t, mark, None) for t in triggers if _overlap(spans[t], spans[mark])]
    links, used = [], set(triggers)
    for start, end, name in drawn:
        if start not in spans or end not in spans:
            source.skip("arrows to a missing span", f"{place}: the arrow from {start} to {end}")
        elif held[start] and held[end] and name:
            links += [(name, first, second) for first in held[start] for second in held[end]]
        elif bool(held[start]) == bool(held[end]):
            source.skipped["arrows with no trigger, or between triggers with no label"] += 1
        else:
            trigger, other = (start, end) if held[start] else (end, start)
            used.add(other)
            for found in (events[i] for i in held[trigger]):
                if other in marks:
                    found["status"] = marks[other]
                else:
                    roles = [name] if name else spans[other].labels
                    given = ({"role": role, **spans[other].mention} for role in roles)
                    found["arguments"] += [a for a in given if a not in found["arguments"]]
    source.skipped[UNLINKED] += len(spans) - len(used)
    _restore_fills(events, carried.get("fills", {}))
    return with_facts(document(id_, text, events, None if arrows is None else links), carried)


def with_facts(data: Json, carried: Json | None) -> Json:
    return data | {key: carried[key] for key in _FACTS if carried and key in carried}


def _status(span: Labelled) -> str | None:
    return next(filter(None, map(STATUS_LABELS.get, span.labels)), None)


def _overlap(one: Labelled, other: Labelled) -> bool:
    first, second = one.mention, other.mention
    return first["start"] < second["end"] and second["start"] < first["end"]


def _names(events: list[Json]) -> list[str]:
    """Names that still hold after the tool has renumbered the spans and people have edited some."""
    names = [f"{e['type']} {e['trigger']['start']} {e['trigger']['end']}" for e in events]
    return [f"{name} {names[:i].count(name)}" for i, name in enumerate(names)]


def _fill(name: str, argument: Json) -> str:
    return f"{name} {argument['role']} {argument['start']} {argument['end']}"


def _restore_fills(events: list[Json], fills: dict[str, str]) -> None:
    index = {name: i for i, name in enumerate(_names(events))}
    for name, found in zip(index, events, strict=True):
        for argument in found["arguments"]:
            if (lender := fills.get(_fill(name, argument))) in index:
                argument["filled_from"] = index[lender]


class Drawing(NamedTuple):
    """A document as a tool shows it. Arrows index `spans`."""

    text: str
    spans: list[Labelled]
    arrows: list[tuple[int, int, str]]
    carried: Json
    score: float | None  # that of its least certain event or argument


def draw(data: Json, lost: Counter[str]) -> Drawing:
    """The reverse of `assemble`. What will not come back is counted in `lost`."""
    events = data.get("events") or []
    carried = {key: data[key] for key in _FACTS if data.get(key) is not None}
    # Most events have happened, and a mark on each would bury the text.
    if events and all(e.get("status") for e in events):
        carried["status"] = "happened"
    triggers = [
        Labelled([e["type"] + TRIGGER_SUFFIX], e["trigger"], e.get("score")) for e in events
    ]
    spans, names = list(triggers), _names(events)
    arrows = [(r["source"], r["target"], r["type"]) for r in data.get("relations") or ()]
    shared: dict[tuple[int, int, str], int] = {}
    for i, found in enumerate(events):
        if found.get("status") != carried.get("status"):
            if sum(_overlap(triggers[i], other) for other in triggers) > 1:
                arrows.append((i, len(spans), "状态"))
            spans.append(Labelled([f"状态:{found['status']}"], found["trigger"]))
        for argument in found.get("arguments", ()):
            key = argument["start"], argument["end"], argument["role"]
            if shared.setdefault(key, len(spans)) == len(spans):
                spans.append(Labelled([argument["role"]], argument, argument.get("score")))
            arrows.append((i, shared[key], argument["role"]))
            if (lender := argument.get("filled_from")) is not None:
                carried.setdefault("fills", {})[_fill(names[i], argument)] = names[lender]
    items = [item for e in events for item in (e, *e.get("arguments", ()))]
    for layer in ("records", "entities"):
        lost[layer] += len(data.get(layer) or ())
    for item in (data, *items, *(data.get("relations") or ())):
        keys = ("covers", "soft") if item is data else ("score", "by", "label", "value")
        lost.update(f"`{key}` fields" for key in keys if item.get(key) is not None)
    scores = [item["score"] for item in items if item.get("score") is not None]
    return Drawing(data["text"], spans, arrows, carried, min(scores, default=None))
