"""TimeML, with Causal-TimeBank's CLINK: inline events, and links between their instances."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..annotations import CAUSES
from .build import document, event, mention
from .source import Json, Located, Source, expecting

# Each of these is another type read backwards, so a component need learn only one of the two.
_INVERSES = {
    "AFTER": "BEFORE",
    "IAFTER": "IBEFORE",
    "IS_INCLUDED": "INCLUDES",
    "BEGUN_BY": "BEGINS",
    "ENDED_BY": "ENDS",
    "DURING_INV": "DURING",
}


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".tml", ".xml"):
        with expecting("TimeML", str(path)):
            yield Located(str(path), _document(path.stem, source.xml(path), source))


def _events(element: Element, start: int) -> Iterator[tuple[Element, int, int]]:
    position = start + len(element.text or "")
    for child in element:
        yield from _events(child, position)
        position += len("".join(child.itertext())) + len(child.tail or "")
    if element.tag == "EVENT":
        yield element, start, position


def _document(id_: str, root: Element, source: Source) -> Json:
    if root.tag != "TimeML":
        raise KeyError("<TimeML>")
    body = next(root.iter("TEXT"), root)
    text = "".join(body.itertext())
    found = list(_events(body, 0))
    events = [
        event(e.get("class") or "EVENT", mention(text, start, end)) for e, start, end in found
    ]
    index: dict[str | None, int | None] = {e.attrib["eid"]: i for i, (e, _, _) in enumerate(found)}
    source.skipped["events outside <TEXT>"] += len(list(root.iter("EVENT"))) - len(found)
    instances = {
        element.attrib["eiid"]: index.get(element.get("eventID", element.get("eid")))
        for element in root.iter()
        if "eiid" in element.attrib
    }
    links = []
    for link in (*root.iter("TLINK"), *root.iter("CLINK")):
        ends = link.get("eventInstanceID"), link.get("relatedToEventInstance")
        if ends[0] is None or ends[1] is None:
            source.skipped["links to a time"] += 1
            continue
        first, second = instances.get(ends[0]), instances.get(ends[1])
        kind = CAUSES if link.tag == "CLINK" else link.attrib["relType"]
        if first is None or second is None or first == second:
            source.skipped["links to a missing event or to itself"] += 1
        elif kind in _INVERSES:
            links.append((_INVERSES[kind], second, first))
        else:
            links.append((kind, first, second))
    return document(id_, text, events, links)
