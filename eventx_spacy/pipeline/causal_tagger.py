"""`eventx_causal_tagger`: CAUSES links between nearby events, and with them the causal tags."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import CAUSES, Event, Relation, store
from ..annotations.ownership import replace_relations
from ..errors import EventxError
from ..models.causal import CAUSAL_TAGS, CausalPassage, CausalScores
from ..models.parse_features import read_parse, tags_in
from ..models.schema import Schema
from ..models.timeline import closure
from .base import default_model, default_scorer
from .linking import LinkPipe, links_of

_CONTRADICTORY = "pairs of events whose temporal links contradict each other"


@Language.factory(
    "eventx_causal_tagger",
    requires=["doc._.events"],
    assigns=["doc._.event_relations", "token._.causal_tag"],
    default_config={
        "model": default_model("eventx.CausalTagger.v1"),
        "threshold": 0.35,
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
        reach: int,
        learn_from_gold_links: bool,
        avoid: str | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.reach, self.avoid, self.learn_from_gold_links = reach, avoid, learn_from_gold_links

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
        schema.links = sorted(kinds - {CAUSES})
        schema.tags = sorted({tag for example in examples for tag in tags_in(example.predicted)})
        if CAUSES in kinds:
            self._add_label(schema, CAUSES, [])

    def _with_graph(
        self, doc: Doc, events: Sequence[Event], links: Iterable[Relation]
    ) -> list[CausalPassage]:
        outgoing = defaultdict(list)
        for source, target, kind in links_of(link for link in links if link.type != CAUSES):
            outgoing[source].append((target, kind))
        tags = read_parse(doc, self.schema.tags).tags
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
        if any(link.by is None and link.type != CAUSES for link in doc._.event_relations) and (
            count := sum(passage.contradictions for passage in passages)
        ):
            named = (
                f" in document {store.get(doc, store.ID)!r}" if store.is_set(doc, store.ID) else ""
            )
            warnings.warn(f"{self.name} ignored {count} {_CONTRADICTORY}{named}", stacklevel=2)
        return passages

    def gold_items(self, example: Example, lost: Counter[str]) -> list[CausalPassage]:
        gold = example.reference._.event_relations
        temporal = (link for link in gold if link.by or self.learn_from_gold_links)
        passages = self._with_graph(example.predicted, example.reference._.events, temporal)
        causal = links_of(link for link in gold if link.type == CAUSES)
        self._set_targets(passages, causal, lost)
        tags = {source: "C" for source, _, _ in causal} | {target: "E" for _, target, _ in causal}
        for passage in passages:
            passage.causal_tags[:] = [
                CAUSAL_TAGS.index(tags.get(e.key, "O")) for e in passage.events
            ]
            lost[_CONTRADICTORY] += passage.contradictions
        return passages

    def write(self, doc: Doc, results: list[tuple[CausalPassage, CausalScores]]) -> None:
        reconciled = zip(results, _reconcile(results), strict=True)
        found = (
            link for (passage, _), scores in reconciled for link in self._decode(passage, scores)
        )
        replace_relations(doc, self.name, found)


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
