"""`eventx show` and `eventx render`: results for people to read."""

from collections.abc import Iterator
from itertools import chain, groupby, starmap
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import Event, annotate, store
from ..annotations.schema import LAYERS
from ..annotations.validate import Json, validate
from ..documents.decoding import Located
from ..documents.fields import Fields
from ..documents.reading import Reader
from ..documents.results import is_extracted, is_page
from ..engines.extractor import Chunk, Extractor, chunks_of
from ..errors import EventxError
from ..files import replacing, reserved
from ..loading import READY
from ..outputs import page
from ..outputs.catalogue import catalogue
from ..outputs.filters import Filter, names_of
from ..outputs.graph import causal_chains
from ..outputs.shown import role_name, shown_events
from ..text.tokenizer import CharacterTokenizer
from .common import (
    Define,
    Enable,
    Encoding,
    Examples,
    Exclude,
    Model,
    print_table,
    require_suffix,
    tell,
)
from .inputs import (
    ByLine,
    DateField,
    Files,
    IdField,
    Inputs,
    MinScore,
    TextField,
    Types,
    extractor_of,
    filter_of,
)


def _is_for_people(path: Path) -> bool:
    """Earlier results that cannot be shown again, as saved JSON Lines can."""
    return is_page(path) or (
        path.suffix.lower() in (".csv", ".xlsx", ".parquet") and is_extracted(path)
    )


def _docs(inputs: Inputs, extractor: Extractor, keep: Filter) -> Iterator[Doc]:
    """Saved results as they are, and other documents as the model reads them."""
    tokenize, known, has_run = CharacterTokenizer(Vocab()), set[str](), False

    def is_saved(located: Located | None) -> bool:
        return bool(located and located.data.keys() & LAYERS)

    def checked(place: str, data: Json) -> Json | EventxError:
        try:
            validate(data)
        except EventxError as error:
            return EventxError(f"{place}: {error}")
        known.update(i["type"] for name in ("events", "records") for i in data.get(name) or ())
        return data

    def extracted(chunk: Chunk) -> list[Json | EventxError]:
        nonlocal has_run
        if chunk and not has_run:
            keep.require_among([*known, *(row["type"] for row in catalogue(extractor.nlp))])
            has_run = True
        return extractor.results(chunk) if chunk else []

    for saved, run in groupby(inputs.documents(), is_saved):
        results: Iterator[Json | EventxError]
        if saved:
            results = starmap(checked, filter(None, run))
        else:
            results = chain.from_iterable(map(extracted, chunks_of(run)))
        for data in results:
            if isinstance(data, EventxError):
                inputs.report(data)
            else:
                yield annotate(tokenize(data["text"]), keep(data))
    # Saved results come with no list of types, by which a misspelt one could be refused.
    if not has_run and (unseen := set(keep.types) - names_of(known)):
        tell(f"Warning: no document has anything of type {', '.join(sorted(unseen))}")


def show(
    files: Files,
    model: Model = READY,
    text_field: TextField = None,
    id_field: IdField = None,
    date_field: DateField = None,
    lines: ByLine = False,
    encoding: Encoding = None,
    types: Types = None,
    min_score: MinScore = 0,
    exclude: Exclude = None,
    enable: Enable = None,
    define: Define = None,
    examples: Examples = None,
) -> None:
    keep = filter_of(types, min_score)
    reader = Reader(Fields(text_field, id_field, date_field), lines, encoding)
    inputs = Inputs(files, reader, is_skipped=_is_for_people)
    for doc in _docs(inputs, extractor_of(model, exclude, enable, define, examples), keep):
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
    chains = ([" → ".join(map(_in_chain, path))] for path in causal_chains(doc))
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
    text_field: TextField = None,
    id_field: IdField = None,
    date_field: DateField = None,
    lines: ByLine = False,
    encoding: Encoding = None,
    types: Types = None,
    min_score: MinScore = 0,
    exclude: Exclude = None,
    enable: Enable = None,
    define: Define = None,
    examples: Examples = None,
) -> None:
    keep = filter_of(types, min_score)
    reader = Reader(Fields(text_field, id_field, date_field), lines, encoding)
    inputs = Inputs(files, reader, output, is_page, _is_for_people)
    require_suffix(output, [".html", ".htm"])
    with reserved(output):
        docs = _docs(inputs, extractor_of(model, exclude, enable, define, examples), keep)
        first = next(docs, None)
        html = page.render(chain([] if first is None else [first], docs)).encode("utf-8", "replace")
        if inputs.errors and (first is None or not inputs.has_text):
            raise typer.Exit(1)
        if output is None:
            typer.echo(html)
        else:
            with replacing(output) as temporary:
                temporary.write_bytes(html)
            tell(f"Wrote {output}{', without the documents named above' * bool(inputs.errors)}")
    if inputs.errors:
        raise typer.Exit(1)
