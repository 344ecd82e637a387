"""Temporal links for the causal tagger to learn from, by linkers that have not seen the text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from thinc.api import Config

from ..annotations import from_dict, to_dict
from ..annotations.links import TEMPORAL, family_of
from ..annotations.validate import Json
from ..corpora import read_corpus
from ..files import write_json_lines
from .loop import train_component


def with_predicted_links(linker: Language, documents: Sequence[Json]) -> Iterator[Json]:
    """The documents with the linker's temporal links in place of gold."""
    for data in documents:
        if data.get("relations") is None or data.get("events") is None:
            yield data
            continue
        others = [link for link in data["relations"] if family_of(link["type"]) != TEMPORAL]
        yield to_dict(linker(from_dict(linker, data | {"relations": others})))


def cross_predict(
    config: Config, documents: Sequence[Json], output: Path, *, folds: int = 2, gpu_id: int = -1
) -> list[Json]:
    """Each fold is linked by a linker trained on the others. The order is kept."""
    linked = list(documents)
    has_links = [i for i, data in enumerate(documents) if data.get("relations")]
    fold_of = {i: place % folds for place, i in enumerate(has_links)}
    for fold in range(folds):
        own = [i for i in range(len(documents)) if fold_of.get(i, i % folds) == fold]
        folder = output / f"fold{fold}"
        others = sorted(set(range(len(documents))) - set(own))
        write_json_lines(folder / "train.jsonl", (documents[i] for i in others))
        part = config.copy()
        part["paths"]["train"] = str(folder / "train.jsonl")
        part["training"]["max_steps"] = max(
            config["training"]["max_steps"] * (folds - 1) // folds, 1
        )
        # Only the last step is judged, so `dev` has no say in these links.
        part["training"]["eval_frequency"] = part["training"]["max_steps"]
        linker = train_component(part, folder, gpu_id)
        for i, data in zip(
            own, with_predicted_links(linker, [documents[i] for i in own]), strict=True
        ):
            linked[i] = data
    return linked


def write_linked(
    config: Config, linker: Language, output: Path, gpu_id: int = -1
) -> dict[str, str]:
    """The linker config's corpora with predicted links. `linker` was trained on all of `train`."""
    train, dev = (read_corpus(config["paths"][split]) for split in ("train", "dev"))
    paths = {split: output / f"{split}.jsonl" for split in ("train", "dev")}
    write_json_lines(paths["train"], cross_predict(config, train, output, gpu_id=gpu_id))
    write_json_lines(paths["dev"], with_predicted_links(linker, dev))
    return {split: str(path) for split, path in paths.items()}
