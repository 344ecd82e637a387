"""`eventx train` and `eventx train-component`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from spacy.cli._util import parse_config_overrides
from spacy.language import Language
from spacy.util import load_config

from ..corpora import read_corpus
from ..errors import EventxError
from ..files import replacing
from ..loading import READY, load_pipeline, use_gpu
from ..outputs.catalogue import catalogue
from ..training import loop
from ..training.recipe import Recipe, named_configs
from .common import GpuId, tell

Output = Annotated[
    Path, typer.Option(help="The folder for checkpoints and for `model`, the result.")
]


class BaseTypes(StrEnum):
    keep = "keep"
    drop = "drop"


def train(
    corpus: Annotated[Path, typer.Argument(help="A folder with train.jsonl and dev.jsonl.")],
    output: Output = Path("training"),
    configs: Annotated[
        str, typer.Option(help="auto, compact, shared, transformer, or a folder of your own.")
    ] = "auto",
    base: Annotated[
        str,
        typer.Option(
            help=f"A pipeline to start from and extend; none; or auto: {READY} for Chinese."
        ),
    ] = "auto",
    base_types: Annotated[
        BaseTypes,
        typer.Option(help="Whether the trained pipeline also finds the base's own types."),
    ] = BaseTypes.keep,
    lang: Annotated[
        str, typer.Option(help="A spaCy language code, or auto: zh or else xx.")
    ] = "auto",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the data.")] = 20,
    steps: Annotated[int, typer.Option(min=0, help="Steps a component, in place of --epochs.")] = 0,
    gpu_id: GpuId = -1,
) -> None:
    use_gpu(gpu_id)
    paths = [_split(corpus, name) for name in ("train", "dev")]
    if lang == "auto":
        sample = "".join(data["text"][:200] for data in read_corpus(paths[0]))
        lang = "zh" if len(re.findall("[\u4e00-\u9fff]", sample)) > len(sample) / 5 else "xx"
    name = {"auto": READY if lang == "zh" else None, "none": None}.get(base, base)
    start = load_pipeline(name) if name else None
    folder = None if configs == "auto" else Path(configs)
    if folder and not folder.exists() and named_configs(configs).is_dir():
        folder = named_configs(configs)
    keep = base_types == BaseTypes.keep
    nlp = Recipe(
        paths[0], paths[1], output, folder, lang, name, start, keep, epochs, steps, gpu_id
    ).run()
    _save(nlp, output / "model")
    _describe(nlp, start)


def _split(corpus: Path, name: str) -> Path:
    for path in (corpus / f"{name}.jsonl", corpus / f"{name}.spacy"):
        if path.is_file():
            return path
    raise EventxError(
        f"{corpus}: no {name}.jsonl here. `eventx convert --split 80/10/10` makes one."
    )


def _save(nlp: Language, path: Path) -> None:
    if path.exists() and not (path / "config.cfg").exists():
        raise EventxError(f"{path}: this is not a pipeline, so it was not replaced")
    with replacing(path) as temporary:
        nlp.to_disk(temporary)
    tell(f"Saved {path}: {', '.join(nlp.pipe_names)}")


def _describe(nlp: Language, base: Language | None) -> None:
    """Say which of the base's types now depend on the user's data."""
    old = {(row["kind"], row["type"]) for row in catalogue(base) if row["enabled"]} if base else ()
    for row in catalogue(nlp):
        if (
            (row["kind"], row["type"]) in old
            and base
            and row["component"] not in base.component_names
        ):
            roles = ", ".join(row["roles"])
            tell(f"{row['type']} is now found by `{row['component']}`, with {roles}")


def train_component(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(exists=True, help="A spaCy training config.")],
    output: Output,
    gpu_id: GpuId = -1,
    processes: Annotated[
        int, typer.Option(min=1, help="On a CPU, one for each core is the fastest.")
    ] = 1,
) -> None:
    if gpu_id >= 0 and processes > 1:
        raise EventxError("--gpu-id works in one process: leave out --processes")
    use_gpu(gpu_id)
    settings = load_config(config, parse_config_overrides(list(context.args)), interpolate=False)
    _save(loop.train_component(settings, output, gpu_id, processes), output / "model")
