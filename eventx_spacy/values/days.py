"""Days, from folded text, the day of publication and the dates told earlier in the document."""

import re
from bisect import bisect_right
from calendar import monthrange
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from ..annotations.types import Value
from ..text import TextView
from ..text.folding import fold
from .numbers import integer

_N = r"(?:\d{1,2}|[一二三四五六七八九十廿]{1,3})"
_YEAR = r"(?:[12]\d{3}|[一二][〇零o0一二三四五六七八九]{3})"
# Steps from the day of publication, and steps from the date told last.
_YEARS = {"今": 0, "本": 0, "去": -1, "前": -2, "明": 1, "后": 2}
_MONTHS = {"本": 0, "这个": 0, "上": -1, "上个": -1, "下": 1, "下个": 1}
_DAYS = {"今": 0, "本": 0, "即": 0, "昨": -1, "前": -2, "大前": -3, "明": 1, "后": 2}
_TOLD = {"同": 0, "同一": 0, "当": 0, "该": 0, "那": 0, "次": 1, "翌": 1, "隔": 1, "第二": 1}
_TOLD |= {"前一": -1, "上一": -1}
_SAME = "|".join(sorted(_TOLD, key=len, reverse=True))
_POINT = re.compile(
    rf"""(?<![\d第近一二三四五六七八九十])(?=[\d一二三四五六七八九十廿今本去前明后这上下即昨大同当该那次翌隔第周星礼年月首q])
    (?:(?P<near>大前|[今本即昨前明后]|{_SAME})(?:[天日]|(?<!本)[晚夜早晨])
    |(?:(?P<week>[本这上下])个?|(?=(?:周|星期|礼拜)[一二三四五六日天末]))
        (?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末])?
    |(?:(?:(?P<year>{_YEAR}|\d\d(?=年(?:{_N}月|第?.季|.半年)))|(?P<years>[今本去前明后]|{_SAME}))
        年(?!代)度?的?|(?P<this>年(?=[内初中底末])))?
     (?:(?P<half>[上下])半年|(?P<upto>前)?第?(?P<quarter>[1-4一二三四两首])个?季度?|q(?P<q>[1-4])
        |(?P<quarters>[本上下])个?季度|前(?P<count>{_N})个?月
        |(?:(?:(?P<month>{_N})|(?P<months>[上下这]个|[本上下]|{_SAME}))月份?)?
         (?:(?P<day>{_N})[日号]|(?P<third>[上中下])旬)?))""",
    re.VERBOSE,
)
_FULL = rf"{_YEAR}年{_N}月{_N}日"
_CLOCK = re.compile(rf"{_N}(?:[时点]|:\d\d)|^(?:[上中下]午|[傍夜]?晚[上间]?|[凌早清]晨|夜[间里])$")
_NO_DAY = re.compile(
    r"[农阴]历|财年|赛季|学年|[早晚]些时候|前夕|[日号月年天度初底末][之以]?[前后](?![\d一二三两])"
    rf"|(?:近|过去|未来|连续|最后|[^\d]后第?){_N}个?[日月年天]|{_N}日[内间]"
)
_SPELLINGS = [
    (r"(?<!\d)([12]\d{3})([-/.]?)(\d\d|(?<=\D)\d)\2(\d\d|(?<=\D)\d)(?![\d年])日?", r"\1年\3月\4日"),
    (r"(?<=日)[-~至]+(\d\d?)[/.](\d\d?)(?![\d:])", r"至\1月\2日"),
    (r"(?<!\d)([12]\d{3})[-/.](\d\d?)(?![\d/.年赛财学])月?", r"\1年\2月"),
    (rf"(?<![\d:])({_YEAR}|{_N})[-~至到、]+(?=(?:{_YEAR}|{_N})([年月日号]))", r"\1\2至"),
    (r"^((?:19|20)\d\d)(?=$|[上下第q])", r"\1年"),
    ("元旦", "1月1日"),
    ("元月", "1月"),
]
_LINK = re.compile("(?<![截直])[至到]|[-~、和及与]")
_AHEAD = re.compile("(?:将|拟|定|计划|预计|预定)[于在从自]?$")
_PUBLISHED = re.compile(
    rf"(?:(?:发布|发稿|发表|公告|披露)(?:时间|日期|于):?|[董监]事会)({_FULL})(?![召审决通第])"
    rf"|({_FULL})[电讯](?![话视力子影池])"
)
_DATED_LINE = re.compile(rf"(?:[^,。\t|至自于]{{0,30}}?)({_FULL})[^,。\t|至起]{{0,30}}")
# How much less likely a day to come is than one as long ago, by the event's status.
_FUTURE_COST = {"happened": 20, "planned": 0.5, "possible": 0.5}


