"""ACE 2005: pairs of X.sgm and X.apf.xml."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..annotations import SAME
from ..errors import EventxError
from .build import document, event, mention
from .offsets import claimed, fit
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".sgm", ".apf.xml"):
        stem = re.sub(r"\.(sgm|apf\.xml)$", "", path.name)
        text_path, labels = path.with_name(f"{stem}.sgm"), path.with_name(f"{stem}.apf.xml")
        if not (text_path.exists() and labels.exists()):
            raise EventxError(f"{path}: ACE 2005 needs both {text_path.name} and {labels.name}")
        if source.path.is_dir() and path != labels:
            continue
        if {"fp1", "fp2"}.intersection(path.relative_to(source.path).parts):
            source.skipped["earlier passes over a text (fp1, fp2)"] += 1
            continue
        # The corpus has LF line ends, which its offsets count; a checkout may have changed them.
        text = re.sub(r"<[^<>]*>", "", source.text(text_path).replace("\r\n", "\n"))
        with expecting("ACE 2005", str(labels)):
            yield Located(str(labels), _document(source.xml(labels), text, source))


def _child(element: Element, path: str) -> Element:
    found = element.find(path)
    if found is None:
        raise KeyError(f"<{path}>")
    return found


def _document(root: Element, text: str, source: Source) -> Json:
    article = _child(root, "document")
    heads = {
        element.attrib["ID"]: _child(element, f"{part}/charseq")
        for tag, part in (("entity", "head"), ("value", "extent"), ("timex2", "extent"))
        for element in article.iter(f"{tag}_mention")
    }

    def span(charseq: Element) -> Json:
        start, end = int(charseq.attrib["START"]), int(charseq.attrib["END"]) + 1
        quoted = charseq.text or ""
        # The text keeps `&amp;` as five characters, and the XML parser does not.
        if html.unescape(text[start:end]) != quoted:
            claim = [(start, end)], quoted
            offsets, repair = fit(text, [claim])
            source.repaired[repair.replace("documents", "spans")] += bool(repair)
            return claimed(text, offsets, claim)
        return mention(text, start, end)

    mentions = [
        (kind, found) for kind in article.iter("event") for found in kind.iter("event_mention")
    ]
    events = [
        event(
            f"{kind.attrib['TYPE']}:{kind.attrib['SUBTYPE']}",
            span(_child(found, "anchor/charseq")),
            (
                {"role": argument.attrib["ROLE"], **span(heads[argument.attrib["REFID"]])}
                for argument in found.iter("event_mention_argument")
            ),
            _status(kind),
        )
        for kind, found in mentions
    ]
    # The mentions of one <event> are tellings of one happening.
    first: dict[Element, int] = {}
    in_order = sorted(range(len(events)), key=lambda i: events[i]["trigger"]["start"])
    links = [(SAME, j, i) for i in in_order if (j := first.setdefault(mentions[i][0], i)) != i]
    data = document(article.attrib["DOCID"], text, events, links)
    return data | {"covers": {"relations": [SAME]}}


def _status(event: Element) -> str | None:
    polarity, modality, tense = (event.get(name) for name in ("POLARITY", "MODALITY", "TENSE"))
    if polarity == "Negative":
        return "negated"
    if modality == "Other":
        return "possible"
    if tense == "Future":
        return "planned"
    return "happened" if polarity or modality or tense else None
