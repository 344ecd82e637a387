"""What the two link components share: pairs of nearby events, and gold links on them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import RELATIONS, Event, Relation
from ..annotations.gold import Coverage
from ..models.pair_features import pair_features
from ..models.pairs import UNKNOWN, PairPassage, nearby_pairs
from ..models.passages import runs
from ..models.schema import Schema
from ..text import view_of
from .base import EventPipe, rounded
from .calibration import Calibration

PassageT = TypeVar("PassageT", bound=PairPassage)
Link = tuple[str, str, str]  # the source's key, the target's key, and the type


def links_of(relations: Iterable[Relation]) -> list[Link]:
    return [(link.source.key, link.target.key, link.type) for link in relations]


class LinkPipe(EventPipe[PassageT]):
    """Links join events that are at most `reach` events apart, and a pair gets one link."""

    gold_layer = RELATIONS
    needs_events = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        calibration: list[float],
        reach: int,
        avoid: str | None,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.calibration, self.reach, self.avoid = Calibration.of(calibration), reach, avoid

    def events_of(self, doc: Doc) -> list[Event]:
        """Without those in sentences that match `avoid`, or in a document with many such."""
        events, view = super().events_of(doc), view_of(doc)
        if not self.avoid:
            return events
        avoided = [bool(re.search(self.avoid, view.read(window))) for window in view.windows]
        if not avoided or sum(avoided) >= max(3, len(avoided) / 4):
            return []
        return [e for e in events if not avoided[view.window_of(*e.trigger.offsets)]]

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for event in example.reference._.events:
                schema.add(event.type)
        schema.extra["pair_features"] = True

    def _passages(self, doc: Doc, events: Sequence[Event]) -> Iterator[PairPassage]:
        view = view_of(doc)
        for run, owned in runs(view, events, self.reach):
            pairs = nearby_pairs(len(run), owned, self.reach)
            targets = np.zeros(len(pairs), dtype=np.int64)
            features = pairs[:, :0]
            if self.schema.extra.get("pair_features"):
                features = pair_features(view, run, pairs)
            yield PairPassage.of(
                view, run, owned, self.schema, pairs=pairs, targets=targets, features=features
            )

    def _is_silent(self, gold: Coverage, links: Sequence[Link]) -> bool:
        """Whether the gold says nothing of the kinds of link that this component learns."""
        return not links and not all(map(gold.link, self.labels))

    def _set_targets(
        self,
        passages: Sequence[PairPassage],
        links: Iterable[Link],
        gold: Coverage,
        lost: Counter[str],
        symmetric: Sequence[str] = (),
    ) -> None:
        wanted: dict[frozenset[str], list[Link]] = defaultdict(list)
        for link in links:
            if link[2] not in self.labels:
                raise self.late_label(link[2])
            wanted[frozenset(link[:2])].append(link)
        for passage in passages:
            passage.targets[:] = 0 if all(map(gold.link, self.labels)) else UNKNOWN
            for i, (first, second) in enumerate(passage.pairs.tolist()):
                keys = passage.events[first].key, passage.events[second].key
                classes = [
                    2 * self.labels.index(kind) + 1 + (source != keys[0] and kind not in symmetric)
                    for source, _, kind in wanted.pop(frozenset(keys), ())
                ]
                if classes:
                    passage.targets[i] = classes[0]
                    lost["links that contradict or add to another on their pair"] += (
                        len(set(classes)) - 1
                    )
        lost[f"links between events more than {self.reach} apart"] += sum(map(len, wanted.values()))

    def _decode(self, passage: PairPassage, scores: Any) -> Iterator[Relation]:
        best, labels = scores[:, 1:].max(1), self.labels
        likely = best >= self.calibration.probability(self.threshold)
        columns = passage.pairs[likely], scores[likely, 1:].argmax(1), best[likely]
        for pair, choice, probability in zip(*(c.tolist() for c in columns), strict=True):
            label, backwards = divmod(choice, 2)
            source, target = passage.events[pair[backwards]], passage.events[pair[1 - backwards]]
            score = self.calibration.score(probability, source, target)
            # Two types on one trigger are two readings of one event.
            if source.trigger != target.trigger and score >= self.threshold:
                yield Relation(labels[label], source, target, rounded(score), self.name)
