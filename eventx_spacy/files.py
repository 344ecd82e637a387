"""Write files and folders so that a failed run leaves what was there."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from .errors import EventxError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".eventx-") as folder:
        temporary = Path(folder) / path.name
        yield temporary
        if path.exists():
            if not (path.is_dir() if temporary.is_dir() else path.is_file()):
                raise EventxError(f"{path}: something of another kind has this name already")
            shutil.copymode(path, temporary)
            if path.is_dir():
                path.rename(Path(folder) / f"{path.name}.old")
        temporary.replace(path)


@contextmanager
def reserved(output: Path | None) -> Iterator[None]:
    """Hold an output's name. Of two jobs that write it at once, one's work would be lost."""
    if output is None:
        yield
        return
    path = output.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise EventxError(f"{output}: a job that writes this is already running") from None
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def contents_digest(path: Path) -> bytes:
    """Changes whenever the file does, or a file of the folder. Compiled Python does not count."""
    digest = hashlib.sha256()
    for inner in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if inner.is_file() and inner.suffix != ".pyc":
            with inner.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def json_line(data: dict[str, Any]) -> bytes:
    # An id may hold half a surrogate pair, which only a JSON escape can carry.
    return (json.dumps(data, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def write_json_lines(path: Path, documents: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.writelines(map(json_line, documents))
