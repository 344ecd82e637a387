"""How several components write to one list: each replaces only what it wrote before."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import is_not

from spacy.tokens import Doc

from . import store
from .types import Argument, Event, Record, Relation

_CLAIMS = "claims"


def replace_events(
    doc: Doc, by: str, found: Iterable[Event], share_with: Collection[str] = ()
) -> None:
    """Skips triggers that others hold, unless they are among the components to `share_with`.

    An event that is found again keeps its links, and the arguments that others gave it.
    """
    before = store.read_events(doc)
    others = [event for event in before if event.by != by]
    held = {i for e in others if e.by not in share_with for i in range(*e.trigger.offsets)}
    same = {(event.type, event.trigger) for event in others}
    own = []
    for event in store.with_unique_keys(found):
        if (
            held.isdisjoint(range(*event.trigger.offsets))
            and (event.type, event.trigger) not in same
        ):
            earlier = before.by_key.get(event.key)
            if earlier is not None and earlier.by == by:
                event = _with_arguments(
                    replace(event, arguments=earlier.arguments), by, event.arguments
                )
            own.append(event)
    store.write_events(doc, others + own)


def claim_types(doc: Doc, by: str, types: Iterable[str]) -> None:
    """Say that one component answers for those types of event on this Doc, with their arguments."""
    store.put(doc, _CLAIMS, dict(store.get(doc, _CLAIMS)) | {by: list(types)})


def claimed_by_others(doc: Doc, by: str) -> set[str]:
    claims = dict(store.get(doc, _CLAIMS))
    return {kind for name, types in claims.items() if name != by for kind in types}


def replace_arguments(doc: Doc, by: str, found: Mapping[str, Sequence[Argument]]) -> None:
    """`found` maps event keys to arguments."""
    events = store.read_events(doc)
    changed = [_with_arguments(event, by, found.get(event.key, ())) for event in events]
    if any(map(is_not, events, changed)):
        store.write_events(doc, changed)


def _with_arguments(event: Event, by: str, found: Sequence[Argument]) -> Event:
    kept = [argument for argument in event.arguments if argument.by != by]
    new = [argument for argument in found if not any(_repeats(argument, k) for k in kept)]
    if not new and len(kept) == len(event.arguments):
        return event
    return replace(event, arguments=sorted(kept + new, key=lambda a: (a.offsets, a.role)))


def _repeats(new: Argument, old: Argument) -> bool:
    return new.role == old.role and new.start_char < old.end_char and old.start_char < new.end_char


def replace_relations(doc: Doc, by: str, found: Iterable[Relation]) -> None:
    before, found = store.read_relations(doc), list(found)
    others = [link for link in before if link.by != by]
    if before and not found and len(others) == len(before):
        return
    held = {(link.type, link.source.key, link.target.key) for link in others}
    own = [link for link in found if (link.type, link.source.key, link.target.key) not in held]
    place = {event.key: i for i, event in enumerate(store.read_events(doc))}
    ordered = sorted(others + own, key=lambda r: (place[r.source.key], place[r.target.key], r.type))
    store.write_relations(doc, ordered)


def replace_records(doc: Doc, by: str, found: Iterable[Record]) -> None:
    def content(record: Record) -> tuple[str, frozenset[tuple[str, str]]]:
        return record.type, frozenset((a.role, a.text) for a in record.arguments)

    others = [record for record in store.read_records(doc) if record.by != by]
    held = set(map(content, others))
    store.write_records(doc, others + [record for record in found if content(record) not in held])
