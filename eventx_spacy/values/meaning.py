"""Which sort of value an argument has, and what the document adds to its words."""

import re
from functools import lru_cache

from spacy.tokens import Doc

from ..annotations import store
from ..annotations.types import Value
from ..text import TextView, view_of
from ..text.folding import fold
from ..text.tables import tables_of
from .days import Calendar
from .names import Names, written_in
from .numbers import currency_in, number, unit_stated

# By the name of the role, so that it serves any component's roles, and the user's own.
_SORTS = {
    "days": r"\b(?:time|date|day)\b|时间|日期|[始止期]日$",
    "money": r"\b(?:amount|money|price|cost)\b|[金资总]额|价格?$",
    "number": r"\b(?:quantity|number|count|proportion|ratio|shares|share per|share org)\b"
    r"|数量?$|比例|占比|幅度",
    "detail": r"\b(?:detail|way|title)\b",
    "name": r"\b(?:subject|object|party|location|sub|obj|name)\b|[人方者]$",
}
_FIGURE = re.compile(
    r"[约近超过逾]*-?\d[\d,.]*[十百千万亿余多]*(?:.?元(?:/.)?|[%股岁点倍吨]|[公千]?[里米])"
)
_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月](?:\d\d?日?)?")


@lru_cache(maxsize=1024)
def _sort_of(role: str) -> str | None:
    words = re.sub("(?<=[a-z])(?=[A-Z])|[-_]", " ", role).lower()
    return next((sort for sort, cues in _SORTS.items() if re.search(cues, words)), None)


class Meanings:
    """The values of one document's arguments."""

    def __init__(self, doc: Doc) -> None:
        self.doc, self.view = doc, view_of(doc)
        self._calendar = Calendar(self.view, store.read_fact(doc, "date"))
        self._names = Names(self.view)

    def of(self, role: str, place: tuple[int, int] | str, status: str | None) -> Value | None:
        """`place` is the argument's offsets, or its words if they are not in the text."""
        view = TextView(place) if isinstance(place, str) else self.view
        start, end = (0, len(view.text)) if isinstance(place, str) else view.to_view(*place)
        words, sort = view.text[start:end], _sort_of(role)
        if sort in (None, "detail"):
            sort = (
                "days" if _DATE.fullmatch(words) else "number" if _FIGURE.fullmatch(words) else sort
            )
        if sort in (None, "name"):
            return self._names.name(words, written_in(view, start, end))
        if sort == "detail" or len(words) > 100:
            return None
        if "\n" in (place if isinstance(place, str) else view.source[slice(*place)]):
            words = re.sub(r"(?<=\d) (?=\d)(?!\d\d?:)", "", words)  # wrapped in a narrow cell
        if sort == "days":
            return self._calendar.days(
                words, *((start, end) if view is self.view else (0, 0)), status
            )
        value = number(words) if isinstance(place, str) else self._number(words, *place)
        if value and sort == "money" and value["unit"] in ("k", "w"):
            value = number(f"{words}元")  # 50w
        if value and not value["unit"]:
            if sort == "money":
                sentence = re.split("[。!?]", view.text[max(start - 100, 0) : start])[-1]
                value["unit"] = currency_in(sentence) or "CNY"
            elif role.endswith("Shares"):
                value["unit"] = "股"
        return value

    def _number(self, words: str, start: int, end: int) -> Value | None:
        source = self.view.source
        before = fold(source[max(start - 12, 0) : start])
        cell = tables_of(self.doc).cell_at(start) if re.search(r"[\d万亿]$", words) else None
        if cell:
            heading, note = ("".join(fold(part).split()) for part in (cell.heading, cell.note))
            return number(words, before, fold(source[end : cell.end]), unit_stated(heading, note))
        after = fold(source[end : end + 12].split("\t")[0])
        label = re.search(r"\(\D+\)(?= *[:为]? *$)", before)  # 合同金额(万元):3200
        return number(words, before, after, unit_stated(label[0]) if label else "")
