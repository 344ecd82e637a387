"""`eventx_causal_tagger`: CAUSES links between nearby events, and with them the causal tags."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import CAUSES, Event, Relation, store
from ..annotations.gold import Coverage
from ..annotations.links import TEMPORAL, family_of
from ..annotations.ownership import replace_relations
from ..errors import EventxError
from ..models.causal import CAUSAL_TAGS, CausalPassage, CausalScores
from ..models.pairs import UNKNOWN
from ..models.parse_features import read_tags, tags_in
from ..models.schema import Schema
from ..models.timeline import closure
from ..text import TextView, view_of
from .base import default_model, default_scorer
from .linking import LinkPipe, links_of

_CONTRADICTORY = "pairs of events whose temporal links contradict each other"
_DENIAL = re.compile(
    "(?:未|没有?|不会?|无)(?:[^,;。]{0,8}(?:造成|导致|引[发起]|带来|出现|发[生现]|[收接]到|报告)|致|有|见|人)[^,;。]*$"
    "|[无有]$"
)


@Language.factory(
    "eventx_causal_tagger",
    requires=["doc._.events"],
    assigns=["doc._.event_relations", "token._.causal_tag"],
    default_config={
        "model": default_model("eventx.CausalTagger.v1"),
        "threshold": 0.35,
        "calibration": [1.0, 0.0],
        "reach": 8,
        "learn_from_gold_links": False,
        "avoid": None,
        "skip_types": [],
        "scorer": default_scorer("causal_pair", "cause", "effect"),
    },
    default_score_weights={"causal_pair_f": 0.6, "cause_f": 0.2, "effect_f": 0.2},
)
class CausalTagger(LinkPipe[CausalPassage]):
    """It reads whatever temporal links a Doc has, or none.

    In training it reads only those that a component wrote, unless `learn_from_gold_links` is set:
    where a pair has one link at most, a gold temporal link gives away that it is not causal.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        calibration: list[float],
        reach: int,
        learn_from_gold_links: bool,
        avoid: str | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, calibration, reach, avoid, skip_types, scorer)
        self.learn_from_gold_links = learn_from_gold_links

    @property
    def labels(self) -> tuple[str, ...]:
        return (CAUSES,) if self.schema.extra.get("has_causes") else ()

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def _add_label(self, schema: Schema, label: str, roles: list[str]) -> None:
        if label != CAUSES:
            raise EventxError(f"{self.name} has one label, {CAUSES}, and cannot learn {label!r}")
        schema.extra["has_causes"] = True

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        super().learn_labels(schema, examples)
        kinds = {link.type for example in examples for link in example.reference._.event_relations}
        schema.links = sorted(kind for kind in kinds if family_of(kind) == TEMPORAL)
        schema.tags = sorted({tag for example in examples for tag in tags_in(example.predicted)})
        if CAUSES in kinds:
            self._add_label(schema, CAUSES, [])

    def _with_graph(
        self, doc: Doc, events: Sequence[Event], links: Iterable[Relation]
    ) -> list[CausalPassage]:
        if len(events) < 2:
            return []
        outgoing = defaultdict(list)
        for source, target, kind in links_of(
            link for link in links if link.type in self.schema.links
        ):
            outgoing[source].append((target, kind))
        tags = read_tags(doc, self.schema.tags)
        passages = []
        for passage in self._passages(doc, events):
            index = {event.key: i for i, event in enumerate(passage.events)}
            inside = [
                (index[s], index[t], kind) for s in index for t, kind in outgoing[s] if t in index
            ]
            edges, wrong = closure(inside, len(index), self.schema.links)
            passages.append(
                CausalPassage(
                    **vars(passage),
                    tags=np.concatenate([tags[w.start : w.end] for w in passage.windows]),
                    edges=edges[abs(edges[:, 0] - edges[:, 1]) <= self.reach],
                    causal_tags=np.zeros(len(index), dtype=np.int64),
                    contradictions=sum(first in passage.owned for first in wrong[:, 0].tolist()),
                )
            )
        return passages

    def make_items(self, doc: Doc) -> list[CausalPassage]:
        passages = self._with_graph(doc, self.events_of(doc), doc._.event_relations)
        # A linker's own mistakes are routine, and training has seen their like.
        if any(link.by is None and link.family == TEMPORAL for link in doc._.event_relations) and (
            count := sum(passage.contradictions for passage in passages)
        ):
            named = (
                f" in document {store.get(doc, store.ID)!r}" if store.is_set(doc, store.ID) else ""
            )
            warnings.warn(f"{self.name} ignored {count} {_CONTRADICTORY}{named}", stacklevel=2)
        return passages

    def gold_items(self, example: Example, lost: Counter[str]) -> list[CausalPassage]:
        gold = example.reference._.event_relations
        covered = Coverage.of(example.reference)
        causal = links_of(covered.drawn(link for link in gold if link.type == CAUSES))
        if self._is_silent(covered, causal):
            return []
        # Those on the predicted Doc come from a linker among the `annotating_components`.
        known = (*gold, *example.predicted._.event_relations)
        temporal = (link for link in known if link.by or self.learn_from_gold_links)
        passages = self._with_graph(example.predicted, example.reference._.events, temporal)
        self._set_targets(passages, causal, covered, lost)
        tags = {source: "C" for source, _, _ in causal} | {target: "E" for _, target, _ in causal}
        for passage in passages:
            passage.causal_tags[:] = [
                CAUSAL_TAGS.index(tags.get(e.key, "O")) if covered.link(CAUSES) else UNKNOWN
                for e in passage.events
            ]
            lost[_CONTRADICTORY] += passage.contradictions
        return passages

    def write(self, doc: Doc, results: list[tuple[CausalPassage, CausalScores]]) -> None:
        reconciled = zip(results, _reconcile(results), strict=True)
        found = (
            link for (passage, _), scores in reconciled for link in self._decode(passage, scores)
        )
        first = doc._.event_relations.first_tellings

        def is_sound(link: Relation) -> bool:
            one, other = (first.get(end.key, end).key for end in (link.source, link.target))
            return one != other and not _is_denied_outcome(view_of(doc), link.target)

        replace_relations(doc, self.name, filter(is_sound, found))


def _is_denied_outcome(view: TextView, effect: Event) -> bool:
    """未造成伤亡 denies that there was an effect. In 因资金不足终止收购, the stop is the effect."""
    start = view.to_view(*effect.trigger.offsets)[0]
    return effect.status == "negated" and bool(_DENIAL.search(view.text, max(start - 30, 0), start))


def _reconcile(results: list[tuple[CausalPassage, CausalScores]]) -> Iterator[np.ndarray]:
    """Both heads say how likely an event is to have a cause: its links move to meet halfway."""
    incoming: dict[str, float] = defaultdict(float)
    for passage, scores in results:
        # A link forwards leads to the pair's second event, and one backwards to its first.
        for target, score in zip(
            passage.pairs[:, ::-1].flat, scores.pairs[:, 1:].flat, strict=True
        ):
            incoming[passage.events[target].key] += score
    for passage, scores in results:
        linked = np.array([incoming[event.key] for event in passage.events])
        scale = np.sqrt(scores.tags[:, CAUSAL_TAGS.index("E")] / (linked + 1e-3))
        factors = np.pad(scale[passage.pairs[:, ::-1]], ((0, 0), (1, 0)), constant_values=1)
        yield (scores.pairs * factors).clip(0, 1)
