"""Options and output that several commands share."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import spacy
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from spacy.language import Language

from ..errors import EventxError

READY = "zh_eventx"

Model = Annotated[str, typer.Option(help="An installed pipeline's name, or a pipeline's folder.")]
Encoding = Annotated[
    str | None, typer.Option(help="Needed only for text that is not UTF-8, UTF-16 or GB18030.")
]
Exclude = Annotated[
    list[str] | None, typer.Option(help="A component to leave out. May be given several times.")
]
GpuId = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


def load_pipeline(name: str, exclude: Sequence[str] | None = None) -> Language:
    if not (spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()):
        hint = " In the checkout, run: pip install . ./pipelines/zh_eventx" if name == READY else ""
        raise EventxError(f"{name}: no installed pipeline or pipeline folder has this name.{hint}")
    try:
        nlp = spacy.load(name)
    except Exception as error:
        raise EventxError(f"{name}: this pipeline cannot be loaded: {error}") from None
    for component in exclude or ():
        if component not in nlp.pipe_names:
            raise EventxError(f"{name} has no {component!r}. It has {', '.join(nlp.pipe_names)}.")
        nlp.remove_pipe(component)
    return nlp


def use_gpu(gpu_id: int) -> None:
    if gpu_id < 0:
        return
    try:
        import torch

        torch.cuda.get_device_name(gpu_id)
        spacy.require_gpu(gpu_id)
    except (AssertionError, RuntimeError, ValueError):
        raise EventxError(
            f"GPU {gpu_id} cannot be used. It needs an NVIDIA driver, a CUDA build of torch "
            "(https://pytorch.org/get-started) and CuPy (pip install cupy-cuda12x). "
            "To use the CPU, set gpu_id to -1."
        ) from None


def refuse_overwriting(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.exists() and any(p.exists() and output.samefile(p) for p in inputs):
        raise EventxError(f"{output}: this is also an input. Name another --output.")


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def plain(value: object) -> Text:
    """Text that neither Rich nor the terminal takes as an instruction."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", str(value)))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        table.add_column(plain(column), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    if table.row_count:
        console = Console(width=None if sys.stdout.isatty() else 160)
        if title:
            console.print(plain(title), style="bold")
        console.print(table)
