"""`eventx_table_tagger`: events with their arguments, or the arguments of given triggers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import Argument, Event, store
from ..annotations.gold import Coverage
from ..annotations.ownership import claim_types, replace_arguments
from ..layers.pointers import Scored, without_overlaps
from ..models.parse_features import read_parse, tags_in
from ..models.schema import Schema
from ..models.table import Row, Table
from ..text import TextView, view_of
from .base import default_model, default_scorer, rounded
from .finding import FinderPipe
from .placing import in_window, source_offsets, stretches, triggers_by_window
from .respectively import share_out

Held = dict[Scored, list[Event]]  # the events on each trigger of a table
_TWO_NUMBERS = re.compile(r"([\d.,]+%?) ([\d.,]+[^\d :]{0,4})")


@Language.factory(
    "eventx_table_tagger",
    assigns=["doc._.events"],
    default_config={
        "model": default_model("eventx.TableTagger.v1"),
        "threshold": 0.4,
        "argument_threshold": 0.35,
        "calibration": [1.0, 0.0],
        "given_triggers": False,
        "across_sentences": False,
        "exclusive": False,
        "share_triggers_with": [],
        "skip_types": [],
        "skip_roles": {},
        "scorer": default_scorer("trigger_id", "trigger", "argument"),
    },
    default_score_weights={"trigger_f": 0.5, "argument_f": 0.5},
)
class TableTagger(FinderPipe[Table]):
    """Arguments lie in the trigger's sentence or, with `across_sentences`, in one beside it.

    It then also learns the filled arguments that are so near.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        argument_threshold: float,
        calibration: list[float],
        given_triggers: bool,
        across_sentences: bool,
        exclusive: bool,
        share_triggers_with: list[str],
        skip_types: list[str],
        skip_roles: dict[str, list[str]],
        scorer: Callable | None,
    ) -> None:
        super().__init__(
            nlp, name, model, threshold, calibration, share_triggers_with, skip_types, scorer
        )
        self.argument_threshold, self.across_sentences = argument_threshold, across_sentences
        self.needs_events, self.exclusive, self.skip_roles = given_triggers, exclusive, skip_roles

    def _learned(self, event: Event) -> Sequence[Argument]:
        return event.arguments if self.across_sentences else event.stated

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        super().learn_labels(schema, examples)
        for example in examples:
            events = example.reference._.events
            for event in events:
                schema.add_roles_of(event.type, self._learned(event))
            if len({(event.type, event.trigger) for event in events}) < len(events):
                schema.extra["several"] = True
        schema.tags = sorted({tag for example in examples for tag in tags_in(example.predicted)})

    def _tables(
        self, doc: Doc, events: Sequence[Event], lost: Counter[str]
    ) -> list[tuple[Table, Held]]:
        """Tables with no rows yet. With given triggers, only those that have some."""
        if self.needs_events and not events:
            return []
        view, parse = view_of(doc), read_parse(doc, self.schema.tags)
        wanted: Iterable[int] = range(len(view.windows))
        if self.needs_events:
            wanted = (view.window_of(*event.trigger.offsets) for event in events)
        thresholds = self.least_probability, self.argument_threshold
        tables = [
            Table(texts, window, parse.cut(window.start, window.end), None, [], thresholds)
            for window, texts in stretches(view, wanted, self.across_sentences)
        ]
        held = triggers_by_window(view, [t.window for t in tables], events, self.schema, lost)
        return list(zip(tables, held, strict=True))

    def _given(self, doc: Doc) -> list[Event]:
        return self.events_to_complete(doc) if self.needs_events else []

    def make_items(self, doc: Doc) -> list[Table]:
        tables = self._tables(doc, self._given(doc), Counter())
        if not self.needs_events:
            return [table for table, _ in tables]
        for table, held in tables:
            table.triggers, table.rows = list(held), [Row(t) for t in held if table.owns(t)]
        return [table for table, _ in tables if table.rows]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Table]:
        view, events = view_of(example.predicted), example.reference._.events
        self.require_known_types(events)
        gold, tables = Coverage.of(example.reference), self._tables(example.predicted, events, lost)
        types = None if self.needs_events else np.array(list(map(gold.event, self.labels)))
        for table, held in tables:
            spans = [span._replace(score=gold.target(found[0])) for span, found in held.items()]
            table.triggers = spans if self.needs_events else without_overlaps(spans)
            table.types = types
            for span, found in zip(spans, held.values(), strict=True):
                if table.owns(span):
                    lost["triggers that overlap another of their type"] += (
                        span not in table.triggers
                    )
                    table.rows.append(self._gold_row(view, table, span, found, gold, lost))
        return [table for table, _ in tables if table.rows or not self.needs_events]

    def _gold_row(
        self,
        view: TextView,
        table: Table,
        trigger: Scored,
        events: list[Event],
        gold: Coverage,
        lost: Counter[str],
    ) -> Row:
        kind, (first, end) = events[0].type, table.extent(trigger)
        by_event: list[set[Scored]] = [set() for _ in events]
        for event, spans in zip(events, by_event, strict=True):
            for argument in self._learned(event):
                if argument.role not in self.schema.types[kind]:
                    raise self.late_label(f"{kind}/{argument.role}")
                span = in_window(view, table.window, argument, self.schema.role_ids[argument.role])
                if span and first <= span.start and span.end <= end:
                    spans.add(span._replace(score=gold.target(argument)))
                elif argument.lender_key is None:
                    where = "too far from" if self.across_sentences else "outside"
                    lost[f"arguments {where} their trigger's sentence"] += 1
        merged = sorted(set().union(*by_event))
        surest = {span[:3]: span for span in merged}.values()
        kept = list(surest) if gold.soft else without_overlaps(merged)
        lost["arguments that overlap another in their role"] += len(surest) - len(kept)
        several = len(events) > 1 and {*map(frozenset, share_out(kept))} == {
            *map(frozenset, by_event)
        }
        if not several:
            lost["events that are merged with another of their type and trigger"] += len(events) - 1
        stated = {self.schema.roles[span.label] for span in kept}
        roles = [
            role in self.schema.types[kind] and (role in stated or gold.role(kind, role))
            for role in self.schema.roles
        ]
        return Row(trigger, kept, self.status_id(events[0]), several, roles)

    def _arguments(self, doc: Doc, table: Table, row: Row) -> list[list[Argument]]:
        """Those of each event that the row tells."""

        def argument(span: Scored) -> Argument:
            role, offsets = self.schema.roles[span.label], source_offsets(doc, table.window, span)
            label = self.schema.label(self.labels[row.trigger.label], role)
            return Argument(doc, *offsets, role, rounded(span.score), self.name, label=label)

        text = view_of(doc).read(table.window)
        skipped = self.skip_roles.get(self.labels[row.trigger.label], ())
        spans = [
            _one_number(text, s) for s in row.arguments if self.schema.roles[s.label] not in skipped
        ]
        shares = share_out(spans) if row.several else [spans]
        return [list(map(argument, spans)) for spans in shares]

    def write(self, doc: Doc, results: list[tuple[Table, list[Row]]]) -> None:
        if self.needs_events:
            self._write_arguments(doc, results)
        else:
            found = (
                (table.window, row.trigger, row.status, arguments)
                for table, rows in results
                for row in rows
                for arguments in self._arguments(doc, table, row)
            )
            self.write_events(doc, found)
            if self.exclusive:
                claim_types(doc, self.name, self.schema.types.keys() - self.skip_types)
        if self.across_sentences:
            _mark_fills(doc, self.name)

    def _write_arguments(self, doc: Doc, results: list[tuple[Table, list[Row]]]) -> None:
        windows = [table.window for table, _ in results]
        given = triggers_by_window(view_of(doc), windows, self._given(doc), self.schema, Counter())
        by_key, added = {}, []
        for (table, rows), held in zip(results, given, strict=True):
            for row in rows:
                events, shares = held[row.trigger], self._arguments(doc, table, row)
                more = [
                    replace(events[0], arguments=(), key=f"{events[0].key}/{i}")
                    for i in range(len(events), len(shares))
                ]
                added += more
                for i, event in enumerate(events + more):
                    by_key[event.key] = shares[min(i, len(shares) - 1)]
        if added:
            store.write_events(doc, [*doc._.events, *added])
        replace_arguments(doc, self.name, by_key)


def _one_number(text: str, span: Scored) -> Scored:
    """Two numbers with a space between them are two. The one with a unit, or the first, is kept."""
    if not (match := _TWO_NUMBERS.fullmatch(text, span.start, span.end)):
        return span
    start, end = match.span(2 if match[1][-1].isdigit() and not match[2][-1].isdigit() else 1)
    return span._replace(start=start, end=end)


def _mark_fills(doc: Doc, by: str) -> None:
    """An argument in another sentence is filled from an event that states it there, if one does."""
    view, events = view_of(doc), doc._.events
    if len(view.sentences) < 2:
        return
    stating: dict[tuple[int, int], str] = {}
    far: dict[str, set[Argument]] = defaultdict(set)
    for event in events:
        home = view.sentence_of(*event.trigger.offsets)
        for argument in event.stated:
            if view.sentence_of(*argument.offsets) == home:
                stating.setdefault(argument.offsets, event.key)
            elif argument.by == by:
                far[event.key].add(argument)
    if far:
        marked = {
            event.key: [
                replace(a, lender_key=stating.get(a.offsets)) if a in far[event.key] else a
                for a in event.arguments
                if a.by == by
            ]
            for event in events
        }
        replace_arguments(doc, by, marked)
