"""Each event and record in the eight roles, and how two of them compare."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from ..annotations.schema import Json
from ..text.folding import fold

PARTIES, FIGURES = ("Subject", "Object", "Party"), ("Amount", "Quantity")
ROLES = (*PARTIES, *FIGURES, "Detail", "Time", "Location")
# The ready record types: what each is called, and the type of the events that tell the same.
RECORD_TYPES = {
    "EquityPledge": ("股权质押", "质押"),
    "EquityFreeze": ("股权冻结", "冻结"),
    "EquityRepurchase": ("股份回购", "回购"),
    "EquityOverweight": ("增持", "增持"),
    "EquityUnderweight": ("减持", "减持"),
}
# Which of the eight each finer role is. One that depends on the type has the type before it.
_FINER = {
    "Subject": "Pledger CompanyName EquityHolder LegalInstitution sub sub-org sub-per institution",
    "Object": "obj obj-org obj-per collateral target-company",
    "Party": "Pledgee 冻结/EquityHolder 解除冻结/EquityHolder "
    "中标/obj 判决/sub-org 判决/sub-per 质押/obj-org "
    "质押/obj-per 股份股权转让/obj-org 股份股权转让/obj-per 签署合同/obj-org 签署合同/obj-per",
    "Amount": "RepurchaseAmount money amount 金额",
    "Quantity": "PledgedShares FrozeShares RepurchasedShares TradedShares number proportion "
    "share-org 数量",
    "Time": "StartDate EndDate ClosingDate date 时间 日期 "
    "解除质押/ReleasedDate 解除冻结/UnfrozeDate",
    "Location": "地点",
}
_ROLE_OF = {name: role for role in ROLES for name in [role, *_FINER.get(role, "").split()]}
# A record that has one of these, and no day on which it began, tells only of a release.
_RELEASED = {"ReleasedDate", "UnfrozeDate"}
_PRONOUN = re.compile(
    r"[本该此我]?(上市)?(公司|集团)?|[其他她它]们?|(公司)?(控股|大)?股东|实际控制人"
)
_LEGAL_FORM = re.compile(r"(?<=..)(股份|有限|责任|集团|控股|公司|先生|女士)+$")


class Said(NamedTuple):
    """An argument, in one of the eight roles."""

    role: str
    label: str
    text: str
    key: str  # the words as they are compared; empty for a pronoun
    start: int | None
    filled: bool
    finer: bool  # whether its own role is none of the eight
    number: float | None
    unit: str | None
    days: tuple[str, str] | None

    @property
    def is_rounded(self) -> bool:
        return bool(re.search("[约近超逾余多]|左右|以上", self.key))

    @property
    def slack(self) -> float:
        """How far off the number may be: its last written digit, or more if it says so."""
        size, digits = abs(self.number or 0), re.search(r"[1-9][\d.]*", self.key.replace(",", ""))
        if self.is_rounded:
            return 0.1 * size
        return size * min(1 / float(digits[0].replace(".", "")), 0.03) * 0.99 if digits else 0


def with_unit(text: str, number: float | None, unit: str | None) -> str:
    """A table's bare 1,200 says nothing without its heading."""
    if number is None or not unit or not re.fullmatch(r"[\d,.]+", fold(text)):
        return text
    return text + unit if unit == "%" else f"{number:,.15g}{'元' if unit == 'CNY' else unit}"


def one_line(text: str) -> str:
    """A value without the line breaks that a PDF put into it."""
    return "".join(re.sub(r"(?<=[A-Za-z])[\r\n]+(?=[A-Za-z])", " ", text).splitlines())


