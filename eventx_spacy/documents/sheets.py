"""Rows of CSV, TSV and XLSX files."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any

from ..errors import EventxError
from .decoding import Located, bounded_lines, require_decoded
from .fields import TEXT_FIELDS, Fields, Row
from .limits import MOST_ROW, require_small_archive

Cells = tuple[str, Sequence[Any]]  # a row's place, and its values

_SEPARATORS = ",\t;|，；"
_ROWS_ABOVE_HEADER = 50
_HEADINGS = ("id", "date", "title", "标题", "编号", "序号", "日期")


class Percent(float):
    """The value of a cell that shows it in hundredths."""


def _is_blank(value: object) -> bool:
    return value is None or not str(value).strip()


def _is_lower_header(row: Sequence[Any], above: Sequence[Any], fields: Fields) -> bool:
    """It names the text too, and has a heading where the text would be."""
    under = "".join(map(str, row[list(above).index(fields.text_in(above)) :][:1])).strip().lower()
    return fields.text_in(row) is not None and under in (*TEXT_FIELDS, *_HEADINGS)


def _under_header(
    rows: Iterator[Cells | EventxError], name: str, fields: Fields, *, ragged: bool
) -> Iterator[Row]:
    """The header is the first row that names the text. With `ragged`, rows may be wider."""
    filled = (r for r in rows if isinstance(r, EventxError) or not all(map(_is_blank, r[1])))
    above: list[Sequence[Any]] = []
    for row in islice(filled, _ROWS_ABOVE_HEADER):
        if isinstance(row, EventxError):
            raise row
        above.append(row[1])
        if fields.text_in(header := row[1]) is not None:
            break
    else:
        if above:
            raise fields.missing(
                name, max(above[:5], key=lambda r: sum(not _is_blank(v) for v in r))
            )
        return
    below = list(islice(filled, 1))
    if below and isinstance(below[0], tuple) and _is_lower_header(below[0][1], header, fields):
        # The row above was a title, or the upper half of the header.
        header = [b if _is_blank(a) else a for a, b in zip_longest(below[0][1], header)]
        below = []
    names: list[str] = []
    for i, cell in enumerate(header, 1):
        own = "" if _is_blank(cell) else str(cell).strip()
        names.append(own if own and own not in names else f"{own or 'column'} {i}")
    unnamed = {n for n, cell in zip(names, header, strict=True) if _is_blank(cell)}
    text = fields.text_in(names)
    for row in chain(below, filled):
        if isinstance(row, EventxError):
            yield row
        elif not ragged and len(row[1]) <= names.index(text):
            yield EventxError(f"{row[0]}: this row ends before its {text!r} cell")
        elif not ragged and not all(map(_is_blank, row[1][len(names) :])):
            yield EventxError(
                f"{row[0]}: {len(row[1])} cells, but the header has {len(names)}. "
                "Put a value that holds the separator in quotes."
            )
        elif list(row[1]) != list(header):
            more = (f"column {i}" for i in range(len(names) + 1, len(row[1]) + 1))
            values = dict.fromkeys(names) | dict(zip(chain(names, more), row[1], strict=False))
            kept = {
                key: value
                for key, value in values.items()
                if (key in names and key not in unnamed) or not _is_blank(value)
            }
            yield Located(row[0], kept | {text: "" if kept[text] is None else str(kept[text])})


def _separator(lines: Sequence[str], fields: Fields) -> str:
    for line in lines:
        for separator in _SEPARATORS:
            cells = [cell.strip(' \r\n"') for cell in line.split(separator)]
            if len(cells) > 1 and fields.text_in(cells) is not None:
                return separator
        # In a file of one column, a comma is part of the text.
        if fields.text_in([line.strip(' \r\n"')]) is not None:
            return "\x1f"
    return max(_SEPARATORS, key="".join(lines[:1]).count)


def _parsed(
    stream: IO[str], name: str, separator: str, quoted: bool
) -> Iterator[Cells | EventxError]:
    stream.seek(0)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    lines = bounded_lines(stream, name)
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    while True:
        # The limit is the whole process's, so it is put back at once.
        first = reader.line_num + 1
        place, limit = f"{name}:{first}", csv.field_size_limit(MOST_ROW)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            lost = f". Lines {first} to {reader.line_num} are not read" * (reader.line_num > first)
            yield EventxError(
                f"{place}: a quote is not closed, or not doubled inside a quoted value{lost}"
            )
            continue
        finally:
            csv.field_size_limit(limit)
        try:
            require_decoded(place, "".join(cells), getattr(stream, "encoding", ""))
        except EventxError as error:
            yield error
        else:
            # ="007" is how people make Excel keep the zeros.
            yield place, [re.sub(r'^="(\d+)"$', r"\1", c) if c[:1] == "=" else c for c in cells]


def _is_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are really several whole rows, which two stray quotes have run together."""
    tabs = [line.count("\t") for line in "\t".join(cells).split("\n")]
    return len(tabs) > 1 < len(cells) and set(tabs) == {len(cells) - 1}


def delimited(stream: IO[str], name: str, fields: Fields) -> Iterator[Row]:
    separator = _separator(
        list(islice(bounded_lines(stream, name), 2 * _ROWS_ABOVE_HEADER)), fields
    )
    # Programs that write tabs often quote nothing, and their texts may begin with a quote.
    quoted = separator not in "\t\x1f" or not any(
        "quote" in str(row).removeprefix(name) if isinstance(row, EventxError) else _is_rows(row[1])
        for row in _parsed(stream, name, separator, True)
    )
    return _under_header(_parsed(stream, name, separator, quoted), name, fields, ragged=False)


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if type(value) in (int, float) and "%" in (cell.number_format or ""):
        return Percent(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    # Excel stores a control character, such as a carriage return, as _x000D_.
    return (
        re.sub("_x(00[01][0-9A-F])_", lambda m: chr(int(m[1], 16)), value)
        if isinstance(value, str)
        else value
    )


def workbook(path: Path, name: str, fields: Fields) -> Iterator[Row]:
    """Every sheet that has the text's column."""
    import openpyxl

    require_small_archive(path)
    passed: list[EventxError] = []
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):
                sheets = openpyxl.load_workbook(
                    file, read_only=True, data_only=True, keep_links=False
                ).worksheets
            found = False
            for sheet in sheets:
                own = f"{name}:{sheet.title}" if len(sheets) > 1 else name
                sheet.reset_dimensions()  # some programs state them wrongly
                cells = ((f"{own}:{i}", list(map(_shown, r))) for i, r in enumerate(sheet.rows, 1))
                try:
                    for row in _under_header(cells, own, fields, ragged=True):
                        found = True
                        yield row
                except EventxError as error:
                    passed.append(error)
    except Exception as error:
        raise EventxError(f"{name}: not an XLSX file, or a damaged one: {error}") from None
    if passed and not found:
        raise passed[0]
    for reason in passed:
        warnings.warn(f"A sheet was skipped: {reason}", stacklevel=2)
