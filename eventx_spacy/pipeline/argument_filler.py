"""`eventx_argument_filler`: fills an event's empty roles with the arguments of nearby events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import Argument, Event
from ..annotations.gold import Coverage
from ..annotations.ownership import replace_arguments
from ..models.filler import FillPassage
from ..models.filler_features import rule_features
from ..models.passages import Passage, runs
from ..models.schema import Schema
from ..text import view_of
from . import filler_gold
from .base import EventPipe, default_model, default_scorer, rounded
from .calibration import Calibration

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
        "calibration": [1.0, 0.0],
        "reach": 6,
        "across_paragraphs": True,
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

    The first telling of an event's happening lends too, however far back it is.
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
        calibration: list[float],
        reach: int,
        across_paragraphs: bool,
        kinds: dict[str, str],
        scene_roles: list[str],
        hide_repeats: bool | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.scene_threshold, self.scene_roles = scene_threshold, scene_roles
        self.reach, self.kinds, self.hide_repeats = reach, kinds, hide_repeats
        self.calibration, self.across_paragraphs = Calibration.of(calibration), across_paragraphs

    def _kind(self, role: str) -> str:
        return self.kinds.get(role, role)

    def _gold(self, gold: Doc) -> filler_gold.Gold:
        events, fills, hidden = gold._.events, filler_gold.Fills(), list[Argument]()
        if self.schema.extra["hide_repeats"]:
            events, fills, hidden = filler_gold.hide_repeats(events, self._kind, self.reach)
        covered = Coverage.of(gold)
        scenes = filler_gold.scene_arguments(
            gold, [r for r in self.scene_roles if not covered.fill(r)]
        )
        shared = filler_gold.shared_arguments(gold._.events, covered)
        return filler_gold.Gold(events, scenes | fills | shared, shared, hidden)

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        events = [event for example in examples for event in example.reference._.events]
        for event in events:
            schema.add_roles_of(event.type, event.arguments)
        no_gold = not any(len(event.stated) < len(event.arguments) for event in events)
        schema.extra["hide_repeats"] = no_gold if self.hide_repeats is None else self.hide_repeats
        roles = {role for example in examples for _, role in self._gold(example.reference).fills}
        schema.extra["fillable"] = sorted(roles)

    def _passages(
        self, doc: Doc, events: Sequence[Event], first_tellings: Mapping[str, Event]
    ) -> Iterator[FillPassage]:
        view = view_of(doc)
        morphology = doc if doc.has_annotation("MORPH") else None
        by_key = {event.key: event for event in events}
        for near, own in runs(view, events, self.reach):
            firsts = {first_tellings[e.key].key: 0 for e in near if e.key in first_tellings}
            far = [by_key[key] for key in firsts if key in by_key and by_key[key] not in near]
            run, owned = [*far, *near], range(own.start + len(far), own.stop + len(far))
            happenings = [first_tellings.get(event.key, event).key for event in run]
            paragraphs = [
                0
                if self.across_paragraphs
                else view.paragraph_at(view.to_view(*e.trigger.offsets)[0])
                for e in run
            ]
            offers = [(i, argument) for i, event in enumerate(run) for argument in event.stated]
            slots, pairs = self._pairs(run, owned, offers, happenings, paragraphs)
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
                features=rule_features(
                    passage, candidates, pairs, roles, kinds, morphology, happenings
                ),
                right=np.zeros(len(pairs), dtype=bool),
                weights=np.ones(len(slots)),
            )

    def _pairs(
        self,
        events: Sequence[Event],
        owned: range,
        offers: list[tuple[int, Argument]],
        happenings: list[str],
        paragraphs: list[int],
    ) -> tuple[list[tuple[int, str]], np.ndarray]:
        offered: dict[tuple[int, str], list[int]] = defaultdict(list)
        for candidate, (lender, argument) in enumerate(offers):
            offered[lender, self._kind(argument.role)].append(candidate)
        slots: list[tuple[int, str]] = []
        pairs = []
        for i in owned:
            event = events[i]
            taken = {a.role for a in event.arguments if a.by != self.name}
            around = range(max(i - self.reach, 0), min(i + _LATER_EVENTS + 1, len(events)))
            lenders = {happenings.index(happenings[i])} | {
                j
                for j in around
                if paragraphs[j] == paragraphs[i] or happenings[j] == happenings[i]
            }
            # Events that share a trigger differ in just the roles that they do not share.
            lenders = {
                j
                for j in lenders
                if events[j].trigger != event.trigger or events[j].type != event.type
            }
            for role in self.schema.extra["fillable"]:
                if role in taken or role not in self.schema.types[event.type]:
                    continue
                near = [
                    (len(slots), i, lender, candidate)
                    for lender in sorted(lenders)
                    for candidate in offered.get((lender, self._kind(role)), ())
                ]
                if near:
                    slots.append((i, role))
                    pairs += near
        return slots, np.array(pairs)

    def make_items(self, doc: Doc) -> list[FillPassage]:
        return list(
            self._passages(doc, self.events_to_complete(doc), doc._.event_relations.first_tellings)
        )

    def gold_items(self, example: Example, lost: Counter[str]) -> list[FillPassage]:
        events, fills, shared, hidden = self._gold(example.reference)
        self.require_known_types(events)
        marked = bool(shared or hidden)
        bare = [replace(event, arguments=event.stated) for event in events]
        gold, firsts = (
            Coverage.of(example.reference),
            example.reference._.event_relations.first_tellings,
        )
        passages, reached = list(self._passages(example.predicted, bare, firsts)), set()
        for passage in passages:
            slots = [(passage.events[i].key, role) for i, role in passage.slots]
            for i, (slot, _, _, candidate) in enumerate(passage.pairs.tolist()):
                if passage.candidates[candidate].text in fills.get(slots[slot], ()):
                    passage.right[i] = True
                    reached.add(slots[slot])
            for i, slot in enumerate(slots):
                if slot in fills:
                    passage.weights[i] = slot in reached
                elif not gold.fill(slot[1]) and (slot[1] in self.scene_roles or not marked):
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
        for probability, slot, text, lender, candidate in sorted(best, reverse=True):
            event, role = passage.slots[slot]
            score = self.calibration.score(probability, passage.events[event])
            needed = self.scene_threshold if role in self.scene_roles else self.threshold
            if score >= needed and slot not in used and (event, text) not in used:
                used |= {slot, (event, text)}
                yield (
                    passage.events[event].key,
                    replace(
                        passage.candidates[candidate],
                        role=role,
                        score=rounded(score),
                        label=self.schema.label(passage.events[event].type, role),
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
