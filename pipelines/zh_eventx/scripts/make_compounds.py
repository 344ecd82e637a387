"""Write sentences in which a cue is only part of a noun, as in 培训机构: by rule, no event."""

import random
import re
from collections import defaultdict
from pathlib import Path

import srsly
import typer

from eventx_spacy.files import write_json_lines

LABELS = Path(__file__).resolve().parent.parent / "labels"
NOUNS = (
    "会(?=[上在于的，。、现举])|员|者|人员|网站|平台|信息|机构|市场|费用|费|率|渠道|能力|条件|流程|规则|制度"
    "|标准|方式|系统|中心|基地|部门|行业|企业|公司|团队|广告|经验|需求|成本|须知|指南|政策|名额|场所|设备"
)


def main(corpus: Path, each: int = 14) -> None:
    """CORPUS gains compounds.jsonl, with up to EACH sentences for a type of news/open/train."""
    random.seed(0)
    trained = {d["covers"]["events"][0] for d in srsly.read_jsonl(corpus / "news/open/train.jsonl")}
    entries = srsly.read_jsonl(LABELS / "open_types.jsonl")
    cues = {t["type"]: {t["type"], *t["cues"]} for t in entries if t["type"] in trained}
    type_of = {cue: kind for kind in sorted(cues) for cue in cues[kind]}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for article in srsly.read_jsonl(corpus / "news/articles.jsonl"):
        for sentence in re.findall("(?<=[。！？])[^。！？\n]{8,70}[。！？]", article["text"]):
            for noun in re.finditer(NOUNS, sentence):
                kind = type_of.get(cue := sentence[max(noun.start() - 2, 0) : noun.start()])
                if kind and sum(map(sentence.count, cues[kind])) == 1:
                    found[kind][cue + noun[0] + str(random.randrange(3))] = sentence
    documents = (
        {"text": text, "events": [], "covers": {"events": [kind]}}
        for kind, own in found.items()
        for text in random.sample(list(own.values()), min(each, len(own)))
    )
    write_json_lines(corpus / "compounds.jsonl", documents)


if __name__ == "__main__":
    typer.run(main)
