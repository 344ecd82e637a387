"""Options and output that several commands share."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..errors import EventxError

Model = Annotated[str, typer.Option(help="An installed pipeline's name, or a pipeline's folder.")]
Encoding = Annotated[
    str | None, typer.Option(help="Needed only for text that is not UTF-8, UTF-16 or GB18030.")
]
Exclude = Annotated[
    list[str] | None, typer.Option(help="A component to leave out. May be given several times.")
]
Enable = Annotated[
    list[str] | None, typer.Option(help="A disabled component to run too, such as finance_events.")
]
Define = Annotated[
    Path | None, typer.Option(help="A YAML or JSON Lines file of your own types, to find too.")
]
Examples = Annotated[
    Path | None, typer.Option(help="Labelled texts for --define: a sheet, or JSON Lines.")
]
GpuId = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


def require_suffix(output: Path | None, suffixes: Sequence[str]) -> None:
    if output and output.exists() and not output.is_file():
        raise EventxError(f"{output}: --output must be a file")
    if output and output.suffix.lower() not in suffixes:
        raise EventxError(f"{output}: --output must end in {' or '.join(suffixes)}")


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
