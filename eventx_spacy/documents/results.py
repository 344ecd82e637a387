"""Tell the files that eventx wrote from the user's own, by what they hold."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..annotations.schema import FACTS, LAYERS, Json
from ..errors import require_arrow

# How our spreadsheets begin, and how those of release 0.2 did.
_SHEET_STARTS = (
    ["文档", "类型", "状态", "主体", "客体", "相关方", "金额", "币种"],
    ["id", "kind", "type", "trigger", "score"],
)
# The second is the head of a page by eventx 0.2.
_PAGE_MARK = re.compile(b"""name="generator" content="eventx"|-inline'">\n<title>Events</title>""")
_KEYS = {"id", "text", "entities", *FACTS, *LAYERS}


def _lines(path: Path) -> Iterator[Json]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _is_extracted(data: Json) -> bool:
    """Gold has no `by`."""
    items = (item for layer in LAYERS for item in data.get(layer, ()))
    return (
        {"id", "text"} <= data.keys() <= _KEYS
        and bool(data.keys() & LAYERS)
        and all("by" in i for i in items)
    )


def is_extracted(path: Path) -> bool:
    """Whether it is a result of `eventx extract`. What cannot be read is not."""
    suffix = path.suffix.lower()
    with suppress(Exception):
        if suffix == ".csv":
            with path.open("rb") as file:
                starts = tuple(",".join(names).encode("utf-8-sig") for names in _SHEET_STARTS)
                return file.read(99).startswith(starts)
        if suffix == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
                # The columns' widths come first, and there may be thousands.
                cells = re.findall(r"<t>(.*?)</t>", sheet.read(2**20).decode("utf-8", "ignore"))
                return any(cells[: len(names)] == names for names in _SHEET_STARTS)
        if suffix == ".parquet":
            return {"id", "text", *LAYERS} <= set(require_arrow().parquet.read_schema(path).names)
        with path.open("rb") as file:
            return file.read(6) == b'{"id":' and all(map(_is_extracted, _lines(path)))
    return False


def is_converted(path: Path) -> bool:
    """Whether it is labelled data in our own format, as `eventx convert` writes."""
    with suppress(Exception):
        keys = {key for data in _lines(path) for key in data}
        labelled = bool(keys & {"events", "records"}) or path.name == "unlabelled.jsonl"
        return keys <= _KEYS and labelled
    return False


def is_page(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_PAGE_MARK.search(file.read(1024)))
    return False
