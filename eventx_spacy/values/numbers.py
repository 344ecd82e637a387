"""Numbers with their units, from folded text: 3.2亿元, 五千万美元, 1,278万股, 三成."""

import re
from decimal import Decimal
from math import prod

from cn2an import cn2an

from ..annotations.types import Value

_CURRENCY = re.compile(
    r"(?P<CNY>人民币|rmb|cny|¥)|(?P<HKD>港[元币圆]|hk[d$])|(?P<TWD>新?台币|nt\$)|(?P<MOP>澳门[元币])"
    r"|(?P<USD>美[元金圆]|us[d$]|\$)|(?P<EUR>欧元|欧$|eur|€)|(?P<GBP>英?镑|gbp|£)|(?P<THB>泰铢)"
    r"|(?P<JPY>日[元圆币]|jpy)|(?P<KRW>韩[元圆币])|(?P<AUD>澳(?:大利亚)?[元币]|(?<![a-z])au?\$)|(?P<RUB>卢布)"
    r"|(?P<CAD>加(?:拿大)?[元币]|(?<![a-z])ca?\$)"
    r"|(?P<SGD>新(?:加坡)?[元币]|(?<![a-z])sg?\$)"
    r"|(?P<NZD>新西兰元|纽[元币]|nz\$)"
    r"|(?P<CHF>瑞士法郎|瑞郎)|(?P<INR>印度卢比)|(?P<MYR>林吉特|令吉)|(?P<VND>越南盾)"
    r"|(?P<IDR>印尼盾|印尼卢比)|(?P<BRL>雷亚尔)"
)
_MONEY = re.sub(r"\?P<\w+>", "?:", _CURRENCY.pattern)
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGIT = "[零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
# In 千克 and 百分点, the first character belongs to the unit.
_POWER = "(?!千[克米瓦卡焦伏]|百[分帕])[十百千万亿拾佰仟]"
_HAN = f"(?:{_DIGIT}|{_POWER})"
_NUMERAL = rf"\d+(?:,\d{{3}})*(?:\.\d+)?|{_HAN}+(?:点{_DIGIT}+)?"
_SCALE = f"(?:[余多个]*{_POWER})*[余多]?"
_TERM = re.compile(f"({_NUMERAL})({_SCALE})")
# The number in 每10股 or 元/100克 is part of the unit.
_NUMBER = re.compile(rf"(?<![每/\d])(?:{_TERM.pattern})+")
_VAGUE = re.compile(
    f"[数几]{_POWER}|{_HAN}几|成[百千]上|[一二两三四五六七八九]{{2}}|第(?:\\d|{_HAN})"
)
_ASIDE = re.compile(
    rf"\([^()]*(?:\d|{_HAN}{{3}})[^()]*\)?|(?<=..),?(?:约合|折合).*|(?<=\D) | (?=\D)"
)
_CAPITALS = re.compile("[壹贰叁肆伍陆柒捌玖拾][零壹贰叁肆伍陆柒捌玖拾佰仟万亿]+[元圆][^(),]*")
_CENTS = re.compile(f"(?<=[元圆])(?:零(?!角))?(?:({_DIGIT})角)?(?:({_DIGIT})分)?")
_FRACTION = re.compile(rf"([百千万]|{_HAN}+)分之({_NUMERAL})|(?<![\d/.])(\d)/(\d\d?)(?![\d/])")
_TENTHS = re.compile(rf"({_DIGIT}|十|\d(?:\.\d)?)成({_DIGIT}|半)?(?![员人年])")
_YEARS = re.compile(rf"\D*?({_NUMERAL})年[零又]?(?:({_NUMERAL})个月|半)")
_HEDGE = re.compile(r'["。,;、]|左右|[及或]?[以之][上下内多]|上下|不等|[余多整]$|的.*')
_COUNTER = re.compile("个(?:百分点|基点|月|小时|..日)|[人架班车场]次|[%‰股份人名位个家辆]")
# What may follow a span that stops at its digits, or be said by a heading.
_UNIT = rf"(?:(?:人民币)?(?:{_MONEY}|元)(?:/\w)?|[股份手吨%])"
_AFTER = re.compile(f" *{_SCALE} *{_UNIT}?")
_STATED = re.compile(f"(?:[(:,、/]|(?=[万亿]))(?:人民币)?([十百千万亿]*{_UNIT}|[万亿](?=\\)))")
_BEFORE = re.compile(f"({_MONEY}) *$")
# The 加元 of 参加元旦 is no currency: one stands at a number, or after a label.
_IN_USE = re.compile(
    rf"(?:[\d十百千万亿][余多]?|(?:币种|货币|单位)[:为])({_MONEY}|元)|({_MONEY})[计债]"
    rf"|({_MONEY}) ?\d(?![\d,.]*[十百千万亿]*元)"
)
_LETTERS = {"k": "千", "w": "万", "m": "百万", "b": "十亿", "兆": "万亿"}
_LETTER = re.compile(r"(?<=\d) ?(k|w|mn?|million|bn?|billion|兆)(?![a-z瓦])")
_AND_A_HALF = re.compile("(个)半(月|小时|钟头)|([^个])半")
_COLUMNS = {
    "比例|占|率": "%",
    "数": "[股份手吨]",
    "[均单高低交]价(?!款)|价格": "/|^元",
    "[额价款]": "[元币]$",
}


