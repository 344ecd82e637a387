"""One PDF page as printed lines and tables, in reading order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pdfplumber.page import Page
from pdfplumber.table import Table as Ruled

from ..text.folding import is_spaced
from .blocks import Cell, Table, join, spread, tidy

_MOST_EDGES = 10_000  # More is a drawing, and looking for cells in it takes minutes.
_PADDING = 14  # points, on the two sides of a cell together


class Box(NamedTuple):
    """A character, a run of them, or a table."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    table: Table | None = None
    order: int = 0  # in which the characters were drawn

    @property
    def size(self) -> float:
        return 0 if self.table else self.bottom - self.top


@dataclass(slots=True)
class Line:
    box: Box  # with a tab at each wide gap
    column: int  # Lines that share their margins share this.


def _rows(boxes: list[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.size / 2):
        first = rows[-1][0] if rows else None
        if (
            first
            and first.size
            and box.size
            and (
                box.top + box.size / 2 - first.top - first.size / 2
                < 0.6 * max(box.size, first.size)
            )
        ):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def _merge(boxes: list[Box], text: str) -> Box:
    tallest = max(boxes, key=lambda box: box.size)
    return tallest._replace(text=text, left=boxes[0].left, right=max(box.right for box in boxes))


def _runs(row: list[Box]) -> list[Box]:
    """The row, cut at gaps wider than a character."""
    runs: list[tuple[list[Box], list[str]]] = []
    spaced = False
    for box in row:
        if box.text.isspace():
            spaced = True
            continue
        last = runs[-1][0][-1] if runs else None
        gap = (box.left - last.right) / (box.size or 1) if last else 0
        if last and last.text == box.text and box.left - last.left < 0.3 * (box.right - box.left):
            continue  # Bold is faked by printing twice.
        # Punctuation may hang into a gutter, and all but touch the next column.
        if (
            not last
            or gap > 1.1
            or last.text in "，。、；：）”"
            and abs(box.order - last.order) > 20
        ):
            runs.append(([], []))
        elif gap > (0.1 if spaced else 0.15 if is_spaced(max(last.text, box.text)) else 0.8):
            runs[-1][1].append(" ")
        runs[-1][0].append(box)
        runs[-1][1].append(box.text)
        spaced = False
    return [_merge(boxes, "".join(texts)) for boxes, texts in runs]


def _crosses(gutter: float, row: list[Box]) -> bool:
    return any(run.left < gutter < run.right for run in row)


def _is_column(runs: list[Box], gutter: float) -> bool:
    """Prose fills its column up to the gutter. The cells of a table without rules do not."""
    before = [run for run in runs if run.left < gutter]
    full = [r.text for r in before if r.right - r.left > 8 * r.size > gutter - r.right]
    is_prose = any(mark in text for text in full for mark in ("，", "。", ", ", ". "))
    return is_prose and len(full) >= max(3, 0.4 * len(before))


def _columns(rows: list[list[Box]]) -> Iterator[list[list[Box]]]:
    """Rows of runs, as groups of rows in reading order."""
    starts = {int(r.left) - 1 for row in rows for r in row if r.right - r.left > 6 * r.size}
    for gutter in sorted(starts):
        bands = [(key, list(band)) for key, band in groupby(rows, partial(_crosses, gutter))]
        done = 0
        for i, (crosses, band) in enumerate(bands):
            runs = [run for row in band for run in row]
            after = [run for run in runs if run.left >= gutter]
            if crosses or not any(r.left < gutter + 3 * r.size + 2 for r in after):
                continue
            if _is_column(runs, gutter):
                yield from _columns([row for _, rows in bands[done:i] for row in rows])
                yield _rows([run for run in runs if run.left < gutter])
                yield from _columns(_rows(after))
                done = i + 1
        if done:
            yield from _columns([row for _, rows in bands[done:] for row in rows])
            return
    yield rows


def _cell(chars: list[Box], width: float) -> Cell:
    lines = [
        _merge(runs, " ".join(r.text for r in runs)) for runs in map(_runs, _rows(chars)) if runs
    ]
    paragraphs: list[list[str]] = []
    has_room = True
    for line in lines:
        if has_room and not (paragraphs and (line.text[0] in "（(" or line.text[0].isascii())):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
        has_room = line.right - line.left + 2 * line.size + _PADDING < width
    return Cell(tidy(" ".join(map(join, paragraphs))), has_room)


def _take_table(ruled: Ruled, chars: list[Box]) -> tuple[Box, list[Box]]:
    """The table, and the characters that are outside it."""
    xs, ys = (sorted({cell[i] for cell in ruled.cells}) for i in (0, 1))
    owners = {
        (x, y): cell
        for cell in ruled.cells
        for x in range(bisect_left(xs, cell[0]), bisect_left(xs, cell[2]))
        for y in range(bisect_left(ys, cell[1]), bisect_left(ys, cell[3]))
    }
    held: dict[Any, list[Box]] = defaultdict(list)
    left, top, right, bottom = ruled.bbox
    for char in chars:
        x, y = (char.left + char.right) / 2, (char.top + char.bottom) / 2
        place = bisect_right(xs, x) - 1, bisect_right(ys, y) - 1
        held[owners.get(place) if x < right and y < bottom else None].append(char)
    cells: dict[Any, Cell] = {cell: _cell(held[cell], cell[2] - cell[0]) for cell in ruled.cells}
    grid = [
        [cells.get(owners.get((x, y))) or Cell() for x in range(len(xs))] for y in range(len(ys))
    ]
    # Double rules and stray lines leave columns in which no text begins.
    used = [
        x
        for x in range(len(xs))
        if any(row[x].text and (not x or row[x] is not row[x - 1]) for row in grid)
        or all(row[x] is not row[x - 1] for row in grid)
        and ([*xs, right][x + 1] - xs[x]) > _PADDING
    ]
    if len(used) < 2 or not any(cell.text for cell in cells.values()):
        return Box("", left, right, top, top), chars
    table = spread([[(row[x], 1, 1) for x in used] for row in grid])
    return Box("table", left, right, top, bottom, table), held[None]


def _ruled(page: Page) -> list[Ruled]:
    # A shaded area has edges, but they are no rules.
    page = page.filter(
        lambda o: (
            o["object_type"] in ("line", "rect", "curve")
            and (o["stroke"] or min(o["width"], o["height"]) < 3)
        )
    )
    if not 3 < len(page.edges) < _MOST_EDGES:
        return []
    # Many tables have no rule at their sides, so the ends of the other rules stand in.
    sides = {(edge["top"], edge["bottom"]) for edge in page.vertical_edges if edge["height"] > 5}
    ends: dict[int, list[float]] = defaultdict(list)
    for edge in page.horizontal_edges:
        ends[round(edge["top"])] += edge["x0"], edge["x1"]
    closing = [
        {
            "object_type": "line",
            "x0": x,
            "x1": x,
            "top": a,
            "bottom": b,
            "width": 0,
            "height": b - a,
        }
        for a, b in pairwise(sorted(ends))
        if any(top < (a + b) / 2 < bottom for top, bottom in sides)
        for x in (max(min(ends[a]), min(ends[b])), min(max(ends[a]), max(ends[b])))
    ]
    return page.find_tables({"explicit_vertical_lines": closing})


def lines_of(page: Page) -> list[Line]:
    chars, sideways = [], []
    for i, char in enumerate(page.chars):
        a, b = map(abs, char["matrix"][:2])
        text = "\ufffd" if char["text"].startswith("(cid:") else char["text"]
        if b > 5 * a:
            sideways.append(text)
        elif b < 0.2 * a and text:  # What runs aslant is a watermark.
            chars.append(Box(text, char["x0"], char["x1"], char["top"], char["bottom"], order=i))
    tables = []
    for ruled in sorted(_ruled(page), key=lambda table: table.bbox[2] - table.bbox[0]):
        table, chars = _take_table(ruled, chars)
        tables += [table] * bool(table.table)
    rows = [runs for runs in map(_runs, _rows(chars + tables)) if runs]
    if tidy("".join(sideways)):
        rows.append([Box("".join(sideways), 0, 0, page.height / 2, page.height / 2 + 1)])
    return [
        Line(_merge(row, "\t".join(run.text for run in row)), column)
        for column, group in enumerate(_columns(rows))
        for row in group
    ]
