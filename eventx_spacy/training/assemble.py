"""Put trained components together as one pipeline."""

from typing import Any

import spacy
from spacy.language import Language

from .. import __version__
from ..pipeline import TableTagger, values
from ..pipeline.base import EventPipe
from ..pipeline.syntax import SyntaxPipe
from .plan import CAUSAL, FILLS, OTHER, RECORDS, SAME, TABLE, TEMPORAL, TRIGGERS, Part

_DEFINED = ("eventx_defined_triggers", "eventx_defined_arguments")
_STAGES = [
    _DEFINED,
    (TABLE.factory, TRIGGERS.factory),
    *((part.factory,) for part in (SAME, FILLS, TEMPORAL, CAUSAL, RECORDS)),
]


def new_pipeline(like: Language) -> Language:
    """An empty pipeline with the language and the tokenizer of another."""
    nlp = spacy.blank(
        str(like.lang), config={"nlp": {"tokenizer": like.config["nlp"]["tokenizer"]}}
    )
    # With no upper bound, which `spacy package` would add: later releases open this pipeline.
    nlp.meta["requirements"] = [f"eventx_spacy>={__version__}"]
    return nlp


def add_copy(nlp: Language, source: Language, name: str, new_name: str, **settings: Any) -> None:
    """Like `add_pipe(source=...)`, but the copy can have another name and other settings."""
    config = source.config.interpolate()["components"][name] | settings
    original: Any = source.get_pipe(name)
    copy: Any = nlp.add_pipe(config.pop("factory"), new_name, config=config)
    copy.from_bytes(original.to_bytes(exclude=["vocab"]), exclude=["vocab"])


def event_pipes(nlp: Language | None) -> list[tuple[str, str, EventPipe]]:
    """The name, the factory and the pipe of each trainable event component, disabled or not."""
    if nlp is None:
        return []
    pipes = (
        (name, pipe)
        for name, pipe in nlp.components
        if isinstance(pipe, EventPipe) and not isinstance(pipe, SyntaxPipe)
    )
    return [(name, nlp.get_pipe_meta(name).factory, pipe) for name, pipe in pipes]


def extend(
    base: Language | None,
    trained: dict[Part, Language],
    events: dict[str, set[str]],
    records: set[str],
    *,
    keep_base: bool,
) -> Language:
    """The new components answer for the given types, and the base's, untouched, for all others.

    `events` has the roles of each type that the user's data has. The base still gives the rest.
    """
    nlp = new_pipeline(base or next(iter(trained.values())))
    old = event_pipes(base)
    taken = {name for name, _, _ in old}
    last = []
    for name in base.pipe_names if base else ():
        if base and base.get_pipe_meta(name).factory in (values.SUMS, values.FACTORY):
            last.append(name)
        elif name not in taken:
            nlp.add_pipe(name, source=base)
    old = old if keep_base else []
    names = {part: _unused(part.name, taken) for part in trained}
    finders = [name for part, name in names.items() if part in (TABLE, TRIGGERS)]
    tables = [name for name, kind, pipe in old if kind == TABLE.factory and not pipe.needs_events]
    old_events = {t for _, kind, pipe in old if kind != RECORDS.factory for t in pipe.schema.types}
    for stage in _STAGES:
        ours = records if RECORDS.factory in stage else set(events)
        new = [part for part in trained if part.factory in stage]
        for part in new:
            settings: dict[str, Any] = {
                "skip_types": [] if part == RECORDS else sorted(old_events - ours)
            }
            if names[part] in finders:
                settings = {"share_triggers_with": tables}
            add_copy(nlp, trained[part], trained[part].pipe_names[0], names[part], **settings)
        for name, kind, pipe in old:
            if base and kind in stage:
                replaced = ours if any(part != OTHER for part in new) else set()
                if finders and kind in _DEFINED:
                    replaced = ours & pipe.schema.types.keys()
                settings = {"skip_types": sorted(pipe.skip_types | replaced)}
                if isinstance(pipe, TableTagger) and pipe.needs_events:
                    settings = {"skip_roles": pipe.skip_roles | _own_roles(pipe, events)}
                if name in tables:
                    shared = base.get_pipe_config(name)["share_triggers_with"]
                    settings["share_triggers_with"] = [*shared, *finders]
                add_copy(nlp, base, name, name, **settings)
                if name in base.disabled:
                    nlp.disable_pipe(name)
    for name in last:
        nlp.add_pipe(name, source=base)
    return nlp


def _own_roles(pipe: TableTagger, events: dict[str, set[str]]) -> dict[str, list[str]]:
    """Those of the pipe's roles that the user has, by their names or by their labels."""
    return {
        kind: [role for role in roles if events[kind] & {role, pipe.schema.label(kind, role)}]
        for kind, roles in pipe.schema.types.items()
        if kind in events
    }


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{i}" for i in range(2, len(taken) + 2))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
