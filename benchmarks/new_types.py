"""What `eventx train` makes of a few sentences with no negatives, and what it does to other text.

For each pair of the six types of `new_types`, it learns from ten examples a type.
"""

from pathlib import Path

import spacy
import srsly
import typer
from common import corpus, report, run, score
from defined import first_ten

from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines
from eventx_spacy.training.recipe import Recipe


def only(documents: list[Json], types: list[str]) -> list[Json]:
    return [d | {"events": [e for e in d["events"] if e["type"] in types]} for d in documents]


def main(corpora: Path, output: Path, model: str = "zh_eventx", pairs: int = 3) -> None:
    folder, base = corpora / "new_types", spacy.load(model)
    names = [entry["type"] for entry in srsly.read_jsonl(folder / "types.jsonl")]
    examples, test = (read_corpus(folder / f"{name}.jsonl") for name in ("examples", "test"))
    news = corpus(corpora, "news", "dev")
    report("The base, ready types", score(news, run(base, news)), "trigger", "argument_any")
    for types in (names[i : i + 2] for i in range(0, 2 * pairs, 2)):
        given = only([data for kind in types for data in first_ten(examples, kind)], types)
        own = output / "_".join(types)
        write_json_lines(own / "train.jsonl", given)
        write_json_lines(own / "dev.jsonl", given[:2])
        nlp = Recipe(own / "train.jsonl", own / "dev.jsonl", own, None, "zh", model, base).run()
        report(
            " and ".join(types), score(only(test, types), run(nlp, test)), "trigger", "argument_any"
        )
        report("  ready types", score(news, found := run(nlp, news)), "trigger", "argument_any")
        fired = [e["trigger"]["text"] for d in only(found, types) for e in d["events"][:1]]
        print(f"  {len(fired)} of {len(news)} news passages get one, true or false: {fired}")


if __name__ == "__main__":
    typer.run(main)
