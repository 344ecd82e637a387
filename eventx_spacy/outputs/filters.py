"""Keep only some types of event and record, or only what was scored highly enough."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from ..annotations import SAME
from ..annotations.schema import Json
from ..errors import EventxError
from .tellings import RECORD_TYPES


def names_of(kinds: Iterable[str]) -> set[str]:
    """A record type also answers to its label, and to the type of its events."""
    return {name for kind in kinds for name in (kind, *RECORD_TYPES.get(kind, ()))}


def type_names(given: Iterable[str]) -> list[str]:
    """Each may be several, with commas between."""
    return [name.strip() for names in given for name in re.split("[,，、]", names) if name.strip()]


@dataclass(frozen=True)
class Filter:
    """No `types` means all. What has no score, such as gold, is sure."""

    types: Collection[str] = ()
    min_score: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise EventxError(f"the lowest score must be from 0 to 1, not {self.min_score}")

    def __bool__(self) -> bool:
        return bool(self.types or self.min_score)

    def is_sure(self, score: float | None) -> bool:
        return score is None or score >= self.min_score

    def keeps(self, kind: str, score: float | None) -> bool:
        return self.is_sure(score) and not (self.types and names_of([kind]).isdisjoint(self.types))

    def require_among(self, kinds: Iterable[str]) -> None:
        known = names_of(kinds)
        for name in (name for name in self.types if name not in known):
            close = "".join(f" Is it {other}?" for other in get_close_matches(name, known, 1, 0.5))
            raise EventxError(f"--types: no type is called {name!r}.{close} See `eventx types`.")

    def __call__(self, data: Json) -> Json:
        """The document with only what is kept, and its indices renumbered."""
        if not self:
            return data
        events, records = data.get("events") or (), data.get("records") or ()
        kept = [
            i for i, event in enumerate(events) if self.keeps(event["type"], event.get("score"))
        ]
        index = {old: new for new, old in enumerate(kept)}

        def renumbered(argument: Json) -> Json:
            lender = argument.get("filled_from")
            return argument if lender is None else argument | {"filled_from": index.get(lender)}

        links, retellings = [], defaultdict(list)
        for link in data.get("relations") or ():
            source, target = index.get(link["source"]), index.get(link["target"])
            # Retellings stay joined, though their link is weak or their first telling is gone.
            if link["type"] == SAME and source is None and target is not None:
                retellings[link["source"]].append(target)
                source = retellings[link["source"]][0]
            sure = link["type"] == SAME or self.is_sure(link.get("score"))
            if sure and None not in (source, target) and source != target:
                links.append(link | {"source": source, "target": target})
        layers = {
            "events": [
                events[i] | {"arguments": list(map(renumbered, events[i].get("arguments", ())))}
                for i in kept
            ],
            "relations": links,
            "records": [r for r in records if self.keeps(r["type"], r.get("score"))],
        }
        return data | {name: items for name, items in layers.items() if data.get(name)}
