"""Does the temporal graph help to find causes? Gold events are given. It resumes.

CORPUS is the folder that the recipe's `convert` step writes. Only passages with their whole time
order are used: there a pair can be both causal and ordered, so the graph gives nothing away.
"""

from pathlib import Path
from statistics import mean, stdev

import spacy
import typer
from common import report, score

from eventx_spacy import from_dict, to_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines
from eventx_spacy.training.held_out import cross_predict, with_predicted_links
from eventx_spacy.training.loop import train_component

CONFIGS = Path(__file__).parent.parent / "configs" / "shared"


def keep(data: Json, *kinds: str) -> Json:
    return data | {"relations": [link for link in data["relations"] if link["type"] in kinds]}


def load_config(name: str, documents: list[Json], output: Path, steps: int, overrides: dict):
    # Only the last step is judged, so `dev` chooses nothing.
    write_json_lines(train := output / "train.jsonl", documents)
    write_json_lines(dev := output / "dev.jsonl", documents[:20])
    paths = {"paths.train": str(train), "paths.dev": str(dev)}
    length = {"training.max_steps": steps, "training.eval_frequency": steps}
    return spacy.util.load_config(CONFIGS / f"{name}.cfg", paths | length | overrides)


def main(corpus: Path, output: Path, steps: int = 300, seeds: int = 3) -> None:
    train, test = (
        [d for d in read_corpus(corpus / "news" / split) if "BEFORE" in d["covers"]["relations"]]
        for split in ("train", "test")
    )
    whole_order = {"components.temporal_linker.keep_implied": True}
    config = load_config("temporal_linker", train, output / "linker", steps, whole_order)
    linked = list(with_predicted_links(train_component(config, output / "linker"), test))
    report("The linker", score(test, linked), "temporal")
    settings = {
        "none": [[keep(data, "CAUSES") for data in split] for split in (train, test)],
        "predicted": [cross_predict(config, train, output / "linker"), linked],
        "gold": [train, test],
    }
    for graph, (learned, given) in settings.items():
        results = []
        for seed in range(seeds):
            overrides = {
                "components.causal_tagger.learn_from_gold_links": True,
                "system.seed": seed,
            }
            folder = output / f"{graph}{seed}"
            nlp = train_component(
                load_config("causal_tagger", learned, folder, steps, overrides), folder
            )
            docs = nlp.pipe(from_dict(nlp, keep(data, "BEFORE", "SIMULTANEOUS")) for data in given)
            results.append(100 * score(test, map(to_dict, docs)).totals["causal_pair"].f)
        print(f"Graph {graph}: causal_pair {mean(results):.1f} ± {stdev(results):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
