"""Tables in a text: lines whose cells are set apart by tabs, bars or spaces."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from .view import text_of

_LINE = re.compile(r"[^\r\n]+")
_RULE = re.compile(r"[\s|｜│:+=─━┌┬┐├┼┤└┴┘-]*")
_BAR = re.compile("[|｜│]")
# A number or a date, and little else. A heading may hold a year.
_FIGURE = re.compile(
    r"(?!.*(比例|数量|股数|金额|股本|日期|[)）]$))\D{0,4}\d[\d\W年月日至到万亿股元人民币/]*"
)
_UNIT = re.compile(r"[单單]位\s*[:：]")
_WIDE = r"\s\s+|\u3000"
# A space that is not inside a date, before a unit, or between Latin words.
_SINGLE = (
    r"(?!(?<=\d) [年月日万股元]\W?(?:\d|\s|$|股|元)|(?<=[年月]) \d+ [月日]|(?<=[A-Za-z]) [A-Za-z]) "
)
_TOTAL = re.compile(r"[合总總小共]\s*[计計]")


class _Span(NamedTuple):
    start: int
    end: int
    text: str


class Cell(NamedTuple):
    start: int
    end: int
    heading: str  # its column's, or its label where the table runs down the page
    note: str  # a line such as 单位：万股, above the table


class Row(NamedTuple):
    """A line of a table. A row of headings has no cells; an empty first cell is the one above."""

    start: int
    end: int
    cells: list[Cell]
    labelled: bool  # whether it holds labels and values, and is no row under headings


class Tables:
    def __init__(self, text: str) -> None:
        self.rows = [row for lines, note in _tables(text) for row in _rows(lines, note)]
        self._cells = sorted({cell for row in self.rows for cell in row.cells})

    def cell_at(self, offset: int) -> Cell | None:
        i = bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1
        return self._cells[i] if i >= 0 and offset < self._cells[i].end else None


_found: WeakKeyDictionary[Doc, Tables] = WeakKeyDictionary()


def tables_of(doc: Doc) -> Tables:
    if doc not in _found:
        _found[doc] = Tables(text_of(doc))
    return _found[doc]


class _Line(NamedTuple):
    whole: _Span
    kind: str  # what sets its cells apart, or "" for prose
    cells: list[_Span]


def _split(line: _Span) -> _Line:
    text = line.text
    if "\t" in text.lstrip():
        kind, gap = "tab", "\t"
    elif len(_BAR.findall(text)) > 1 or (_BAR.search(text) and "。" not in text):
        kind, gap = "bar", _BAR.pattern
    elif "。" in text or "，" in text[-1:] or not re.search(r"\S\s+\S", text):
        return _Line(line, "", [])
    else:
        kind, gap = "space", _WIDE if re.search(rf"\S(?:{_WIDE})\S", text) else _SINGLE
    edges = [0, *(i for match in re.finditer(gap, text) for i in match.span()), len(text)]
    cells = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        value = text[start:end].strip()
        start = line.start + text.index(value, start)
        cells.append(_Span(start, start + len(value), value))
    if kind == "bar":
        cells = cells[not cells[0].text : len(cells) - (not cells[-1].text)]
    elif kind == "space":
        cells = [cell for cell in cells if cell.text]
    return _Line(line, kind if len(cells) > 1 else "", cells)


def _tables(text: str) -> Iterator[tuple[list[_Line], str]]:
    spans = (_Span(*match.span(), match[0]) for match in _LINE.finditer(text))
    lines = (_split(span) for span in spans if not _RULE.fullmatch(span.text))
    above: list[_Line] = []
    for kind, found in groupby(lines, lambda line: line.kind):
        run = list(found)
        # Spaces are common in prose too: there, a table begins with a line of headings or a label.
        while kind == "space" and run and not _begins_table(run):
            above, run = [*above[-1:], run[0]], run[1:]
        if kind and len(run) > 1 and any(map(_figures, run)):
            yield run, _note(above, run)
        above = [*above, *run[-2:]][-2:]


def _note(above: list[_Line], table: list[_Line]) -> str:
    """The unit may be the table's own first row, and a line with the currency may come between."""
    between = bool(above) and re.match(r"\s*[币幣][种種]", above[-1].whole.text) is not None
    near = (line.whole.text.strip() for line in (table[0], *above[-1 - between :]))
    return next(filter(_UNIT.search, near), "")


def _figures(line: _Line) -> int:
    return sum(bool(_FIGURE.fullmatch(cell.text)) for cell in line.cells)


def _begins_table(run: list[_Line]) -> bool:
    first, *others = run[:3]
    width = len(first.cells)
    if not others or any(
        re.search("[，；]|[：:].", cell.text) for cell in first.cells[: 1 + (width > 2) * width]
    ):
        return False
    if width == 2:
        return all(len(line.cells) == 2 for line in others) and not _FIGURE.fullmatch(
            first.cells[0].text
        )
    return (
        not _figures(first) and bool(_figures(others[0])) and abs(len(others[0].cells) - width) <= 1
    )


def _is_heading(lines: list[_Line], i: int, under_headings: bool) -> bool:
    filled = [cell.text for cell in lines[i].cells if cell.text]
    below = lines[i + 1 : i + 4]
    if _figures(lines[i]) or not any(map(_figures, below)) or len(filled) < 2:
        return False
    if len(filled) > 2:
        # Among rows of values, one with no figure is headings only if it is mostly full.
        return not under_headings or 2 * len(filled) > len(lines[i].cells)
    # Of two columns, the first row is headings if all below are of one sort.
    return (
        not i
        and all(map(_figures, lines[1:]))
        and bool(re.search("[股数量价额期]", filled[1]))
        and not re.search("公司|集团|控股", filled[1])
    )


def _rows(lines: list[_Line], note: str) -> Iterator[Row]:
    headings: list[str] = []
    above: list[Cell | None] = []
    for i, line in enumerate(lines):
        cells, filled = line.cells, [cell for cell in line.cells if cell.text]
        if _is_heading(lines, i, bool(above)):
            upper = headings if not above and len(headings) == len(cells) else [""] * len(cells)
            headings = [u if u == c.text else u + c.text for u, c in zip(upper, cells, strict=True)]
            above = []
            yield Row(line.whole.start, line.whole.end, [], False)
            continue
        if len(filled) == 1 and not _figures(line):
            headings = []
        if not headings:
            # A label and its value, perhaps several times over.
            pairs = (
                zip(filled[::2], filled[1::2], strict=True)
                if not len(filled) % 2
                else ((filled[0], cell) for cell in filled[1:] or filled)
            )
            own = [Cell(v.start, v.end, label.text * (label is not v), note) for label, v in pairs]
            yield Row(line.whole.start, line.whole.end, own, True)
            continue
        is_total = bool(filled and _TOTAL.match(filled[0].text))
        # With spaces, an empty cell leaves no trace. It is most often the first.
        missing = max(len(headings) - len(cells), 0) * (line.kind == "space" and not is_total)
        names = (headings + [""] * len(cells))[missing:]
        row = [None] * missing + [
            Cell(cell.start, cell.end, name, note) if cell.text else None
            for cell, name in zip(cells, names, strict=False)
        ]
        for column, cell in enumerate(above if not is_total else ()):
            if column >= len(row) or row[column]:
                break
            row[column] = cell
        above = row
        yield Row(line.whole.start, line.whole.end, [cell for cell in row if cell], False)
