"""What the components that find triggers share: scoring and writing their events."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import Argument, Event, Mention
from ..annotations.ownership import claimed_by_others, replace_events
from ..annotations.types import STATUSES, Status
from ..layers.pointers import Scored
from ..models.schema import Schema
from ..models.status import UNJUDGED, Trigger
from ..text import Window
from .base import EventPipe, ItemT, rounded
from .calibration import Calibration
from .placing import source_offsets


class FinderPipe(EventPipe[ItemT]):
    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        calibration: list[float],
        share_triggers_with: list[str],
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.calibration = Calibration.of(calibration)
        self.share_triggers_with = share_triggers_with

    @property
    def least_probability(self) -> float:
        """The threshold, as the network sees it."""
        return self.calibration.probability(self.threshold)

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        events = [event for example in examples for event in example.reference._.events]
        for event in events:
            schema.add(event.type)
        if not self.needs_events:
            given = {event.status for event in events}
            # Those who mark only what is planned or denied mean that the rest has happened.
            if None in given and len(given) > 1 and "happened" not in given:
                schema.extra["unmarked_status"] = "happened"
                given.add("happened")
            schema.statuses = [status for status in STATUSES if status in given]

    def status_id(self, event: Event) -> int:
        status = event.status or self.schema.extra.get("unmarked_status")
        if status is None or self.needs_events:
            return UNJUDGED
        if status not in self.schema.statuses:
            raise self.late_label(status)
        return self.schema.statuses.index(status)

    def write_triggers(self, doc: Doc, results: Iterable[tuple[Window, list[Trigger]]]) -> None:
        least = self.least_probability
        found = (
            (window, span, status, ())
            for window, triggers in results
            for span, status in triggers
            if span.score >= least and window.owns(window.start + span.start)
        )
        self.write_events(doc, found)

    def write_events(
        self, doc: Doc, found: Iterable[tuple[Window, Scored, int, Sequence[Argument]]]
    ) -> None:
        """Each is a window, a trigger in it, the id of a status, and the arguments."""
        skipped = self.skip_types | claimed_by_others(doc, self.name)
        events = [
            Event(
                self.labels[span.label],
                Mention(doc, *source_offsets(doc, window, span)),
                arguments,
                rounded(self.calibration.score(span.score)),
                self.name,
                status=None if status == UNJUDGED else cast(Status, self.schema.statuses[status]),
            )
            for window, span, status, arguments in found
            if self.labels[span.label] not in skipped
        ]
        replace_events(doc, self.name, events, self.share_triggers_with)