class Period(NamedTuple):
    first: date
    last: date


def _day(day: date, step: int = 0) -> Period:
    return Period(day + timedelta(step), day + timedelta(step))


def _months(year: int, month: int, count: int = 1) -> Period:
    """Month 0 is the December before."""
    (y1, m1), (y2, m2) = (divmod(12 * year + month - 1 + i, 12) for i in (0, count - 1))
    return Period(date(y1, m1 + 1, 1), date(y2, m2 + 1, monthrange(y2, m2 + 1)[1]))


def _spelled(words: str) -> str:
    """Dates with 年, 月 and 日, also at both ends of a range."""
    for pattern, replacement in _SPELLINGS:
        words = re.sub(pattern, replacement, words)
    return words


def _points(words: str) -> list[re.Match[str]]:
    return [match for match in _POINT.finditer(words) if match[0]]


def _in_month(point: re.Match[str], year: int, month: int) -> Period:
    first, last = _months(year, month)
    if point["day"]:
        return _day(first.replace(day=integer(point["day"])))
    if third := point["third"]:
        start = first + timedelta(10 * "上中下".index(third))
        return Period(start, last if third == "下" else start + timedelta(9))
    return Period(first, last)


def _in_year(point: re.Match[str], year: int) -> Period:
    if point["half"]:
        return _months(year, 1 if point["half"] == "上" else 7, 6)
    if quarter := point["quarter"] or point["q"]:
        n = integer(quarter.replace("首", "1"))
        return _months(year, 1, 3 * n) if point["upto"] else _months(year, 3 * n - 2, 3)
    if not (month := point["month"] or point["count"]):
        if point["day"] or point["months"]:
            raise ValueError(point[0])
        return _months(year, 1, 12)
    n = date(year, integer(month), 1).month
    return _months(year, 1, n) if point["count"] else _in_month(point, year, n)


def _nearest(make: Callable[[int], Period], steps: Iterable[int], to: date, cost: float) -> Period:
    found = []
    for step in steps:
        with suppress(ValueError):  # not every month has a 31st
            found.append(make(step))
    return min(found, key=lambda p: max((p.first - to).days * cost, (to - p.last).days))


def _period(
    point: re.Match[str], today: date | None, told: Period | None, base: date | None, cost: float
) -> Period | None:
    """`told` is what 同年 and 次日 count from. `base` is near a date that lacks its year or month."""
    if year := point["year"]:
        n = integer(year.replace("o", "〇").replace("0", "0" if year.isdecimal() else "〇"))
        return _in_year(point, n if n > 99 else n + (2000 if n < 50 else 1900))
    word = point["near"] or point["years"] or point["months"]
    if word in _TOLD:
        # 当天 needs a day to have been told, and 同月 a month.
        longest = 0 if point["near"] else 366 if point["years"] else 31
        if not told or (told.last - told.first).days > longest:
            return None
        origin, step = told.last, _TOLD[word]
    elif word or point["week"] or point["this"] or point["quarters"]:
        if not today:
            return None
        steps = _DAYS if point["near"] else _YEARS if point["years"] else _MONTHS
        origin, step = today, steps.get(word or point["week"] or point["quarters"], 0)
    elif not base:
        return None
    elif point["weekday"]:
        return _nearest(lambda i: _in_week(point, base, i), (-1, 0, 1), base, cost)
    elif point["month"] or not (point["day"] or point["third"]):
        return _nearest(lambda i: _in_year(point, base.year + i), (-1, 0, 1), base, cost)
    else:
        return _nearest(
            lambda i: _in_month(point, base.year, base.month + i), (-1, 0, 1), base, cost
        )
    if point["near"]:
        return _day(origin, step)
    if point["week"]:
        return _in_week(point, origin, step)
    if point["quarters"]:
        return _months(origin.year, origin.month - (origin.month - 1) % 3 + 3 * step, 3)
    if point["months"] and not point["years"]:
        return _in_month(point, origin.year, origin.month + step)
    return _in_year(point, origin.year + step)


def _in_week(point: re.Match[str], day: date, step: int) -> Period:
    monday, name = day + timedelta(7 * step - day.weekday()), point["weekday"]
    if name and name != "末":
        return _day(monday, min("一二三四五六日天".index(name), 6))
    return Period(monday + timedelta(5 if name else 0), monday + timedelta(6))


