"""A flat row for each real happening, with one id for those that several documents tell."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..annotations import CATCH_ALL, CAUSES, SAME, to_dict
from ..annotations.validate import Json, validate
from ..errors import EventxError
from ..text import TextView
from ..text.dates import day_of
from .filters import Filter, type_names
from .happenings import happenings
from .shown import NAMES
from .tellings import FIGURES, PARTIES, ROLES, Happening, Said, agrees, compare, one_line, with_unit

Row = dict[str, Any]

HEADINGS = dict(
    zip(ROLES, ["主体", "客体", "相关方", "金额", "数量", "详情", "时间", "地点"], strict=True)
)
COLUMNS = [
    *("文档", "类型", "状态", "主体", "客体", "相关方", "金额", "币种", "数量", "单位", "详情"),
    *("开始日期", "结束日期", "地点", "原因", "置信度", "原句", "触发词"),
    *("时间", "金额原文", "数量原文", "补全", "发布日期", "事件编号"),
]
LINK_COLUMNS = ["文档", "关系", "起点编号", "起点", "终点编号", "终点", "置信度"]
_AROUND = 400  # characters of an endless sentence, on each side
_CANDIDATES = 8  # for each key, so that cost is linear
# Words for a kind of party, which say nothing of which one is meant.
_COMMON = re.compile(
    r"[该这此本某一两多数]?[名位个家辆]?(男子|女子|人员?|群众|居民|警方|民警|法院|记者|企业|"
    r"股东|股份|股票|项目|产品|车辆|双方|部门|政府|有关部门|相关部门)|.*(利润?|收入?|股价|销量|[额量率])"
)


class Ids:
    """Numbers happenings. One takes an earlier document's number if both plainly tell the same."""

    def __init__(self) -> None:
        self.count = 0
        self._known: dict[int, list[tuple[int, list[Said], date | None]]] = defaultdict(list)

    def number(self, one: Happening, published: date | None, taken: set[int]) -> int:
        """`taken` holds the numbers of the document's other happenings."""
        said = [
            s._replace(text="", label="", days=s.days or _yearless(s)) for s in one.said if s.key
        ]
        said = [s for s in said if s.role != "Time" or s.days]
        names = [(s.role, s.key) for s in said if s.role in PARTIES and _is_name(s)]
        marks = [s.days or f"{s.number:.0e}" for s in said if _is_mark(s)]
        keys = [hash((one.type, one.status, *key)) for key in product(names[:4], marks[:4])]
        for key in keys if one.type != CATCH_ALL else ():
            for number, other, day in self._known.get(key, ()):
                apart = abs(published - day).days if published and day else 0
                if number not in taken and _is_same(said, other, apart):
                    # What either one said, and the more exact of the two, must hold of a third.
                    vaguer = {o.role for o in other for s in said if _is_vaguer(o, s)}
                    other[:] = [o for o in other if o.role not in vaguer]
                    other += [s for s in said if all(s.role != o.role for o in other)]
                    return number
        self.count += 1
        for key in keys:
            self._known[key] = [(self.count, said, published), *self._known[key][: _CANDIDATES - 1]]
        return self.count


def _yearless(said: Said) -> tuple[str, str] | None:
    """A day that has no value, as the document has no date. It agrees only with its like."""
    days = re.findall(r"(?:\d+年)?\d+月\d+(?=[日号])", said.key) if said.role == "Time" else ()
    return (days[0], days[0]) if days else None


def _is_name(said: Said) -> bool:
    return len(said.key) > 1 and not _COMMON.fullmatch(said.key)


def _is_mark(said: Said) -> bool:
    """Whether it is a figure or a single day, by which a party's happenings are told apart."""
    if said.role == "Time":
        return bool(said.days and said.days[0] == said.days[1])
    return said.role in (*FIGURES, "Detail") and said.number is not None


def _is_vaguer(one: Said, other: Said) -> bool:
    if one.role != other.role or not agrees(one, other):
        return False
    return _is_mark(other) and (not _is_mark(one) or one.slack > other.slack)


def _is_same(one: list[Said], other: list[Said], days_apart: int) -> bool:
    same = compare(one, other)
    if not all(same.values()) or ("Time" not in same and days_apart > 31):
        return False
    marks = compare(filter(_is_mark, one), filter(_is_mark, other))
    # A party or a figure that only one of them gives might be what tells them apart.
    lone = {s.role for s in one + other if s.role in (*PARTIES, *FIGURES, "Detail")} - same.keys()
    # An index falls by 1%, or by about a hundred points, on many days.
    vague = "Time" not in marks and all(s.unit == "%" or s.is_rounded for s in one if _is_mark(s))
    return any(marks.values()) and len(same) - len(lone) >= 2 + vague


def as_date(text: str | None) -> date | str | None:
    with suppress(TypeError, ValueError):
        return date.fromisoformat(text)  # type: ignore[arg-type]
    return text


def joined(texts: Iterable[str]) -> str | None:
    return "; ".join(dict.fromkeys(texts)) or None


