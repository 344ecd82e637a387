"""Each reader at a usual size and at ten times that, and the accuracy that is kept. Linux only."""

import csv
import gzip
import json
import time
import zipfile
from collections.abc import Callable
from difflib import SequenceMatcher
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer
import xlsxwriter
from common import corpus, in_new_process, memory, run, score
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Paragraph, SimpleDocTemplate

from eventx_spacy import read
from eventx_spacy.annotations.validate import Json, mentions

Texts = list[str]


def pdf(path: Path, texts: Texts) -> None:
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    style = ParagraphStyle("body", fontName="STSong-Light", fontSize=12, leading=18, wordWrap="CJK")
    style.firstLineIndent = 24
    SimpleDocTemplate(str(path)).build([Paragraph(escape(text), style) for text in texts])


def docx(path: Path, texts: Texts) -> None:
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in texts)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>',
        )


def html(path: Path, texts: Texts) -> None:
    wrapped = ("\n".join(escape(t[i : i + 30]) for i in range(0, len(t), 30)) for t in texts)
    path.write_text(f"<html><body>{''.join(f'<p>{t}</p>' for t in wrapped)}</body></html>", "utf-8")


def as_csv(path: Path, texts: Texts) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def xlsx(path: Path, texts: Texts) -> None:
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["text", *(f"{i}{t}" for i, t in enumerate(texts))])


def lines(texts: Texts) -> bytes:
    return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts).encode()


# For each suffix, how many passages make a usual file, and its writer.
WRITERS: dict[str, tuple[int, Callable[[Path, Texts], object]]] = {
    "pdf": (100, pdf),
    "docx": (100, docx),
    "html": (100, html),
    "md": (100, lambda path, texts: path.write_text("\n\n".join(texts), "utf-8")),
    "csv": (10_000, as_csv),
    "xlsx": (10_000, xlsx),
    "json": (10_000, lambda path, texts: path.write_text(json.dumps([{"text": t} for t in texts]))),
    "jsonl.gz": (10_000, lambda path, texts: path.write_bytes(gzip.compress(lines(texts)))),
}


def measure(path: Path, warm_up: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes that the file adds."""
    list(read(warm_up))
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = memory("VmRSS"), time.perf_counter()
    for _ in read(path):
        pass
    return time.perf_counter() - start, memory("VmHWM") - before


def moved_to(gold: Json, found: Json) -> Json:
    """The found events, with offsets in the gold's text."""
    blocks = SequenceMatcher(None, found["text"], gold["text"], False).get_matching_blocks()
    places = {a + i: b + i for a, b, size in blocks for i in range(size)}
    for mention in mentions(found):
        mention |= {
            "start": places.get(mention["start"], -1),
            "end": places.get(mention["end"] - 1, -1) + 1,
        }
    return found | {"text": gold["text"]}


def main(corpora: Path, model: str = "zh_eventx") -> None:
    nlp, gold = spacy.load(model), corpus(corpora, "news", "test")
    start, plain = time.perf_counter(), run(nlp, gold)
    each = (time.perf_counter() - start) / len(gold)
    with TemporaryDirectory() as folder:
        print("| | Time, against extracting | Ten times the size: time | Added MB |")
        for suffix, (usual, write) in WRITERS.items():
            paths = {count: Path(folder) / f"{count}.{suffix}" for count in (2, usual, 10 * usual)}
            for count, path in paths.items():
                write(path, [gold[i % len(gold)]["text"] for i in range(count)])
            small, large = (
                in_new_process(measure, paths[n], paths[2]) for n in (usual, 10 * usual)
            )
            cells = f"{small[0] / each / usual:.1%} | {large[0] / small[0]:.1f}×"
            print(f"| {suffix} | {cells} | {small[1]:.0f}, {large[1]:.0f} |", flush=True)
        for suffix in ("pdf", "docx", "html"):
            path, documents = Path(folder) / f"one.{suffix}", []
            for data in gold:
                WRITERS[suffix][1](path, [data["text"]])
                documents += read(path)
            sides = map(moved_to, gold, run(nlp, documents)), plain
            after, before = (score(gold, side).totals["argument_any"].f for side in sides)
            print(f"{suffix}: {after / before:.1%} of argument_any kept")


if __name__ == "__main__":
    typer.run(main)
