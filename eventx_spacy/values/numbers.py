"""Numbers with their units, from folded text: 3.2亿元, 五千万美元, 1,278万股, 三成."""

import re
from decimal import Decimal
from math import prod

from cn2an import cn2an

from ..annotations.types import Value

_CURRENCIES = {
    "CNY": "人民币|rmb|cny|¥",
    "HKD": r"港[元币圆]|hkd|hk\$",
    "TWD": r"新?台币|nt\$",
    "MOP": "澳门[元币]",
    "USD": r"美[元金圆]|usd|us\$|\$",
    "EUR": "欧元?(?!洲)|eur|€",
    "GBP": "英?镑|gbp|£",
    "JPY": "日[元圆币]|jpy",
    "KRW": "韩[元圆币]",
    "AUD": "澳(?:大利亚)?[元币]",
    "CAD": "加(?:拿大)?[元币]",
    "SGD": "新(?:加坡)?元|新币",
    "NZD": "新西兰元|纽[元币]",
    "CHF": "瑞士法郎|瑞郎",
    "RUB": "卢布",
    "INR": "印度卢比",
    "THB": "泰铢",
    "MYR": "林吉特|令吉|马币",
    "VND": "越南盾",
    "IDR": "印尼盾|印尼卢比",
    "BRL": "雷亚尔",
}
_CURRENCY = re.compile("|".join(f"(?P<{code}>{words})" for code, words in _CURRENCIES.items()))
_MONEY = "|".join(_CURRENCIES.values())
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGIT = "[零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_HAN = f"(?:{_DIGIT}|[十百千万亿拾佰仟])"
_NUMERAL = rf"\d+(?:,\d{{3}})*(?:\.\d+)?|{_HAN}+(?:点{_DIGIT}+)?"
# 千克 and 百分点 are units, whose first character is no multiplier.
_SCALE = "(?:(?!千[克米瓦卡焦伏]|百分)[十百千万亿余多])*"
_TERM = re.compile(f"({_NUMERAL})({_SCALE})")
_NUMBER = re.compile(f"(?:(?=\\d)|(?!千[克米瓦]|百分))(?:(?:{_NUMERAL}){_SCALE})+")
_VAGUE = re.compile(
    f"[数几]{_HAN}|{_HAN}几|^几|成[百千]上|[一二两三四五六七八九]{{2}}|第[\\d一二三]"
)
_ASIDE = re.compile(rf"\([^()]*(?:\d|{_HAN}{{3}})[^()]*\)?|,?(?:约合|折合).*")
_FRACTION = re.compile(rf"({_HAN}+)分之({_NUMERAL})|(?<![\d/.])(\d)/(\d\d?)(?![\d/])")
_TENTHS = re.compile(rf"({_DIGIT}|十|\d(?:\.\d)?)成({_DIGIT}|半)?(?!员|人)")
_YEARS_AND_MONTHS = re.compile(f"({_NUMERAL})年[零又]?(?:({_NUMERAL})个月|半)")
_HEDGE = re.compile(r"[()\"。,;、 ]|左右|以[上下内]|上下|之[多间]|不等|[余多整]$|^[余多]|的.*")
_COUNTER = re.compile(
    "个百分点|个基点|个?(?:月|小时|交易日|工作日)|人次|[架班车场]次|周岁|[%‰股份人名位个家辆]"
)
# What may follow a span that stops at its digits, or be said by a heading.
_UNIT = f"(?:(?:人民币)?(?:{_MONEY}|元)(?:/\\w)?|[股份手吨%])"
_AFTER = re.compile(f" *{_SCALE} *{_UNIT}?")
_STATED = re.compile(
    f"(?:[(:,、/ ]|^)(?:人民币)?([十百千万亿]*{_UNIT}|[万亿](?=\\)))(?![东份数本票权])"
)
_BEFORE = re.compile(f"(?:{_MONEY}) *$")


def integer(numeral: str) -> int:
    """Raises ValueError for what is no number."""
    return int(numeral if numeral.isdecimal() else cn2an(numeral.replace("〇", "零"), "smart"))


def _decimal(numeral: str) -> Decimal:
    if numeral[0].isdecimal():
        return Decimal(numeral.replace(",", ""))
    whole = "一" * (numeral[0] in "百千万亿") + numeral.replace("〇", "零")
    return Decimal(str(cn2an(whole, "smart")))


