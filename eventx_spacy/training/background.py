"""Text of our own with none of the user's events. Without it, a new type fires on anything.

It is model-written, and model-labelled in the ready types.
"""

import random
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..annotations import CATCH_ALL, Mention
from ..annotations.gold import roles_by_type
from ..annotations.validate import Json
from ..corpora.source import Source
from ..text import TextView

_TEXTS = 2_000
_COMPARED = 300  # of the user's documents


class Kinship(NamedTuple):
    """What the base makes of the user's labels."""

    types: set[str]  # its types that stand on the user's triggers
    roles: dict[str, set[str]]  # for each type that both have, its roles that the user has too


def _overlap(found: Mention, gold: Json) -> bool:
    return found.start_char < gold["end"] and gold["start"] < found.end_char


def kinship(base: Language | None, documents: Sequence[Json]) -> Kinship:
    """A role may go by another name: then most of what the base finds for it is labelled."""
    labelled = [data for data in documents if data.get("events")]
    sample = random.Random(0).sample(labelled, min(len(labelled), _COMPARED)) if base else []
    types, votes = set(), Counter[tuple[str, str]]()
    for data, doc in zip(sample, base.pipe(d["text"] for d in sample) if base else (), strict=True):
        for event in doc._.events:
            for gold in (e for e in data["events"] if _overlap(event.trigger, e["trigger"])):
                types.add(event.type)
                for found in event.stated:
                    is_labelled = any(_overlap(found, a) for a in gold.get("arguments", ()))
                    votes[event.type, found.role] += 1 if is_labelled else -1
    roles = roles_by_type(labelled, "events")
    for (kind, role), count in votes.items():
        if kind in roles and count > 0:
            roles[kind].add(role)
    return Kinship(types - {CATCH_ALL}, roles)


def background(documents: Sequence[Json], layer: str, kin: set[str]) -> list[Json]:
    """Without those that may tell one of the user's types, by a trigger word or by a `kin` type.

    Where the user retrains a ready type, our events of it stay, so that a few examples do not
    narrow it to their own wording.
    """
    roles = roles_by_type(documents, layer)
    words = {TextView(word).text for word in roles} | {
        TextView(data["text"][event["trigger"]["start"] : event["trigger"]["end"]]).text
        for data in documents
        for event in data.get("events") or ()
    }
    source = Source(Path(str(files("eventx_spacy") / "data" / "background.jsonl.gz")))
    quiet, ready = [], []
    for _, data in source.json_lines(source.path):
        types = {event["type"] for event in data["events"]}
        if types & (kin - roles.keys()):
            continue
        if layer == "events" and types & roles.keys():
            ready.append(_in_roles(data, roles))
        elif not types & roles.keys() and not any(word in data["text"] for word in words):
            quiet.append({"text": data["text"], layer: []})
    return (ready + random.Random(0).sample(quiet, len(quiet)))[:_TEXTS]


def _in_roles(data: Json, roles: dict[str, set[str]]) -> Json:
    events = [
        {
            "type": event["type"],
            "trigger": event["trigger"],
            "arguments": [
                {key: argument[key] for key in ("role", "start", "end")}
                for argument in event["arguments"]
                if argument["role"] in roles[event["type"]] and "filled_from" not in argument
            ],
        }
        for event in data["events"]
        if event["type"] in roles
    ]
    covers = {
        "events": sorted({e["type"] for e in events}),
        "roles": {e["type"]: [] for e in events},
    }
    return {"text": data["text"], "events": events, "covers": covers}
