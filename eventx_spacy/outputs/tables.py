"""Spreadsheets: the rows of `rows` as CSV, and as XLSX with further sheets."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import date
from pathlib import Path
from typing import Any

import xlsxwriter

from ..annotations.validate import Json
from ..errors import EventxError
from ..text.tokenizer import replace_surrogates
from .filters import Filter
from .rows import COLUMNS, LINK_COLUMNS, Row, as_date, figure, joined, meta_of, sheets_of
from .tellings import RECORD_TYPES, Happening, told

# Called again for each pass: to find the columns, and then for the rows. Memory stays flat.
Documents = Callable[[], Iterable[Json]]

_ALL = Filter()
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "\t", "\r", "\n")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_EXACT = 2**20, 2**14, 32_767, 10**15
_WIDTHS = {"原句": 60} | dict.fromkeys(["类型", "状态", "币种", "单位", "置信度"], 10)
_CUT = "…[已截断]"
_OWN = ["文档", "事件编号", "置信度"]
# The cells that a filled role gives, where they are not just the one under its heading.
_FILLED = {
    "金额": ("金额", "币种"),
    "数量": ("数量", "单位"),
    "时间": ("时间", "开始日期", "结束日期"),
}


def _columns(documents: Documents) -> list[str]:
    return [*COLUMNS, *{key: None for data in documents() for key in meta_of(data)}]


def write_csv(path: Path, documents: Documents, keep: Filter = _ALL) -> None:
    def as_text(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return "'" * cell.lstrip(" ").startswith(_FORMULA_STARTS) + replace_surrogates(cell)

    columns = _columns(documents)
    # Without the byte order mark, Excel reads Chinese in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, columns))
        for sheets in sheets_of(documents(), keep):
            writer.writerows([as_text(row.get(name)) for name in columns] for row, _ in sheets.rows)


def _own_cells(one: Happening) -> Row:
    """A cell for each of the type's own roles: a number and its unit, a date, or text."""
    by_label, cells = defaultdict(list), dict[str, Any]()
    for said in one.said:
        if said.finer or one.is_record:
            by_label[said.label + "'" * (said.label in _OWN)].append(said)
    for label, values in by_label.items():
        number, unit = figure(values)
        days = {day for said in values for day in said.days or (said.text, None)}
        if number is not None and len(values) == 1:
            cells |= {label: number, f"{label}单位": unit}
        else:
            cells[label] = as_date(*days) if len(days) == 1 else joined(s.text for s in values)
    return cells


class _Sheet:
    """Rows are written as they come. Past Excel's last row, another sheet goes on."""

    def __init__(self, book: xlsxwriter.Workbook, name: str, columns: list[str]) -> None:
        self.book, self.columns = book, columns
        self.name = re.sub(r"[\[\]:*?/\\'\x00-\x1f\ud800-\udfff]", "_", name)[:24]
        self.formats = {
            (is_date, filled): book.add_format(kind | mark)
            for is_date, kind in enumerate([{}, {"num_format": "yyyy-mm-dd"}])
            for filled, mark in enumerate([{}, {"italic": True, "font_color": "#777777"}])
        }
        self._begin()

    def _begin(self) -> None:
        taken = {"history", *(sheet.name.lower() for sheet in self.book.worksheets())}
        name = f"{self.name} {len(taken)}" if self.name.lower() in taken else self.name
        self.sheet, self.count = self.book.add_worksheet(name), 0
        self.sheet.freeze_panes(1, 0)
        bold = self.book.add_format({"bold": True})
        for column, heading in enumerate(self.columns):
            self.sheet.set_column(column, column, _WIDTHS.get(heading, 16))
            self._write(column, heading, bold)

    def _write(self, column: int, cell: Any, style: Any) -> None:
        if isinstance(cell, date) and cell.year >= 1900:
            self.sheet.write_datetime(self.count, column, cell, style)
        elif type(cell) in (int, float) and abs(cell) < _EXCEL_EXACT:
            self.sheet.write_number(self.count, column, cell, style)
        else:
            text = replace_surrogates(str(cell))
            if len(units := text.encode("utf-16-le")) > 2 * _EXCEL_CHARACTERS:
                text = units[: 2 * (_EXCEL_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore")
                text += _CUT
                warnings.warn(
                    f"cells under {self.columns[column][:40]} are too long for Excel. They were "
                    f"cut, and end in {_CUT}. CSV keeps them whole.",
                    stacklevel=1,
                )
            self.sheet.write_string(self.count, column, text, style)

    def add(self, row: Row, filled: Collection[str] = ()) -> None:
        if self.count + 1 == _EXCEL_ROWS:
            self.finish()
            self._begin()
        self.count += 1
        for column, name in enumerate(self.columns):
            if (cell := row.get(name)) is not None:
                self._write(column, cell, self.formats[isinstance(cell, date), name in filled])

    def finish(self) -> None:
        self.sheet.autofilter(0, 0, self.count, len(self.columns) - 1)


def write_xlsx(path: Path, documents: Documents, keep: Filter = _ALL) -> None:
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            _fill(book, documents, keep)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _fill(book: xlsxwriter.Workbook, documents: Documents, keep: Filter) -> None:
    if len(columns := _columns(documents)) > _EXCEL_COLUMNS:
        raise EventxError("the documents' other fields make more columns than Excel has. Use CSV.")
    # Records, and events whose roles are finer than the eight, have a sheet for their type.
    roles: dict[str, Row] = {}
    for one in (one for data in documents() for one in told(data, finer_only=True)):
        if keep.keeps(one.item["type"], None):
            roles.setdefault(one.item["type"], {}).update(dict.fromkeys(_own_cells(one)))
    first = _Sheet(book, "事件", columns)
    own = {
        kind: _Sheet(book, RECORD_TYPES.get(kind, [kind])[0], [*_OWN, *names])
        for kind, names in roles.items()
    }
    links = _Sheet(book, "关系", LINK_COLUMNS)
    for sheets in sheets_of(documents(), keep):
        for row, one in sheets.rows:
            marked = (row["补全"] or "").split("; ")
            first.add(row, [name for role in marked for name in _FILLED.get(role, [role])])
            for part in [one, *one.steps] if one.item["type"] in own else ():
                cells = {"文档": row["文档"], "事件编号": row["事件编号"], "置信度": part.score}
                filled = [said.label for said in part.said if said.filled]
                if keep.is_sure(part.score):
                    own[one.item["type"]].add(cells | _own_cells(part), filled)
        for row in sheets.links:
            links.add(row)
    for sheet in (first, *own.values(), links):
        sheet.finish()
