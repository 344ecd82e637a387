"""Write docs/types.md from the schemas that the ready pipeline carries."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import spacy
from spacy.language import Language

from eventx_spacy.outputs.catalogue import catalogue

PAGE = Path(__file__).resolve().parent.parent / "docs/types.md"
INTRODUCTION = """# Types and roles

<!-- Written by scripts/make_types_page.py -->
`eventx types` prints the same for any pipeline. All news types share eight roles. `argument.role`
is the English name, and `argument.label` the Chinese one that the type gives it.

| Role | Meaning |
|---|---|
| Subject | Who does it or, where nobody does, what it happens to |
| Object | Whom or what it is done to |
| Party | The other party |
| Amount | Money |
| Quantity | A count, share, size, score or length of time |
| Detail | The one further thing that the type names |
| Time, Location | When and where. Every news type has them, so the list leaves them out |

`其他` is a concrete happening of no other type. It is on the Doc, but `show`, the page and
spreadsheets give it only as a cause or an effect.
"""
HEADINGS = {
    "finance_events": "Financial events, by `finance_events` (disabled by default)",
    "record_decoder": "Records, by `record_decoder`",
}


def lines(nlp: Language) -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    rows = sorted(catalogue(nlp), key=lambda row: row["component"] in HEADINGS)
    for heading, own in groupby(rows, lambda row: HEADINGS.get(row["component"]) or row["group"]):
        yield f"\n## {heading}\n\n| Type | English | Roles |\n|---|---|---|"
        for row in own:
            name = " ".join(filter(None, (row["type"], row.get("label"))))
            english = ". ".join(filter(None, (row["english"], row.get("meaning"))))
            roles = (f"`{r}` {n}" for r, n in row["roles"].items() if r not in ("Time", "Location"))
            yield f"| {name} | {english} | {', '.join(roles)} |"


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines(spacy.load("zh_eventx"))) + "\n", "utf-8")
