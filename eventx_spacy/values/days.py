"""An argument's days, from the day of publication and the dates told before it."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import date
from functools import cached_property

from ..annotations.types import Value
from ..text import TextView
from ..text.dates import day_of
from ..text.folding import fold
from .periods import (
    YEAR,
    N,
    Period,
    Point,
    months,
    nearest,
    period,
    points,
    scope,
    shifted,
    spelled,
)

_FULL = rf"{YEAR}(?:年{N}月{N}日|[-/.]\d\d?[-/.]\d\d?)"
_PUBLISHED = re.compile(
    rf"(?:(?:发布|发稿|发表)(?:时间|日期|于):?|^公告日期:|[董监]事会)({_FULL})(?![\d召审决通第])"
    rf"|({_FULL})[电讯](?![话视力子影池动汇邮梯问])"
    r"|^(\d{4}-\d\d-\d\d) ?\d\d:\d\d"
)
# A byline or a signature. After another label and a colon, the date is of something else.
_DATED_LINE = re.compile(
    rf"(?:[^,。:\t|至自于]{{0,30}}?|(?:.*(?:来源|作者|记者):[^,。:]*?)?(?:公告)?(?:时间|日期)?:?)"
    rf"({_FULL})(?:[- \d:)]*|[ \d:]*(?:来源|作者|星期)[^,。]*|\w{{0,6}}[报网社])"
)
_OTHER_DATE = re.compile("[上下]一[篇条页]|打印|浏览|访问|成立|截止|到期|出生|生效")
_BYLINE = re.compile(r"\d:\d\d|来源|作者|记者")
_CLOCK = re.compile(rf"{N}(?:[时点]|:\d\d)|^(?:[上中下]午|[傍夜]?晚[上间]?|[凌早清]晨|夜[间里])$")
_NO_DAY = re.compile(
    r"[农阴]历|[正腊]月|财年|赛季|学年|[早晚]些时候|[日号月年天度初底末][之以]?[前后](?![\d一二三两])"
    rf"|(?:近|过去|未来|连续|后第?){N}个?[日月年天]|(?<![月\d]){N}日[内间]|赛第|每"
)
_FEAST = re.compile(
    r"(?<![季时细环])节|除夕|清明|端午|中秋|元宵|国庆|元旦|(?<![周期拜])五一|双(?:十[一二]|1[12])|年初[一二三四五六七八九十]$"
)
_EXACT = re.compile(f"{N}[月日号]|[今昨明前][天日]")
# 加上上周 is not 上上周, so a doubled step counts only where no word can hold the first.
_DOUBLED = re.compile(r"(?:^|[\W于在从自至到比较])(?:上上|下下|大前|大后)$")
_LINK = re.compile("(?<![截直])[至到]|[-~、和及与]+")
_AHEAD = re.compile("(?:将|拟|(?<!原)定|计划)[于在从自]?$")
_COMPARED = re.compile("同期|相比|以来")
# How much less likely a day to come is than one as long ago.
_FUTURE = {"happened": 20, "planned": 0.5, "possible": 0.5}
_SURELY_FUTURE = 0.05  # not zero: a report may come out the day after it was written
_LEAD = 80  # characters, within which a dateline stands
_NEAR = 200  # characters, within which a story's year or month is still meant


def _dated(line: str) -> re.Match[str] | None:
    plain = re.sub(r"(?<=\D) +| +(?=\D)", "", fold(line[:100].replace("\t", "|")))
    match = _DATED_LINE.fullmatch(plain)
    return match if match and not _OTHER_DATE.search(plain, 0, match.start(1)) else None


class Calendar:
    """The days of one document. Positions are those of its view."""

    def __init__(self, view: TextView, published: str | None) -> None:
        self.view, self.published = view, published
        self._unread, self._read_to = points(view.text), 0
        self._told: list[tuple[int, Period]] = []  # each with where its words end

    @cached_property
    def today(self) -> date | None:
        """The day of publication: given, or stated in a signature, a byline or a dateline."""
        stated = [day_of(self.published) or self.published] if self.published else self._stated()
        for point in (point for words in stated for point in points(spelled(words))):
            with suppress(ValueError):
                if point["year"] and point["day"] and (found := period(point, None)):
                    return found[0]
        return None

    def _stated(self) -> list[str]:
        """A byline or a dateline goes before a last line, which may be a link to another story."""
        lines = [line.strip() for line in self.view.source.splitlines() if line.strip()]
        head, foot = (
            [match for match in map(_dated, part) if match and len(lines) > 1]
            for part in (lines[:5], lines[:-3:-1])
        )
        inside = list(_PUBLISHED.finditer(self.view.text))
        bylines = [match[1] for match in head if _BYLINE.search(match.string)]
        datelines = [match[2] for match in inside if match[2] and match.start() < _LEAD]
        others = [match[1] for match in foot + head] or [
            "".join(m.groups("")) for m in inside[::-1]
        ]
        return bylines + datelines[:1] + others

    def _told_before(self, position: int) -> tuple[int, Period] | None:
        text = self.view.text
        while self._read_to < position and (point := next(self._unread, None)):
            self._read_to = point.end()
            # 5号线 is no date, and a date that is only compared with starts no story.
            if (point[0][-1] == "号" and not point["month"]) or _COMPARED.match(text, point.end()):
                continue
            with suppress(ValueError, OverflowError):
                before = self._told[-1] if self._told else None
                if found := self._resolve(point, point.start(), before, 3):
                    self._told.append((point.end(), found))
        i = bisect_right(self._told, position, key=lambda told: told[0])
        return self._told[i - 1] if i else None

    def _resolve(
        self, point: Point, start: int, before: tuple[int, Period] | None, future: float
    ) -> Period | None:
        if not (unit := scope(point)):
            return period(point, None if point["year"] else self.today, before and before[1])
        alone = nearest(point, unit, self.today, future) if self.today else None
        if not before or start - before[0] > _NEAR:
            return alone
        first, last = before[1]
        if start - before[0] < 3 and _LINK.search(self.view.text, before[0], start):
            return nearest(point, unit, first, 0.01)
        if unit == "weeks" or ((last - first).days > 31 and (alone or unit == "months")):
            return alone
        # A bare year in an earlier sentence is as often background as it is the story's.
        if not alone and (last - first).days > 300 and "。" in self.view.text[before[0] : start]:
            return None
        story = shifted(point, unit, last, 0)
        if not (alone and self.today):
            return story if unit == "years" else nearest(point, unit, first, 0.5)
        # A story goes forward. A date close to publication is news, whatever was told before it.
        close = 60 if unit == "years" else 4 * ("。" in self.view.text[before[0] : start])
        is_news = abs(alone[0] - self.today).days < close
        return alone if is_news or story[0] < first or story[0] > self.today else story

    def _period(self, words: str, start: int, future: float) -> Period | None:
        head, *others = _LINK.split(words)
        # Of 周三(7月26日), the date says more.
        point = max(points(head), key=lambda p: bool(p["month"]), default=None)
        before = None if point and point["year"] else self._told_before(start)
        if "同期" in head:
            if not (before and re.search("[去上]一?年度?同期", head)) or before[1][1].day < 28:
                return None
            first, last = before[1]
            a_year_ago = (
                months(first.year - 1, first.month)[0],
                months(last.year - 1, last.month)[1],
            )
            return a_year_ago if first.day == 1 else None
        if point:
            found = self._resolve(point, start, before, future)
        else:
            is_hour = before and _CLOCK.search(head) and before[1][0] == before[1][1]
            found = before[1] if before and is_hour else None
        for part in others:
            if found and (point := next(points(part), None)):
                unit, (first, last) = scope(point), found
                then = (
                    nearest(point, unit, first, 0.01)
                    if unit
                    else period(point, self.today, (last, last))
                )
                found = then and (first, then[1])
            elif not (_CLOCK.search(part) or re.match("今|目前|现在", part)):
                return None
        if not found:
            return None
        first, last = found
        if re.search("[以年]来|[至迄]今$|[^截]至目前|到现在", words):
            return (first, self.today) if self.today else None
        if count := re.search(
            r"止的?(?:(\d+)个月|年度)", words.replace("六", "6").replace("三", "3")
        ):
            return months(last.year, last.month + 1 - int(count[1] or 12))[0], last
        return (last, last) if re.match("截[至止].*[底末]", words) else found

    def days(self, words: str, start: int, end: int, status: str | None) -> Value | None:
        """The first and last day of what the words name."""
        if _NO_DAY.search(words) or (_FEAST.search(words) and not _EXACT.search(spelled(words))):
            return None
        text = self.view.text
        if start and _DOUBLED.search(text[max(start - 2, 0) : start + 1]):
            words = text[start - 1] + words
        ahead = _AHEAD.search(text, max(start - 4, 0), start) or (
            status and text.startswith("将", end)
        )
        future = _SURELY_FUTURE if ahead and status != "happened" else _FUTURE.get(status or "", 3)
        with suppress(ValueError, OverflowError):
            if (found := self._period(spelled(words), start, future)) and found[0] <= found[1]:
                return {"first": found[0].isoformat(), "last": found[1].isoformat()}
        return None
