"""`eventx extract`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Annotated

import typer
from tqdm import tqdm

from ..annotations import to_dict
from ..annotations.validate import Json
from ..errors import EventxError
from ..files import json_line, replacing
from ..rendering.tables import TABLE_WRITERS
from .common import READY, Encoding, Exclude, GpuId, Model, load_pipeline, tell, use_gpu
from .inputs import Inputs


def extract(
    files: Annotated[
        list[Path],
        typer.Argument(
            help=".txt (a document a file), .jsonl (id, text), folders, or - for stdin."
        ),
    ],
    model: Model = READY,
    output: Annotated[
        Path | None, typer.Option(help=".jsonl, .csv or .xlsx. By default, standard output.")
    ] = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    gpu_id: GpuId = -1,
) -> None:
    """Find events, links and records, and write them as JSON Lines or a spreadsheet."""
    inputs = Inputs(files, encoding, output)
    if output and output.exists() and not output.is_file():
        raise EventxError(f"{output}: --output must be a file")
    use_gpu(gpu_id)
    results = map(to_dict, inputs.docs(load_pipeline(model, exclude)))
    if output is None:
        _write(results, sys.stdout.buffer)
    else:
        _write_file(results, output, inputs)
    if inputs.errors:
        raise typer.Exit(1)


def _write(results: Iterable[Json], file: IO[bytes]) -> None:
    for data in tqdm(results, unit=" documents", disable=None):
        with tqdm.external_write_mode() if file.isatty() else nullcontext():
            file.write(json_line(data))
            file.flush()


def _read(path: Path) -> Iterator[Json]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _write_file(results: Iterable[Json], output: Path, inputs: Inputs) -> None:
    """Results gather beside the output, and replace an existing one only if nothing went wrong."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(
        dir=output.parent, prefix=f"{output.name}.", suffix=".partial", delete=False
    ) as file:
        gathered = Path(file.name)
        try:
            _write(results, file)
        except BaseException:
            _keep(gathered)
            raise
    if inputs.errors and (output.exists() or not gathered.stat().st_size):
        tell(f"{output} was left as it was.")
        _keep(gathered)
        return
    with replacing(output) as temporary:
        if write_table := TABLE_WRITERS.get(output.suffix.lower()):
            write_table(temporary, partial(_read, gathered))
        else:
            temporary.touch()
            gathered.chmod(temporary.stat().st_mode)
            gathered.replace(temporary)
    gathered.unlink(missing_ok=True)


def _keep(gathered: Path) -> None:
    if gathered.stat().st_size:
        tell(f"The results so far are in {gathered}, as JSON Lines.")
    else:
        gathered.unlink()