def _said(argument: Json, kind: str, source: str) -> Said:
    value, own, start = argument.get("value") or {}, argument["role"], argument.get("start")
    text = one_line(value.get("name") or argument.get("text") or source[start : argument["end"]])
    role = _ROLE_OF.get(f"{kind}/{own}") or _ROLE_OF.get(own, "Detail")
    key = _LEGAL_FORM.sub("", re.sub(r"[ \0\"'《》]", "", fold(text)))
    days = (value["first"], value["last"]) if value.get("first") and value.get("last") else None
    return Said(
        role,
        argument.get("label") or own,
        text,
        "" if _PRONOUN.fullmatch(fold(text)) else key,
        start,
        argument.get("filled_from") is not None,
        own not in ROLES,
        value.get("number"),
        value.get("unit"),
        days,
    )


def agrees(one: Said, other: Said) -> bool | None:
    """Whether two values of a role are the same. None if they cannot be compared."""
    if one.number is not None and other.number is not None:
        if one.unit != other.unit and "%" in (one.unit, other.unit):
            return None
        close = abs(one.number - other.number) <= max(one.slack, other.slack)
        return close and (one.role != "Amount" or len({one.unit, other.unit} - {None}) < 2)
    if one.days and other.days:
        both = max(one.days[0], other.days[0]), min(one.days[1], other.days[1])
        return both in (one.days, other.days)
    if not (one.key and other.key):
        return None
    if one.role in (*FIGURES, "Time"):
        return one.key == other.key
    short, long = sorted((one.key, other.key), key=len)
    # 1号线 is not 11号线.
    return short in long and {*re.findall(r"\d+", short)} <= {*re.findall(r"\d+", long)}


def compare(one: Iterable[Said], other: Iterable[Said]) -> dict[str, bool]:
    """For each role that can be compared, whether some value of it is in both."""
    found: dict[str, bool] = {}
    for a, b in product(one, other):
        if a.role == b.role and (same := agrees(a, b)) is not None:
            found[a.role] = found.get(a.role, False) or same
    return found


@dataclass(eq=False)
class Happening:
    """`item` is the event or record that tells it best. `events` are the indices of all."""

    item: Json
    type: str
    trigger: str
    said: list[Said]
    status: str | None
    score: float | None
    events: list[int] = field(default_factory=list)
    steps: list["Happening"] = field(default_factory=list)  # records that its total includes

    @property
    def is_record(self) -> bool:
        return "trigger" not in self.item

    def of(self, *roles: str) -> list[Said]:
        return [said for said in self.said if said.role in roles]

    def absorb(self, other: "Happening") -> None:
        """Take the other telling's score, and each role that it gives better."""
        self.events += other.events
        self.status = self.status or other.status
        self.score = max(self.score, other.score, key=lambda score: score or 0)
        for role in ROLES:
            mine, theirs = self.of(role), other.of(role)
            if not mine or (not self.is_record and _worth(theirs) > _worth(mine)):
                self.said = [said for said in self.said if said.role != role] + theirs


def _worth(values: list[Said]) -> tuple[bool, ...]:
    """A value that was understood beats words, and a stated one beats a filled one."""
    return max(
        ((bool(s.key), s.number is not None or bool(s.days), not s.filled) for s in values),
        default=(),
    )


def event_type(kind: str) -> str:
    return RECORD_TYPES[kind][1] if kind in RECORD_TYPES else kind


def told(data: Json, *, finer_only: bool = False) -> Iterator[Happening]:
    """Each record and each event of the document, with nothing merged."""
    for layer in ("records", "events"):
        for index, item in enumerate(data.get(layer) or ()):
            kind, arguments = event_type(item["type"]), item.get("arguments", ())
            if finer_only and layer == "events" and all(a["role"] in ROLES for a in arguments):
                continue
            roles = {argument["role"] for argument in arguments}
            if item["type"] in RECORD_TYPES and roles & _RELEASED and "StartDate" not in roles:
                kind = f"解除{kind}"
            said = [_said(argument, kind, data["text"]) for argument in arguments]
            events = [index] if layer == "events" else []
            status = item.get("status") if events else "happened"
            at = item.get("trigger")
            trigger = one_line(data["text"][at["start"] : at["end"]]) if at else ""
            yield Happening(item, kind, trigger, said, status, item.get("score"), events)