def figure(values: list[Said]) -> tuple[float | None, str | None]:
    """The number and its unit. A count goes before a share; two that differ give none."""
    numbers = [said for said in values if said.number is not None]
    numbers = [said for said in numbers if said.unit != "%"] or numbers
    if len({(said.number, said.unit) for said in numbers}) != 1:
        return None, None
    number = numbers[0].number or 0
    return int(number) if number % 1 == 0 else number, numbers[0].unit


def meta_of(data: Json) -> Row:
    def flat(value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

    meta = data.get("meta") or {}
    # A key that begins like a renamed one is renamed too, so that no two meet.
    return {
        f"meta.{key}" if key.split("meta.")[-1] in COLUMNS else key: flat(value)
        for key, value in meta.items()
    }


def _brief(one: Happening) -> str:
    return f"{one.type}（{''.join(said.text for said in one.of('Subject')[:1])}{one.trigger}）"


def _sentence(one: Happening, view: TextView) -> str | None:
    """That of the trigger or, for a record, of its figure."""
    starts = [said.start for said in one.of(*FIGURES) + one.said if said.start is not None]
    at = next(iter(starts), None) if one.is_record else one.item["trigger"]["start"]
    if at is None or not view.sentences:
        return None
    start, end = view.to_source(*view.sentences[view.sentence_of(at, at + 1)])
    first, last = max(start, at - _AROUND), min(end, at + _AROUND)
    return "…" * (first > start) + one_line(view.source[first:last]) + "…" * (last < end)


def _row(one: Happening, view: TextView) -> Row:
    row: Row = dict.fromkeys(COLUMNS)
    for role, heading in HEADINGS.items():
        texts = (
            f"{s.label}: {with_unit(s.text, s.number, s.unit)}"
            if s.finer and role == "Detail"
            else s.text
            for s in one.of(role)
        )
        row[f"{heading}原文" if role in FIGURES else heading] = joined(texts)
    row["金额"], row["币种"] = figure(one.of("Amount"))
    row["数量"], row["单位"] = figure(one.of("Quantity"))
    if days := sorted(day for said in one.of("Time") for day in said.days or ()):
        row["开始日期"], row["结束日期"] = as_date(days[0]), as_date(days[-1])
    return row | {
        "类型": one.type,
        "状态": NAMES["statuses"].get(one.status or ""),
        "置信度": one.score and round(one.score, 4),
        "原句": _sentence(one, view),
        "触发词": one.trigger or None,
        "补全": joined(HEADINGS[said.role] for said in one.said if said.filled),
    }


class Sheets(NamedTuple):
    """What one document adds."""

    rows: list[tuple[Row, Happening]]
    links: list[Row]


def sheets_of(documents: Iterable[Json], keep: Filter) -> Iterator[Sheets]:
    """Rows are filtered last, so that they keep their retellings and their causes."""
    ids = Ids()
    for data in documents:
        text, found, given = data["text"], happenings(data), data.get("date")
        published = as_date(day_of(given) or given)
        home = {index: one for one in found for index in one.events}
        links = {
            (link["type"], home[link["source"]], home[link["target"]]): link.get("score")
            for link in sorted(data.get("relations") or (), key=lambda link: link.get("score") or 0)
            if link["type"] != SAME and home[link["source"]] is not home[link["target"]]
        }
        causes, causal = defaultdict[Happening, list[str]](list), set()
        for (kind, source, target), score in links.items():
            if kind == CAUSES and keep.is_sure(score):
                causes[target].insert(0, _brief(source))
                causal |= {source, target}
        found = [
            one
            for one in found
            if any(keep.keeps(kind, one.score) for kind in (one.item["type"], one.type))
            and (one.type != CATCH_ALL or one in causal or keep.types)
        ]
        view, head = TextView(text if found else ""), {"文档": data.get("id")}
        numbers: dict[Happening, int] = {}
        taken: set[int] = set()
        for one in found:
            numbers[one] = ids.number(
                one, published if isinstance(published, date) else None, taken
            )
            taken.add(numbers[one])
        shared = head | {"发布日期": published} | meta_of(data)
        rows = [
            (_row(one, view) | shared | {"原因": joined(causes[one]), "事件编号": number}, one)
            for one, number in numbers.items()
        ]
        cells = (
            [data.get("id"), NAMES["links"].get(kind, kind), numbers[source], _brief(source)]
            + [numbers[target], _brief(target), score and round(score, 4)]
            for (kind, source, target), score in links.items()
            if source in numbers and target in numbers and keep.is_sure(score)
        )
        yield Sheets(rows, [dict(zip(LINK_COLUMNS, row, strict=True)) for row in cells])


def to_rows(
    docs: Doc | Json | Iterable[Doc | Json], types: Iterable[str] = (), min_score: float = 0
) -> list[Row]:
    """A flat dict for each real happening of some Docs, or of their dicts: ready for pandas."""

    def as_json(doc: Doc | Json) -> Json:
        if isinstance(doc, Doc):
            return to_dict(doc)
        if not isinstance(doc, dict):
            raise EventxError(f"to_rows takes Docs or their dicts, not {type(doc).__name__}")
        validate(doc)
        return doc

    keep = Filter(type_names([types] if isinstance(types, str) else types or ()), min_score)
    documents = map(as_json, [docs] if isinstance(docs, Doc | dict) else docs)
    return [row for sheets in sheets_of(documents, keep) for row, _ in sheets.rows]
