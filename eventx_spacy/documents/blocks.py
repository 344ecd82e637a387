"""Paragraphs and tables, whatever file they came from, and the one text that they make."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..errors import EventxError
from ..text.folding import fold, is_spaced
from ..text.lines import paragraph_ends
from .limits import MOST_BYTES, MOST_CELLS, MOST_DEPTH

TOO_DEEP = f"nested deeper than the limit of {MOST_DEPTH}"
ENDED = re.compile(r"[。！？!?][”’」』）)]*$")
ITEM = re.compile(
    r"[（(]?[\d一二三四五六七八九十]{1,3}([、）)]|[.．](?!\d))|[•●■◆①-⑳]|第.{1,4}[章节条] "
)

_FIGURE = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?%?")
_UNSEEN = re.compile("[\0-\x08\xad\u200b\u2060\ufeff\ud800-\udfff]")


class Article(NamedTuple):
    text: str
    date: str | None = None  # YYYY-MM-DD


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands at every place that it covers."""

    text: str = ""
    has_room: bool = False  # after its last printed line, so no page break cut it


Table = list[list[Cell]]
Block = str | Table


class Whole(str):
    """A heading or a list's item, which is never one printed line of a paragraph."""

    __slots__ = ()


class Refusal(Exception):
    """Why a file cannot be read, from code that does not know the file's name."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn every failure into an error that names the file."""
    try:
        yield
    except (EventxError, Warning):
        raise
    except Refusal as error:
        raise EventxError(f"{name}: {error}") from None
    except RecursionError:
        raise EventxError(f"{name}: {TOO_DEEP}") from None
    except MemoryError:
        raise EventxError(f"{name}: too large for the memory that is free") from None
    except Exception as error:  # Parsers raise anything at all on a broken file.
        cause = getattr(error, "strerror", None) or "damaged, or cut short"
        raise EventxError(f"{name}: {cause}") from error


