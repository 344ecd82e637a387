"""One date in folded text, such as 昨晚, 同年7月 or 上半年, and the days that it covers."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from .numbers import decimal

Period = tuple[date, date]  # the first day and the last
Point = re.Match[str]

N = r"(?:\d{1,2}|[一二三四五六七八九十廿]{1,3})"
YEAR = r"(?:[12]\d{3}|[一二][〇零o0一二三四五六七八九]{3})"
# Steps from the day of publication, and steps from the date told last.
_STEPS = {"去": -1, "昨": -1, "上": -1, "前": -2, "大前": -3, "明": 1, "下": 1, "后": 2}
_STEPS |= {"上上": -2, "下下": 2, "大后": 3}
_TOLD = dict.fromkeys(("同一", "同", "当", "该", "那"), 0) | {"前一": -1, "上一": -1}
_TOLD |= dict.fromkeys(("次", "翌", "隔", "第二"), 1)
_SAME = "|".join(_TOLD)
_POINT = re.compile(
    rf"""(?=[\d一二三四五六七八九十廿今本去前明后这上下即昨大同当该那次翌隔第周星礼年首q])
    (?<![\d第近一二三四五六七八九十])(?!(?<=[目此之])[前后])
    (?:(?P<days>大[前后]|[今本即昨前明后]|{_SAME})(?:[天日]|(?<![本前后])[晚夜早晨]|(?<=^前)晚)
    |(?:(?P<weeks>^上上|^下下|[本这上下])个?|(?=(?:周|星期|礼拜)[一二三四五六日天末]))
        (?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末])?
    |(?P<quarters>^上上|^下下|[本上下])个?季度
    |(?:(?:(?P<year>{YEAR}|\d\d(?=年(?:{N}月|第?.季|.半年)))
          |(?P<years>{_SAME}|大[前后]|[今本去上前明后]|(?=年[内初中底末])))年(?!代)度?的?)?
     (?:(?P<half>[上下])半年|(?:(?P<upto>前)|第|(?=.个?季)|q(?=[1-4]))(?P<quarter>[1-4一二三四两首])
            (?:个?季度?|(?<=q\d))|前(?P<count>{N}|两)个?月
        |(?:(?:(?P<month>{N})|(?P<months>{_SAME}|^上上|^下下|[本这上下])个?)月份?)?
         (?:(?P<day>{N})[日号]|(?P<third>[上中下]{{1,2}})旬)?))(?<=\D|(?<=q)\d)""",
    re.VERBOSE,
)
# Taiwan counts its years from 1912.
_MINGUO = re.compile(
    rf"民国(\d{{1,3}}|[〇零一二三四五六七八九十百]{{1,5}})年|^(1[01]\d)年(?={N}月)"
)
_SPELLINGS = {
    r"(?<!\d)([12]\d{3})([-/.]?)(\d\d|(?<=\D)\d)\2(\d\d|(?<=\D)\d)(?![\d年])日?": r"\1年\3月\4日",
    r"(?<=日)[-~至]+(\d\d?)[/.](\d\d?)(?![\d:])": r"至\1月\2日",
    r"(?<!\d)([12]\d{3})[-/.](\d\d?)(?![\d/.年])月?": r"\1年\2月",
    rf"(?<![\d:])({YEAR}|{N})[-~至到、]+(?=(?:{YEAR}|{N})([年月日号]))": r"\1\2至",
    r"^((?:19|20)\d\d)(?=$|[上下第q])": r"\1年",
    r"(?<=月)(\d\d?)$": r"\1日",
    "元月": "1月",
}


def spelled(words: str) -> str:
    """Dates with 年, 月 and 日, at both ends of a range too."""
    words = _MINGUO.sub(lambda year: f"{1911 + decimal(year[1] or year[2])}年", words)
    for pattern, replacement in _SPELLINGS.items():
        words = re.sub(pattern, replacement, words)
    return words


def points(text: str) -> Iterator[Point]:
    return (match for match in _POINT.finditer(text) if match[0])


def months(year: int, month: int, count: int = 1) -> Period:
    """Month 0 is the December before."""
    (y1, m1), (y2, m2) = (divmod(12 * year + month - 1 + i, 12) for i in (0, count - 1))
    return date(y1, m1 + 1, 1), date(y2, m2 + 1, monthrange(y2, m2 + 1)[1])


def scope(point: Point) -> str | None:
    """What the point leaves unsaid, if it is as bare as 7月, 5日 or 周三."""
    if point["year"] or any(point[unit] is not None for unit in _RELATIVE):
        return None
    within_month = not point["month"] and (point["day"] or point["third"])
    return "weeks" if point["weekday"] else "months" if within_month else "years"


def _in_year(point: Point, year: int) -> Period:
    if point["half"]:
        return months(year, 1 if point["half"] == "上" else 7, 6)
    if point["quarter"]:
        n = int(decimal(point["quarter"].replace("首", "1")))
        return months(year, 1, 3 * n) if point["upto"] else months(year, 3 * n - 2, 3)
    if not (month := point["month"] or point["count"]):
        return months(year, 1, 12)
    n = date(year, int(decimal(month)), 1).month
    return months(year, 1, n) if point["count"] else _in_month(point, year, n)


def _in_month(point: Point, year: int, month: int) -> Period:
    first, last = months(year, month)
    if point["day"]:
        first = last = first.replace(day=int(decimal(point["day"])))
    elif third := point["third"]:
        first += timedelta(10 * "上中下".index(third[0]))
        last = last if third[-1] == "下" else first + timedelta(10 * len(third) - 1)
    return first, last


def shifted(point: Point, unit: str, day: date, step: int) -> Period:
    """The point within the year, quarter, month, week or day that is `step` from `day`."""
    if unit == "years":
        return _in_year(point, day.year + step)
    if unit == "quarters":
        return months(day.year, day.month - (day.month - 1) % 3 + 3 * step, 3)
    if unit == "months":
        return _in_month(point, day.year, day.month + step)
    if unit == "days":
        return day + timedelta(step), day + timedelta(step)
    monday = day + timedelta(7 * step - day.weekday())
    name = (point["weekday"] or "").replace("天", "日")
    first, last = {"": (0, 6), "末": (5, 6)}.get(name) or ("一二三四五六日".index(name),) * 2
    return monday + timedelta(first), monday + timedelta(last)


# The longest that the date told last may be, in days: 当天 needs a day, and 同月 a month.
_RELATIVE = {"years": 366, "quarters": 0, "months": 31, "weeks": 0, "days": 0}


def period(point: Point, today: date | None, told: Period | None = None) -> Period | None:
    """Of a point that is not bare. Raises ValueError for a day that no calendar has."""
    if point["year"]:
        n = int(decimal(point["year"]))
        return _in_year(point, n if n > 99 else n + (2000 if n < 50 else 1900))
    unit, word = next((unit, point[unit]) for unit in _RELATIVE if point[unit] is not None)
    if word not in _TOLD:
        return shifted(point, unit, today, _STEPS.get(word, 0)) if today else None
    if told and (told[1] - told[0]).days <= _RELATIVE[unit]:
        return shifted(point, unit, told[1], _TOLD[word])
    return None


def nearest(point: Point, unit: str, day: date, future: float) -> Period:
    """Of a bare point. A day to come counts `future` times as far as one gone by."""
    found = []
    for step in (-1, 0, 1):
        with suppress(ValueError):  # not every month has a 31st
            found.append(shifted(point, unit, day, step))
    return min(found, key=lambda p: max((p[0] - day).days * future, (day - p[1]).days))
