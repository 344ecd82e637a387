"""Which format a file is in. Its content counts before its name."""

import re
from pathlib import Path

import filetype

from ..errors import EventxError

BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        "text": ".txt .text",
        "markdown": ".md .markdown",
        "html": ".html .htm .shtml .xhtml",
        "pdf": ".pdf",
        "docx": ".docx",
        "xlsx": ".xlsx .xlsm",
        "delimited": ".csv .tsv .tab",
        "json": ".json .jsonl .ndjson .jl .jsonlines .ldjson",
        "parquet": ".parquet",
        "spacy": ".spacy",
    }.items()
    for suffix in suffixes.split()
}
_NOT_PROSE = re.compile(
    r"\.(xml|rss|svg|eml|msg|mht|mhtml|tex|ya?ml|toml|js|css|ipynb|srt|rtf|doc|xls|wps|et|ofd|caj)"
)
_CONTROL = re.compile(b"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PAGE = re.compile(
    r"(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body)\b", re.I | re.S
)
_SAVE_AS = {"doc": "DOCX", "wps": "DOCX", "rtf": "DOCX", "odt": "DOCX"} | dict.fromkeys(
    ("xls", "et", "ods"), "XLSX or CSV"
)
_BINARY = ("pdf", "docx", "xlsx", "parquet", "spacy")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_of(path: Path, name: str, head: bytes, encoding: str | None) -> str:
    """`head` is the start of the file, unpacked."""
    suffix, magic = suffix_of(path), filetype.guess_extension(head)
    named = BY_SUFFIX.get(suffix)
    wide = head[:2] in (b"\xff\xfe", b"\xfe\xff") or (encoding or "").startswith(
        ("utf-16", "utf-32")
    )
    binary = not wide and len(_CONTROL.findall(head)) > 1 + len(head) // 50
    # Some signatures are a few letters, with which a text may begin too.
    if magic in ("pdf", "rtf") or (magic and (binary or _CONTROL.search(head[:8])) and not wide):
        if magic in _BINARY or (magic == "zip" and named in ("docx", "xlsx")):
            return magic if magic in _BINARY else str(named)
        raise _unread(name, magic)
    if head.startswith(b"\xd0\xcf\x11\xe0") and named in ("docx", "xlsx"):
        raise EventxError(f"{name}: this has a password, or is an older Office file")
    if named in _BINARY:
        return str(named)
    start = head.decode("utf-16" if wide else "utf-8", "ignore").lstrip("\ufeff \t\r\n")
    if named in (None, "text") and suffix not in (".xls", ".mht", ".mhtml") and _PAGE.match(start):
        return "html"
    if _NOT_PROSE.fullmatch(suffix) or (named != "html" and start.startswith("<?xml")):
        raise _unread(name, suffix[1:] if _NOT_PROSE.fullmatch(suffix) else "xml")
    if binary:
        raise EventxError(f"{name}: this is binary data, not text")
    if named in (None, "text") and re.match(r'(\[\s*)?\{\s*"', start):
        return "json"
    return named or "text"


def _unread(name: str, kind: str) -> EventxError:
    advice = f" Save it as {_SAVE_AS[kind]}." if kind in _SAVE_AS else ""
    return EventxError(f"{name}: eventx does not read {kind.upper()} files.{advice}")
