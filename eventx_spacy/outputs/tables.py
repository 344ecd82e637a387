"""Spreadsheets: a row for each record or event, and a column for each role."""

import csv
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import xlsxwriter

from ..annotations.validate import Json
from ..documents.results import SHEET_COLUMNS
from ..text.tokenizer import replace_surrogates
from .shown import shown_json

# Called twice: once to find the columns, and once for the rows. Memory stays flat.
Documents = Callable[[], Iterable[Json]]
Cell = str | float

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "\t", "\r", "\n")
_EXCEL_ROWS = 1_048_576


def _items(data: Json) -> Iterator[tuple[str, Json]]:
    yield from (("record", item) for item in data.get("records") or ())
    yield from (("event", item) for item in shown_json(data))


def by_role(values: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One cell for each role, from (role, text) pairs."""
    found: dict[str, list[str]] = {}
    for role, text in values:
        found.setdefault(role, []).append(text)
    return {role: "; ".join(texts) for role, texts in found.items()}


def _cells(item: Json) -> dict[str, str]:
    return by_role((argument["role"], argument["text"]) for argument in item["arguments"])


def _rows(documents: Documents) -> Iterator[list[Cell]]:
    roles = {
        role: None for data in documents() for _, item in _items(data) for role in _cells(item)
    }
    yield [*SHEET_COLUMNS, *roles, "status"]
    for data in documents():
        id_ = replace_surrogates(str(data.get("id", "")))
        for kind, item in _items(data):
            trigger, values = item.get("trigger", {}).get("text", ""), _cells(item)
            head = [id_, kind, item["type"], trigger, item.get("score", "")]
            yield [*head, *(values.get(role, "") for role in roles), item.get("status", "")]


def write_csv(path: Path, documents: Documents) -> None:
    def as_text(cell: Cell) -> Cell:
        risky = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
        return f"'{cell}" if risky else cell

    # Without the byte order mark, Excel reads Chinese in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(as_text, row) for row in _rows(documents))


def write_xlsx(path: Path, documents: Documents) -> None:
    try:
        _write_book(path, _rows(documents))
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _write_book(path: Path, rows: Iterator[list[Cell]]) -> None:
    header = next(rows)
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        bold = book.add_format({"bold": True})

        def new_sheet() -> xlsxwriter.worksheet.Worksheet:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header) - 1, 18)
            for column, name in enumerate(header):
                sheet.write_string(0, column, name, bold)
            return sheet

        sheet, number = new_sheet(), 0
        for row in rows:
            if (number := number + 1) == _EXCEL_ROWS:
                sheet, number = new_sheet(), 1
            for column, cell in enumerate(row):
                if cell != "":
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(number, column, cell)
