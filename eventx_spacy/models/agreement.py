"""How far two events' arguments agree: features for coreference, and what rules it out."""

import re
from collections.abc import Iterable
from itertools import product
from math import isclose, prod

from ..annotations import Event
from ..text.folding import fold

NEITHER, ONLY_EARLIER, ONLY_LATER, EQUAL, CONTAINED, ALIKE, SLIGHTLY, APART, AT_ODDS = range(9)
LEVELS = 9

# An event's stated arguments, folded, by role.
Telling = dict[str, list[str]]

_UNSAID = re.compile(r"[\s\0\"'《》]|(?<=\d),(?=\d)")
_SPOKEN_DAY = re.compile(r"(?<=\d)号$")
_DAY = re.compile(r"(\d+)(年|月|日)")
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)([十百千万亿]*)([%股元人名辆家倍]?)")
_EXCLUSIVE = (
    re.compile("(?<![此目之日])([昨今明前])[天日晚晨早]"),
    re.compile(r"[\d万亿]([美欧日港]?)元"),
)
_POWERS = {"十": 1e1, "百": 1e2, "千": 1e3, "万": 1e4, "亿": 1e8}
_ROUNDED = re.compile("[约近超逾余多]|左右|以上")
# A name of an organisation, by its ending, or of a person, by a common surname.
_NAME = re.compile(
    "(?![该本此其某这])(?P<body>.{2,}?)(?:股份|有限|责任|集团|公司|控股|银行|证券|保险|信托|基金|资本|投资"
    "|科技|电子|实业|化工|汽车|能源|建设|地产|药业|医药|智能|传媒|航空|电力|大学|医院|俱乐部|队)+"
    "|(?P<person>[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡杜叶"
    "程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付邹孟熊秦邱江尹薛段雷侯龙史陶黎贺顾毛郝龚邵钱].{1,2})"
)


def telling_of(event: Event) -> Telling:
    found: Telling = {}
    for argument in event.stated:
        text = _UNSAID.sub("", fold(argument.text))
        found.setdefault(argument.role, []).append(_SPOKEN_DAY.sub("日", text))
    return found


def overlap(one: Iterable[object], other: Iterable[object]) -> float:
    """The share of the smaller set that the other holds."""
    first, second = frozenset(one), frozenset(other)
    return len(first & second) / (min(len(first), len(second)) or 1)


def _at_odds(one: str, other: str) -> bool:
    """Whether both are plainly days, amounts or names, and plainly not the same one."""
    days = [{(unit, int(n)) for n, unit in _DAY.findall(text[:60])} for text in (one, other)]
    if days[0] or days[1]:
        units = {unit for unit, _ in days[0]} & {unit for unit, _ in days[1]}
        return bool(units - {unit for unit, _ in days[0] & days[1]})
    numbers = [_NUMBER.findall(text) for text in (one, other)]
    if len(numbers[0]) == len(numbers[1]) == 1 and numbers[0][0][2] == numbers[1][0][2]:
        sizes = [float(n) * prod(map(_POWERS.__getitem__, powers)) for ((n, powers, _),) in numbers]
        # A headline rounds, and says so or drops the last digits.
        return not isclose(*sizes, rel_tol=0.15 if _ROUNDED.search(one + other) else 0.02)
    first, second = _NAME.fullmatch(one), _NAME.fullmatch(other)
    if not (first and second) or first.lastgroup != second.lastgroup:
        return False
    if first["person"]:
        return one[0] != other[0] or (one != other and "某" not in one + other)
    return overlap(first["body"], other) < 0.6 and overlap(second["body"], one) < 0.6


def level(earlier: list[str], later: list[str]) -> int:
    """How the values of one role compare."""
    if not (earlier and later):
        return ONLY_EARLIER if earlier else ONLY_LATER if later else NEITHER
    earlier, later = earlier[:8], later[:8]
    if not set(earlier).isdisjoint(later):
        return EQUAL
    pairs = list(product(earlier, later))
    if all(_at_odds(*pair) for pair in pairs):
        return AT_ODDS
    if any(one in other or other in one for one, other in pairs):
        return CONTAINED
    shared = max(overlap(*pair) for pair in pairs)
    return ALIKE if shared > 0.6 else SLIGHTLY if shared > 0.25 else APART


def disagree(one: Telling, other: Telling) -> bool:
    """Whether a day, an amount or a party of one is not the other's."""
    return any(
        level(values, other.get(role, [])) == AT_ODDS or _named_apart(values, other.get(role, []))
        for role, values in one.items()
    )


def _named_apart(one: list[str], other: list[str]) -> bool:
    """As 昨日 and 今晚 are, or 元 and 美元."""
    for pattern in _EXCLUSIVE:
        first, second = (set(pattern.findall(" ".join(values))) for values in (one, other))
        if first and second and first.isdisjoint(second):
            return True
    return False
