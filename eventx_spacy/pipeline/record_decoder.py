"""`eventx_record_decoder`: a row for each event of a whole document, with no trigger."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import RECORDS, Argument, Record, UnplacedArgument, store
from ..annotations.ownership import replace_records
from ..layers.pointers import Scored
from ..models.records import GoldRecord, Reading, Report
from ..models.records_by_mention import NAME
from ..models.schema import Schema
from ..shims import module_of
from ..text import view_of
from ..text.spelled import SpelledView
from ..text.tables import tables_of
from .base import EventPipe, default_model, default_scorer, rounded
from .calibration import Calibration

Value = tuple[str, int, float]  # a role, a mention and a score
Found = tuple[str, float, list[Value]]  # a type, a score and its values
# Roles that stand together in so many records, and all but never share a value, cannot.
_ENOUGH_RECORDS, _SLIPS = 50, 0.002


@Language.factory(
    "eventx_record_decoder",
    assigns=["doc._.event_records"],
    default_config={
        "model": default_model("eventx.RecordDecoder.v2"),
        "threshold": 0.4,
        "argument_threshold": 0.45,
        "calibration": [1.0, 0.0],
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
        calibration: list[float],
        gate_threshold: float,
        skip_plain_sentences: float,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp, name, model, threshold, skip_types, scorer)
        self.argument_threshold, self.calibration = argument_threshold, Calibration.of(calibration)
        self.gate_threshold, self.skip_plain_sentences = gate_threshold, skip_plain_sentences

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        for example in examples:
            for record in example.reference._.event_records:
                schema.add_roles_of(record.type, record.arguments)
        schema.types = {kind: roles for kind, roles in schema.types.items() if roles}
        keys = key_roles(examples)
        schema.extra["key_roles"] = {t: keys.get(t, roles[0]) for t, roles in schema.types.items()}
        schema.extra["apart"] = _roles_apart(examples)

    def _spelled(self, doc: Doc) -> SpelledView:
        return SpelledView(view_of(doc), tables_of(doc).rows if self.model.name == NAME else [])

    def make_items(self, doc: Doc) -> list[Report]:
        view = (spelled := self._spelled(doc)).view
        texts = [view.read(window) for window in view.windows]
        with torch.no_grad():
            if not texts or module_of(self.model).gate_logit(texts).sigmoid() < self.gate_threshold:
                return []
        return [Report(texts, spelled, view.windows)]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Report]:
        gold, view = example.reference, (spelled := self._spelled(example.reference)).view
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
                text = _folded(spelled, argument)
                values.setdefault(argument.role, text)
                labels[text].add(self.schema.role_ids[argument.role] + 1)
            key = self.schema.extra["key_roles"][record.type]
            places = (
                a.offsets for a in record.arguments if a.role == key and isinstance(a, Argument)
            )
            place = next((spelled.to_view(*offsets)[0] for offsets in places), -1)
            records.append(GoldRecord(self.schema.type_ids[record.type], values, place))
        mentions: list[list[Scored]] = [[] for _ in view.windows]
        found = set()
        for start, end in set(_gold_mentions(gold, spelled, [text for text in labels if text])):
            index = view.window_at(start)
            if start < end <= (window := view.windows[index]).end:
                found.add(text := view.text[start:end])
                span = start - window.start, end - window.start
                mentions[index] += [Scored(label, *span) for label in (0, *labels.get(text, ()))]
        missing = sum(text not in found for record in records for text in record.values.values())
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
            [view.read(w) for w in windows], spelled, windows, [mentions[i] for i in kept], records
        )
        return [report] if kept else []

    def _sure(self, kind: str, values: list[Value], reading: Reading) -> list[Value]:
        """The likely values. Of two roles that training never saw share one, the surer has it."""
        apart = self.schema.extra.get("apart", {}).get(kind, ())
        entity = reading.candidates.entity
        return [
            (role, mention, score)
            for role, mention, score in values
            if score >= self.argument_threshold
            and not any(
                entity[rival] == entity[mention]
                and surer > score
                and sorted((role, other)) in apart
                for other, rival, surer in values
            )
        ]

    def _key(self, record: Found, reading: Reading) -> int | None:
        """The mention that is its key value."""
        kind, _, values = record
        return next(
            (m for role, m, _ in values if role == self.schema.extra["key_roles"][kind]), None
        )

    def _with_keys_apart(self, records: list[Found], reading: Reading) -> list[Found]:
        """A key value has one type and one extent, which its surest record decides.

        A buy-back's shares are not also a holder's purchase, and 800股 is not also 800.
        """
        taken: dict[int, tuple[str, int | None]] = {}
        kept = []
        for record in sorted(records, key=lambda record: -record[1]):
            claim = record[0], self._key(record, reading)
            places = () if claim[1] is None else range(*reading.candidates.spans[claim[1]])
            if all(taken.get(place, claim) == claim for place in places):
                taken |= dict.fromkeys(places, claim)
                kept.append(record)
        return kept

    def decode(self, doc: Doc, report: Report, reading: Reading) -> list[Record]:
        """Likely records in text order. One that a fuller one holds is left out, unless each is a
        row of a table.
        """
        likely = [
            (kind, score, sure)
            for label, probability, values in reading.records
            if (score := self.calibration.score(probability)) >= self.threshold
            and (kind := self.labels[label]) not in self.skip_types
            and (sure := self._sure(kind, values, reading))
        ]
        likely = self._with_keys_apart(likely, reading)
        holders: dict[object, list[tuple[set, int]]] = defaultdict(list)
        records = []
        for kind, score, values in sorted(likely, key=lambda record: (-len(record[2]), -record[1])):
            content = {(kind, role, reading.candidates.entity[m]) for role, m, _ in values}
            key = self._key((kind, score, values), reading)
            row = 0 if key is None else report.spelled.row[reading.places[key]]
            others = min((holders[value] for value in content), key=len)
            if any(content <= other and (row == held or not row * held) for other, held in others):
                continue
            for value in content:
                holders[value].append((content, row))
            arguments = []
            for role, mention, own in values:
                start, end = reading.candidates.spans[mention]
                place = reading.places[mention]
                offsets = report.spelled.to_source(place, place + end - start)
                label = self.schema.label(kind, role)
                arguments.append(
                    Argument(doc, *offsets, role, rounded(own), self.name, label=label)
                )
            records.append(Record(kind, arguments, rounded(score), self.name))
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


def _roles_apart(examples: Sequence[Example]) -> dict[str, list[list[str]]]:
    shared: dict[tuple[str, ...], list[bool]] = defaultdict(list)
    for record in (record for example in examples for record in example.reference._.event_records):
        for one, other in combinations(sorted(record.arguments, key=lambda a: a.role), 2):
            shared[record.type, one.role, other.role].append(one.text == other.text)
    apart = defaultdict(list)
    for (kind, *roles), same in shared.items():
        if len(same) >= _ENOUGH_RECORDS and sum(same) <= _SLIPS * len(same):
            apart[kind].append(roles)
    return dict(apart)


def _folded(spelled: SpelledView, value: Argument | UnplacedArgument) -> str | None:
    if isinstance(value, UnplacedArgument):
        return None
    return spelled.view.text[slice(*spelled.to_view(*value.offsets))]


def _gold_mentions(gold: Doc, spelled: SpelledView, values: list[str]) -> Iterator[tuple[int, int]]:
    for record in gold._.event_records:
        yield from (
            spelled.to_view(*a.offsets) for a in record.arguments if isinstance(a, Argument)
        )
    if store.is_set(gold, store.ENTITIES):
        yield from (
            spelled.to_view(start, end) for _, start, end in store.get(gold, store.ENTITIES)
        )
    elif values:
        pattern = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        # The 500股 at the end of 1,500股 is no mention of it, and nor is the 45 of 45.6.
        whole = rf"(?!(?<=[\d.])\d|(?<=\d,)\d{{3}})(?:{pattern})(?!(?<=\d)(?:[.,]?\d|%))"
        spans = (match.span() for match in re.finditer(whole, spelled.view.text))
        yield from (span for span in spans if spelled.is_written(*span))
