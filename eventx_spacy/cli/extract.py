"""`eventx extract`."""

import gc
import json
import shutil
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import IO, Annotated

import typer
from tqdm import tqdm

from ..annotations.validate import Json
from ..documents.fields import Fields
from ..documents.reading import Reader
from ..documents.results import is_extracted
from ..engines.extractor import Chunk, Lines, chunks_of
from ..engines.processes import in_processes
from ..engines.ray import on_ray
from ..engines.resuming import opened, partial_path, skip_done
from ..errors import EventxError, require_arrow
from ..files import json_line, replacing, reserved, write_json_lines
from ..loading import READY
from ..outputs import parquet
from ..outputs.catalogue import catalogue
from ..outputs.filters import Filter
from ..outputs.tables import write_csv, write_xlsx
from .common import Define, Enable, Encoding, Examples, Exclude, GpuId, Model, require_suffix, tell
from .inputs import (
    ByLine,
    DateField,
    Files,
    IdField,
    Inputs,
    MinScore,
    TextField,
    Types,
    extractor_of,
    filter_of,
)

_SHEETS = {".csv": write_csv, ".xlsx": write_xlsx}


class Engine(StrEnum):
    local = "local"
    ray = "ray"


def extract(
    files: Files,
    model: Model = READY,
    output: Annotated[
        Path | None,
        typer.Option(help=".jsonl, .parquet, .csv or .xlsx. By default, standard output."),
    ] = None,
    text_field: TextField = None,
    id_field: IdField = None,
    date_field: DateField = None,
    lines: ByLine = False,
    encoding: Encoding = None,
    types: Types = None,
    min_score: MinScore = 0,
    exclude: Exclude = None,
    enable: Enable = None,
    define: Define = None,
    examples: Examples = None,
    processes: Annotated[
        int | None,
        typer.Option(min=1, help="Workers. By default one or, on Ray, one for each core."),
    ] = None,
    engine: Annotated[Engine, typer.Option(help="What runs the workers.")] = Engine.local,
    address: Annotated[
        str | None,
        typer.Option(help="A Ray cluster to join: HOST:PORT or auto. By default, a new local Ray."),
    ] = None,
    gpu_id: GpuId = -1,
) -> None:
    if address and engine != Engine.ray:
        raise EventxError("--address names a Ray cluster, so it needs --engine ray")
    if gpu_id >= 0 and (engine == Engine.ray or (processes or 1) > 1):
        raise EventxError("--gpu-id works in one process: leave out --processes and --engine")
    keep = filter_of(types, min_score)
    reader = Reader(Fields(text_field, id_field, date_field), lines, encoding)
    inputs = Inputs(files, reader, output, is_extracted)
    require_suffix(output, [".jsonl", ".ndjson", ".jl", *_SHEETS, ".parquet"])
    if output and output.suffix.lower() == ".parquet":
        require_arrow()
    extractor = extractor_of(model, exclude, enable, define, examples, output, gpu_id)

    def run(chunks: Iterator[Chunk]) -> Generator[Lines, None, None]:
        if engine == Engine.ray:
            yield from on_ray(extractor, chunks, processes, address)
        elif processes and processes > 1:
            yield from in_processes(extractor, chunks, processes)
        else:
            yield from map(extractor.lines, chunks)

    def write(chunks: Iterator[Chunk], file: IO[bytes]) -> None:
        with closing(run(chunks)) as results:
            # What is gathered for --output is filtered last, so that any filter can resume it.
            _write(results, file, inputs.report, Filter() if output else keep)

    with reserved(output):
        reader.longest = extractor.nlp.max_length
        keep.require_among(row["type"] for row in catalogue(extractor.nlp))
        chunks = chunks_of(inputs.documents())
        # Otherwise each full collection walks all of torch, and makes a forked worker copy it.
        gc.freeze()
        if output is None:
            write(chunks, sys.stdout.buffer)
        else:
            job = extractor.fingerprint() + b"\0".join(bytes(path.resolve()) for path in files)
            with opened(gathered := partial_path(output, job)) as file:
                try:
                    write(skip_done(file, gathered, chunks, extractor, inputs.report), file)
                    file.close()
                    _publish(gathered, output, keep, failed=bool(inputs.errors))
                except BaseException:
                    if gathered.exists() and gathered.stat().st_size:
                        tell(f"The results so far are in {gathered}. The same command resumes.")
                    raise
    if inputs.errors:
        raise typer.Exit(1)


def _write(
    results: Iterator[Lines], file: IO[bytes], report: Callable[[Exception], None], keep: Filter
) -> None:
    with tqdm(unit=" documents", disable=None) as progress:
        for lines in results:
            with tqdm.external_write_mode() if file.isatty() else nullcontext():
                for line in lines:
                    if isinstance(line, EventxError):
                        report(line)
                    else:
                        file.write(json_line(keep(json.loads(line))) if keep else line)
                file.flush()
            progress.update(len(lines))


def _read(path: Path) -> Iterator[Json]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _publish(gathered: Path, output: Path, keep: Filter, *, failed: bool) -> None:
    """An existing output is replaced only if nothing went wrong."""
    has_results = bool(gathered.stat().st_size)
    if failed and (output.exists() or not has_results):
        tell(f"{output} was left as it was.")
        if has_results:
            tell(f"The results so far are in {gathered}, as JSON Lines.")
            tell(f"To accept them, remove {output} and run the same command again.")
        return
    with replacing(output) as temporary:
        if write_sheet := _SHEETS.get(output.suffix.lower()):
            write_sheet(temporary, partial(_read, gathered), keep)
        elif output.suffix.lower() == ".parquet":
            parquet.write_results(temporary, lambda: map(keep, _read(gathered)))
        elif keep:
            write_json_lines(temporary, map(keep, _read(gathered)))
        else:
            temporary.touch()
            gathered.chmod(temporary.stat().st_mode)
            shutil.move(gathered, temporary)
    gathered.unlink(missing_ok=True)
    if failed:
        tell(f"Wrote {output}, without the documents named above.")
