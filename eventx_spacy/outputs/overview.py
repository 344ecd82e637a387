"""What a page says of all its documents: the counts that filter it, and the timeline."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, product
from zlib import crc32

from ..annotations import Event, Record
from .shown import NAMES
from .tellings import Happening, Said, event_type

_GROUPS = {kind: group for group, kinds in NAMES["groups"].items() for kind in kinds}
_OWN = "自定义"
_ORDER = [*NAMES["groups"], _OWN]

Item = Event | Record | Happening


def _group(kind: str) -> str:
    return _GROUPS.get(event_type(kind).removeprefix("解除"), _OWN)


def _status(item: Item) -> str:
    return "happened" if isinstance(item, Record) else item.status or "unjudged"


def colour_of(kind: str) -> str:
    """A class of the style sheet. A user's own type takes some group's colour, by its name."""
    group = _group(kind)
    return f"c{crc32(ascii(kind).encode()) % 9 if group == _OWN else _ORDER.index(group)}"


class Overview:
    def __init__(self) -> None:
        self.groups: dict[str, Counter[str]] = {group: Counter() for group in _ORDER}
        self.statuses: Counter[str] = Counter()
        self.timeline: list[tuple[Said, Happening, str]] = []
        self.filters: dict[tuple[str, str], None] = {}
        self._keys: dict[tuple[str, ...], str] = {}

    def key(self, *name: str) -> str:
        """Stands for a type or a group in CSS, where a user's own name cannot."""
        return self._keys.setdefault(name, f"k{len(self._keys)}")

    def _filters(self, item: Item) -> Iterator[tuple[str, str]]:
        kinds = self.key("group", _group(item.type)), self.key("type", event_type(item.type))
        return product(("all", *kinds), ("all", _status(item)))

    def classes(self, items: Iterable[Item]) -> str:
        """A class for each choice of type and status under which one of the items shows."""
        return " ".join({"-".join(pair): None for item in items for pair in self._filters(item)})

    def add(self, one: Happening, anchor: str, tellings: Iterable[Event]) -> None:
        self.groups[_group(one.type)][one.type] += 1
        self.statuses[_status(one)] += 1
        self.filters |= dict.fromkeys(chain(self._filters(one), *map(self._filters, tellings)))
        if times := [said for said in one.of("Time") if said.days]:
            self.timeline.append((min(times, key=lambda said: said.days or ()), one, anchor))
