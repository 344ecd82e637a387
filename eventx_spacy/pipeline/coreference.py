"""`eventx_coreference`: SAME links, from the first telling of a happening to each later one."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import RELATIONS, SAME, Event, Relation
from ..annotations.gold import Coverage
from ..annotations.ownership import replace_relations
from ..annotations.store import Relations
from ..errors import EventxError
from ..models.agreement import APART, SLIGHTLY, Telling, disagree, level, overlap, telling_of
from ..models.coreference import Retellings
from ..models.pair_features import status_id
from ..models.schema import Schema
from ..text import view_of
from .base import EventPipe, default_model, default_scorer, rounded
from .calibration import Calibration

# Of the earlier events of its type, an event is compared with the first few, the last few, and the
# last few that have one of its arguments. That bound keeps the cost linear.
_FIRST, _LAST, _SHARING = 2, 6, 3
_LATER_EVENTS = 64  # in an item
_STEPS = (1, 2, 3, 5)


@Language.factory(
    "eventx_coreference",
    requires=["doc._.events"],
    assigns=["doc._.event_relations"],
    default_config={
        "model": default_model("eventx.Coreference.v1"),
        "threshold": 0.5,
        "calibration": [1.0, 0.0],
        "skip_types": [],
        "scorer": default_scorer("same_pair"),
    },
    default_score_weights={"same_pair_f": 1.0},
)
class Coreference(EventPipe[Retellings]):
    """Tellings have one type. Those that disagree on a day, an amount or a party stay apart."""

    gold_layer = RELATIONS
    needs_events = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        calibration: list[float],
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.calibration = Calibration.of(calibration)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.links)

    @property
    def label_data(self) -> list[str]:
        return self.schema.links

    def _add_label(self, schema: Schema, label: str, roles: list[str]) -> None:
        if label != SAME:
            raise EventxError(f"{self.name} has one label, {SAME}, and cannot learn {label!r}")
        schema.links = [SAME]

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for event in example.reference._.events:
                schema.add(event.type, (argument.role for argument in event.stated))
            if any(link.type == SAME for link in example.reference._.event_relations):
                self._add_label(schema, SAME, [])

    def _items(self, doc: Doc, events: Sequence[Event]) -> Iterator[Retellings]:
        view = view_of(doc)
        counts = Counter(event.type for event in events)
        if not (view.text and (events := [event for event in events if counts[event.type] > 1])):
            return
        tellings = [telling_of(event) for event in events]
        told = [[value for role in telling.values() for value in role] for telling in tellings]
        candidates = list(_candidates(events, tellings))
        later = [i for i, found in enumerate(candidates) if found]
        homes = [view.window_of(*event.trigger.offsets) for event in events]
        words = {h: frozenset(pairwise(view.read(view.windows[h]))) for h in set(homes)}

        def features(i: int, j: int, between: int, is_first: int) -> list[int]:
            one, other, values = events[i], events[j], (told[i], told[j])
            return [
                level(*values),
                level([one.trigger.text], [other.trigger.text]),
                5 * status_id(one) + status_id(other),
                bisect_right(_STEPS, homes[j] - homes[i]),
                bisect_right(_STEPS, between) + 5 * is_first,
                int(10 * overlap(words[homes[i]], words[homes[j]])),
                int(10 * overlap(*map("".join, values))),
                5 * min(len(values[0]), 4) + min(len(values[1]), 4),
                min(homes[i], 2),
            ]

        for first in range(0, len(later), _LATER_EVENTS):
            pairs = [
                (i, j, *rest) for j in later[first:][:_LATER_EVENTS] for i, *rest in candidates[j]
            ]
            used = sorted({end for pair in pairs for end in pair[:2]})
            levels = [
                [
                    level(tellings[i].get(role, []), tellings[j].get(role, []))
                    for role in self.schema.roles
                ]
                for i, j, *_ in pairs
            ]
            yield Retellings.of(
                view,
                [events[i] for i in used],
                range(len(used)),
                self.schema,
                pairs=np.searchsorted(used, [pair[:2] for pair in pairs]),
                features=np.array([features(*pair) for pair in pairs]),
                levels=np.array(levels, dtype=np.int64),
                right=np.zeros(len(pairs), dtype=bool),
            )

    def make_items(self, doc: Doc) -> list[Retellings]:
        return list(self._items(doc, self.events_of(doc)))

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Retellings]:
        gold, events = Coverage.of(example.reference), example.reference._.events
        first = Relations(gold.drawn(example.reference._.event_relations)).first_tellings
        if not (first or gold.link(SAME)):
            return []
        items, reached = list(self._items(example.reference, events)), set()
        for item in items:
            groups = np.array([first.get(event.key, event).key for event in item.events])
            item.right = groups[item.pairs[:, 0]] == groups[item.pairs[:, 1]]
            reached |= {item.events[i].key for i in item.pairs[item.right, 1]}
            if not gold.link(SAME):
                kept = np.isin(item.pairs[:, 1], item.pairs[item.right, 1])
                for name in ("pairs", "features", "levels", "right"):
                    setattr(item, name, getattr(item, name)[kept])
        lost["retellings of another type, or of an event too far back"] += len(first) - len(reached)
        return [item for item in items if len(item.pairs)]

    def write(self, doc: Doc, results: list[tuple[Retellings, np.ndarray]]) -> None:
        offers: dict[Event, list[tuple[Event, float]]] = defaultdict(list)
        for item, scores in results:
            for i in np.flatnonzero(scores > 0.01):
                earlier, later = (item.events[end] for end in item.pairs[i])
                offers[later].append((earlier, float(scores[i])))
        held = Relations(r for r in doc._.event_relations if r.by != self.name).first_tellings
        groups: dict[str, list[Event]] = {}
        links = []
        for later, offered in offers.items():
            # The tellings of one happening are one answer, so their probabilities add up.
            totals: dict[Event, float] = defaultdict(float)
            for earlier, probability in offered:
                totals[groups.setdefault(earlier.key, [earlier])[0]] += probability
            first = max(totals, key=totals.__getitem__)
            group, score = groups[first.key], self.calibration.score(totals[first], first, later)
            if score >= self.threshold and later.key not in held and _may_join(later, group):
                group.append(later)
                groups[later.key] = group
                links.append(Relation(SAME, first, later, rounded(score), self.name))
        replace_relations(doc, self.name, links)


def _may_join(event: Event, group: list[Event]) -> bool:
    own, others = telling_of(event), {e.key: e for e in (*group[:_LAST], *group[-_LAST:])}.values()
    return not any(
        e.trigger == event.trigger or disagree(own, telling_of(e)) or _side_by_side(e, event)
        for e in others
    )


def _side_by_side(one: Event, other: Event) -> bool:
    """In 2名乘客死亡、2名司机死亡, one sentence gives each a figure and a party of its own."""
    view = view_of(one.trigger.doc)
    if view.sentence_of(*one.trigger.offsets) != view.sentence_of(*other.trigger.offsets):
        return False
    pairs = [(a, b) for a in one.stated for b in other.stated if a.role == b.role]
    if not any(a.role in ("Amount", "Quantity") and a.offsets != b.offsets for a, b in pairs):
        return False
    first, second = telling_of(one), telling_of(other)
    return any(
        level(first.get(role, []), second.get(role, [])) in (SLIGHTLY, APART)
        for role in ("Subject", "Object")
    )


def _candidates(
    events: Sequence[Event], tellings: list[Telling]
) -> Iterator[list[tuple[int, int, bool]]]:
    """For each event, earlier ones: each with how many of the type lie between, and if first."""
    of_type: dict[str, list[int]] = defaultdict(list)
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for j, (event, telling) in enumerate(zip(events, tellings, strict=True)):
        earlier = of_type[event.type]
        keys = list({(event.type, v): 0 for values in telling.values() for v in values})[:_LAST]
        places = {*range(len(earlier))[:_FIRST], *range(len(earlier))[-_LAST:]}
        places |= {place for key in keys for place in (*having[key][:1], *having[key][-_SHARING:])}
        yield [
            (earlier[place], len(earlier) - place - 1, place == 0)
            for place in sorted(places)
            if events[earlier[place]].trigger != event.trigger
        ]
        for key in keys:
            having[key].append(len(earlier))
        earlier.append(j)
