"""`eventx_argument_filler`: fills an event's empty roles with the arguments of nearby events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import Argument, Event
from ..annotations.ownership import replace_arguments
from ..models.filler import FillPassage
from ..models.filler_features import rule_features
from ..models.passages import Passage, runs
from ..models.schema import Schema
from ..text import view_of
from . import filler_gold
from .base import EventPipe, default_model, default_scorer, rounded

_LATER_EVENTS = 1
# An empty role may be unknown, not truly empty: if only links tell that it is shared, or if its
# document has no fill at all, as some who labelled CEC marked none.
_UNKNOWN_WEIGHT = 0.25


@Language.factory(
    "eventx_argument_filler",
    requires=["doc._.events"],
    assigns=["doc._.events"],
    default_config={
        "model": default_model("eventx.ArgumentFiller.v1"),
        "threshold": 0.35,
        "scene_threshold": 0.7,
        "reach": 6,
        "kinds": {"Subject": "Participant", "Object": "Participant"},
        "scene_roles": ["Time", "Location"],
        "hide_repeats": None,
        "skip_types": [],
        "scorer": default_scorer("filled"),
    },
    default_score_weights={"filled_f": 1.0},
)
class ArgumentFiller(EventPipe[FillPassage]):
    """Candidates are stated arguments of the role's kind, from `reach` events back and one ahead.

    Events of types that it was not trained on neither borrow nor lend.
    """

    needs_events = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        scene_threshold: float,
        reach: int,
        kinds: dict[str, str],
        scene_roles: list[str],
        hide_repeats: bool | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.scene_threshold, self.scene_roles = scene_threshold, scene_roles
        self.reach, self.kinds, self.hide_repeats = reach, kinds, hide_repeats

    def _kind(self, role: str) -> str:
        return self.kinds.get(role, role)

    def _gold(self, gold: Doc) -> filler_gold.Gold:
        events, fills, hidden = gold._.events, filler_gold.Fills(), list[Argument]()
        if self.schema.extra["hide_repeats"]:
            events, fills, hidden = filler_gold.hide_repeats(events, self._kind, self.reach)
        scenes = filler_gold.scene_arguments(gold, self.scene_roles)
        shared = filler_gold.shared_arguments(gold._.events)
        return filler_gold.Gold(events, scenes | fills | shared, shared, hidden)

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        events = [event for example in examples for event in example.reference._.events]
        for event in events:
            schema.add(event.type, (argument.role for argument in event.arguments))
        no_gold = not filler_gold.shared_arguments(events)
        schema.extra["hide_repeats"] = no_gold if self.hide_repeats is None else self.hide_repeats
        roles = {role for example in examples for _, role in self._gold(example.reference).fills}
        schema.extra["fillable"] = sorted(roles)

    def _passages(self, doc: Doc, events: Sequence[Event]) -> Iterator[FillPassage]:
        view = view_of(doc)
        morphology = doc if doc.has_annotation("MORPH") else None
        known = [event for event in events if event.type in self.schema.types]
        for run, owned in runs(view, known, self.reach):
            offers = [(i, argument) for i, event in enumerate(run) for argument in event.stated]
            slots, pairs = self._pairs(run, owned, offers)
            if not slots:
                continue
            candidates = [argument for _, argument in offers]
            passage = Passage.of(view, run, owned, self.schema, candidates)
            empty, held = (
                np.array([self.schema.role_ids.get(role, -1) + 1 for role in names])
                for names in ([role for _, role in slots], [a.role for a in candidates])
            )
            roles = empty[pairs[:, 0]], held[pairs[:, 3]]
            kinds = [self._kind(argument.role) for argument in candidates]
            yield FillPassage(
                **vars(passage),
                candidates=candidates,
                slots=slots,
                pairs=pairs,
                roles=np.stack(roles, axis=1),
                features=rule_features(passage, candidates, pairs, roles, kinds, morphology),
                right=np.zeros(len(pairs), dtype=bool),
                weights=np.ones(len(slots)),
            )

    def _pairs(
        self, events: Sequence[Event], owned: range, offers: list[tuple[int, Argument]]
    ) -> tuple[list[tuple[int, str]], np.ndarray]:
        by_kind = defaultdict(list)
        for candidate, (lender, argument) in enumerate(offers):
            by_kind[self._kind(argument.role)].append((lender, candidate))
        slots: list[tuple[int, str]] = []
        pairs = []
        for i in owned:
            event = events[i]
            taken = {a.role for a in event.arguments if a.by != self.name}
            for role in self.schema.extra["fillable"]:
                if role in taken or role not in self.schema.types[event.type]:
                    continue
                near = [
                    (len(slots), i, lender, candidate)
                    for lender, candidate in by_kind[self._kind(role)]
                    if -self.reach <= lender - i <= _LATER_EVENTS and lender != i
                ]
                if near:
                    slots.append((i, role))
                    pairs += near
        return slots, np.array(pairs)

    def make_items(self, doc: Doc) -> list[FillPassage]:
        return list(self._passages(doc, self.events_of(doc)))

    def gold_items(self, example: Example, lost: Counter[str]) -> list[FillPassage]:
        events, fills, shared, hidden = self._gold(example.reference)
        self.require_known_types(events)
        marked = bool(shared or hidden)
        bare = [replace(event, arguments=event.stated) for event in events]
        passages, reached = list(self._passages(example.predicted, bare)), set()
        for passage in passages:
            slots = [(passage.events[i].key, role) for i, role in passage.slots]
            for i, (slot, _, _, candidate) in enumerate(passage.pairs.tolist()):
                if passage.candidates[candidate].text in fills.get(slots[slot], ()):
                    passage.right[i] = True
                    reached.add(slots[slot])
            for i, slot in enumerate(slots):
                if slot in fills:
                    passage.weights[i] = slot in reached
                elif slot[1] in self.scene_roles or not marked:
                    passage.weights[i] = _UNKNOWN_WEIGHT
            if hidden:
                filler_gold.erase(passage, example.reference, hidden)
        lost["fills from too far away, of another kind, or beside a stated argument"] += sum(
            len(texts) for slot, texts in shared.items() if slot not in reached
        )
        lost["second fills of one role"] += sum(len(shared.get(s, "_")) - 1 for s in reached)
        return passages

    def _decode(self, passage: FillPassage, scores: np.ndarray) -> Iterator[tuple[str, Argument]]:
        # Mentions of one text are one answer, so their probabilities add up.
        answers: dict[int, dict[str, list[tuple[float, int, int]]]] = {}
        for i in np.flatnonzero(scores > 0.01):
            slot, _, lender, candidate = passage.pairs[i].tolist()
            mentions = answers.setdefault(slot, {}).setdefault(
                passage.candidates[candidate].text, []
            )
            mentions.append((float(scores[i]), lender, candidate))
        best = [
            (sum(score for score, _, _ in mentions), slot, text, *max(mentions)[1:])
            for slot, by_text in answers.items()
            for text, mentions in by_text.items()
        ]
        used: set[object] = {(i, a.text) for i, e in enumerate(passage.events) for a in e.stated}
        for score, slot, text, lender, candidate in sorted(best, reverse=True):
            event, role = passage.slots[slot]
            needed = self.scene_threshold if role in self.scene_roles else self.threshold
            if score >= needed and slot not in used and (event, text) not in used:
                used |= {slot, (event, text)}
                yield (
                    passage.events[event].key,
                    replace(
                        passage.candidates[candidate],
                        role=role,
                        score=rounded(min(score, 1)),
                        by=self.name,
                        lender_key=passage.events[lender].key,
                    ),
                )

    def write(self, doc: Doc, results: list[tuple[FillPassage, np.ndarray]]) -> None:
        found = defaultdict(list)
        for passage, scores in results:
            for key, argument in self._decode(passage, scores):
                found[key].append(argument)
        replace_arguments(doc, self.name, found)
