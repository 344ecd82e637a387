"""`eventx_temporal_linker`: temporal links between nearby events, in and across sentences."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import BEFORE, CAUSES, SIMULTANEOUS, Relation
from ..annotations.gold import Coverage
from ..annotations.links import TEMPORAL, family_of
from ..annotations.ownership import replace_relations
from ..models.pairs import PairPassage
from ..models.schema import Schema
from ..models.timeline import acyclic, implied
from .base import default_model, default_scorer
from .linking import Link, LinkPipe, links_of


@Language.factory(
    "eventx_temporal_linker",
    requires=["doc._.events"],
    assigns=["doc._.event_relations"],
    default_config={
        "model": default_model("eventx.TemporalLinker.v1"),
        "threshold": 0.5,
        "calibration": [1.0, 0.0],
        "reach": 6,
        "family": TEMPORAL,
        "keep_implied": None,
        "causes_come_before": True,
        "avoid": None,
        "skip_types": [],
        "scorer": default_scorer("temporal"),
    },
    default_score_weights={"temporal_f": 1.0},
)
class TemporalLinker(LinkPipe[PairPassage]):
    """It learns the kinds of link of its `family`, and those that it is given as labels.

    With `causes_come_before`, a causal pair with no temporal link is learned as BEFORE, unless the
    gold says which links it covers. Otherwise the linker would learn to leave such pairs out,
    where a corpus gives a pair one link at most.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        calibration: list[float],
        reach: int,
        family: str,
        keep_implied: bool | None,
        causes_come_before: bool,
        avoid: str | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, calibration, reach, avoid, skip_types, scorer)
        self.family, self.keep_implied = family, keep_implied
        self.causes_come_before = causes_come_before and family == TEMPORAL

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.links)

    @property
    def label_data(self) -> list[str]:
        return self.schema.links

    def _add_label(self, schema: Schema, label: str, roles: list[str]) -> None:
        if label not in schema.links:
            schema.links.append(label)

    def _gold_links(self, gold: Doc) -> list[Link]:
        covered = Coverage.of(gold)
        links = links_of(covered.drawn(gold._.event_relations))
        temporal = [k for k in links if family_of(k[2]) == self.family or k[2] in self.labels]
        if not self.causes_come_before or "relations" in covered.covers:
            return temporal
        marked = {frozenset(link[:2]) for link in temporal}
        unmarked = (link for link in links if frozenset(link[:2]) not in marked)
        return temporal + [(s, t, BEFORE) for s, t, kind in unmarked if kind == CAUSES]

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        super().learn_labels(schema, examples)
        schema.extra["keep_implied"] = False
        for kind in sorted({k for e in examples for _, _, k in self._gold_links(e.reference)}):
            self._add_label(schema, kind, [])

    def make_items(self, doc: Doc) -> list[PairPassage]:
        return list(self._passages(doc, self.events_of(doc)))

    def gold_items(self, example: Example, lost: Counter[str]) -> list[PairPassage]:
        gold, links = Coverage.of(example.reference), self._gold_links(example.reference)
        if self._is_silent(gold, links):
            return []
        passages = list(self._passages(example.reference, example.reference._.events))
        self._set_targets(passages, links, gold, lost, [SIMULTANEOUS])
        return passages

    def write(self, doc: Doc, results: list[tuple[PairPassage, np.ndarray]]) -> None:
        others = [r for r in doc._.event_relations if r.by != self.name and r.family == self.family]
        held = {frozenset(link[:2]) for link in links_of(others)}
        found = [
            link
            for passage, scores in results
            for link in self._decode(passage, scores)
            if frozenset((link.source.key, link.target.key)) not in held
        ]
        found = self._without_cycles(doc, found, others)
        # A linker that was saved in format 1 has no such entry, and kept them.
        as_trained = self.schema.extra.get("keep_implied", True)
        if found and not (as_trained if self.keep_implied is None else self.keep_implied):
            starts = sorted({event.trigger.start_char for event in self.events_of(doc)})
            index = {event.key: i for i, event in enumerate(doc._.events)}
            links = [(index[s], index[t], kind) for s, t, kind in links_of(found + others)]
            apart = (
                abs(
                    bisect_left(starts, r.source.trigger.start_char)
                    - bisect_left(starts, r.target.trigger.start_char)
                )
                for r in found
            )
            spare = implied(
                links, [i for i, steps in enumerate(apart) if steps > 1], 2 * self.reach
            )
            found = [link for i, link in enumerate(found) if i not in spare]
        replace_relations(doc, self.name, found)

    def _without_cycles(
        self, doc: Doc, found: list[Relation], others: list[Relation]
    ) -> list[Relation]:
        own, fixed = ([link for link in links if link.type == BEFORE] for links in (found, others))
        if not own:
            return found
        index = {event.key: i for i, event in enumerate(doc._.events)}
        edges = np.array(
            [(index[source], index[target]) for source, target, _ in links_of(own + fixed)]
        )
        keep = acyclic(
            edges, np.array([link.score for link in own] + [np.inf] * len(fixed)), len(index)
        )
        kept = [link for link, keeps in zip(own, keep, strict=False) if keeps]
        return kept + [link for link in found if link.type != BEFORE]
