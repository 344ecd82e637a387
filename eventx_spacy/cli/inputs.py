"""The texts that `extract`, `show` and `render` read. A bad one is reported, and the rest go on."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..defining import read_definitions
from ..documents.decoding import Located
from ..documents.folders import without_outputs
from ..documents.reading import Reader, is_result, readable_in, without_results
from ..engines.extractor import Extractor
from ..errors import EventxError
from ..outputs.filters import Filter, type_names
from .common import tell

Files = Annotated[
    list[Path],
    typer.Argument(
        help="Text, PDF, DOCX, HTML or Markdown; rows of CSV, XLSX, JSON or Parquet; folders; or -."
    ),
]
TextField = Annotated[
    str | None, typer.Option(help="In rows, the text. By default: text, content, 正文 or 内容.")
]
IdField = Annotated[str | None, typer.Option(help="In rows, the id. By default: id.")]
DateField = Annotated[
    str | None, typer.Option(help="In rows, the day of publication. By default: date.")
]
ByLine = Annotated[bool, typer.Option("--lines", help="Read plain text as a document a line.")]
Types = Annotated[
    list[str] | None,
    typer.Option(help="Keep only these types, such as 收购,质押. By default, all."),
]
MinScore = Annotated[
    float, typer.Option(min=0, max=1, help="Keep only events, records and links that score this.")
]


def filter_of(types: list[str] | None, min_score: float) -> Filter:
    if not (names := type_names(types or ())) and types:
        raise EventxError("--types names no type")
    return Filter(names, min_score)


def extractor_of(
    model: str,
    exclude: list[str] | None,
    enable: list[str] | None,
    define: Path | None,
    examples: Path | None,
    output: Path | None = None,
    gpu_id: int = -1,
) -> Extractor:
    if examples and not define:
        raise EventxError("--examples are of the types that --define names, so it needs that too")
    without_outputs([path for path in (define, examples) if path], [output] if output else [])
    definitions = read_definitions(define, examples) if define else None
    return Extractor(model, exclude or (), gpu_id, enable or (), definitions)


class Inputs:
    """`is_own` tells the command's earlier result, which alone its `output` may replace."""

    def __init__(
        self,
        paths: Sequence[Path],
        reader: Reader,
        output: Path | None = None,
        is_own: Callable[[Path], bool] = lambda _: False,
        is_skipped: Callable[[Path], bool] = is_result,
    ) -> None:
        outputs, self.files = [output] if output else [], []
        without_outputs(list(paths), outputs)
        for path in paths:
            found = without_outputs(readable_in(path), outputs, is_own)
            # Beside the files that they were made from, results would tell everything twice.
            only_results = (
                is_skipped is not is_result and path.is_dir() and all(map(is_result, found))
            )
            self.files += without_results(found, path, is_skipped if only_results else is_result)
        self.files = list({file.resolve(): file for file in self.files}.values())
        self.reader, self.output, self.errors, self.has_text = reader, output, 0, False

    def report(self, error: Exception) -> None:
        self.errors += 1
        tell(f"Error: {error}")

    def documents(self) -> Iterator[Located | None]:
        """None comes whenever standard input pauses."""
        ids: set[int] = set()
        repeats = 0
        for row in (row for path in self.files for row in self.reader.rows(path)):
            if isinstance(row, EventxError):
                self.report(row)
                continue
            if row:
                self.has_text |= bool(row.data["text"].strip())
                # A place stands in for a missing id, and cannot repeat.
                if row.data["id"] != row.place:
                    key = hash(repr(row.data["id"]))
                    if key in ids and (repeats := repeats + 1) == 1:
                        first = row.place
                    ids.add(key)
            yield row
        if repeats:
            tell(f"Warning: documents with the id of an earlier one: {repeats:,}, first {first}")
        if not (self.has_text or self.errors) and self.output:
            self.report(EventxError("the input holds no text"))
