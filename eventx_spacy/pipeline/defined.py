"""The two components behind `define`. Their types can change with no training."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import CATCH_ALL
from ..annotations.gold import Coverage
from ..annotations.schema import Json
from ..encoders.reader import WordEncoder
from ..encoders.shared import reader_of
from ..errors import EventxError
from ..layers.labels import copy_weights
from ..layers.ragged import Layout
from ..models import bridge
from ..models.judge import Proposed
from ..models.lexicon import Lexicon, Wording, mean_vector
from ..models.schema import Schema
from ..models.status import Trigger
from ..shims import module_of
from ..text import view_of
from .base import EventPipe, default_scorer
from .descriptions import read_descriptions
from .finding import FinderPipe
from .placing import triggers_by_window
from .table_tagger import TableTagger

ROLES = ["Subject", "Object", "Party", "Amount", "Quantity", "Detail", "Time", "Location"]
_SHARED = {"@architectures": "eventx.SharedEncoder.v1"}
_WORDINGS = 6  # of each type, in training


class Definable(EventPipe):
    @property
    def encoder(self) -> WordEncoder:
        if (reader := reader_of(self.model)) is None:
            raise EventxError(f"{self.name} needs the word vectors of eventx.SharedEncoder.v1")
        return reader.network

    def describe(self, types: str | Path) -> None:
        """Types that no example has are taken too, so that `dev` can hold others than `train`."""
        described = read_descriptions(Path(types))
        self.schema = self._with(self.schema.about | described, [])

    def _with(self, types: Mapping[str, Json], taught: list[str]) -> Schema:
        roles = {name: list(about.get("roles", ())) for name, about in types.items()}
        extra = self.schema.extra | {"taught": taught}
        return replace(self.schema, types=roles, about=dict(types), extra=extra)

    def set_types(self, types: Mapping[str, Json], examples: Sequence[Example] = ()) -> None:
        """A type learns from the examples that cover it. An unchanged one keeps what it learned."""
        before, old = self.schema, module_of(self.model)
        kept = [name for name in before.extra["taught"] if types.get(name) is before.about[name]]
        covers = [Coverage.of(example.reference) for example in examples]
        taught = [name for name in types if name in kept or any(c.event(name) for c in covers)]
        self.schema = self._with(types, taught)
        # A new network draws random weights, which must not move the program's own seed.
        with torch.random.fork_rng(devices=[]):
            bridge.build(self.model, self.schema)
        copy_weights(old, module_of(self.model).eval())
        self._prepare()
        self._turn_to([example.predicted for example in examples])
        self._fit([item for example in examples for item in self.gold_items(example, Counter())])

    @torch.no_grad()
    def _fit(self, items: list[bridge.Item]) -> None:
        if texts := [text for item in items for text in item.texts]:
            vectors = self.model.get_ref("encoder").predict(texts)
            layout = Layout([len(text) for text in texts], device=vectors.device)
            module_of(self.model).fit(vectors, layout, items)


@Language.factory(
    "eventx_defined_triggers",
    assigns=["doc._.events"],
    default_config={
        "model": {"@architectures": "eventx.TriggerJudge.v1", "encoder": _SHARED},
        "threshold": 0.4,
        "calibration": [1.0, 0.0],
        "share_triggers_with": [],
        "skip_types": [],
        "scorer": default_scorer("trigger"),
    },
    default_score_weights={"trigger_f": 1.0},
)
class DefinedTriggers(Definable, FinderPipe[Proposed]):
    def _lexicon(self, cues: Callable[[list[str]], list[str]] = list) -> Lexicon:
        about = [(name, self.schema.about.get(name, {})) for name in self.labels]
        wordings = [
            Wording(name, cues(own.get("cues", [])), list(own.get("roles", {}).values()))
            for name, own in about
        ]
        return Lexicon(self.encoder, wordings)

    @cached_property
    def _hidden_lexicons(self) -> list[Lexicon]:
        """Training hides some of each type's cues, and often all, as users will not give them."""

        def some(cues: list[str]) -> list[str]:
            return random.sample(cues, min(len(cues), random.choice([0, 0, 1, 2, 3, 9])))

        return [self._lexicon(some) for _ in range(_WORDINGS)]

    def _prepare(self) -> None:
        self.__dict__.pop("_hidden_lexicons", None)
        if self.labels and self.model.shims:
            self.lexicon = self._lexicon()

    def _rebuild(self, *saved: Any) -> None:
        super()._rebuild(*saved)
        self._prepare()

    def _items(self, doc: Doc, lexicon: Lexicon, types: set[int]) -> dict[int, Proposed]:
        view = view_of(doc)
        texts = [view.read(window) for window in view.windows]
        found = lexicon.propose(texts, types) if texts else ()
        return {i: Proposed([texts[i]], view.windows[i], proposals) for i, proposals in found}

    def make_items(self, doc: Doc) -> list[Proposed]:
        if not self.labels:
            return []
        return list(self._items(doc, self.lexicon, set(range(len(self.labels)))).values())

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Proposed]:
        if not self.model.shims:
            return []
        gold, view = Coverage.of(example.reference), view_of(example.predicted)
        types = {i for i, name in enumerate(self.labels) if gold.event(name) and name != CATCH_ALL}
        is_taught = self.schema.extra["taught"]
        lexicon = self.lexicon if is_taught else random.choice(self._hidden_lexicons)
        items = self._items(example.predicted, lexicon, types)
        events = example.reference._.events
        held = triggers_by_window(view, view.windows, events, self.schema, lost)
        for i, item in items.items():
            item.shift = self.calibration.shift / self.calibration.slope
            item.triggers = [Trigger(s, self.status_id(found[0])) for s, found in held[i].items()]
        return list(items.values())

    def write(self, doc: Doc, results: list[tuple[Proposed, list[Trigger]]]) -> None:
        self.write_triggers(doc, ((item.window, triggers) for item, triggers in results))


@Language.factory(
    "eventx_defined_arguments",
    requires=["doc._.events"],
    assigns=["doc._.events"],
    default_config={
        "model": {"@architectures": "eventx.DescribedTable.v1", "encoder": _SHARED},
        "argument_threshold": 0.35,
        "skip_types": [],
        "skip_roles": {},
        "scorer": default_scorer("argument_any"),
    },
    default_score_weights={"argument_any_f": 1.0},
)
class DefinedArguments(Definable, TableTagger):
    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        argument_threshold: float,
        skip_types: list[str],
        skip_roles: dict[str, list[str]],
        scorer: Callable | None,
    ) -> None:
        super().__init__(
            nlp,
            name,
            model,
            threshold=0.0,
            argument_threshold=argument_threshold,
            calibration=[1.0, 0.0],
            given_triggers=True,
            across_sentences=True,
            exclusive=False,
            share_triggers_with=[],
            skip_types=skip_types,
            skip_roles=skip_roles,
            scorer=scorer,
        )

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        super().learn_labels(schema, examples)
        schema.extra["roles"] = sorted(ROLES)

    @torch.no_grad()
    def _prepare(self) -> None:
        weights = module_of(self.model).types.words.weight.zero_()
        for row, name in zip(weights[1:], self.labels, strict=True):
            labels = (about := self.schema.about.get(name, {})).get("roles", {})
            parts = [[name, *about.get("cues", ())]]
            parts += [[labels[role]] if labels.get(role) else [] for role in self.schema.roles]
            row.copy_(
                torch.as_tensor(np.concatenate([mean_vector(self.encoder, p) for p in parts]))
            )