class Calendar:
    """The days of one document. Positions are those of its view."""

    def __init__(self, view: TextView, published: str | None) -> None:
        self.view, self.published = view, published
        self._unread = (match for match in _POINT.finditer(view.text) if match[0])
        self._told: list[tuple[re.Match[str], Period]] = []
        self._read_to = 0

    @cached_property
    def today(self) -> date | None:
        """The day of publication: given, or stated in a dateline, a byline or a signature."""
        lines = [line for line in self.view.source.splitlines() if line.strip()]
        edges = (
            _spelled(self._plain(line)) for line in [*lines[:-3:-1], *lines[:5]] if len(line) < 80
        )
        stated = [
            match[1] for line in edges if len(lines) > 1 and (match := _DATED_LINE.fullmatch(line))
        ]
        if not self.published:
            stated[:0] = [a or b for a, b in _PUBLISHED.findall(_spelled(self.view.text))][::-1]
        for words in [_spelled(self.published)] if self.published else stated:
            with suppress(ValueError):
                if (point := re.search(_FULL, words) and _POINT.search(words)) and (
                    period := _period(point, None, None, None, 1)
                ):
                    return period.first
        return None

    @staticmethod
    def _plain(line: str) -> str:
        return "\t".join(
            re.sub(r"(?<=\D) +| +(?=\D)", "", fold(cell)) for cell in line.strip().split("\t")
        )

    def _before(self, position: int) -> list[tuple[re.Match[str], Period]]:
        """The last few dates told before a position, the latest first."""
        while self._read_to < position and (point := next(self._unread, None)):
            if period := self._resolve(point, point.start(), self._told[:-4:-1], 3):
                self._told.append((point, period))
            self._read_to = point.end()
        i = bisect_right(self._told, position, key=lambda told: told[0].end())
        return self._told[max(i - 3, 0) : i][::-1]

    def _resolve(
        self,
        point: re.Match[str],
        position: int,
        earlier: list[tuple[re.Match[str], Period]],
        cost: float,
    ) -> Period | None:
        try:
            last, told = earlier[0] if earlier else (None, None)
            alone = _period(point, self.today, told, self.today, cost)
            if not (last and told) or any(point[k] for k in _ANCHORED):
                return alone
            between = self.view.text[last.end() : position]
            if len(between) < 3 and _LINK.search(between):
                return _period(point, None, None, told.first, 0.01)
            recent = alone and self.today and abs(alone.first - self.today).days < 32
            if alone and (recent or len(between) > 200):
                return alone
            if point["month"] or not (point["day"] or point["weekday"] or point["third"]):
                in_story = not self.today or told.last.year != self.today.year
                return _in_year(point, told.last.year) if in_story else alone
            if (told.last - told.first).days > 31 or point["weekday"]:
                return alone
            return _period(point, None, None, told.first, 0.5)
        except (ValueError, OverflowError):
            return None

    def days(self, words: str, start: int, end: int, status: str | None) -> Value | None:
        """The first and last day of what the words name."""
        words, text = _spelled(words), self.view.text
        if _NO_DAY.search(words):
            return None
        ahead = _AHEAD.search(text, max(start - 4, 0), start) or text.startswith("将", end)
        cost = 0.05 if ahead and status != "happened" else _FUTURE_COST.get(status or "", 3)
        try:
            period = self._whole(words, start, cost)
        except (ValueError, OverflowError):
            return None
        if not period or period.first > period.last:
            return None
        return {"first": period.first.isoformat(), "last": period.last.isoformat()}

    def _whole(self, words: str, start: int, cost: float) -> Period | None:
        head, *others = _LINK.split(words)
        points = _points(head)
        # Of 周三（7月26日）, the date says more.
        point = next((p for p in points if p["month"]), points[0] if points else None)
        earlier = [] if point and point["year"] else self._before(start)
        if point:
            period = self._resolve(point, start, earlier, cost)
        else:
            period = earlier[0][1] if earlier and (_CLOCK.search(head) or "同期" in head) else None
            if period and "同期" not in head and period.first != period.last:
                return None
        if not period:
            return None
        first, last = period
        if point and "同期" in head:
            if not earlier or (earlier[0][1].last - earlier[0][1].first).days > 366:
                return None
            a, b = earlier[0][1]
            shift = first.year - b.year or -1
            end = _months(b.year + shift, b.month).last
            return Period(a.replace(a.year + shift), end if b.day > 27 else b.replace(end.year))
        for part in others:
            if found := _points(part):
                if not (then := _period(found[0], self.today, Period(last, last), first, 0.01)):
                    return None
                last = then.last
            elif not _CLOCK.search(part) and not re.match("今|目前|现在", part):
                return None
        if re.search("以来|[至迄]今$|至目前|到现在", words):
            return Period(first, self.today) if self.today else None
        if span := re.search(f"止的?(?:({_N})个月|年度)", words):
            return Period(_months(last.year, last.month + 1 - integer(span[1] or "12")).first, last)
        if re.match("截[至止].*[底末]", words):
            return _day(last)
        return Period(first, last)


_ANCHORED = ("year", "years", "months", "near", "week", "this", "quarters")
