"""The labels that a component learned. They are saved with it, and size its network."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass
class Schema:
    types: dict[str, list[str]] = field(default_factory=dict)  # event or record type: its roles
    links: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)  # what only one component needs

    def add(self, type_: str, roles: Iterable[str] = ()) -> None:
        self.types[type_] = list(dict.fromkeys([*self.types.get(type_, ()), *roles]))

    @cached_property
    def type_names(self) -> list[str]:
        return list(self.types)

    @cached_property
    def roles(self) -> list[str]:
        return sorted({role for roles in self.types.values() for role in roles})

    @cached_property
    def type_ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.types)}

    @cached_property
    def role_ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.roles)}

    @cached_property
    def allowed(self) -> list[list[bool]]:
        """For each type, whether it has each role."""
        return [[role in roles for role in self.roles] for roles in self.types.values()]
