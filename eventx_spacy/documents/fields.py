"""Rows to documents: which field is the text, the id and the date. The rest is `meta`."""

import math
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..annotations.schema import FACTS, LAYERS, Json
from ..annotations.validate import problems
from ..errors import EventxError
from ..text.dates import day_of
from .decoding import Located
from .limits import MOST_DEPTH

# A bad row does not end its file, so its error takes its place. None says that a stream pauses.
Row = Located | EventxError | None

TEXT_FIELDS = ("text", "content", "正文", "内容")
_OURS = {*LAYERS, *FACTS, "entities"} - {"date", "meta"}
# These are kept in `meta` too.
_PUBLISHED = (
    *("发布时间", "发布日期", "发表时间", "发表日期", "公告日期", "published", "published_at"),
    *("publish_time", "publish_date", "pubdate", "pub_date", "pub_time"),
)
# So many rows with no text, and none with, mean that the field has another name.
_ENOUGH_ROWS = 100


@lru_cache(1024)
def _folded(name: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(name)).lower().split())


def _find(wanted: Iterable[str], names: Iterable[Any]) -> Any:
    names = list(names)
    for name in wanted:
        if name in names:
            return name
        for other in names:
            if _folded(other) == _folded(name):
                return other
    return None


@dataclass(frozen=True)
class Fields:
    """The names that the user gave, if any."""

    text: str | None = None
    id: str | None = None
    date: str | None = None

    def text_in(self, names: Iterable[Any]) -> Any:
        return _find([self.text] if self.text else TEXT_FIELDS, names)

    def missing(self, name: str, names: Iterable[object], kind: str = "text") -> EventxError:
        given = getattr(self, kind)
        wanted = repr(given) if given else f"{', '.join(TEXT_FIELDS[:-1])} or {TEXT_FIELDS[-1]}"
        listed = ", ".join([str(n)[:30] for n in names if n not in (None, "")][:40]) or "none"
        return EventxError(
            f"{name}: no field is called {wanted}. Its fields are: {listed}. "
            f"Name the one that holds the {kind} with --{kind}-field."
        )

    def documents(self, rows: Iterable[Row], name: str) -> Iterator[Row]:
        held: list[Located] | None = []
        unread_date = False
        for row in rows:
            if isinstance(row, Located) and held is not None:
                held.append(row)
                if self.text_in(row.data) is None and len(held) < _ENOUGH_ROWS:
                    continue
                self._require_fields(name, held)
                yield from map(self._document, held[:-1])
                held = None
            if isinstance(row, Located) and isinstance(made := self._document(row), Located):
                given = _find([self.date or "date"], made.data.get("meta", ()))
                if given and "date" not in made.data and not unread_date:
                    value, unread_date = made.data["meta"][given], True
                    warnings.warn(
                        f"{row.place}: {value!r} is not a day such as 2024-05-09. It, and any "
                        "other such date of this file, is kept in `meta`.",
                        stacklevel=2,
                    )
            yield made if isinstance(row, Located) else row
        if held:
            self._require_fields(name, held)

    def _require_fields(self, name: str, rows: list[Located]) -> None:
        names = {key: None for row in rows for key in row.data}
        if self.text_in(names) is None:
            raise self.missing(name, names)
        for kind, given in (("id", self.id), ("date", self.date)):
            if given and _find([given], names) is None:
                raise self.missing(name, names, kind)

    def _document(self, row: Located) -> Located | EventxError:
        rest = dict(row.data)
        text_field = self.text_in(
            k for k in rest if isinstance(rest[k], str) and rest[k]
        ) or self.text_in(rest)
        text = rest.pop(text_field, None)
        labels = {
            k: rest.pop(k)
            for k in list(rest)
            if k in _OURS and text_field == "text" and _is_label(k, rest[k])
        }
        day = day_of(rest.get(date_field := _find([self.date or "date"], rest)))
        if day or rest.get(date_field) in (None, ""):
            rest.pop(date_field, None)
        if date_field is None and not self.date:
            day = day_of(rest.get(_find(_PUBLISHED, rest)))
        try:
            rest = _plain(rest, MOST_DEPTH)
        except RecursionError:
            return EventxError(f"{row.place}: nested more than the limit of {MOST_DEPTH} deep")
        id_ = rest.pop(_find([self.id or "id"], rest), None)
        data: Json = {} if id_ in (None, "") else {"id": id_}
        if isinstance(own := rest.get("meta"), dict) and rest.keys().isdisjoint(own):
            rest = own | {key: value for key, value in rest.items() if key != "meta"}
        data |= ({"date": day} if day else {}) | ({"meta": rest} if rest else {})
        return Located(row.place, data | {"text": text} | labels)


def _is_label(name: str, value: object) -> bool:
    """A tweet's `entities`, or a book's `covers`, are the user's own fields."""
    if name in ("covers", "soft"):
        return value is not None and not any(problems({"text": "", name: value}))
    key = "label" if name == "entities" else "type"
    return (
        isinstance(value, list)
        and all(isinstance(item, dict) for item in value)
        and (not value or any(key in item for item in value))
    )


def _plain(value: Any, depth: int) -> Any:
    """As JSON can hold it."""
    if not depth:
        raise RecursionError
    if isinstance(value, dict):
        return {str(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    return value.hex() if isinstance(value, bytes) else str(value)
