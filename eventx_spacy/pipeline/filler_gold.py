"""What the argument filler learns from: shared arguments, hidden repeats and linked events."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..annotations import CAUSES, SIMULTANEOUS, Argument, Event
from ..annotations.gold import Coverage
from ..models.filler import FillPassage
from ..text import view_of

# For an event's key and an empty role, the texts that would rightly fill it.
Fills = dict[tuple[str, str], set[str]]


class Gold(NamedTuple):
    events: Sequence[Event]  # without the hidden arguments
    fills: Fills  # from all three sources
    shared: Fills  # those that the data marks itself
    hidden: list[Argument]


def shared_arguments(events: Sequence[Event], gold: Coverage) -> Fills:
    fills: Fills = defaultdict(set)
    for event in events:
        for argument in gold.drawn(event.arguments):
            if argument.lender_key is not None:
                fills[event.key, argument.role].add(argument.text)
    return fills


def hide_repeats(
    events: Sequence[Event], kind: Callable[[str], str], reach: int
) -> tuple[list[Event], Fills, list[Argument]]:
    """The events without the lone arguments that repeat an earlier event's, which become fills."""
    kept: list[Event] = []
    fills: Fills = {}
    hidden = []
    for event in events:
        earlier = {(kind(a.role), a.text) for other in kept[-reach:] for a in other.stated}
        roles = [argument.role for argument in event.stated]
        repeats = [
            a
            for a in event.stated
            if (kind(a.role), a.text) in earlier and roles.count(a.role) == 1
        ]
        kept.append(replace(event, arguments=[a for a in event.stated if a not in repeats]))
        fills |= {(event.key, argument.role): {argument.text} for argument in repeats}
        hidden += repeats
    return kept, fills, hidden


def erase(passage: FillPassage, gold: Doc, hidden: Sequence[Argument]) -> None:
    """Take hidden arguments out of the text too, or the network would learn to look for them."""
    view = view_of(gold)
    positions = np.concatenate([np.arange(w.start, w.end) for w in passage.windows])
    erased = [i for argument in hidden for i in range(*view.to_view(*argument.offsets))]
    keep = ~np.isin(positions, erased)
    for start, end in passage.spans:
        keep[start:end] = True
    passage.spans = np.concatenate([[0], keep.cumsum()])[passage.spans]
    ends = accumulate(map(len, passage.texts))
    passage.texts = [
        "".join(char for char, kept in zip(text, keep[end - len(text) : end], strict=True) if kept)
        for text, end in zip(passage.texts, ends, strict=True)
    ]


def scene_arguments(gold: Doc, roles: Sequence[str]) -> Fills:
    """Events share time and place if they are simultaneous, or cause and effect in a sentence."""
    view = view_of(gold)
    scenes = {event.key: [event] for event in gold._.events}
    for link in gold._.event_relations:
        ends = link.source, link.target
        sentences = {view.window_of(*end.trigger.offsets) for end in ends}
        one, other = (scenes[end.key] for end in ends)
        together = link.type == SIMULTANEOUS or (link.type == CAUSES and len(sentences) == 1)
        if together and one is not other:
            one += other
            scenes |= {event.key: one for event in other}
    return {
        (key, role): texts
        for key, scene in scenes.items()
        for role in roles
        if (texts := {a.text for e in scene if e.key != key for a in e.stated if a.role == role})
    }
