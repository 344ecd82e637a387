"""The labels that a component learned. They are saved with it, and size its network."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..annotations import Argument, UnplacedArgument


@dataclass
class Schema:
    types: dict[str, list[str]] = field(default_factory=dict)  # event or record type: its roles
    links: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)  # what only one component needs
    statuses: list[str] = field(default_factory=list)
    # For a type: its `english`, `group`, `meaning` and `cues`, and under `roles` their labels.
    about: dict[str, dict[str, Any]] = field(default_factory=dict)

    def add(self, type_: str, roles: Iterable[str] = ()) -> None:
        self.types[type_] = list(dict.fromkeys([*self.types.get(type_, ()), *roles]))

    def add_roles_of(self, type_: str, arguments: Iterable[Argument | UnplacedArgument]) -> None:
        """Add the arguments' roles, with what the gold calls them."""
        known = self.types.setdefault(type_, [])
        for argument in arguments:
            if argument.role not in known:
                known.append(argument.role)
            if argument.label:
                labels = self.about.setdefault(type_, {}).setdefault("roles", {})
                labels.setdefault(argument.role, argument.label)

    def label(self, type_: str, role: str) -> str | None:
        """What the type calls the role."""
        return self.about.get(type_, {}).get("roles", {}).get(role)

    @cached_property
    def type_names(self) -> list[str]:
        return list(self.types)

    @cached_property
    def roles(self) -> list[str]:
        fixed = self.extra.get("roles")  # of a network whose types may change
        return fixed or sorted({role for roles in self.types.values() for role in roles})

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
