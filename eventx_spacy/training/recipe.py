"""Train every component that a corpus has labels for, and join them to a base pipeline."""

import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from ..annotations import links
from ..annotations.gold import roles_by_type
from ..annotations.validate import Json
from ..corpora import read_corpus
from ..errors import EventxError
from ..files import write_json_lines
from ..pipeline.base import default_scorer
from ..scoring import FEWEST_TO_SCORE
from .assemble import event_pipes, extend
from .background import Kinship, background, kinship
from .held_out import write_linked
from .loop import train_component
from .plan import CAUSAL, OTHER, RECORDS, TABLE, TEMPORAL, TRIGGERS, Part, parts_for, reaches_across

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

    @cached_property
    def kinship(self) -> Kinship:
        return kinship(self.base, self.documents)

    def _starting_point(self, part: Part, encoder: str | None = None) -> tuple[str, str] | None:
        """Of the base's components of this kind, the one that knows most of the data's labels.

        A head is no use on another kind of encoder, so its kind is given too, or can be asked for.
        """
        roles = roles_by_type(self.documents, "records" if part == RECORDS else "events")
        known = {
            (name, kind): (
                sum(len(roles.get(t, set()) & set(own)) for t, own in pipe.schema.types.items()),
                len(roles.keys() & pipe.schema.types.keys()),
                len(pipe.schema.types),
            )
            for name, factory, pipe in event_pipes(self.base)
            if factory == part.factory and part != OTHER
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
        if part == TABLE and reaches_across(self.documents):
            config["components"][name].setdefault("across_sentences", True)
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
        self._fit_to_corpus(config, part)
        return config

    def _fit_to_corpus(self, config: Config, part: Part) -> None:
        texts = (data["text"] for data in self.documents if data.get(part.layer) is not None)
        tokens = sum(len(text if self.lang == "zh" else text.split()) for text in texts)
        training, size = config["training"], max(tokens // 25, _SMALLEST_BATCH)
        if self.lang == "zh" and part in (TABLE, TRIGGERS, RECORDS):
            others = background(self.documents, part.layer, self.kinship.types)
            write_json_lines(path := self.output / part.name / "background.jsonl", others)
            # The user's texts are repeated until they make up a third.
            added = sum(len(data["text"]) for data in others)
            copies = max(added // (2 * max(tokens, 1)), 1)
            config["paths"]["train"] = [str(self.train)] * copies + [str(path)]
            tokens += added // copies
            size = max(size, 3 * _SMALLEST_BATCH)
        size = min(training["batcher"]["size"], size)
        steps = self.steps or max(self.epochs * tokens // size, _FEWEST_STEPS)
        # A handful of documents would choose the weights by chance.
        is_telling = len(read_corpus(self.dev)) >= FEWEST_TO_SCORE
        training["batcher"]["size"] = size
        training |= {
            "max_steps": steps,
            "eval_frequency": max(steps // 8, 30) if is_telling else steps,
        }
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
        roles, records = self.kinship.roles, set(roles_by_type(self.documents, "records"))
        return extend(self.base, trained, roles, records, keep_base=self.keep_base)
