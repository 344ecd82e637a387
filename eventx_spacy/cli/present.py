"""`eventx show` and `eventx render`: results for people to read."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import Event, annotate, store
from ..annotations.validate import validate
from ..engines.extractor import as_doc
from ..errors import EventxError
from ..files import replacing
from ..loading import READY, load_pipeline
from ..outputs import page
from ..outputs.graph import causal_chains
from ..outputs.shown import role_name, shown_events
from ..text.tokenizer import CharacterTokenizer
from .common import Enable, Encoding, Exclude, Model, print_table, tell
from .inputs import Inputs

Files = Annotated[
    list[Path],
    typer.Argument(help="Texts, as for `extract`; or annotated .jsonl or .spacy, shown as it is."),
]
_LONGEST = 1_000_000


def _docs(inputs: Inputs, load: Callable[[], Language]) -> Iterator[Doc]:
    nlp = cache(load)
    tokenize = CharacterTokenizer(Vocab())
    for place, data in inputs.documents(_LONGEST):
        if not data.keys() & {"events", "relations", "records"}:
            yield nlp()(as_doc(nlp(), data))
            continue
        try:
            validate(data)
            yield annotate(tokenize(data["text"]), data)
        except EventxError as error:
            inputs.report(EventxError(f"{place}: {error}"))


def show(
    files: Files,
    model: Model = READY,
    encoding: Encoding = None,
    exclude: Exclude = None,
    enable: Enable = None,
) -> None:
    """Print the events, causal chains and records of some texts as tables."""
    inputs = Inputs(files, encoding)
    for doc in _docs(inputs, partial(load_pipeline, model, exclude, enable)):
        _print_doc(doc)
    if inputs.errors:
        raise typer.Exit(1)


def _in_chain(event: Event) -> str:
    status = "" if event.status in (None, "happened") else f" ({event.status})"
    return page.one_line(event.trigger.text) + status


def _print_doc(doc: Doc) -> None:
    name = store.get(doc, store.ID) or "the text"
    events = shown_events(doc)
    if not (events or doc._.event_records):
        print_table("", [name], [["no events or records"]])
    rows = (
        [
            event.type,
            page.one_line(event.trigger.text),
            event.status or "",
            "" if event.score is None else f"{event.score:.2f}",
            "\n".join(
                f"{role_name(a)}: {page.one_line(a.text)}{' (filled)' if a.lender_key else ''}"
                for a in event.arguments
            ),
        ]
        for event in events
    )
    print_table(f"Events in {name}", ["type", "trigger", "status", "score", "arguments"], rows)
    chains = ([" → ".join(map(_in_chain, chain))] for chain in causal_chains(doc))
    print_table("", ["causal chains"], chains)
    for kind, roles, records in page.record_tables(doc):
        # A record has too many roles to fit across a terminal, so records are the columns.
        for first in range(0, len(records), 3):
            part = records[first : first + 3]
            columns = [kind, *(f"record {first + i + 1}" for i in range(len(part)))]
            print_table(
                "",
                columns,
                ([role, *(page.one_line(r.get(role, "")) for r in part)] for role in roles),
            )


def render(
    files: Files,
    output: Annotated[
        Path | None, typer.Option(help="The page. By default, standard output.")
    ] = None,
    model: Model = READY,
    encoding: Encoding = None,
    exclude: Exclude = None,
    enable: Enable = None,
) -> None:
    """Write one self-contained HTML page that shows events, causal chains and records."""
    inputs = Inputs(files, encoding, output)
    html = page.render(_docs(inputs, partial(load_pipeline, model, exclude, enable))).encode(
        "utf-8", "replace"
    )
    if inputs.errors:
        raise typer.Exit(1)
    if output is None:
        typer.echo(html)
        return
    with replacing(output) as temporary:
        temporary.write_bytes(html)
    tell(f"Wrote {output}")
