"""ChFinAnn: one JSON array of company announcements, with records and entity mentions."""

from collections.abc import Iterator
from itertools import accumulate

from .build import mention
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".json"):
        if source.path.is_dir() and path.name == "schema.json":
            continue
        for number, item in enumerate(source.json_array(path), 1):
            place = f"{path}: document {number}"
            with expecting("ChFinAnn", place):
                id_, given = item
                yield Located(place, _document(str(id_), given))


def _document(id_: str, given: Json) -> Json:
    text = "\n".join(given["sentences"])
    starts = [0, *accumulate(len(sentence) + 1 for sentence in given["sentences"])]
    mentions = {
        value: [mention(text, starts[i] + a, starts[i] + b, value) for i, a, b in sorted(ranges)]
        for value, ranges in given["ann_mspan2dranges"].items()
    }
    entities = [
        {"label": given["ann_mspan2guess_field"][value], **found}
        for value, all_found in mentions.items()
        for found in all_found
    ]

    def argument(role: str, value: str) -> Json:
        nowhere = {"text": value, "start": None, "end": None}
        return {"role": role, **(mentions.get(value) or [nowhere])[0]}

    records = [
        {"type": kind, "arguments": [argument(r, v) for r, v in slots.items() if v is not None]}
        for _, kind, slots in given["recguid_eventname_eventdict_list"]
    ]
    entities.sort(key=lambda entity: entity["start"])
    return {"id": id_, "text": text, "records": records, "entities": entities}
