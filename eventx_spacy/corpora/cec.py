"""CEC and CEEC: XML news with events, shared arguments, and causal and temporal links."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..errors import EventxError
from .build import document, event, mention
from .source import Json, Located, Source, expecting

_ROLES = {"sid": "Subject", "oid": "Object", "tid": "Time", "lid": "Location", "mid": "Means"}
_LINKS = {
    "Causal": ("CAUSES", "cause_eid", "effect_eid"),
    "Follow": ("BEFORE", "bevent_eid", "aevent_eid"),
    "Accompany": ("SIMULTANEOUS", "accompanya_eid", "accompanyb_eid"),
    "Concurrency": ("SIMULTANEOUS", "concurrencya_eid", "concurrencyb_eid"),
}
_NUMBERS = re.compile(r"([a-z]?)(\d{1,4})(?:-[a-z]?(\d{1,4}))?")


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".xml"):
        with expecting("CEC", str(path)):
            yield Located(str(path), _Article(source.xml(path), source).to_json(path.stem))


def _numbers(ids: str) -> Iterator[tuple[str, int]]:
    """`s5-s7,o9` names events 5, 6, 7 and 9; each comes with the letter written before it."""
    for letter, first, last in _NUMBERS.findall(ids):
        for number in range(int(first), int(last or first) + 1):
            yield letter, number


class _Article:
    def __init__(self, root: Element, source: Source) -> None:
        content = root.find("Content")
        if content is None:
            raise EventxError("no <Content> element. Is this CEC data?")
        self.root, self.source = root, source
        self.text = ""
        self.spans: dict[Element, tuple[int, int]] = {}
        self.parts: dict[Element, list[Element]] = {}
        self._walk(content, None)
        self.events: list[Json] = []
        self.by_number: dict[int, int] = {}

    def _walk(self, element: Element, holder: Element | None) -> None:
        if element.tag == "Paragraph" and holder is None and self.text[-1:] not in ("", "\n"):
            self.text += "\n"
        if element.tag == "Event":
            holder = element
            self.parts[holder] = []
        elif holder is not None:
            self.parts[holder].append(element)
        start = len(self.text)
        self.text += (element.text or "").strip()
        for child in element:
            self._walk(child, holder)
            self.text += (child.tail or "").strip()
        self.spans[element] = start, len(self.text)

    def to_json(self, id_: str) -> Json:
        held = []
        for element, parts in self.parts.items():
            denoter = next((p for p in parts if p.tag == "Denoter" and self._has_text(p)), None)
            if denoter is None or not denoter.get("type"):
                self.source.skipped["events without a typed trigger"] += 1
                continue
            for _, number in _numbers(element.get("eid", "")):
                self.by_number.setdefault(number, len(self.events))
            held.append([part for part in parts if part.tag != "Denoter"])
            self.events.append(event(denoter.attrib["type"], self._mention(denoter)))
        for holder, parts in enumerate(held):
            for part in parts:
                self._add_argument(holder, part)
        return document(id_, self.text.rstrip("\n"), self.events, list(self._links()))

    def _has_text(self, element: Element) -> bool:
        start, end = self.spans[element]
        return start < end

    def _mention(self, element: Element) -> Json:
        return mention(self.text, *self.spans[element])

    def _add_argument(self, holder: int, part: Element) -> None:
        attributes = [name for name in _ROLES if name in part.attrib]
        if not attributes or not self._has_text(part):
            self.source.skipped["arguments without a role or text"] += 1
            return
        users = [
            (self.by_number.get(number), _ROLES.get(f"{letter}id", _ROLES[name]))
            for name in attributes
            for letter, number in _numbers(part.attrib[name])
        ]
        own = [role for user, role in users if user == holder] or [_ROLES[attributes[0]]]
        for role in dict.fromkeys(own):
            self.events[holder]["arguments"].append({"role": role, **self._mention(part)})
        # One number alone is the holder's own, however it is mistyped.
        for user, role in dict.fromkeys(users if len(users) > 1 else ()):
            if user is None:
                self.source.skipped["arguments shared with a missing event"] += 1
            elif user != holder:
                filled = {"role": role, **self._mention(part), "filled_from": holder}
                self.events[user]["arguments"].append(filled)

    def _links(self) -> Iterator[tuple[str, int, int]]:
        for link in self.root.iter("eRelation"):
            if link.get("relType") not in _LINKS:
                self.source.skipped["links that are neither causal nor temporal"] += 1
                continue
            kind, *ends = _LINKS[link.attrib["relType"]]
            sources, targets = (
                [self.by_number.get(n) for _, n in _numbers(link.get(end, ""))] or [None]
                for end in ends
            )
            for first in sources:
                for second in targets:
                    if first is None or second is None or first == second:
                        self.source.skipped["links to a missing event or to itself"] += 1
                    else:
                        yield kind, first, second
