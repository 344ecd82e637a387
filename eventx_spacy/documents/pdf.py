"""PDF with a text layer: its lines and pages made back into paragraphs and tables."""

import logging
import mmap
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice, pairwise
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import LITERALS_FLATE_DECODE, PDFStream, stream_value
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from .blocks import (
    ENDED,
    ITEM,
    Article,
    Block,
    Cell,
    Refusal,
    continue_table,
    join_where,
    reading,
    tidy,
    to_text,
    wraps,
)
from .limits import MOST_BYTES, MOST_PAGES
from .pdf_layout import Box, Line, lines_of

# Without a handler, their remarks on harmless flaws go to standard error.
for _library in ("pdfminer", "pdfplumber"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

_PAGE_NUMBER = re.compile(
    r"[-—–·]?(第|page)?(\d{1,3}(-\d{1,3}){0,3}|[ivx]{1,5})页?([,，/]?(共|of|/)\d+页?)?[-—–·]?", re.I
)
_CHUNK = 1 << 14


class _Sheet(NamedTuple):
    lines: list[Line]
    width: float
    height: float


class _Placed(NamedTuple):
    box: Box
    column: tuple[int, int]  # the page, and the column in it
    left: float
    right: float
    is_margin: bool  # whether `right` is known to be the margin, and not just the longest line
    length: int  # of a full line, if lines were cut by counting characters; or else 0
    leading: float


def _require_small_streams(path: Path) -> None:
    """pdfminer unpacks a stream whole. Pictures are never unpacked, so they do not count."""
    size = 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.rfind(b"%%EOF") < 0:
            raise Refusal("damaged, or cut short")
        for start in [match.end() for match in re.finditer(rb"(?<!end)stream\r?\n", data)]:
            if re.search(
                rb"/Subtype\s*/Image", data[max(start - 500, 0) : start].split(b"endobj")[-1]
            ):
                continue
            stream = zlib.decompressobj()
            with suppress(zlib.error):
                while not stream.eof and start < len(data) and size <= MOST_BYTES:
                    size += len(stream.decompress(data[start : (start := start + _CHUNK)]))
    if size > MOST_BYTES:
        raise Refusal(f"unpacks to more than the limit of {MOST_BYTES:,} bytes")


def _is_damaged(page: PDFPage) -> bool:
    """pdfminer passes over what it cannot unpack, and the page would lose its text unnoticed."""
    for stream in map(stream_value, page.contents):
        filters = [name for name, _ in stream.get_filters()]
        if stream.rawdata and filters and filters[-1] in LITERALS_FLATE_DECODE:
            packed = PDFStream({"Filter": filters[:-1]}, stream.rawdata, stream.decipher)
            packed.objid, packed.genno = stream.objid, stream.genno
            try:
                zlib.decompressobj().decompress(packed.get_data())
            except zlib.error:
                return True
    return False


def _is_unread(page: Page, lines: list[Line]) -> bool:
    """A scan may carry a typed head or number, and a font may not say what its glyphs mean."""
    chars = [char["text"] for char in page.chars if char["text"].strip()]
    covered = sum(image["width"] * image["height"] for image in page.images)
    if 10 * sum(text.startswith("(cid:") for text in chars) > len(chars):
        return True
    if not lines:
        return bool(covered) or len(page.curves) > 100
    return len(chars) < 60 and covered > 0.4 * page.width * page.height


def _sheets(path: Path) -> list[_Sheet]:
    sheets, unread = [], []
    with path.open("rb") as file:
        try:
            pdf = pdfplumber.open(file)
        except PdfminerException as error:
            if isinstance(error.args[0], PDFEncryptionError):
                raise Refusal("has a password; save a copy without it") from None
            raise
        pdf.doc.caching = False  # or every page's unpacked content is held to the end
        if next(islice(PDFPage.create_pages(pdf.doc), MOST_PAGES, None), None):
            raise Refusal(f"has more than the limit of {MOST_PAGES:,} pages")
        for number, source in enumerate(PDFPage.create_pages(pdf.doc), 1):
            if _is_damaged(source):
                warnings.warn(f"{path}: page {number} is damaged, and may lack text", stacklevel=3)
            page = Page(pdf, source, number)
            lines = lines_of(page)
            if _is_unread(page, lines):
                unread.append(number)
            sheets.append(_Sheet(lines, page.width, page.height))
            page.close()
    if not sheets:
        raise Refusal("damaged: it has no pages")
    if len(unread) == len(sheets) or not any(sheet.lines for sheet in sheets):
        raise Refusal("has no text layer that can be read; if it is scanned, run OCR on it first")
    if unread:
        pages = ", ".join(map(str, unread))
        warnings.warn(f"{path}: scanned, or no text layer to read, on page {pages}", stacklevel=3)
    return sheets


def _leading(boxes: list[Box]) -> float:
    gaps = sorted(
        b.top - a.bottom for a, b in pairwise(boxes) if a.size and b.size and b.top > a.top
    )
    return gaps[len(gaps) // 10] if gaps else 0


def _outer(sheet: _Sheet) -> Iterator[tuple[Line, bool]]:
    """The lines in the top and bottom margins, and whether each is set apart from the body."""
    lines = sorted(sheet.lines, key=lambda line: line.box.top)
    leading = _leading([line.box for line in lines])
    size = median_low([line.box.size for line in lines] or [0])
    for side in (lines[:4], lines[::-1][:4]):
        gaps = [max(b.box.top - a.box.bottom, a.box.top - b.box.bottom) for a, b in pairwise(side)]
        for i, line in enumerate(side[:3]):
            box = line.box
            if box.table or 0.12 < (box.top + box.size / 2) / sheet.height < 0.86:
                break
            yield line, box.size < 0.95 * size or max(gaps[i:], default=99) > leading + box.size


def _drop_running(sheets: list[_Sheet]) -> None:
    def keys(box: Box) -> tuple[tuple[str, int], ...]:
        text = "".join(box.text.split())
        return (text, round(box.top / 6)), (re.sub(r"\d+", "#", text) + "#", round(box.top / 6))

    outer = [list(_outer(sheet)) for sheet in sheets]
    seen = Counter(k for lines in outer for k in {k for line, _ in lines for k in keys(line.box)})
    for number, (sheet, lines) in enumerate(zip(sheets, outer, strict=True)):
        for line, is_apart in lines:
            exact, masked = keys(line.box)
            text, edge = exact[0], min(line.box.top, sheet.height - line.box.bottom)
            if _PAGE_NUMBER.fullmatch(text):
                runs = is_apart or seen[masked] > 1
            elif ENDED.search(text) or not number and re.search("(证券|股票)代码", text):
                runs = False  # A filing may name its company nowhere but in its head.
            else:
                is_numbered = re.search(r"\d页|(^|\s)\d{1,3}(\s|$)", line.box.text) is not None
                count = seen[masked if is_numbered else exact]
                is_usual = count > max(1, len(sheets) / 3)
                runs = (
                    is_apart and (count > 2 or is_usual) or is_usual and edge < 0.06 * sheet.height
                )
            if runs and line in sheet.lines:
                sheet.lines.remove(line)


def _place(sheets: list[_Sheet]) -> Iterator[_Placed]:
    for number, sheet in enumerate(sheets):
        for column, lines in groupby(sheet.lines, key=lambda line: line.column):
            boxes = [line.box for line in lines]
            texts = [box for box in boxes if not box.table] or boxes
            left, rights = min(box.left for box in texts), sorted(box.right for box in texts)
            right = rights[-1 - len(rights) // 10]
            full = [box for box in texts if box.right > right - box.size]
            is_prose = any(re.search("[，。]", box.text) for box in texts)
            is_margin = abs(sheet.width - right - left) < 24 or (is_prose and len(full) > 2)
            [(length, count)] = Counter(len(box.text) for box in texts).most_common(1)
            is_counted = is_prose and length > 15 and count > max(1, len(texts) / 3)
            shared = (number, column), left, right, is_margin, length * is_counted, _leading(boxes)
            yield from (_Placed(box, *shared) for box in boxes)


def _runs_on(line: _Placed, following: _Placed, reads_on: bool) -> bool:
    one, other = line.box, following.box
    if one.table or other.table or abs(one.size - other.size) > 0.15 * one.size:
        return False
    word = re.match(r"[!-~]*", other.text)
    room = (line.right - one.right) / (one.size or 1) - 0.55 * len(word[0] if word else "")
    indent = (other.left - following.left) - (one.left - line.left)
    ended = ENDED.search(one.text) or one.text.endswith(("：", "；"))
    if indent > one.size and (ended or not ITEM.match(one.text) and not reads_on):
        return False
    gap = (other.top - one.bottom - line.leading) * (line.column == following.column)
    is_prose = re.search("[，。；]|[a-z],? [a-z]", one.text) is not None
    if gap > one.size * (2 if is_prose and not ended else 0.4):
        return False
    is_indented = other.left - following.left > one.size
    if ended and (ITEM.match(other.text) or is_indented or line.column != following.column):
        return False
    is_full = line.is_margin and room < (0.9 if ended else 2.5)
    is_full |= not ended and 0 < line.length <= len(one.text) + 1
    if is_full and not re.search(r"\t|\.{4}", one.text):
        return reads_on or not ITEM.match(other.text) or one.text.endswith("、")
    is_long = one.right - line.left > 0.65 * (line.right - line.left)
    return reads_on and is_long and (is_prose or bool(line.length) or one.text.endswith("、"))


def _with_tables(lines: Iterator[_Placed]) -> Iterator[_Placed]:
    """Make tables of rows that have no rules, and join the tables that a page break cut."""
    last = None
    for (gaps, _), group in groupby(lines, lambda line: (line.box.text.count("\t"), line.column)):
        rows = list(group)
        if gaps > 1 and len(rows) > 1:
            table = [[Cell(text, True) for text in row.box.text.split("\t")] for row in rows]
            rows = [rows[0]._replace(box=rows[0].box._replace(table=table))]
        for line in rows:
            if not (
                last
                and last.box.table
                and line.box.table
                and last.column != line.column
                and continue_table(last.box.table, line.box.table, across_pages=True)
            ):
                yield (last := line)
            else:
                last = last._replace(column=line.column)


def read(path: Path) -> Article:
    with reading(path):
        _require_small_streams(path)
        sheets = _sheets(path)
        _drop_running(sheets)
        lines = list(_with_tables(_place(sheets)))
        blocks: list[Block] = [line.box.table or line.box.text for line in lines]
        by_text = wraps([tidy(block) if isinstance(block, str) else "" for block in blocks])
        runs_on = [*map(_runs_on, lines, lines[1:], by_text), False][: len(lines)]
        return Article(to_text(join_where(blocks, runs_on)))
