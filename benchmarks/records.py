"""ChFinAnn: the record decoder, beside its ceiling, gold entities and a simple baseline."""

from collections import Counter
from pathlib import Path

import spacy
import typer
from common import corpus, report, run, score
from spacy.training import Example

from eventx_spacy import from_dict, to_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.models.records import Decoded, Reading
from eventx_spacy.models.schema import Schema
from eventx_spacy.text import TextView

MEASURES = ("record", "record_single", "record_multi")
DECODER = ["record_decoder"]


def baseline(schema: Schema, reading: Reading) -> Reading:
    """One record a type, and for each role the candidate that most looks like it."""
    records = []
    for kind, roles in enumerate(schema.types.values()):
        if reading.types[kind] >= 0.5 and len(reading.role_scores):
            columns = {role: reading.role_scores[:, schema.role_ids[role]] for role in roles}
            values = [(role, int(c.argmax()), 1.0) for role, c in columns.items() if c.max() >= 0.3]
            records.append(Decoded(kind, 1.0, values))
    return reading._replace(records=records)


def ceiling(gold: Json, candidates: dict[str, int]) -> Json:
    """The gold records, less the values that are not among the candidates."""
    records = [
        r | {"arguments": [a for a in r["arguments"] if TextView(a["text"]).text in candidates]}
        for r in gold["records"]
    ]
    return gold | {"records": records}


def wrapped(text: str) -> str:
    return "\n".join(line[i : i + 38] for line in text.split("\n") for i in range(0, len(line), 38))


def main(corpora: Path, split: str = "test", model: str = "zh_eventx") -> None:
    nlp, gold = spacy.load(model), corpus(corpora, "chfinann", split)
    pipe = nlp.get_pipe("record_decoder")
    pipe.skip_plain_sentences = 0
    found: dict[str, list[Json]] = {
        "Decoder": [],
        "Baseline": [],
        "Ceiling": [],
        "Gold entities": [],
    }
    for data in gold:
        doc = nlp.make_doc(data["text"])
        (results,) = pipe.predict([doc])
        given = pipe.gold_items(Example(doc, from_dict(nlp, data)), Counter())
        for title, readings in {
            "Decoder": results,
            "Baseline": [(item, baseline(pipe.schema, reading)) for item, reading in results],
            "Gold entities": list(zip(given, pipe.model.predict(given), strict=True)),
        }.items():
            pipe.write(doc, readings)
            found[title].append(to_dict(doc))
        found["Ceiling"].append(ceiling(data, results[0][1].candidates.ids if results else {}))
    for title, documents in found.items():
        report(title, score(gold, documents), *MEASURES)

    broken = run(nlp, [{"text": wrapped(data["text"])} for data in gold], DECODER)
    for value in (a for data in broken for record in data["records"] for a in record["arguments"]):
        value["text"] = value["text"].replace("\n", "")
    report("Wrapped every 38 characters", score(gold, broken), *MEASURES)

    news = corpus(corpora, "cec", split)
    stopped = sum(not pipe.make_items(nlp.make_doc(data["text"])) for data in news)
    quiet = sum(not data["records"] for data in run(nlp, news, DECODER))
    print(
        f"CEC documents with no record: {quiet} of {len(news)}; {stopped} stop at the first check"
    )


if __name__ == "__main__":
    typer.run(main)
