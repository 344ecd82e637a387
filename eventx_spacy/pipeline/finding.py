"""What the two components that find triggers share: scoring and writing their events."""

from collections.abc import Callable, Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from ..annotations import Argument, Event, Mention
from ..annotations.ownership import replace_events
from ..layers.pointers import Scored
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

    def write_events(
        self, doc: Doc, found: Iterable[tuple[Window, Scored, Sequence[Argument]]]
    ) -> None:
        events = [
            Event(
                self.labels[span.label],
                Mention(doc, *source_offsets(doc, window, span)),
                arguments,
                rounded(self.calibration.score(span.score)),
                self.name,
            )
            for window, span, arguments in found
            if self.labels[span.label] not in self.skip_types
        ]
        replace_events(doc, self.name, events, self.share_triggers_with)
