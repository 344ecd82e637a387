"""Take a site's furniture from around an article. What is in doubt stays."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from lxml import etree
from lxml.html import HtmlElement

BLOCKS = frozenset(
    re.findall(
        r"\w+",
        "address article aside blockquote body caption center dd details div dl dt fieldset "
        "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html li main nav ol p pre "
        "section summary table td th tr ul",
    )
)
_NEVER_SEEN = re.findall(
    r"\w+",
    "title script style noscript template svg iframe select textarea button video audio "
    "canvas rt rp",
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FURNITURE = re.compile(
    r"(?<![a-z])(ads?|adv|advert\w*|gg|banner|sponsor\w*|promo|(top|main|sub|site)?nav(bar|igation)?"
    r"|menu|(bread)?crumbs?|side(bar)?|aside|foot(er)?|copyright|comments?|commt|cmt|pinglun|reply"
    r"|relat(ed?|ive)|recommends?|recom|tuijian|tjyd|xgyd|hot|rank|share|toolbar|login|popup|modal"
    r"|cookies?|qr_?code|ewm|shenming|statement|disclaimer|next|prev|hide|hidden)(?![a-z])"
)
# The other names also turn up on an article's own paragraphs.
_SURE = re.compile(
    r"\b(ads?|adv|advert\w*|gg|sponsor\w*|promo|comments?|related|recommends?"
    r"|tuijian|shenming|copyright|footer)\b"
)
_NOTICE = re.compile(
    r"版权所有|ICP[备证]|公网安备|©|copyright|all rights|许可证|举报(电话|邮箱)", re.I
)
_SENTENCE = re.compile(r"[。，；]|\w[.,;](\s|$)")


def is_data_table(table: HtmlElement) -> bool:
    """A table that only lays out a page has one row or column, or holds whole articles."""
    if table.get("role") == "presentation" or table.xpath("boolean(.//table | .//h1 | .//h2)"):
        return False
    rows = [row.xpath("td | th") for row in table.iter("tr")]
    if not any(len(row) > 1 for row in rows):
        return False
    if table.get("border", "0") != "0" or table.find(".//th") is not None:
        return True
    sizes = {cell: len("".join(cell.text_content().split())) for row in rows for cell in row}
    largest = max(sizes, key=sizes.__getitem__)
    is_article = sizes[largest] > max(60, 0.6 * sum(sizes.values()))
    return not (is_article and (len(rows) == 1 or len(largest.xpath(".//p | .//br | .//div")) > 1))


def _is_hidden(element: HtmlElement) -> bool:
    # WeChat hides the article until a script has run.
    return element.get("id") != "js_content" and (
        "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style", "")))
    )


def _is_furniture(element: HtmlElement, pattern: re.Pattern[str] = _FURNITURE) -> bool:
    names = " ".join(element.get(key, "") for key in ("class", "id", "role"))
    names = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", names).lower()
    return element.tag in ("nav", "aside", "footer") or bool(pattern.search(names))


def _drop(elements: Iterable[HtmlElement]) -> None:
    for element in list(elements):
        element.clear(keep_tail=True)


def drop_hidden(root: HtmlElement) -> None:
    etree.strip_elements(root, *_NEVER_SEEN, with_tail=False)
    _drop(filter(_is_hidden, root.iter()))


class _Page:
    """Characters within each element: in all, in sentences or data, and in bare links."""

    def __init__(self, root: HtmlElement) -> None:
        self.size: Counter[HtmlElement] = Counter()
        self.prose: Counter[HtmlElement] = Counter()
        self.links: Counter[HtmlElement] = Counter()
        self.claim: Counter[HtmlElement] = Counter()  # to be the article's own container
        self.tables = set(filter(is_data_table, root.iter("table")))
        self._measure(root, 100, False, False)

    def _measure(self, node: HtmlElement, trust: int, linked: bool, data: bool) -> tuple[str, int]:
        """Gives the plain text and the size of the links that belong to an outer block."""
        trust = min(trust, 5 if _is_hidden(node) else 100)
        if node.tag not in ("html", "body") and _is_furniture(node):
            trust = min(trust, 10)
        linked, data = (
            linked or (node.tag == "a" and "href" in node.attrib),
            data or node in self.tables,
        )
        text = "".join([node.text or "", *(child.tail or "" for child in node)]).strip()
        self.size[node] = size = len("".join(text.split()))
        parts = [("", size) if linked else (text, 0)]
        for child in node:
            parts.append(self._measure(child, trust, linked, data))
            for counts in (self.size, self.prose, self.links):
                counts[node] += counts[child]
        text, links = "".join(part[0] for part in parts), sum(part[1] for part in parts)
        if node.tag not in BLOCKS:
            return text, links
        size = len("".join(text.split()))
        if _NOTICE.search(text) and size < 200 and "。" not in text:
            self.links[node] += size + links
        elif _SENTENCE.search(text) or (data and size):
            self.prose[node] += size + links
            is_container = node.tag == "html" or node.find("br") is not None and node.tag != "p"
            self.claim[node if is_container else node.getparent()] += size * trust
        else:
            self.links[node] += links
        return "", 0


def _headline(root: HtmlElement, title: str, page: _Page) -> HtmlElement | None:
    def rank(element: HtmlElement) -> tuple[int, bool]:
        text = "".join(element.text_content().split())
        return len(text) * (len(text) > 5 and title.startswith(text)), element.tag == "h1"

    short = (e for e in root.iter(*BLOCKS) if 0 < page.size[e] < 100 and not page.links[e])
    best = max((e for e in short if not _is_hidden(e)), key=rank, default=None)
    return best if best is not None and any(rank(best)) else None


def _around(node: HtmlElement, *, preceding: bool) -> Iterator[HtmlElement]:
    for level in (node, *node.iterancestors()):
        yield from level.itersiblings(preceding=preceding)


def keep_body(root: HtmlElement) -> None:
    title = "".join((root.findtext(".//title") or "").split())
    etree.strip_elements(root, *_NEVER_SEEN, with_tail=False)
    page = _Page(root)
    if not page.claim:
        drop_hidden(root)
        _drop(root.iter("nav", "footer"))
        return
    core = page.claim.most_common(1)[0][0]
    headline = _headline(root, title, page)
    kept = {core, *core.iterancestors()}
    if headline is not None:
        kept |= {headline, *headline.iterancestors(), *headline.iter()}
    inside = set(core.iter()) if core.tag not in ("html", "body") else set()
    in_tables = {e for table in page.tables if page.prose[table] for e in table.iterdescendants()}

    def is_clutter(element: HtmlElement) -> bool:
        size, prose, links = page.size[element], page.prose[element], page.links[element]
        if element in kept or not size:
            return False
        if element in in_tables or _is_hidden(element):
            return _is_hidden(element)
        if _is_furniture(
            element, _SURE if prose and not links and element in inside else _FURNITURE
        ):
            # Inside a sentence, a class such as "share" or "hot" marks a word.
            is_word = element.tag not in BLOCKS and page.prose[element.getparent()]
            is_near = (
                element in inside or element.getparent() is core and element.findtext("p", "") == ""
            )
            return not is_word and not (is_near and 2 * prose > page.prose[core])
        return links > 0.6 * size and not prose or element not in inside and links > prose > 0

    clutter = list(filter(is_clutter, root.iter()))
    is_site = sum(page.links[element] for element in clutter) > 20
    _drop(clutter)
    if is_site:
        last = next(core.iterancestors("article"), core)
        closing = set(last.itersiblings())  # such as a signature
        if any(page.links[element] for element in closing):
            closing.clear()
        before = _around(core if headline is None else headline, preceding=True)
        prose = _Page(root).prose
        outside = (*before, *_around(last, preceding=False))
        _drop(e for e in outside if not prose[e] and e not in closing and e not in kept)