def _sum(words: str) -> Decimal:
    """1亿2000万 has two terms. In 1万5, the last counts thousands."""
    total, above = Decimal(0), 0
    for numeral, scales in _TERM.findall(words):
        scale = prod(_SCALES.get(char, 1) for char in scales)
        if above and len(numeral) == scale == 1:
            scale = above // 10
        term = _decimal(numeral) * scale
        if above and term >= above and scale < above:
            raise ValueError(words)
        total, above = (total * scale + term if 0 < above <= scale else total + term), scale
    return total


def _value(number: Decimal, unit: str | None) -> Value | None:
    if abs(number) >= 2**53:  # a code or a serial number, which no float holds
        return None
    return {"number": int(number) if number == int(number) else float(number), "unit": unit}


def currency_in(words: str) -> str | None:
    """The ISO code of the last currency that the words name."""
    return next((match.lastgroup for match in reversed([*_CURRENCY.finditer(words)])), None)


def unit_stated(heading: str, note: str) -> str:
    """The unit of a table's bare numbers. A note may give several: 单位：万股、万元."""
    if own := _STATED.findall(heading)[-1:] or re.findall(f"[万亿]{_UNIT}$", heading):
        return str(own[0])
    sort = "%" if re.search("比例|占|率", heading) else "股|份" if "数" in heading else ""
    sort = sort or ("/" if re.search("[均单]价|价格|[高低交]价", heading) else "")
    sort = sort or ("[元币]$" if re.search("[额价款]", heading) else "")
    return next((unit for unit in _STATED.findall(note) if re.search(sort, unit)), "")


def _share(words: str) -> Value | None:
    if match := _FRACTION.search(words):
        part, whole = _decimal(match[2] or match[3]), _decimal(match[1] or match[4])
        return _value(round(100 * part / whole, 6 if whole % 100 == 0 else 2), "%")
    if match := _TENTHS.search(words):
        rest = _decimal((match[2] or "0").replace("半", "5"))
        return _value(10 * _decimal(match[1]) + rest, "%")
    return _value(Decimal(50), "%") if re.search("一半|半数|过半|近半$", words) else None


def number(words: str, before: str = "", after: str = "", stated: str = "") -> Value | None:
    """One number. `before` and `after` are the text around, and `stated` is a table's unit."""
    words = re.sub(r"(?<=\D) | (?=\D)", "", _ASIDE.sub("", words) or words)
    if _VAGUE.search(words):
        return None
    try:
        if (term := _YEARS_AND_MONTHS.search(words)) and not _NUMBER.search(words, term.end()):
            return _value(12 * _decimal(term[1]) + _decimal(term[2] or "6"), "个月")
        if not re.search("[-~至到].*[成分%]", words[2:]) and (share := _share(words)):
            return share
        found = [*_NUMBER.finditer(re.sub("(?<=[元圆]).角.*|(?<=/)\\d+|每.", _blank, words))]
        if len(found) != 1:
            return None
        start, end = found[0].span()
        lead, figure, unit = words[:start], found[0][0], _HEDGE.sub("", words[end:])
        if not unit and (more := _AFTER.match(after)) and more[0].strip():
            return number(words + more[0], before)
        if not unit and stated:
            scaled = figure[-1] in "万亿"
            return number(words + (stated.lstrip("百千万亿") if scaled else stated), before)
        if unit[:1] in _SCALES and not re.match("千[克米瓦卡焦伏]|百分", unit):
            return number(lead + figure + unit, before)
        amount = _sum(figure) * (-1 if re.search("(?<![a-z])[-负]$", lead) else 1)
    except (ValueError, ArithmeticError):
        return None
    if cents := re.fullmatch(f"[元圆]零?({_DIGIT})角(?:({_DIGIT})分)?", unit):
        amount += _decimal(cents[1]) / 10 + _decimal(cents[2] or "0") / 100
    named = _BEFORE.search(before + lead)
    return _value(amount, _unit(unit, named[0] if named else ""))


def _blank(match: re.Match[str]) -> str:
    return (
        "_" * len(match[0]) if match[0][-1] not in "0123456789" or match[0][0] != "每" else match[0]
    )


def _unit(words: str, named: str) -> str | None:
    if "/" in words:
        return words.replace("人民币", "")
    yuan = re.match("[元圆块]", words)
    if money := _CURRENCY.match(words, yuan.end() if yuan else 0):
        return money.lastgroup
    if yuan or not words:
        return currency_in(named) or ("CNY" if yuan else None)
    counter = _COUNTER.match(words)
    return counter[0] if counter else words
