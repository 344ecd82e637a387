"""Which of a component's scored results are right: what calibration is fitted to and checked on."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from ..annotations import CATCH_ALL, SAME, SIMULTANEOUS, Event, Record, Relation
from ..annotations.gold import Coverage
from ..annotations.links import TEMPORAL


class Judged(NamedTuple):
    score: float
    right: bool
    rests_on: tuple[Event, ...] = ()  # the events without which it cannot be right


def _ends(link: Relation) -> tuple[object, ...]:
    ends = link.source.trigger.offsets, link.target.trigger.offsets
    return link.type, *(sorted(ends) if link.type in (SAME, SIMULTANEOUS) else ends)


def _slots(record: Record) -> set[tuple[str, str, str]]:
    return {(record.type, argument.role, argument.text) for argument in record.arguments}


def judged(gold: Doc, found: Doc, by: str) -> Iterator[Judged]:
    """The events, fills, links and records that `by` wrote.

    Time order is judged between right events. A record is right if two thirds of its values are.
    """
    left = list(map(_slots, gold._.event_records))
    for record in sorted(found._.event_records, key=lambda record: -(record.score or 0)):
        own = _slots(record)
        best = max(left, key=lambda slots: len(slots & own), default=set())
        if record.by == by:
            yield Judged(record.score, right := 3 * len(best & own) >= 2 * len(own))
            left = [slots for slots in left if not right or slots is not best]
    covered = Coverage.of(gold)
    events = {(event.type, event.trigger) for event in gold._.events}
    values = {(e.trigger, a.role, a.text) for e in gold._.events for a in e.arguments}
    for event in found._.events:
        if event.by == by and event.type != CATCH_ALL and covered.event(event.type):
            yield Judged(event.score, (event.type, event.trigger) in events)
        for a in event.arguments:
            if a.by == by and a.lender_key:
                yield Judged(a.score, (event.trigger, a.role, a.text) in values, (event,))
    links, triggers = set(map(_ends, gold._.event_relations)), {trigger for _, trigger in events}
    first = gold._.event_relations.first_tellings
    happening = {e.trigger: first.get(e.key, e).key for e in gold._.events}
    for link in found._.event_relations:
        if link.by != by or not covered.link(link.type):
            continue
        ends = link.source, link.target
        known = all(end.trigger in triggers for end in ends)
        if link.type == SAME:
            yield Judged(link.score, known and len({happening[e.trigger] for e in ends}) == 1, ends)
        elif link.family != TEMPORAL:
            yield Judged(link.score, _ends(link) in links, ends)
        elif known:
            yield Judged(link.score, _ends(link) in links)
