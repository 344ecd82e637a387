"""ChFinAnn: the record decoder, beside its ceiling, gold entities and a baseline; and tables."""

import time
from collections import Counter, defaultdict
from pathlib import Path

import spacy
import srsly
import typer
from common import corpus, report, run, score
from spacy.language import Language
from spacy.training import Example

from eventx_spacy import from_dict, read, to_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.models.records import Decoded, Reading
from eventx_spacy.models.schema import Schema
from eventx_spacy.scoring import Scores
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


def by_value(nlp: Language, gold_file: Path, folder: Path) -> None:
    """Files whose gold has values. Only the roles that the gold uses count."""
    gold = list(srsly.read_jsonl(gold_file))
    roles = {a["role"] for data in gold for r in data["records"] for a in r["arguments"]}

    def valued(data: Json, names: set[str]) -> Json:
        def plain(argument: Json) -> object:
            value, text = argument.get("value") or {}, "".join(argument["text"].split())
            if value.get("number") is not None:
                return round(value["number"], 2)
            day = value.get("first" if argument["role"] == "StartDate" else "last")
            return day or (text if text in names else "".join((value.get("name") or text).split()))

        records = [
            r
            | {"arguments": [a | {"text": plain(a)} for a in r["arguments"] if a["role"] in roles]}
            for r in data["records"]
        ]
        return {"records": records}

    pairs = defaultdict(list)
    for data in gold:
        (found,) = run(nlp, list(read(folder / data["id"])), [*DECODER, "values"])
        names = {"".join(a["text"].split()) for r in data["records"] for a in r["arguments"]}
        pairs[Path(data["id"]).suffix].append((valued(data, names), valued(found, names)))
    for suffix, own in pairs.items():
        report(f"{folder.name} {suffix}, by value", Scores(own, set()), "record")


def long_table(nlp: Language, rows: int) -> tuple[int, float]:
    lines = (
        f"白石{i % 7}号基金\t{1000 + 37 * i},000\t2024/{i % 12 + 1}/{i % 28 + 1}\t远航证券"
        for i in range(rows)
    )
    text = "\n".join(["关于股份质押的公告", "股东名称\t质押股数（股）\t起始日\t质权人", *lines])
    start = time.process_time()
    (found,) = run(nlp, [{"text": text}], DECODER)
    return len(found["records"]), time.process_time() - start


def main(
    corpora: Path, split: str = "test", model: str = "zh_eventx", tables: Path | None = None
) -> None:
    """`--tables` is a folder of announcements, with their gold beside it as NAME.gold.jsonl."""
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

    headless = [{"text": data["text"].partition("\n")[2]} for data in gold]
    report("Without the first line", score(gold, run(nlp, headless, DECODER)), *MEASURES)

    news = [data for data in corpus(corpora, "news", split) if data["id"].startswith("crud/")]
    for title, documents in {"CEC": corpus(corpora, "cec", split), "News": news}.items():
        quiet = sum(not data["records"] for data in run(nlp, documents, DECODER))
        print(f"{title} with no record: {quiet} of {len(documents)}")

    by_value(nlp, corpora / f"buybacks/{split}.gold.jsonl", corpora / "buybacks" / split)
    if tables:
        by_value(nlp, tables.with_suffix(".gold.jsonl"), tables)
    (few, short), (many, long) = (long_table(nlp, rows) for rows in (100, 1000))
    print(f"Tables of 100 and 1,000 rows: {few} and {many} records, {long / short:.1f}× the time")


if __name__ == "__main__":
    typer.run(main)
