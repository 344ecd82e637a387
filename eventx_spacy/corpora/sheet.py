"""CSV, TSV and XLSX: a row for each event and a column for each role, with no offsets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, time
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from ..documents import sheets
from ..documents.decoding import as_text, open_bytes
from ..documents.fields import Fields, Row
from ..documents.formats import format_of
from ..errors import EventxError
from ..outputs.shown import NAMES
from ..text.dates import day_of
from .answers import Placing, event_placings, occurrences
from .build import document, event
from .source import Json, Located, Source

_HEADINGS = {
    "text": ("text", "文本", "正文", "句子", "原文", "sentence", "content", "内容"),
    "type": ("type", "event_type", "事件类型", "类型"),
    "trigger": ("trigger", "触发词"),
    "status": ("status", "状态"),
    "id": ("id", "编号", "序号"),
}
_STATUSES = {word: status for status, name in NAMES["statuses"].items() for word in (status, name)}
_STATUSES |= {"发生": "happened", "计划中": "planned"}
_NO_ANSWER = {"", "-", "—", "/", "无", "N/A"}


def _column(kind: str, names: Iterable[Any]) -> Any:
    names = list(names)
    return next(filter(None, (Fields(text=h).text_in(names) for h in _HEADINGS[kind])), None)


class _Columns(Fields):
    def text_in(self, names: Iterable[Any]) -> Any:
        return _column("text", names)

    def missing(self, name: str, names: Iterable[object], kind: str = "text") -> EventxError:
        listed = ", ".join(str(n)[:30] for n in names if n not in (None, ""))[:300]
        wanted = " or ".join(_HEADINGS[kind])
        return EventxError(f"{name}: no column is called {wanted}. Its columns are: {listed}")


class _Told(NamedTuple):
    """One row's event, before it is known which occurrence of its trigger is free."""

    kind: str
    status: str | None
    placings: list[Placing]


def read(source: Source) -> Iterator[Located]:
    documents: dict[str, Located] = {}
    told: dict[str, list[_Told]] = defaultdict(list)
    errors = []
    for path in source.files(".csv", ".tsv", ".xlsx"):
        for row in _rows(source, path):
            if not isinstance(row, Located):
                errors.append(str(row))
                continue
            place, cells = row
            columns = {kind: _column(kind, cells) for kind in _HEADINGS}
            for kind in ("type", "trigger"):
                if columns[kind] is None:
                    raise _Columns().missing(place.rpartition(":")[0], cells, kind)
            text = cells.pop(columns.pop("text"))
            own = {kind: _plain(cells.pop(name, None)) for kind, name in columns.items()}
            id_ = own.pop("id") or path.name + place.removeprefix(str(path))
            documents.setdefault(text.strip(), Located(place, document(id_, text, None)))
            try:
                told[text.strip()] += _told(documents[text.strip()].data["text"], cells, own)
            except EventxError as error:
                errors.append(f"{place}: {error}")
    if errors:
        rule = f"Every column but {', '.join(_HEADINGS)} is taken as a role."
        raise EventxError("\n  ".join([f"these rows cannot be read. {rule}", *errors]))
    for key, (place, data) in documents.items():
        yield Located(place, document(data["id"], data["text"], _events(told[key], source)))


def _rows(source: Source, path: Path) -> Iterator[Row]:
    with open_bytes(path) as raw:
        kind = format_of(path, str(path), raw.read(8192), source.encoding)
        raw.seek(0)
        if kind == "xlsx":
            yield from sheets.workbook(path, str(path), _Columns())
        else:
            with as_text(raw, path, source.encoding, strict=False) as stream:
                yield from sheets.delimited(stream, str(path), _Columns())


def _plain(cell: object) -> str:
    written = "" if cell is None else str(cell).strip()
    return "" if written in _NO_ANSWER else written


def _told(text: str, cells: Json, own: dict[str, str]) -> list[_Told]:
    kind, trigger, status = own["type"], own["trigger"], own["status"]
    answers: dict[str, list[str]] = defaultdict(list)
    for name, cell in cells.items():
        if not _plain(cell):
            continue
        # The rows' reader numbers a column whose heading is blank or repeated.
        if (role := re.sub(r" \d+$", "", name)) == "column":
            raise EventxError(f"{name} holds {_plain(cell)!r}, but has no heading")
        answers[role if role in cells else name] += _answers(text, cell)
    if not text.strip():
        raise EventxError("no text. Repeat it in each of its rows, and do not merge the cells.")
    if not (kind or trigger or answers):
        return []
    if not (kind and trigger):
        raise EventxError("an event needs both a type and a trigger")
    if status and status.lower() not in _STATUSES:
        raise EventxError(f"the status {status!r} is none of {', '.join(_STATUSES)}")
    return [_Told(kind, _STATUSES.get(status.lower()), event_placings(text, trigger, answers))]


def _answers(text: str, cell: object) -> list[str]:
    if occurrences(text, written := _plain(cell)) and not isinstance(cell, sheets.Percent):
        return [written]
    return re.split(r"[|｜;；\r\n]", _respelled(text, cell) or written)


def _respelled(text: str, cell: object) -> str:
    """Excel turns 5月9日 into a date and 5% into 0.05. This finds the words that were typed."""
    if isinstance(cell, time):
        clock = re.search(rf"(?<!\d)0?{cell.hour}[:：]{cell.minute:02}", text)
        return clock[0] if clock else ""
    if re.fullmatch(r"[\d/.-]{8,10}", str(cell)) and (found := day_of(cell)):
        day = date.fromisoformat(found)
        days = rf"(?<!\d)({day.year}[-/.年])?0?{day.month}[-/.月]0?{day.day}(?!\d)[日号]?"
        days += rf"|{day.year}年0?{day.month}月" * (day.day == 1)
        return max((match[0] for match in re.finditer(days, text)), key=len, default="")
    if re.fullmatch(r"-?\d+(\.\d+)?", str(cell)):
        sign, unit = (
            "-" * str(cell).startswith("-"),
            "" if isinstance(cell, sheets.Percent) else "?",
        )
        for match in re.finditer(rf"({sign}\d+(?:,\d{{3}})*(?:\.\d+)?)([%％]{unit})", text):
            number = float(match[1].replace(",", "")) / (100 if match[2] else 1)
            if isclose(number, float(str(cell))):
                return match[0]
    return ""


def _events(told: list[_Told], source: Source) -> list[Json]:
    def stake(row: _Told) -> int:
        return row.placings[:2][-1].characters - row.placings[0].characters

    events: list[Json] = []
    # The row whose answers point most clearly at one occurrence of its trigger chooses first.
    for kind, status, placings in sorted(told, key=stake, reverse=True):
        taken = [found["trigger"] for found in events]
        near = [p for p in placings if p.sentences == placings[0].sentences]
        best = next((p for p in near if p.anchor not in taken), near[0])
        found = event(kind, best.anchor, best.arguments, status)
        # A row that is given twice tells two events only if its answers stand twice too.
        first = event(kind, near[0].anchor, near[0].arguments, status)
        if found in events or (first in events and best.arguments == near[0].arguments != []):
            source.skipped["repeated rows"] += 1
        else:
            events.append(found)
    return events
