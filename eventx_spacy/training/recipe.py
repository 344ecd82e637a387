"""Train every component that a corpus has labels for, and join them to a base pipeline."""

import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from ..annotations import links
from ..annotations.validate import Json
from ..corpora import read_corpus
from ..errors import EventxError
from ..pipeline.base import default_scorer
from .assemble import event_pipes, extend
from .held_out import write_linked
from .loop import train_component
from .plan import CAUSAL, OTHER, RECORDS, TABLE, TEMPORAL, Part, parts_for

_FEWEST_STEPS, _SMALLEST_BATCH = 120, 400
# The folder of configs for an encoder, by its architecture or the name of its model.
_ENCODERS = {
    "eventx.CompactEncoder.v1": "compact",
    "compact_encoder": "compact",
    "eventx.SharedEncoder.v1": "shared",
    "shared_encoder": "shared",
}


def named_configs(name: str) -> Path:
    """A folder of the project's configs/, or else of those that come with the package."""
    own = Path("configs") / name
    return own if any(own.glob("*.cfg")) else Path(str(files("eventx_spacy.configs") / name))


@dataclass
class Recipe:
    train: Path
    dev: Path
    output: Path
    configs: Path | None  # None: for each component, those that suit what it starts from
    lang: str = "zh"
    base_name: str | None = None
    base: Language | None = None
    keep_base: bool = True
    epochs: int = 20
    steps: int = 0
    gpu_id: int = -1

    @cached_property
    def documents(self) -> list[Json]:
        return read_corpus(self.train)

    def _types(self, layer: str) -> set[str]:
        return {item["type"] for data in self.documents for item in data.get(layer) or ()}

    def _starting_point(self, part: Part, encoder: str | None = None) -> tuple[str, str] | None:
        """Of the base's components of this kind, the one that knows most of the data's types.

        A head is no use on another kind of encoder, so its kind is given too, or can be asked for.
        """
        types = self._types("records" if part == RECORDS else "events")
        known = {
            (name, kind): len(types & pipe.schema.types.keys())
            for name, factory, pipe in event_pipes(self.base)
            if factory == part.factory
            and part != OTHER
            and not (part == TABLE and pipe.needs_events)
            if (kind := _ENCODERS.get(pipe.model.get_ref("encoder").name))
            and encoder in (None, kind)
        }
        return max(known, key=known.__getitem__, default=None)

    def config(self, part: Part) -> Config:
        folder = self.configs
        if folder is None:
            folder = named_configs((self._starting_point(part) or ("", "compact"))[1])
        path = folder / f"{part.config}.cfg"
        if not path.exists():
            raise EventxError(f"{path}: no such config. Name their folder with --configs.")
        config = load_config(path, interpolate=False)
        (name,) = config["nlp"]["pipeline"]
        config["paths"] |= {"train": str(self.train), "dev": str(self.dev)}
        if self.lang != "zh":
            config["nlp"] |= {"lang": self.lang, "tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}
        if self.base and "syntax" in config["paths"]:
            config["paths"]["syntax"] = self.base_name
        if part == OTHER:
            scorer = default_scorer("other_link")
            config["components"][name] |= {"family": links.OTHER, "scorer": scorer}
            config["training"]["score_weights"] = {"temporal_f": None, "other_link_f": 1.0}
        encoder = config["components"][name]["model"]["encoder"]
        kind = _ENCODERS.get(encoder["@architectures"], "another")
        if kind == "shared" and self.base_name:
            encoder["source"] = self.base_name
        if start := self._starting_point(part, kind):
            settings = config.setdefault("initialize", {}).setdefault("components", {})
            settings.setdefault(name, {})["start_from"] = f"{self.base_name}:{start[0]}"
        self._fit_to_corpus(config["training"], part)
        return config

    def _fit_to_corpus(self, training: dict[str, Any], part: Part) -> None:
        texts = (data["text"] for data in self.documents if data.get(part.layer) is not None)
        tokens = sum(len(text if self.lang == "zh" else text.split()) for text in texts)
        size = min(training["batcher"]["size"], max(tokens // 25, _SMALLEST_BATCH))
        steps = self.steps or max(self.epochs * tokens // size, _FEWEST_STEPS)
        training["batcher"]["size"] = size
        training |= {"max_steps": steps, "eval_frequency": max(steps // 8, 30)}
        training["optimizer"]["learn_rate"]["warmup_steps"] = max(steps // 10, 1)

    def run(self) -> Language:
        parts = parts_for(self.documents)
        if not parts:
            raise EventxError(f"{self.train}: no document has an event or a record to learn from")
        configs = {part: self.config(part) for part in parts}
        trained: dict[Part, Language] = {}
        for part, config in configs.items():
            print(f"Training {part.name} ({part.factory})", file=sys.stderr)
            if (
                part == CAUSAL
                and TEMPORAL in trained
                and sum(map(TEMPORAL.wanted, self.documents)) > 1
            ):
                folder = self.output / "predicted_links"
                config["paths"] |= write_linked(
                    configs[TEMPORAL], trained[TEMPORAL], folder, self.gpu_id
                )
            trained[part] = train_component(config, self.output / part.name, self.gpu_id)
        types = self._types("events"), self._types("records")
        return extend(self.base, trained, *types, keep_base=self.keep_base)
