"""DOCX, as Word shows it with its changes accepted."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from lxml import etree

from .blocks import (
    TOO_DEEP,
    Article,
    Block,
    Cell,
    Refusal,
    Table,
    Whole,
    cell_of,
    mend_printed,
    reading,
    set_off,
    spread,
    to_text,
    unwrap,
)
from .limits import MOST_DEPTH, require_small_archive

_OLE = b"\xd0\xcf\x11\xe0"
# A text box is stored twice, and the second copy is a Fallback.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"}
_ON = ("", "1", "true", "on")
_MARKS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}


def _setting(element: etree._Element, *path: str) -> str | None:
    found = element.find("/".join("{*}" + step for step in path))
    return None if found is None else next((v for k, v in found.items() if k.endswith("val")), "")


def _find(element: etree._Element, *names: str) -> Iterator[tuple[str, etree._Element]]:
    """The outermost visible elements of these names, through links, controls and insertions."""
    for child in element.iterchildren("*"):
        name = child.tag.rpartition("}")[2]
        if name in names:
            yield name, child
        elif name not in _UNSEEN and not (name == "r" and _setting(child, "rPr", "vanish") in _ON):
            yield from _find(child, *names)


def _table(table: etree._Element) -> Table:
    rows = []
    above: dict[int, Cell] = {}
    for _, row in _find(table, "tr"):
        if _setting(row, "trPr", "del") is not None:
            continue
        x = int(_setting(row, "trPr", "gridBefore") or 0)
        cells = [(Cell(), 1, x)]
        for _, element in _find(row, "tc"):
            cell = cell_of(_blocks(element))
            if not cell.text and _setting(element, "tcPr", "vMerge") in ("", "continue"):
                cell = above.get(x, cell)
            elif not cell.text and _setting(element, "tcPr", "hMerge") in ("", "continue"):
                cell = cells[-1][0]
            above[x] = cell
            cells.append((cell, 1, max(int(_setting(element, "tcPr", "gridSpan") or 1), 1)))
            x += cells[-1][2]
        rows.append(cells)
    return spread(rows)


def _as_set(text: etree._Element, before: str) -> str:
    run, words = text.getparent(), text.text or ""
    if run is None or not re.search(r"\d", words):
        return words
    raised = _setting(run, "rPr", "vertAlign") == "superscript" and not re.match("[A-Za-z]", before)
    return set_off(words, raised=raised, struck=_setting(run, "rPr", "strike") in _ON)


def _block(element: etree._Element) -> Iterator[Block]:
    if element.tag.endswith("}tbl"):
        cells = [cell for _, cell in _find(element, "tc")]
        # A table of one cell is a frame around ordinary text.
        yield from _blocks(cells[0]) if len(cells) == 1 else [_table(element)]
        return
    parts = list(_find(element, "t", "txbxContent", *_MARKS))
    text = ""
    for name, part in parts:
        text += _as_set(part, text[-1:]) if name == "t" else _MARKS.get(name, "")
    lines = unwrap(text.split("\n"))
    is_item = _setting(element, "pPr", "numPr", "numId") not in (None, "0")
    is_heading = _setting(element, "pPr", "outlineLvl") not in (None, "9")
    yield from map(Whole, lines) if is_item or is_heading else lines
    for name, part in parts:
        if name == "txbxContent":
            yield from _blocks(part)


def _blocks(element: etree._Element) -> Iterator[Block]:
    for _, child in _find(element, "p", "tbl"):
        yield from _block(child)


def _part(stream: IO[bytes], path: Path) -> Iterator[Block]:
    """Each block is dropped once it is read, since a tree is many times the size of its XML."""
    depth = 0
    for event, element in etree.iterparse(stream, ("start", "end"), resolve_entities=False):
        depth += 1 if event == "start" else -1
        if depth > MOST_DEPTH:
            raise Refusal(TOO_DEEP)
        if event == "end" and depth == 2:
            if element.tag.endswith("}altChunk"):
                message = f"{path}: an embedded document is not read; save the file again in Word"
                warnings.warn(message, stacklevel=2)
            holder = etree.Element("body")
            holder.append(element)
            yield from _blocks(holder)


def read(path: Path) -> Article:
    with reading(path):
        with path.open("rb") as file:
            if file.read(len(_OLE)) == _OLE:
                raise Refusal("has a password, or is an old DOC file; save it as plain DOCX")
        require_small_archive(path)
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            body = [n for n in ("word/document.xml", "word/document2.xml") if n in names]
            if not body:
                raise Refusal("damaged, or not a Word document")
            blocks: list[Block] = []
            for name in (body[0], "word/footnotes.xml", "word/endnotes.xml"):
                if name in names:
                    with archive.open(name) as stream:
                        blocks += mend_printed(list(_part(stream, path)))
        text = to_text(blocks)
        if not text and any(name.startswith("word/media/") for name in names):
            raise Refusal("holds only pictures, with no text layer; run OCR on it first")
        return Article(text)