def decimal(numeral: str) -> Decimal:
    """Raises ValueError for Chinese that is no number."""
    if numeral[0].isdecimal():
        return Decimal(numeral.replace(",", ""))
    whole = "一" * (numeral[0] in "百千万亿") + re.sub("[〇o0]", "零", numeral)
    return Decimal(str(cn2an(re.sub("(?<=[拾佰仟万])零$", "", whole), "smart")))


def _amount(figure: str) -> Decimal:
    if short := re.fullmatch(rf"(.+)亿(\d|{_DIGIT})", figure):  # 1亿2 is 1.2亿
        return (_amount(short[1]) + decimal(short[2]) / 10) * 10**8
    # cn2an reads 1亿2000万, but gives 3.2亿 as an inexact float, and refuses 三点五亿.
    if term := _TERM.fullmatch(figure):
        return decimal(term[1]) * prod(_SCALES.get(char, 1) for char in term[2])
    return Decimal(str(cn2an(re.sub("[,余多个]", "", figure), "smart")))


def _code(currency: str) -> str | None:
    return match.lastgroup if (match := _CURRENCY.fullmatch(currency)) else "CNY"


def currency_in(words: str) -> str | None:
    """The ISO code of the last currency that the words use."""
    used = _IN_USE.findall(re.sub(r"\([约折合][^()]*\)", "", words))
    return _code("".join(used[-1])) if used else None


def unit_stated(heading: str, note: str = "") -> str:
    """The unit of a table's bare numbers. A note's unit holds only for columns of its sort."""
    sort = next((unit for cues, unit in _COLUMNS.items() if re.search(cues, heading)), "")
    noted = [unit for unit in _STATED.findall(note) if re.search(sort, unit)]
    own = [m[1] for m in _STATED.finditer(heading) if heading[m.end() : m.end() + 1] in "),"]
    return str([*own, *noted, ""][0])


def _unit(words: str, before: str) -> str | None:
    if "/" in words:
        return words.replace("人民币", "")
    yuan = words[:1] in ("元", "圆", "块")
    if money := _CURRENCY.match(words, yuan):
        return money.lastgroup
    if yuan or not words:
        named = _BEFORE.search(before)
        return _code(named[1]) if named else "CNY" if yuan else None
    return counter[0] if (counter := _COUNTER.match(words)) else words


def _read(words: str, before: str, after: str, stated: str) -> tuple[Decimal, str | None] | None:
    if term := _YEARS.fullmatch(words):
        return 12 * decimal(term[1]) + decimal(term[2] or "6"), "个月"
    share = _FRACTION.search(words) or _TENTHS.search(words) or re.search("[一过近]半|半数", words)
    if share and _NUMBER.search(words.replace(share[0], "", 1)):
        return None
    if share and share.re is _FRACTION:
        part, whole = decimal(share[2] or share[3]), decimal(share[1] or share[4])
        return round(100 * part / whole, 2 if whole % 100 else 6), "%"
    if share:
        tens, ones = share.groups("0") or ("5", "0")
        return 10 * decimal(tens) + decimal(ones.replace("半", "5")), "%"
    cents = "".join(str(decimal(d or "0")) for pair in _CENTS.findall(words)[:1] for d in pair)
    found = [*_NUMBER.finditer(words := _CENTS.sub("", words))]
    if len(found) != 1:
        return None
    lead, figure, unit = words[: found[0].start()], found[0][0], words[found[0].end() :]
    if not (unit := _HEDGE.sub("", unit)):
        more = "".join(match[0].split()) if (match := _AFTER.match(after)) else ""
        if more := more or (stated.lstrip("百千万亿") if figure[-1] in "万亿" else stated):
            return _read(lead + figure + more, before, "", "")
    amount = _amount(figure) + Decimal(f"0.{cents}")
    if half := _AND_A_HALF.fullmatch(unit):
        return amount + Decimal("0.5"), "".join(half.groups(""))
    share_of = Decimal("0.5") if lead.endswith("半") and figure[0] in "百千万亿" else 1
    sign = -1 if re.search("(?<![a-z])[-负]$", lead) else 1
    return sign * share_of * amount, _unit(unit, before + lead)


def number(words: str, before: str = "", after: str = "", stated: str = "") -> Value | None:
    """One number. `before` and `after` are the text around, and `stated` is a heading's unit."""
    if re.search(r"\d", words) and _CAPITALS.search(words):  # a contract gives its sum twice
        words = re.sub("[()]", "", _CAPITALS.sub("", words))
    words = re.sub("[()]", "", _ASIDE.sub("", words) or words)
    if "元" in words or _CURRENCY.search(words) or _BEFORE.search(before):  # 3m may be metres
        words = _LETTER.sub(lambda match: _LETTERS[match[1][0]], words)
    try:
        found = None if _VAGUE.search(words) else _read(words, before, after, stated)
    except (ValueError, ArithmeticError, LookupError):  # cn2an raises all three
        return None
    if not found or abs(amount := found[0]) >= 2**53:  # a serial number, which no float holds
        return None
    return {"number": int(amount) if amount == int(amount) else float(amount), "unit": found[1]}