def tidy(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def set_off(text: str, *, raised: bool = False, struck: bool = False) -> str:
    """A footnote's number, or a figure that is struck out, must not run into the one beside it."""
    if raised and re.fullmatch(r"[\d,，\s]*\d\s*", text):
        return f"[{text.strip()}]"
    return f" {text} " if struck and re.search(r"\d", text) else text


def _two_figures(one: str, other: str) -> bool:
    return all(map(_FIGURE.fullmatch, (one, other))) and not _FIGURE.fullmatch(one + other)


def _seam(before: str, after: str) -> str:
    one, other = before[-1], after[0]
    if not (is_spaced(one) and is_spaced(other)) or one in "-/([“‘—" or other in "-/.,;:%)]”’—":
        return ""
    if one.isalpha() or other.isalpha():
        return "" if one == "." and other.islower() else " "
    return " " * _two_figures(before, after)


def join(lines: Iterable[str]) -> str:
    """Printed lines as one, with a space only between words of a script that has spaces."""
    kept = [line for line in map(tidy, lines) if line]
    return "".join(kept[:1] + [_seam(one, other) + other for one, other in pairwise(kept)])


def wraps(lines: list[str]) -> list[bool]:
    """Whether each tidy line runs on into the next, going by the text alone."""
    source = "\n".join(lines)
    ends = set(paragraph_ends(source, fold(source)))
    stops = accumulate(len(line) + 1 for line in lines)
    return [
        bool(line) and ends.isdisjoint(range(stop - len(line), stop))
        for line, stop in zip(lines, stops, strict=True)
    ]


def join_where(blocks: Iterable[Block], runs_on: Iterable[bool]) -> Iterator[Block]:
    held: list[str] = []
    for block, more in zip(blocks, runs_on, strict=True):
        if not isinstance(block, str):
            yield block
            continue
        held.append(block)
        if not more:
            yield join(held)
            held = []


def unwrap(lines: Iterable[str]) -> list[Block]:
    """The paragraphs of lines whose breaks may or may not be meant."""
    kept = [tidy(line) for line in lines]
    return list(filter(None, join_where(kept, wraps(kept)) if len(kept) > 1 else kept))


def mend_printed(blocks: list[Block]) -> list[Block]:
    """Converters make a paragraph of each printed line. Elsewhere a paragraph's end is meant."""
    lines = [block if type(block) is str else "" for block in blocks]
    runs_on = wraps(lines)
    cut = sum(more and not ENDED.search(line) for line, more in zip(lines, runs_on, strict=True))
    is_printed = 3 * cut >= max(sum(map(bool, lines)), 4) and any("。" in line for line in lines)
    return list(join_where(blocks, runs_on)) if is_printed else blocks


def spread(rows: list[list[tuple[Cell, int, int]]]) -> Table:
    """The grid of cells that each span some rows and columns."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    width = 0
    for y, row in enumerate(rows):
        x = 0
        for cell, height, length in row:
            while x in grid[y]:
                x += 1
            width = max(width, x + length)
            if width * len(rows) > MOST_CELLS:
                raise Refusal(f"has a table past the limit of {MOST_CELLS:,} cells")
            for places in grid[y : y + height]:
                places.update(dict.fromkeys(range(x, x + length), cell))
            x += length
    return [[places.get(x) or Cell() for x in range(width)] for places in grid if places]


def _has_figures(row: list[Cell]) -> bool:
    return any(_FIGURE.fullmatch(c.text) and not re.fullmatch(r"20\d\d", c.text) for c in row)


def _is_rest(above: list[Cell], row: list[Cell]) -> bool:
    filled = [(one, other) for one, other in zip(above, row, strict=True) if other.text]
    if len(filled) == 1 and not row[0].text and not _has_figures(row):
        return True
    return len(filled) < sum(bool(cell.text) for cell in above) and all(
        one.text and not one.has_room and not _two_figures(one.text, other.text)
        for one, other in filled
    )


def continue_table(table: Table, rest: Table, *, across_pages: bool = False) -> bool:
    """Add `rest` to the table if it is the same one, cut in two."""
    if len(table[0]) != len(rest[0]):
        return False
    repeated = 0
    for row, other in zip(table, rest, strict=False):
        if [c.text for c in row] != [c.text for c in other] or _has_figures(row):
            break
        repeated += 1
    if not (repeated or across_pages or _has_figures(rest[0])):
        return False
    rest = rest[repeated:]
    if rest and across_pages and _is_rest(table[-1], rest[0]):
        same = dict(zip(rest[0], table[-1], strict=True))
        for other_half, cell in same.items():
            cell.text = join([cell.text, other_half.text])
        rest = [[same.get(cell, cell) for cell in row] for row in rest[1:]]
    elif rest and across_pages and not rest[0][0].text:
        # A merged cell has its value on the first page only.
        rest = [[table[-1][0] if c is rest[0][0] else c for c in row] for row in rest]
    table += rest
    return True


def _rows(table: Table) -> Iterator[str]:
    if sum(len(cell.text) for row in table for cell in row) > MOST_BYTES:
        raise Refusal(f"has a table past the limit of {MOST_BYTES:,} characters")
    above: list[Cell] = []
    is_heading = True
    for row in table:
        if row[0] is row[-1]:  # a title or a note, which heads no column
            repeats = False
        else:
            # Headings go on while the row above has cells that reach down, or that this divides.
            goes_on = not above or len(set(above)) < len(above) or not set(above).isdisjoint(row)
            repeats = is_heading = is_heading and goes_on and not _has_figures(row)
            above = row
        texts = [
            c.text if repeats or not x or c is not row[x - 1] else "" for x, c in enumerate(row)
        ]
        if any(texts):
            yield "\t".join(map(tidy, texts))


def to_text(blocks: Iterable[Block]) -> str:
    """A paragraph is a line, a table is lines of cells between tabs, and blank lines part them."""
    whole: list[Block] = []
    for block in filter(None, blocks):
        last = whole[-1] if whole else ""
        if isinstance(last, str) or isinstance(block, str) or not continue_table(last, block):
            whole.append(block)
    parts = (tidy(block) if isinstance(block, str) else "\n".join(_rows(block)) for block in whole)
    return "\n\n".join(filter(None, parts))


def cell_of(blocks: Iterable[Block]) -> Cell:
    return Cell(tidy(to_text(blocks)))
