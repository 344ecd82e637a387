"""The types and roles that a pipeline finds, from the schemas that its components carry.

A saved pipeline's are read without spaCy, which takes seconds to import.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from confection import Config

if TYPE_CHECKING:
    from spacy.language import Language

Json = dict[str, Any]

_RECORDS, _DEFINED_ARGUMENTS = "eventx_record_decoder", "eventx_defined_arguments"
_FINDERS = ("eventx_trigger_tagger", "eventx_table_tagger", "eventx_defined_triggers")


class _Component(NamedTuple):
    name: str
    settings: Json
    schema: Json
    enabled: bool

    @property
    def takes_triggers(self) -> bool:
        return self.settings.get("given_triggers") or self.settings["factory"] == _DEFINED_ARGUMENTS

    def roles(self, kind: str) -> dict[str, str | None]:
        labels = self.schema.get("about", {}).get(kind, {}).get("roles", {})
        given = set(own := self.schema["types"].get(kind, ()))
        given -= set(self.settings.get("skip_roles", {}).get(kind, ()))
        return {role: labels.get(role) for role in (*labels, *own) if role in given}


def _listed(config: Config) -> dict[str, Json]:
    settings = ((name, config["components"][name]) for name in config["nlp"]["pipeline"])
    factories = (*_FINDERS, _RECORDS, _DEFINED_ARGUMENTS)
    return {name: own for name, own in settings if own.get("factory") in factories}


def catalogue(nlp: "Language") -> list[Json]:
    """A row for each type of each component that finds events or records, disabled ones too."""
    pipes: dict[str, Any] = dict(nlp.components)
    return _rows(
        [
            _Component(name, settings, vars(pipes[name].schema), name in nlp.pipe_names)
            for name, settings in _listed(nlp.config).items()
        ]
    )


def saved_catalogue(folder: Path) -> list[Json]:
    config = Config().from_disk(folder / "config.cfg")
    return _rows(
        [
            _Component(
                name,
                settings,
                json.loads((folder / name / "cfg").read_bytes()),
                name not in config["nlp"]["disabled"],
            )
            for name, settings in _listed(config).items()
        ]
    )


def _rows(components: list[_Component]) -> list[Json]:
    rows = []
    for place, own in enumerate(components):
        is_records = own.settings["factory"] == _RECORDS
        # An event's roles also come from the later components that take triggers as given.
        is_alone = is_records or own.settings.get("exclusive")
        later = [other for other in components[place:] if other.takes_triggers and not is_alone]
        about, skipped = own.schema.get("about", {}), own.settings.get("skip_types", ())
        for kind in () if own.takes_triggers else dict.fromkeys([*about, *own.schema["types"]]):
            if kind in own.schema["types"] and kind not in skipped:
                roles = {r: label for one in (own, *later) for r, label in one.roles(kind).items()}
                source = {"kind": "record" if is_records else "event", "component": own.name}
                rows.append(
                    {
                        "type": kind,
                        **about.get(kind, {}),
                        "roles": roles,
                        **source,
                        "enabled": own.enabled,
                    }
                )
    return rows
