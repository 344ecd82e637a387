"""Give each argument of the events and records its `value`."""

from functools import cache

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import extensions, store
from ..annotations.store import EVENTS, RECORDS, Row
from ..values import Meanings
from ..values.sums import LabelledSums

FACTORY, SUMS = "eventx_values", "eventx_labelled_sums"


@Language.factory(SUMS)
def make_labelled_sums(nlp: Language, name: str) -> LabelledSums:
    return LabelledSums(name)


@Language.component(FACTORY)
def set_values(doc: Doc) -> Doc:
    """An argument that has a value keeps it."""
    extensions.require()
    # Stored rows, because making views of them would take longer than all the rest.
    layers = {name: store.get(doc, name) for name in (EVENTS, RECORDS) if store.get(doc, name)}
    if not layers:
        return doc
    # Words that several events share mean one thing, and the past if any of them happened.
    statuses: dict[tuple[int, int] | str, str | None] = {}
    for row in (row for rows in layers.values() for row in rows):
        for argument in row["arguments"]:
            known = statuses.get(place := _place(argument))
            if known != "happened" and not argument.get("lender"):
                statuses[place] = row.get("status") or known
    meaning = cache(Meanings(doc).of)

    def valued(argument: Row) -> Row:
        if "value" in argument:
            return argument
        place = _place(argument)
        value = meaning(argument["role"], place, statuses.get(place))
        return argument | {"value": dict(value)} if value else argument

    for name, rows in layers.items():
        store.put(doc, name, [r | {"arguments": [*map(valued, r["arguments"])]} for r in rows])
    return doc


def _place(argument: Row) -> tuple[int, int] | str:
    return (argument["start"], argument["end"]) if "start" in argument else argument["text"]
