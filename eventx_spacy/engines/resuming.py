"""The file beside `--output` in which results gather, and from which an interrupted run goes on."""

import hashlib
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
from typing import IO

from ..annotations.validate import Json
from ..errors import EventxError
from .extractor import Chunk, Extractor, as_input


def partial_path(output: Path, job: bytes) -> Path:
    """Another `job`, such as another model's, never takes up or replaces these results."""
    return output.with_name(f"{output.name}.{hashlib.sha256(job).hexdigest()[:8]}.partial")


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file, made if need be. It is removed if it stays empty."""

    def privately(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)

    try:
        with open(path, "r+b", opener=privately) as file:
            yield file
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()


def skip_done(
    file: IO[bytes],
    path: Path,
    chunks: Iterator[Chunk],
    extractor: Extractor,
    report: Callable[[Exception], None],
) -> Iterator[Chunk]:
    """The chunks whose results the file lacks. It is cut back to the whole chunks before them."""
    done = 0
    for chunk in chunks:
        start = file.tell()
        if (failures := _read_past(file, path, chunk, extractor)) is None:
            file.seek(start)
            chunks = chain([chunk], chunks)
            break
        done += len(chunk)
        for failure in failures:
            report(failure)
    else:
        _set_aside(file, path)
    file.truncate()
    if done:
        print(f"Resuming after {done:,} documents.", file=sys.stderr)
    return chunks


def _read_past(
    file: IO[bytes], path: Path, chunk: Chunk, extractor: Extractor
) -> list[EventxError] | None:
    """The failures among the chunk's documents, or None if the file lacks some of its results."""
    start, failures = file.tell(), []
    for located in chunk:
        if not (line := file.readline()).endswith(b"\n"):
            return None
        if _answers(line, located.data):
            continue
        # A document has no line if it failed, and then it fails again; or if it is new.
        if not isinstance(again := extractor.lines([located])[0], EventxError):
            file.seek(start)
            _set_aside(file, path)
            return None
        failures.append(again)
        file.seek(-len(line), os.SEEK_CUR)
    return failures


def _answers(line: bytes, data: Json) -> bool:
    try:
        return json.dumps(as_input(json.loads(line))) == json.dumps(data)
    except (ValueError, KeyError, TypeError):
        return False


def _set_aside(file: IO[bytes], path: Path) -> None:
    """The rest may be all that is left of a text that came through a pipe."""
    start = file.tell()
    if start < os.fstat(file.fileno()).st_size:
        with NamedTemporaryFile(
            dir=path.parent, prefix=f"{path.stem}.", suffix=".old", delete=False
        ) as aside:
            copyfileobj(file, aside)
        warnings.warn(
            f"earlier results that no longer follow the input were moved to {aside.name}",
            stacklevel=2,
        )
    file.seek(start)
