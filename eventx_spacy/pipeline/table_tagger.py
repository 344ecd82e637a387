"""`eventx_table_tagger`: events with their arguments, or the arguments of given triggers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import Argument, Event
from ..annotations.ownership import replace_arguments
from ..layers.pointers import Scored, without_overlaps
from ..models.parse_features import read_parse, tags_in
from ..models.schema import Schema
from ..models.table import Row, Table
from ..text import TextView, Window, view_of
from .base import default_model, default_scorer, rounded
from .finding import FinderPipe
from .placing import in_window, source_offsets, triggers_by_window


@Language.factory(
    "eventx_table_tagger",
    assigns=["doc._.events"],
    default_config={
        "model": default_model("eventx.TableTagger.v1"),
        "threshold": 0.4,
        "argument_threshold": 0.35,
        "calibration": [1.0, 0.0],
        "given_triggers": False,
        "share_triggers_with": [],
        "skip_types": [],
        "scorer": default_scorer("trigger_id", "trigger", "argument"),
    },
    default_score_weights={"trigger_f": 0.5, "argument_f": 0.5},
)
class TableTagger(FinderPipe[Table]):
    """Events of one type on one trigger are merged. Arguments lie in the trigger's sentence."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        argument_threshold: float,
        calibration: list[float],
        given_triggers: bool,
        share_triggers_with: list[str],
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(
            nlp, name, model, threshold, calibration, share_triggers_with, skip_types, scorer
        )
        self.argument_threshold = argument_threshold
        self.needs_events = given_triggers

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for event in example.reference._.events:
                schema.add(event.type, (argument.role for argument in event.stated))
        schema.tags = sorted({tag for example in examples for tag in tags_in(example.predicted)})

    def _blank_tables(self, doc: Doc) -> list[Table]:
        view, parse = view_of(doc), read_parse(doc, self.schema.tags)
        thresholds = self.least_probability, self.argument_threshold
        return [
            Table([view.read(w)], w, parse.cut(w.start, w.end), None, [], thresholds)
            for w in view.windows
        ]

    def _given(self, doc: Doc) -> list[list[tuple[Scored, Event]]]:
        known = (event for event in self.events_of(doc) if event.type in self.schema.types)
        return triggers_by_window(view_of(doc), known, self.schema.type_ids, Counter())

    def make_items(self, doc: Doc) -> list[Table]:
        tables = self._blank_tables(doc)
        if not self.needs_events:
            return tables
        for table, held in zip(tables, self._given(doc), strict=True):
            table.triggers = list(dict.fromkeys(trigger for trigger, _ in held))
            table.rows = [Row(t) for t in table.triggers if table.owns(t)]
        return [table for table in tables if table.rows]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Table]:
        view, events = view_of(example.predicted), example.reference._.events
        self.require_known_types(events)
        tables = self._blank_tables(example.predicted)
        by_window = triggers_by_window(view, events, self.schema.type_ids, lost)
        for table, held in zip(tables, by_window, strict=True):
            merged: dict[Scored, list[Event]] = {}
            for trigger, event in held:
                merged.setdefault(trigger, []).append(event)
            table.learn_triggers = not self.needs_events
            table.triggers = list(merged) if self.needs_events else without_overlaps(merged)
            for trigger in filter(table.owns, merged):
                lost["events that are merged with another of their type and trigger"] += (
                    len(merged[trigger]) - 1
                )
                lost["triggers that overlap another of their type"] += trigger not in table.triggers
                spans = self._gold_arguments(view, table.window, merged[trigger], lost)
                table.rows.append(Row(trigger, spans))
        return [table for table in tables if table.rows or not self.needs_events]

    def _gold_arguments(
        self, view: TextView, window: Window, events: list[Event], lost: Counter[str]
    ) -> list[Scored]:
        spans = []
        for event in events:
            for argument in event.stated:
                if argument.role not in self.schema.types[event.type]:
                    raise self.late_label(f"{event.type}/{argument.role}")
                if span := in_window(view, window, argument, self.schema.role_ids[argument.role]):
                    spans.append(span)
                else:
                    lost["arguments outside their trigger's sentence"] += 1
        kept = without_overlaps(spans)
        lost["arguments that overlap another in their role"] += len(set(spans)) - len(kept)
        return kept

    def _arguments(self, doc: Doc, window: Window, spans: Iterable[Scored]) -> list[Argument]:
        return [
            Argument(
                doc,
                *source_offsets(doc, window, span),
                self.schema.roles[span.label],
                rounded(span.score),
                self.name,
            )
            for span in spans
        ]

    def write(self, doc: Doc, results: list[tuple[Table, list[Row]]]) -> None:
        found = {
            (table.window, row.trigger): self._arguments(doc, table.window, row.arguments)
            for table, rows in results
            for row in rows
        }
        if self.needs_events:
            by_key = {
                event.key: found[window, trigger]
                for window, held in zip(view_of(doc).windows, self._given(doc), strict=True)
                for trigger, event in held
                if (window, trigger) in found
            }
            replace_arguments(doc, self.name, by_key)
        else:
            self.write_events(doc, ((*place, arguments) for place, arguments in found.items()))
