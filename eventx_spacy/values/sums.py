"""The sum that a notice states on a line of its own, far from the event: 合同总金额：…"""

import re
from dataclasses import dataclass

from spacy.tokens import Doc

from ..annotations import store
from ..annotations.ownership import replace_arguments
from ..annotations.types import Argument
from ..text import view_of
from .numbers import number

_TYPES = ("中标", "签署合同")
_LINE = re.compile(
    r"(?<!累计)(?:合同|中标|标的|成交)总?(?:金额|价[格款]?):[^\d。;,:]{0,12}?"
    r"((?:人民币)?\d[\d,.]*[万亿]?[美港欧日]?元)(?![/至~-])"
)


@dataclass
class LabelledSums:
    name: str

    def __call__(self, doc: Doc) -> Doc:
        if store.get(doc, store.EVENTS):
            found = self._found(doc)
            rows = store.get(doc, store.EVENTS)
            if found or any(a.get("by") == self.name for row in rows for a in row["arguments"]):
                replace_arguments(doc, self.name, found)
        return doc

    def _found(self, doc: Doc) -> dict[str, list[Argument]]:
        view = view_of(doc)
        lines = [*_LINE.finditer(view.text)]
        # Of several sums, nothing tells which is whose.
        if not lines or any(number(line[1]) != number(lines[0][1]) for line in lines):
            return {}
        start, end = view.to_source(*lines[0].span(1))
        lacking = []
        for event in store.read_events(doc):
            given = [a for a in event.arguments if a.by != self.name]
            sums = [view.to_view(*a.offsets) for a in given if a.role == "Amount"]
            if number(lines[0][1]) in (number(view.text[a:b]) for a, b in sums):
                return {}
            if event.type in _TYPES and not sums and event.trigger.start_char < start:
                lacking.append((-len(given), event.trigger.start_char, event.key))
        # To one event only, the fullest, so that a sheet counts the sum once.
        amount = Argument(doc, start, end, "Amount", by=self.name, label="金额")
        return {min(lacking)[2]: [amount]} if lacking else {}
