"""The files of a folder, and keeping a command's output out of its input."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import EventxError


def files_in(path: Path) -> list[Path]:
    """The file itself, or the folder's files by name: through links, and each once."""
    if not path.exists():
        raise EventxError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    found = sorted(_walk(path, set()), key=lambda file: (file.is_symlink(), file))
    return sorted({os.path.realpath(file): file for file in reversed(found)}.values())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    # Office keeps a lock file under the second kind of name.
    for path in sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$"))):
        if not path.is_dir():
            # A broken link is kept, so that reading it reports the loss.
            yield from [path] if path.is_file() or not path.exists() else ()
        elif path.resolve() not in seen and not _holds_page_parts(path):
            yield from _walk(path, seen)


def _holds_page_parts(folder: Path) -> bool:
    """A browser saves the frames and scripts of a.html in a_files."""
    page = folder.name.removesuffix("_files")
    return page != folder.name and any(
        (folder.parent / f"{page}{suffix}").is_file() for suffix in (".html", ".htm")
    )


def without_outputs(
    files: list[Path], outputs: Sequence[Path], is_own: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """An output among the files to read is refused, unless it is the command's earlier result."""
    there = [output for output in outputs if output.exists()]
    both = [file for file in files if there and file.exists() and any(map(file.samefile, there))]
    for file in both:
        if not is_own(file):
            raise EventxError(f"{file}: this is also an input. Name another --output.")
    return [file for file in files if file not in both]
