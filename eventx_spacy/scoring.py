"""Micro precision, recall and F1 over documents in the JSON format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from spacy.training import Example
from spacy.util import registry

from .annotations import CATCH_ALL, CAUSES, SAME, SIMULTANEOUS, to_dict
from .annotations.gold import Coverage, roles_by_type
from .annotations.links import TEMPORAL, family_of
from .annotations.validate import Json

# A measure, the label that it is broken down by ("" for none), and what must match.
Item = tuple[str, str, tuple[Any, ...]]

# With fewer documents or labels than this, one miss moves a score by ten points.
FEWEST_TO_SCORE = 10
# These find general types, of which a corpus seldom labels all.
_READY_FINDERS = {"news_triggers", "finance_events", None}


@dataclass
class Count:
    hits: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def p(self) -> float:
        return self.hits / max(self.predicted, 1)

    @property
    def r(self) -> float:
        return self.hits / max(self.gold, 1)

    @property
    def f(self) -> float:
        return 2 * self.hits / max(self.predicted + self.gold, 1)


class Scores:
    """Only the layers that the gold has are scored, and only events of the given types.

    `foreign` counts the predicted events of other types.
    """

    def __init__(self, pairs: Iterable[tuple[Json, Json]], event_types: set[str]) -> None:
        self.totals: dict[str, Count] = defaultdict(Count)
        self.by_label: dict[str, dict[str, Count]] = defaultdict(lambda: defaultdict(Count))
        self.foreign: Counter[str] = Counter()
        for gold, predicted in pairs:
            if gold.get("events") is not None:
                types = set(filter(Coverage(gold.get("covers") or {}).event, event_types))
                types |= event_types & {event["type"] for event in gold["events"]}
                self._compare(*(_event_items(side, types, gold) for side in (gold, predicted)))
                judged = {_span(e["trigger"]) for e in gold["events"] if e.get("status")}
                judged &= set(_triggers(predicted))
                self._compare(_status_items(gold, judged), _status_items(predicted, judged))
                found = (event["type"] for event in predicted.get("events") or ())
                self.foreign.update(kind for kind in found if kind not in event_types)
            if gold.get("relations") is not None:
                self._compare(
                    _link_items(gold, gold, predicted), _link_items(predicted, gold, predicted)
                )
            if gold.get("records") is not None:
                self._compare_records(gold["records"], predicted.get("records") or [])
        # A role that the gold never fills is one whose fills were not annotated.
        fills = {m: c for m, c in self.totals.items() if m.startswith("filled_") and c.gold}
        self.by_label["filled"] = {m.removeprefix("filled_"): c for m, c in fills.items()}
        self.totals["filled"] = Count(*map(sum, zip(*map(astuple, fills.values()), strict=True)))

    def _add(self, measure: str, label: str, hits: bool, predicted: bool, gold: bool) -> None:
        for count in [self.totals[measure], *([self.by_label[measure][label]] if label else [])]:
            count.hits += hits
            count.predicted += predicted
            count.gold += gold

    def _compare(self, gold_items: Iterable[Item], predicted_items: Iterable[Item]) -> None:
        gold, predicted = set(gold_items), set(predicted_items)
        for item in gold | predicted:
            found, wanted = item in predicted, item in gold
            self._add(item[0], item[1], found and wanted, found, wanted)

    def _compare_records(self, gold: list[Json], predicted: list[Json]) -> None:
        size = "record_multi" if len(gold) > 1 else "record_single"
        for kind in {record["type"] for record in gold + predicted}:
            for want, got in _paired(_slots(gold, kind), _slots(predicted, kind)):
                for slot in want | got:
                    found, wanted = slot in got, slot in want
                    self._add("record", f"{kind}/{slot[0]}", found and wanted, found, wanted)
                    self._add(size, "", found and wanted, found, wanted)


def event_types(gold: Iterable[Json], predicted: Iterable[Json] = ()) -> set[str]:
    """Those to score: the gold's, and those that the user trained or defined. If the gold has none,
    it is there to count false events. The catch-all type counts only at the ends of links.
    """
    types = {e["type"] for data in gold for e in data.get("events") or ()}
    found = (e for data in predicted for e in data.get("events") or ())
    own = {e["type"] for e in found if not types or e.get("by") not in _READY_FINDERS}
    return (types | own) - {CATCH_ALL}


def _span(mention: Json) -> tuple[int, int]:
    return mention["start"], mention["end"]


def _event_items(data: Json, types: set[str], gold: Json) -> Iterator[Item]:
    covered, stated = Coverage(gold.get("covers") or {}), roles_by_type([gold], "events")
    for event in data.get("events") or ():
        kind, trigger = event["type"], _span(event["trigger"])
        if kind not in types:
            continue
        yield "trigger_id", "", trigger
        yield "trigger", kind, trigger
        for argument in event.get("arguments", ()):
            role, span = argument["role"], _span(argument)
            if not (covered.role(kind, role) or role in stated.get(kind, ())):
                continue
            yield "argument_any", f"{kind}/{role}", span
            if re.search("[。！？]", data["text"][slice(*sorted((trigger[0], span[0])))]):
                yield "argument_far", "", (kind, role, span)
            if argument.get("filled_from") is None:
                yield "argument", f"{kind}/{role}", span
                yield "argument_attached", "", (kind, trigger, role, span)
            else:
                yield f"filled_{role}", "", (trigger, data["text"][slice(*span)])


def _status_items(data: Json, shared: set[tuple[int, int]]) -> Iterator[Item]:
    for event in data.get("events") or ():
        if _span(event["trigger"]) in shared and event.get("status") not in (None, "happened"):
            yield event["status"], "", _span(event["trigger"])


def _link_items(data: Json, gold: Json, predicted: Json) -> Iterator[Item]:
    """Of the kinds that the gold covers. Where it says that it covers time order, it has the whole
    order, and that is scored on the neighbouring events that both sides have.
    """
    covered, triggers = Coverage(gold.get("covers") or {}), _triggers(gold)
    found = set(_triggers(predicted))
    neighbours = {pair for pair in pairwise(triggers) if found.issuperset(pair)}
    for link in data.get("relations") or ():
        kind, family = link["type"], family_of(link["type"])
        ends = tuple(_span(data["events"][link[end]]["trigger"]) for end in ("source", "target"))
        either_way = tuple(sorted(ends))
        if not covered.link(kind):
            continue
        if kind == CAUSES:
            yield from (("causal_pair", "", ends), ("cause", "", ends[0]), ("effect", "", ends[1]))
        elif kind == SAME:
            yield "same_pair", "", either_way
        elif family != TEMPORAL:
            yield "other_link", kind, ends
        elif "relations" not in covered.covers or either_way in neighbours:
            yield "temporal", kind, either_way if kind == SIMULTANEOUS else ends


def _triggers(data: Json) -> list[tuple[int, int]]:
    return sorted({_span(event["trigger"]) for event in data.get("events") or ()})


_Slots = set[tuple[str, str]]


def _slots(records: list[Json], kind: str) -> list[_Slots]:
    return [{(a["role"], a["text"]) for a in r["arguments"]} for r in records if r["type"] == kind]


def _paired(gold: list[_Slots], predicted: list[_Slots]) -> Iterator[tuple[_Slots, _Slots]]:
    """Doc2EDAG's pairing: fullest prediction first, each takes the gold with fewest other roles."""
    for guess in sorted(predicted, key=len, reverse=True):
        differences = [len({role for role, _ in slots ^ guess}) for slots in gold]
        yield gold.pop(differences.index(min(differences))) if gold else set(), guess
    for slots in gold:
        yield slots, set()


