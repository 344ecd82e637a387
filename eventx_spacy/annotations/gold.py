"""What gold labels cover, and whether they are soft."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from spacy.tokens import Doc

from . import store
from .schema import Json


class _Scored(Protocol):
    @property
    def score(self) -> float | None: ...


T = TypeVar("T", bound=_Scored)


@dataclass(frozen=True)
class Coverage:
    """A kind that is not covered is unknown, not absent. Labels that are there always count."""

    covers: Json
    soft: bool = False  # whether the labels are a teacher's, each as likely as its score

    @classmethod
    def of(cls, gold: Doc) -> "Coverage":
        return cls(store.read_fact(gold, "covers") or {}, bool(store.read_fact(gold, "soft")))

    def _has(self, names: list[str] | None, name: str) -> bool:
        return names is None or name in names

    def event(self, kind: str) -> bool:
        return self._has(self.covers.get("events"), kind)

    def role(self, kind: str, role: str) -> bool:
        return self._has(self.covers.get("roles", {}).get(kind), role)

    def link(self, kind: str) -> bool:
        return self._has(self.covers.get("relations"), kind)

    def fill(self, role: str) -> bool:
        """Corpora seldom mark every shared argument, so here the gold has to say that it does."""
        return role in self.covers.get("fills", ())

    def target(self, item: _Scored) -> float:
        """The probability that a network is to give the label."""
        return item.score if self.soft and item.score is not None else 1.0

    def drawn(self, items: Iterable[T]) -> list[T]:
        """For a loss that needs hard labels: over many steps, each counts as much as its target."""
        return [item for item in items if not self.soft or random.random() < self.target(item)]


def roles_by_type(documents: Iterable[Json], *layers: str) -> dict[str, set[str]]:
    """Each type that those layers of the documents have, with the roles that they give it."""
    roles: dict[str, set[str]] = defaultdict(set)
    for item in (item for data in documents for layer in layers for item in data.get(layer) or ()):
        roles[item["type"]].update(argument["role"] for argument in item.get("arguments", ()))
    return dict(roles)
