"""The real happenings of a document: its events and records, with each one's tellings merged."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from scipy.cluster.hierarchy import DisjointSet

from ..annotations import SAME
from ..annotations.schema import Json
from ..text.folding import fold
from .records import NEAR, Sums, counted_once, figures_of, mark_statuses
from .tellings import FIGURES, PARTIES, Happening, agrees, compare, told

# A record of these types is a running total, of which the text also tells the steps.
_TOTALS = ("回购", "增持", "减持")
_ANEW = re.compile("(重新|再次?|继续)(办理)?(质押|冻结)")


def _richest_first(tellings: Iterable[Happening]) -> list[Happening]:
    return sorted(tellings, key=lambda h: -sum(2 - said.filled for said in h.said))


def _retells(event: Happening, other: Happening) -> bool:
    """Whether nothing is at odds, and the event has the other's figure or only repeats it."""
    same = compare(event.said, other.said)
    if other.is_record:
        same.pop("Detail", None)
    if not all(same.values()) or (event.status or other.status) != (other.status or event.status):
        return False
    news = {said.role for said in event.said if said.key} - same.keys()
    repeats = bool(same) and not news and event.trigger == other.trigger
    return repeats or bool(same.keys() & FIGURES)


def _is_part(event: Happening, record: Happening) -> bool:
    """Whether the event names the record, or gives one of its totals or one of its steps."""
    same = compare(event.said, record.said)
    if not all(same.get(role, True) for role in PARTIES):
        return False
    figures = [said for said in event.of(*FIGURES) if said.number is not None]
    totals = [said for said in record.of("Detail") if said.number is not None]
    if any(same.get(role) for role in FIGURES) or any(agrees(*p) for p in product(figures, totals)):
        return True
    if event.status not in (None, "happened"):
        return False
    if record.type not in _TOTALS:
        return all(same.values())
    pairs = [(a, b) for a, b in product(figures, record.of(*FIGURES)) if a.role == b.role]
    return all((a.number or 0) <= (b.number or 0) for a, b in pairs if agrees(a, b) is False)


def _merged(
    events: list[Happening], relations: Iterable[Json], filed: set[str]
) -> Iterator[Happening]:
    """One for the events that SAME links join. Of a type that is `filed`, denials are formulas."""
    groups = DisjointSet(range(len(events)))
    for link in relations:
        if link["type"] == SAME:
            groups.merge(link["source"], link["target"])
    tellings = defaultdict(list)
    done = {groups[index] for index, event in enumerate(events) if event.status == "happened"}
    for index, event in enumerate(events):
        # A plan's ceiling is not what was done, and a denial is news, though a link may join them.
        denies = event.status == "negated" and event.type not in filed
        apart = denies or (event.status == "planned" and groups[index] in done)
        tellings[groups[index], apart and event.status].append(event)
    for group in tellings.values():
        best, *others = _richest_first(group)
        for other in others:
            best.absorb(other)
        yield best


def _indexed(records: list[Happening], text: str) -> dict[object, list[Happening]]:
    """By type, and by each figure. A release is also under the pledge that it ends, which is no
    news, unless the text tells of a new one.
    """
    has_release = any(record.type.startswith("解除") for record in records)
    ends_pledges = has_release and not _ANEW.search(fold(text))
    index = defaultdict[object, list[Happening]](list)
    for record in records:
        figures = figures_of(record)
        if ends_pledges:
            figures |= {(kind.removeprefix("解除"), role, size) for kind, role, size in figures}
        for key in (record.type, *figures):
            index[key].append(record)
    return index


def happenings(data: Json) -> list[Happening]:
    """Records first, and then the events that no record covers, in text order."""
    everything = list(told(data))
    found = [one for one in everything if one.is_record]
    events = everything[len(found) :]
    mark_statuses(found, events, data["text"])
    found = counted_once(found, data["text"])
    sums, kept = Sums(found), defaultdict[str, list[Happening]](list)
    records = _indexed(found, data["text"])
    merged = _merged(events, data.get("relations") or (), {record.type for record in found})
    for event in _richest_first(merged):
        near = [
            r
            for key in (*sorted(figures_of(event), key=str), event.type)
            for r in records[key][:NEAR]
        ]
        earlier = kept[event.type][-NEAR:]
        if home := next((other for other in near + earlier if _retells(event, other)), None):
            home.absorb(event)
        elif home := next((r for r in near if _is_part(event, r)), None) or (
            sums.part_of(event) if event.status in (None, "happened") else None
        ):
            home.events += event.events
        else:
            kept[event.type].append(event)
    return found + sorted((h for hs in kept.values() for h in hs), key=lambda h: min(h.events))
