"""The types and roles that a pipeline finds, from the schemas that its components carry."""

from spacy.language import Language

from ..annotations import RECORDS
from ..annotations.schema import Json
from ..pipeline import RecordDecoder, TableTagger, TriggerTagger


def catalogue(nlp: Language) -> list[Json]:
    """A row for each type of each component that finds events or records, disabled ones too."""
    pipes = [
        (name, pipe)
        for name, pipe in nlp.components
        if isinstance(pipe, TriggerTagger | TableTagger | RecordDecoder)
    ]
    rows = []
    for place, (name, pipe) in enumerate(pipes):
        # A trigger's roles come from the later components that take triggers as given.
        later = [other for _, other in pipes[place:] if other.needs_events]
        adding = later if isinstance(pipe, TriggerTagger) else [pipe]
        known = [] if pipe.needs_events else [t for t in pipe.labels if t not in pipe.skip_types]
        order = {kind: i for i, kind in enumerate(pipe.schema.about)}
        for kind in sorted(known, key=lambda kind: order.get(kind, len(order))):
            about = pipe.schema.about.get(kind, {})
            roles = {
                role: other.schema.label(kind, role)
                for other in adding
                for role in (*about.get("roles", ()), *other.schema.types.get(kind, ()))
                if role in other.schema.types.get(kind, ())
            }
            source = {
                "kind": "record" if pipe.gold_layer == RECORDS else "event",
                "component": name,
            }
            rows.append(
                {"type": kind, **about, "roles": roles, **source, "enabled": name in nlp.pipe_names}
            )
    return rows
