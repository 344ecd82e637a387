"""`eventx_trigger_tagger`: events without arguments, from the text alone."""

from collections import Counter
from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..layers.pointers import Scored
from ..models.schema import Schema
from ..models.triggers import Tagged
from ..text import view_of
from .base import default_model, default_scorer
from .finding import FinderPipe
from .placing import triggers_by_window


@Language.factory(
    "eventx_trigger_tagger",
    assigns=["doc._.events"],
    default_config={
        "model": default_model("eventx.TriggerTagger.v1"),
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

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for event in example.reference._.events:
                schema.add(event.type)

    def make_items(self, doc: Doc) -> list[Tagged]:
        view = view_of(doc)
        return [Tagged([view.read(window)], window, []) for window in view.windows]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Tagged]:
        events = example.reference._.events
        self.require_known_types(events)
        items = self.make_items(example.predicted)
        held = triggers_by_window(view_of(example.predicted), events, self.schema.type_ids, lost)
        for item, triggers in zip(items, held, strict=True):
            for span in dict.fromkeys(span for span, _ in triggers):
                if not item.triggers or item.triggers[-1].end <= span.start:
                    item.triggers.append(span)
                elif item.window.owns(item.window.start + span.start):
                    lost["triggers that overlap another or have a second type"] += 1
        return items

    def write(self, doc: Doc, results: list[tuple[Tagged, list[Scored]]]) -> None:
        least = self.least_probability
        found = (
            (item.window, span, ())
            for item, spans in results
            for span in spans
            if span.score >= least and item.window.owns(item.window.start + span.start)
        )
        self.write_events(doc, found)
