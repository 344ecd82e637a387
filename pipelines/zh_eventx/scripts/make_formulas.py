"""Write the headings, formulas and balances of announcements, which name an event but tell none.

The labels are a rule's. A model that has not seen such lines takes each for one more telling.
"""

import random
import re
from pathlib import Path

import typer

from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines

HEADING = re.compile(r"[（(]?[一二三四五六七八九十\d]{1,2}[、.．）)][^，。]{2,28}[；。：]?")
FORMULA = re.compile(
    "符合|不会导致|不会对|不会影响|不存在|不涉及|未违反|未导致|不影响|平仓|敬请|遵守|不构成|可控|不确定性|一致[。，]"
)
FACT = re.compile(r"\d{3}|\d[月%万亿]")
# What a holder has left, where the event is named only to say "after it".
BALANCE = re.compile(
    r"(?:[^，。]{0,15}，)?(?:本次|此次|上述)[^，。\d]{2,14}[前后]，[^。]*(?:持有|累计|剩余)[^。]*。?"
)


def tells_nothing(line: str) -> bool:
    if BALANCE.fullmatch(line):
        return True
    return not FACT.search(line) and bool(HEADING.fullmatch(line) or FORMULA.search(line))


def without_formulas(data: Json) -> Json:
    quiet = [m.span() for m in re.finditer("[^\n。]+。?", data["text"]) if tells_nothing(m[0])]
    events = [
        event | {"arguments": []}
        for event in data["events"]
        if not any(start <= event["trigger"]["start"] < end for start, end in quiet)
    ]
    return {"text": data["text"], "events": events}


def main(corpus: Path, lines: int = 4000) -> None:
    """CORPUS gains triggers.jsonl: our labels, with no event on such lines of an announcement."""
    random.seed(0)
    ours = read_corpus(corpus / "news/train") + read_corpus(corpus / "news/extra")
    held = [data for split in ("dev", "test") for data in read_corpus(corpus / "news" / split)]
    sources = {data["id"].rpartition(":")[0] for data in held}
    notices = (
        d for d in read_corpus(corpus / "chfinann/train") if f"chfinann/{d['id']}" not in sources
    )
    found = {line for data in notices for line in data["text"].split("\n") if len(line) < 120}
    found = sorted(filter(tells_nothing, found - {data["text"] for data in held}))
    # Headings and balances are few beside the formulas, and harder to tell from news.
    few = [line for line in found if HEADING.fullmatch(line) or BALANCE.fullmatch(line)]
    chosen = [
        line for part in (found, few, few) for line in random.sample(part, min(lines, len(part)))
    ]
    quiet = [{"text": text, "events": []} for text in chosen]
    filed = [without_formulas(data) for data in ours if data["id"].startswith("chfinann/")]
    hard = [data for data in ours if data["id"].startswith("written/hard")]
    others = [data for data in ours if not data["id"].startswith("chfinann/")]
    write_json_lines(corpus / "triggers.jsonl", others + 2 * filed + 4 * hard + quiet)


if __name__ == "__main__":
    typer.run(main)
