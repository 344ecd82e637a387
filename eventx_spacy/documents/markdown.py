"""Markdown, read as the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from .blocks import Article, reading, to_text
from .html import blocks_of, find_date, parse
from .html_body import drop_hidden
from .limits import MOST_DEPTH

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*\n([\w-]+ *[:=].*?)\n(?:\1|\.\.\.)[ \r]*(?:\n|$)", re.S)
_DATE = re.compile(r"^(?:date|published|pubdate|日期) *[:=](.*)", re.M | re.I)
# CommonMark leaves these stars in when Chinese punctuation stands just inside them.
_BOLD = re.compile(r"(?<![\d*])\*\*([^*\s][^*\n]*)\*\*(?!\*)")
# The star of a share's name, as in *ST青川, opens no emphasis. It hides as a control code.
_ST, _STAR = re.compile(r"(?<![*\\])\*(?=ST[\u4e00-\u9fff])"), "\x05"
# The library drops what is past its own limit, so ours has to be met first.
_PARSER = MarkdownIt("js-default", {"html": True, "breaks": True, "maxNesting": MOST_DEPTH + 1})


def read(markup: str, name: str) -> Article:
    with reading(name):
        date = None
        if front := _FRONT_MATTER.match(markup):
            markup, date = markup[front.end() :], find_date(_DATE.findall(front[2]))
        root = parse(_BOLD.sub(r"\1", _PARSER.render(_ST.sub(_STAR, markup))).replace(_STAR, "*"))
        drop_hidden(root)
        return Article(to_text(blocks_of(root)), date)