def _as_spans(scores: Scores) -> dict[str, Any]:
    """`spacy evaluate` prints only spaCy's own keys, so each measure is a row of its spans."""
    totals = sorted((name, count) for name, count in scores.totals.items() if count.gold)
    rows = {name: {s: getattr(count, s) for s in "prf"} for name, count in totals}
    first = rows.get("trigger") or rows.get("record") or {}
    return {"spans_sc_per_type": rows} | {f"spans_sc_{s}": value for s, value in first.items()}


def _score_examples(measures: list[str], examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    examples = list(examples)
    gold, found = [to_dict(e.reference) for e in examples], [to_dict(e.predicted) for e in examples]
    scores = Scores(zip(gold, found, strict=True), event_types(gold, found))
    has_spans = any(e.reference.spans or e.predicted.spans for e in examples)
    results = {} if has_spans else _as_spans(scores)
    for measure in measures:
        total = scores.totals[measure]
        results |= {f"{measure}_{s}": getattr(total, s) if total.gold else None for s in "prf"}
        if labels := scores.by_label[measure]:
            results[f"{measure}_per_type"] = {
                label: {s: getattr(labels[label], s) for s in "prf"} for label in sorted(labels)
            }
    return results


@registry.scorers("eventx.scorer.v1")
def make_scorer(measures: list[str]) -> Callable[..., dict[str, Any]]:
    """A spaCy scorer that gives `<measure>_p`, `_r`, `_f` and `_per_type`."""
    return partial(_score_examples, measures)
