"""What all trainable eventx components share: labels, training, batching and saving."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import load_model
from thinc.api import Model, Optimizer

from ..annotations import EVENTS, Event, extensions, is_set
from ..annotations.ownership import claimed_by_others
from ..annotations.schema import LAYERS
from ..batching import by_size
from ..encoders import shared
from ..encoders.reader import Reader
from ..errors import EventxError, GoldWarning
from ..layers.labels import copy_weights
from ..models import bridge, stepping
from ..models.schema import Schema
from ..shims import module_of
from ..text.view import share_view
from .descriptions import read_descriptions
from .streaming import in_batches

FORMAT = 2
_BATCH_CHARACTERS = 6_000  # in training, which keeps every layer's output
_UNLABELLED = "documents with no eventx labels (spacy.Corpus.v1 drops those of any that it splits)"

ItemT = TypeVar("ItemT", bound=bridge.Item)
Labels = list[str] | dict[str, list[str]]


class EventPipe(TrainablePipe, Generic[ItemT]):
    """A component cuts a Doc into items, its network judges each, and it writes the results.

    Subclasses give `learn_labels`, `make_items`, `gold_items` and `write`.
    """

    gold_layer = EVENTS  # examples on which this layer is not set are not annotated: no loss
    needs_events = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        threshold: float,
        skip_types: list[str],
        scorer: Callable | None,
    ) -> None:
        super().__init__(nlp.vocab, model, name)
        extensions.require()
        self.skip_types = set(skip_types)
        self.threshold = threshold
        self.scorer = scorer
        self.schema = Schema()
        shared.join(model.get_ref("encoder"), nlp)

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        """Add the labels of the annotated examples to `schema`."""
        raise NotImplementedError

    def make_items(self, doc: Doc) -> list[ItemT]:
        raise NotImplementedError

    def gold_items(self, example: Example, lost: Counter[str]) -> list[ItemT]:
        """Items with their targets. Gold that they cannot hold is counted in `lost`, by reason."""
        raise NotImplementedError

    def write(self, doc: Doc, results: list[tuple[ItemT, Any]]) -> None:
        raise NotImplementedError

    def is_annotated(self, gold: Doc) -> bool:
        return is_set(gold, self.gold_layer)

    def events_of(self, doc: Doc) -> list[Event]:
        return [event for event in doc._.events if event.type not in self.skip_types]

    def events_to_complete(self, doc: Doc) -> list[Event]:
        """Those that may be given arguments: of a known type, which no other component claims."""
        types = self.schema.types.keys() - claimed_by_others(doc, self.name)
        return [event for event in self.events_of(doc) if event.type in types]

    def require_known_types(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.type not in self.schema.types:
                raise self.late_label(event.type)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.types)

    @property
    def label_data(self) -> Labels:
        return self.schema.types

    def add_label(self, label: str) -> int:
        if not isinstance(label, str):
            raise EventxError(f"{self.name}: a label must be a string, not {label!r}")
        if label in self.labels:
            return 0
        if self.model.shims:
            raise self.late_label(label)
        self._add_label(self.schema, label, [])
        return 1

    def _add_label(self, schema: Schema, label: str, roles: list[str]) -> None:
        schema.add(label, roles)

    def late_label(self, label: str) -> EventxError:
        return EventxError(
            f"{self.name} was initialized without the label {label!r}. Initialize a new component "
            "on all of the data; `start_from` lets it begin from this one's weights."
        )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Labels | None = None,
        start_from: str | None = None,
        types: str | list[str] | None = None,
    ) -> None:
        """Learn the labels, beside any that are given, and build the network.

        `start_from` is `PIPELINE:COMPONENT`: a trained component to take weights from. One of
        another kind gives only its encoder. `types` names JSON Lines files that describe types.
        """
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        before = self.schema
        self.schema = Schema() if self.model.shims else deepcopy(before)
        for label in labels or ():
            self._add_label(self.schema, label, labels[label] if isinstance(labels, dict) else [])
        lost = self.survey(list(get_examples()))
        if not self.labels:
            self.schema = before
            raise EventxError(
                f"{self.name} has no labels to learn: the examples have no {self.gold_layer} for "
                "it. Make them with eventx_spacy.from_dict or the eventx.Corpus.v1 reader."
            )
        if lost:
            counts = "; ".join(f"{count} {reason}" for reason, count in lost.most_common())
            warnings.warn(f"{self.name} cannot learn from {counts}", GoldWarning, stacklevel=2)
        for path in [types] if isinstance(types, str) else types or ():
            self.describe(path)
        self.model.get_ref("encoder").initialize()
        bridge.build(self.model, self.schema)
        if start_from:
            self._take_weights(start_from)
        self._prepare()

    def _prepare(self) -> None:
        """Work out whatever follows from new labels, once the network has its weights."""

    def describe(self, types: str | Path) -> None:
        """Take the names and meanings of this component's types from a JSON Lines file."""
        described = read_descriptions(Path(types))
        self.schema.about |= {k: about for k, about in described.items() if k in self.schema.types}

    def survey(self, examples: Sequence[Example]) -> Counter[str]:
        """Learn the labels of the examples, and count the gold that cannot be represented."""
        annotated = [example for example in examples if self.is_annotated(example.reference)]
        self.learn_labels(self.schema, annotated)
        self.schema = Schema(**asdict(self.schema))
        lost: Counter[str] = Counter()
        if self.gold_layer in LAYERS:
            lost[_UNLABELLED] = sum(_is_bare(example.reference) for example in examples)
        for example in annotated:
            self.gold_items(example, lost)
        return +lost

    def _take_weights(self, start_from: str) -> None:
        pipeline, _, name = start_from.rpartition(":")
        source: Any = load_model(pipeline).get_pipe(name)
        if not hasattr(source, "schema"):
            raise EventxError(
                f"{self.name} cannot start from {start_from}: not an eventx component"
            )
        for old, new in zip(source.model.walk(), self.model.walk(), strict=False):
            if old.name == new.name and new.shims:
                copy_weights(module_of(old), module_of(new))
        self.schema.about = {
            kind: about for kind, about in source.schema.about.items() if kind in self.schema.types
        } | self.schema.about

    def _turn_to(self, docs: list[Doc]) -> None:
        """Make ready for a batch. A shared encoder keeps what it has read of the same one."""
        extensions.require()
        if not self.model.shims:
            raise EventxError(
                f"{self.name} is not trained. Train it, or take a trained one: "
                "nlp.add_pipe(name, source=spacy.load('zh_eventx'))"
            )
        if reader := shared.reader_of(self.model):
            reader.turn_to(docs)

    def predict(self, docs: Iterable[Doc]) -> list[list[tuple[ItemT, Any]]]:
        docs, items = list(docs), []
        self._turn_to(docs)
        for doc in docs:
            if self.needs_events and not is_set(doc, EVENTS):
                raise EventxError(
                    f"{self.name} works on events, and this Doc's events were never set. Put a "
                    "component that finds events before it, or assign doc._.events."
                )
            items.append(self.make_items(doc))
        results = iter(bridge.predict(self.model, [item for found in items for item in found]))
        return [[(item, next(results)) for item in found] for found in items]

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[tuple[ItemT, Any]]]) -> None:
        for doc, results in zip(docs, scores, strict=True):
            self.write(doc, results)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        return in_batches(
            self, lambda d: self.set_annotations(d, self.predict(d)), stream, batch_size
        )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """`drop` is not used: dropout is a setting of the architecture."""
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        self._turn_to([example.predicted for example in examples])
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        annotated = [example for example in examples if self.is_annotated(example.reference)]
        for example in annotated:
            share_view(example.reference, example.predicted)
        items = [item for example in annotated for item in self.gold_items(example, Counter())]
        # A long document is learned a part at a time, so that memory stays bounded.
        for batch in by_size(items, lambda item: item.size, _BATCH_CHARACTERS):
            loss, backprop = self.model.begin_update(batch)
            backprop(len(batch) / len(items))
            losses[self.name] += loss * len(batch) / len(items)
        if items and sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        stepping.finish_update(self.model, sgd)

    def _write_cfg(self) -> Reader | None:
        """Gives the shared encoder, if there is one to save too."""
        self.cfg = {"format": FORMAT, "built": bool(self.model.shims), **asdict(self.schema)}
        if reader := shared.reader_of(self.model):
            self.cfg["encoder"] = reader.digest
        return reader

    def _rebuild(self, cfg: dict[str, Any], encoder: Callable[[str], Path | bytes]) -> None:
        """The network's shape depends on the labels, so they are read before the weights."""
        if cfg.pop("format") > FORMAT:
            raise EventxError(f"{self.name} was saved by a newer eventx_spacy. Upgrade to load it.")
        if digest := cfg.pop("encoder", None):
            shared.restore(self.model.get_ref("encoder"), digest, encoder(digest))
        built = cfg.pop("built")
        self.schema = Schema(**cfg)
        if built:
            bridge.build(self.model, self.schema)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        reader = self._write_cfg()
        parts = srsly.msgpack_loads(super().to_bytes(exclude=exclude))
        return srsly.msgpack_dumps(parts | ({"encoder": reader.to_bytes()} if reader else {}))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        parts = srsly.msgpack_loads(bytes_data)
        self._rebuild(srsly.json_loads(parts["cfg"]), lambda _: parts["encoder"])
        return super().from_bytes(bytes_data, exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        reader = self._write_cfg()
        super().to_disk(path, exclude=exclude)
        if reader:
            shared.save(reader, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._rebuild(srsly.read_json(Path(path) / "cfg"), partial(shared.find, Path(path)))
        return super().from_disk(path, exclude=exclude)


def _is_bare(gold: Doc) -> bool:
    return not any(is_set(gold, layer) for layer in LAYERS)


def default_model(architecture: str, **encoder: Any) -> dict[str, Any]:
    compact = {"@architectures": "eventx.CompactEncoder.v1", **encoder}
    return {"@architectures": architecture, "encoder": compact}


def default_scorer(*measures: str) -> dict[str, Any]:
    return {"@scorers": "eventx.scorer.v1", "measures": list(measures)}


def rounded(score: float) -> float:
    """The last digits of a score depend on the batch, and mean nothing."""
    return round(float(score), 3)
