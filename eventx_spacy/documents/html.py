"""Web pages, and filings that were converted to HTML."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from ..text.dates import day_of
from .blocks import (
    ITEM,
    TOO_DEEP,
    Article,
    Block,
    Refusal,
    Table,
    Whole,
    cell_of,
    continue_table,
    join,
    mend_printed,
    reading,
    set_off,
    spread,
    tidy,
    to_text,
    unwrap,
)
from .html_body import BLOCKS, is_data_table, keep_body
from .limits import MOST_DEPTH

_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/.年]\d\d?[-/.月]\d|\d{4}(?!\d))")
_PUBLISHED = re.compile(
    r"publish(?!er|_?id)|pub_?(date|time)|release_?date|create_at|issued|^(og:|dc\.)?(date|time)$",
    re.I,
)
# What follows a line that may be wrapped, a paragraph, the number of a list item, and a whole one.
_BREAK, _END, _NUMBERED, _WHOLE = "\x01", "\x02", "\x03", "\x04"
_NEVER_WRAPPED = {"li", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}


def parse(markup: str) -> HtmlElement:
    # Browsers show what follows these end tags, and libxml2 does not.
    markup = re.sub(r"(?i)</(?:body|html)\s*>|[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", markup)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser) if markup.strip() else None
    if root is None:
        return parser.makeelement("html")
    depth = 0
    for event, _ in etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MOST_DEPTH:
            raise Refusal(TOO_DEEP)
    return root


def find_date(values: Iterable[str]) -> str | None:
    days = (day_of(match.string[match.start() :]) for match in map(_DAY.search, values) if match)
    return next(filter(None, days), None)


def _published(root: HtmlElement) -> Iterator[str]:
    for meta in root.iter("meta"):
        if any(
            _PUBLISHED.search(meta.get(k, "").strip()) for k in ("name", "property", "itemprop")
        ):
            yield meta.get("content", "")
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        yield from re.findall(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]*)', script)
    for element in root.xpath("//*[@itemprop='datePublished' or @pubdate or @id='publish_time']"):
        yield element.get("datetime") or element.get("content") or element.text_content()


def _bylines(root: HtmlElement) -> Iterator[str]:
    """A <time> in a sentence dates what is told; one at a link below the story, another page."""
    below = False
    for element in root.iter():
        is_own = element.tag == "time" and not (below and element.xpath("boolean(../a)"))
        if is_own and not re.search("[。，]", "".join(element.xpath("../text()"))):
            yield element.get("datetime") or element.text_content()
        below |= "。" in f"{element.text}{element.tail}"


def _number(element: HtmlElement, name: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.get(name, ""))
    return int(digits[1]) if digits else 1


def _table(table: HtmlElement, is_filing: bool) -> Table:
    rows = []
    for row in sorted(table.iter("tr"), key=lambda row: row.getparent().tag == "tfoot"):
        cells = []
        for element in row.iter("td", "th"):
            blocks = blocks_of(element, is_filing)
            cell = cell_of([join(to_text(blocks).split("\n"))] if is_filing else blocks)
            cell.has_room = len(cell.text) < 4 or cell.text[-1] in "0123456789%"
            height, length = _number(element, "rowspan"), _number(element, "colspan")
            cells.append((cell, height or 65534, min(length, 1000) or 1))
        rows.append(cells)
    return spread(rows)


def _is_unfinished(line: HtmlElement) -> bool:
    """Converters join most printed lines, so the few left have no neighbours of their length."""
    text, rest = (tidy(e.text or "") if e is not None else "" for e in (line, line.getnext()))
    is_clause = len(text) > 25 and "，" in text and text[-1].isalnum() and not len(line)
    return is_clause and bool(re.search("[，。]", rest)) and not ITEM.match(rest)


def _is_unit(raised: HtmlElement) -> bool:
    """As the 2 of m2."""
    before = raised.getprevious()
    text = raised.getparent().text if before is None else before.tail
    return bool(re.search("[A-Za-z]$", text or ""))


def _pieces(element: HtmlElement, is_filing: bool, is_pre: bool = False) -> Iterator[Block]:
    """Text with marks for its breaks, tables, and an empty table for a page break."""
    tag, kind = element.tag, element.get("type")
    is_filing, is_pre = is_filing or kind == "pdf", is_pre or tag == "pre"
    if tag == "table" and is_data_table(element):
        for caption in element.iter("caption"):
            yield from _pieces(caption, is_filing)
        yield _table(element, is_filing)
        return
    if tag in ("sup", "del", "s", "strike") and not len(element):
        text = element.text or ""
        yield set_off(text, raised=tag == "sup" and not _is_unit(element), struck=tag != "sup")
        return
    edge = _END * (tag in BLOCKS and kind != "content")
    yield edge
    if tag == "hidden":
        yield []
    elif kind == "paragraph":  # A converted filing has its headings in attributes only.
        yield element.get("title", "") + _END
    newline = _BREAK if is_pre else "\n"
    yield (element.text or "").replace("\n", newline)
    number = _number(element, "start")
    for child in element:
        pieces = _pieces(child, is_filing, is_pre)
        if tag == "ol" and child.tag == "li" and child.text_content().strip():
            yield f"{_END}{number}. {_NUMBERED}"
            number += 1
        yield from pieces
        yield (child.tail or "").replace("\n", newline)
    if kind == "content":
        yield "\n" if _is_unfinished(element) else _BREAK
    else:
        in_item = tag == "p" and element.getparent().tag == "li"
        yield _BREAK if tag == "br" else _WHOLE * (tag in _NEVER_WRAPPED or in_item) + edge


def _paragraphs(pieces: list[str]) -> Iterator[Block]:
    for run in re.sub(rf"{_NUMBERED}[\s{_END}]*", "", "".join(pieces)).split(_END):
        lines = unwrap(join(line.split("\n")) for line in run.split(_BREAK))
        yield from map(Whole, lines) if _WHOLE in run else lines


def blocks_of(element: HtmlElement, is_filing: bool = False) -> list[Block]:
    blocks: list[Block] = []
    held: list[str] = []
    new_page = False
    for piece in _pieces(element, is_filing):
        if isinstance(piece, str):
            held.append(piece)
            new_page = new_page and not piece.strip(" \r\n\t" + _BREAK + _END + _WHOLE)
        elif not piece:
            new_page = True
        else:
            blocks += _paragraphs(held)
            last = blocks[-1] if blocks and new_page else ""
            if isinstance(last, str) or not continue_table(last, piece, across_pages=True):
                blocks.append(piece)
            held, new_page = [], False
    return [*blocks, *_paragraphs(held)]


def read(markup: str, name: str) -> Article:
    with reading(name):
        root = parse(markup)
        date = find_date(_published(root))
        keep_body(root)
        return Article(to_text(mend_printed(blocks_of(root))), date or find_date(_bylines(root)))
