"""`eventx_record_decoder`: a row for each event of a whole document, with no trigger."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import RECORDS, Argument, Record, UnplacedArgument, store
from ..annotations.ownership import replace_records
from ..layers.pointers import Scored
from ..models.records import Reading, Report
from ..models.schema import Schema
from ..shims import module_of
from ..text import TextView, view_of
from .base import EventPipe, default_model, default_scorer, rounded
from .placing import source_offsets


@Language.factory(
    "eventx_record_decoder",
    assigns=["doc._.event_records"],
    default_config={
        "model": default_model("eventx.RecordDecoder.v1"),
        "threshold": 0.55,
        "argument_threshold": 0.45,
        "gate_threshold": 0.1,
        "skip_plain_sentences": 0.6,
        "skip_types": [],
        "scorer": default_scorer("record", "record_single", "record_multi"),
    },
    default_score_weights={"record_f": 1.0, "record_single_f": 0.0, "record_multi_f": 0.0},
)
class RecordDecoder(EventPipe[Report]):
    """A role holds one value, and that value stands in the text, within one sentence.

    `skip_plain_sentences` is the share of sentences with no value and no digit that each pass of
    training leaves out, to save time.
    """

    gold_layer = RECORDS

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        argument_threshold: float,
        gate_threshold: float,
        skip_plain_sentences: float,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.argument_threshold = argument_threshold
        self.gate_threshold, self.skip_plain_sentences = gate_threshold, skip_plain_sentences

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for record in example.reference._.event_records:
                schema.add_roles_of(record.type, record.arguments)
        schema.types = {kind: roles for kind, roles in schema.types.items() if roles}
        keys = key_roles(examples)
        schema.extra["key_roles"] = {t: keys.get(t, roles[0]) for t, roles in schema.types.items()}

    def make_items(self, doc: Doc) -> list[Report]:
        view = view_of(doc)
        texts = [view.read(window) for window in view.windows]
        with torch.no_grad():
            if not texts or module_of(self.model).gate_logit(texts).sigmoid() < self.gate_threshold:
                return []
        return [Report(texts, view.windows)]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Report]:
        gold, view = example.reference, view_of(example.reference)
        records, labels = [], defaultdict(set)
        for record in gold._.event_records:
            if not record.arguments:
                lost["records with no values"] += 1
                continue
            values: dict[str, str | None] = {}
            for argument in record.arguments:
                if argument.role not in self.schema.types.get(record.type, ()):
                    raise self.late_label(f"{record.type}/{argument.role}")
                lost["second values of one role"] += argument.role in values
                text = _folded(view, argument)
                values.setdefault(argument.role, text)
                labels[text].add(self.schema.role_ids[argument.role] + 1)
            records.append((self.schema.type_ids[record.type], values))
        mentions: list[list[Scored]] = [[] for _ in view.windows]
        found = set()
        for start, end in set(_gold_mentions(gold, view, [text for text in labels if text])):
            index = view.window_at(start)
            if start < end <= (window := view.windows[index]).end:
                found.add(text := view.text[start:end])
                span = start - window.start, end - window.start
                mentions[index] += [Scored(label, *span) for label in (0, *labels.get(text, ()))]
        missing = sum(text not in found for _, values in records for text in values.values())
        lost["values that are not in the text, or cross a sentence end"] += missing
        kept = [
            i
            for i, window in enumerate(view.windows)
            if i < 2
            or mentions[i]
            or re.search(r"\d", view.read(window))
            or random.random() >= self.skip_plain_sentences
        ]
        windows = [view.windows[i] for i in kept]
        report = Report(
            [view.read(w) for w in windows], windows, [mentions[i] for i in kept], records
        )
        return [report] if kept else []

    def decode(self, doc: Doc, report: Report, reading: Reading) -> list[Record]:
        """Likely records in text order, without any that is only a part of a likelier one."""
        starts = np.cumsum([0, *map(len, report.texts)])
        holders: dict[object, list[set]] = defaultdict(list)
        records = []
        for kind, score, values in sorted(reading.records, key=lambda record: -record.score):
            values = [value for value in values if value[2] >= self.argument_threshold]
            content = {(kind, role, reading.candidates.entity[m]) for role, m, _ in values}
            if score < self.threshold or not values or self.labels[kind] in self.skip_types:
                continue
            if any(
                content <= other or other <= content
                for value in content
                for other in holders[value]
            ):
                continue
            arguments = []
            for role, mention, sure in values:
                index = reading.candidates.sentence[mention]
                span = Scored(0, *(reading.candidates.spans[mention] - starts[index]))
                offsets = source_offsets(doc, report.windows[index], span)
                label = self.schema.label(self.labels[kind], role)
                arguments.append(
                    Argument(doc, *offsets, role, rounded(sure), self.name, label=label)
                )
            for value in content:
                holders[value].append(content)
            records.append(Record(self.labels[kind], arguments, rounded(score), self.name))
        return sorted(records, key=self._place)

    def _place(self, record: Record) -> tuple[object, ...]:
        starts = {argument.role: argument.start_char or 0 for argument in record.arguments}
        key = self.schema.extra["key_roles"][record.type]
        return starts.get(key, min(starts.values())), record.type, sorted(starts.items())

    def write(self, doc: Doc, results: list[tuple[Report, Reading]]) -> None:
        replace_records(
            doc, self.name, [r for result in results for r in self.decode(doc, *result)]
        )


def key_roles(examples: Sequence[Example]) -> dict[str, str]:
    """For each type, the role with the most distinct values: it best tells records apart."""
    distinct: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        records = example.reference._.event_records
        values = ((r.type, a.role, a.text) for r in records for a in r.arguments if a.end_char)
        for kind, role, _ in dict.fromkeys(values):
            distinct[kind][role] += 1
    return {kind: counts.most_common(1)[0][0] for kind, counts in distinct.items()}


def _folded(view: TextView, value: Argument | UnplacedArgument) -> str | None:
    if isinstance(value, UnplacedArgument):
        return None
    return view.text[slice(*view.to_view(*value.offsets))]


def _gold_mentions(gold: Doc, view: TextView, values: list[str]) -> Iterator[tuple[int, int]]:
    for record in gold._.event_records:
        yield from (view.to_view(*a.offsets) for a in record.arguments if isinstance(a, Argument))
    if store.is_set(gold, store.ENTITIES):
        yield from (view.to_view(start, end) for _, start, end in store.get(gold, store.ENTITIES))
    elif values:
        pattern = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        # The 500股 at the end of 1500股 is no mention of it.
        yield from (m.span() for m in re.finditer(rf"(?!(?<=[\d.])\d)(?:{pattern})", view.text))
