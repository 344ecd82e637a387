"""`eventx_trigger_tagger`: events without arguments, from the text alone."""

from collections import Counter

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.gold import Coverage
from ..models.status import Trigger
from ..models.triggers import Tagged
from ..text import view_of
from .base import default_model, default_scorer
from .finding import FinderPipe
from .placing import triggers_by_window


@Language.factory(
    "eventx_trigger_tagger",
    assigns=["doc._.events"],
    default_config={
        "model": default_model("eventx.TriggerTagger.v2"),
        "threshold": 0.25,
        "calibration": [1.0, 0.0],
        "share_triggers_with": [],
        "skip_types": [],
        "scorer": default_scorer("trigger_id", "trigger"),
    },
    default_score_weights={"trigger_id_f": 0.5, "trigger_f": 0.5},
)
class TriggerTagger(FinderPipe[Tagged]):
    """A character has one tag, so triggers cannot overlap, and each has one type."""

    def make_items(self, doc: Doc) -> list[Tagged]:
        view = view_of(doc)
        return [Tagged([view.read(window)], window) for window in view.windows]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Tagged]:
        view, gold = view_of(example.predicted), Coverage.of(example.reference)
        events = gold.drawn(example.reference._.events)
        self.require_known_types(events)
        items = self.make_items(example.predicted)
        unknown = ~np.array(list(map(gold.event, self.labels)), dtype=bool)
        by_window = triggers_by_window(view, view.windows, events, self.schema, lost)
        for item, held in zip(items, by_window, strict=True):
            item.unknown = unknown
            for span, (event, *_) in held.items():
                if not item.triggers or item.triggers[-1].span.end <= span.start:
                    item.triggers.append(Trigger(span, self.status_id(event)))
                elif item.window.owns(item.window.start + span.start):
                    lost["triggers that overlap another or have a second type"] += 1
        return items

    def write(self, doc: Doc, results: list[tuple[Tagged, list[Trigger]]]) -> None:
        self.write_triggers(doc, ((item.window, triggers) for item, triggers in results))
