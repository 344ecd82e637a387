"""Names as one line, and the full names that a document gives for its short ones."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property

from ..annotations.types import Value
from ..text import TextView

_DEFINITION = re.compile(
    r'\((?:[^()]{0,30}?(?:简称|下称)为?|以下[统合]?称为?|(?="))[:,]?([^()]{1,60})\)'
)
_BODY = re.compile(
    r"(?:公司|集团|企业|中心|[银分支]行|政府|大学|计划|基金|联合体|[院所局会厂厅部社]"
    r"|limited|ltd\.?|inc\.?|llc|l\.p\.|corporation|gmbh)(?:\([^()]{2,8}\))?$"
)
_CLAUSE = re.compile(r"(?:[\w·&.' -]|,(?= ?(?:ltd|inc|l\.p))|\((?![^()]*[称\"])[^()]{2,8}\))+$")
# Words that come before a name. The weak ones are also found inside names: 华为, 协和.
_STRONG = (
    r"股东|[子孙母]公司|控制人|行动人|关联方|[收接]到|[招投中]标人|业主|质押给|转让给|通过|根据|关于|委托|持有"
    r"|收购|旗下|下属|所属|[近\d]日|[与的给及]|--|^[\d.]+"
)
_WEAK = "[和为对向由在于将是系经从被以即受按]|同意|公司|企业|单位|[年月]"
_ISSUER = re.compile(
    r"(?:^|(?<=[\d ]))([^\W\d][\w()]{1,28}?有限(?:责任)?公司)(?=$|关于|第|\d|.{0,20}公告)"
)
_TICKER = re.compile(r"(?:证券|股票)简称:(\S{2,8}?)(?=公告|编号|证券|股票|债券|[、 ]|$)")
_OWN = {"公司", "本公司", "我公司", "我司", "上市公司"}
_POINTER = re.compile(
    "[他她它我你]们?|其|自己|[双各对]方|[两二三]人|[该此这那本][家个名位]?(?:公司|企业|集团|[人行院局司])"
)


def written_in(view: TextView, start: int, end: int) -> str:
    """A span of the view in the user's own characters."""
    places = enumerate(view.offsets[start:end].tolist(), start)
    return "".join(" " if view.text[i] == " " else view.source[place] for i, place in places)


class Names:
    """The names of one document, whose arguments are at `spans` of the source."""

    def __init__(self, view: TextView, spans: Collection[tuple[int, int]]) -> None:
        self.view = view
        self._starts = {end: start for start, end in sorted(spans)}

    def _full_name(self, end: int, shorts: list[str]) -> str | None:
        """The name that ends at a bracket. Where it begins must be guessed."""
        text, breaks = self.view.text, self.view.paragraph_starts
        paragraph = bisect_right(breaks, end - 1)
        floor = max(breaks[paragraph - 1] if paragraph else 0, end - 60)
        end -= text[end - 1 : end] == '"'
        clause = _CLAUSE.search(text, floor, end)
        if not clause or not _BODY.search(clause[0]):
            return None
        # The name holds the characters of its short form, so it began no later than they do.
        cores = (re.match(".*(" + ".*?".join(map(re.escape, s)) + ")", clause[0]) for s in shorts)
        core = min((m.start(1) for m in cores if m and m[1] not in _OWN), default=None)
        cuts = re.finditer(_STRONG if core is None else f"{_STRONG}|{_WEAK}", clause[0][:core])
        start = clause.start() + max((cut.end() for cut in cuts), default=0)
        if end - start < 4:
            return None
        marked = self._starts.get(self.view.to_source(start, end)[1]) if core is None else None
        if marked and start < (place := self.view.to_view(marked, marked)[0]) < end - 6:
            start = place
        return written_in(self.view, start, end).strip()

    @cached_property
    def _full(self) -> dict[str, str | None]:
        text, full = self.view.text, dict[str, str | None]()
        for match in _DEFINITION.finditer(text):
            shorts = re.findall('"([^"、]+)"', match[1]) or re.split("[、,/]|或者?", match[1])
            if name := self._full_name(match.start(), [s for s in shorts if s]):
                for short in shorts:
                    # A short name that is given to two bodies tells neither.
                    known = full.get(short, name)
                    full[short] = known if known and (known in name or name in known) else None
        starts = [0, *self.view.paragraph_starts[:8], len(text)]
        heads = [(a, text[a : min(b, a + 200)]) for a, b in zip(starts, starts[1:], strict=False)]
        own = next((full[word] for word in ("公司", "本公司") if full.get(word)), None)
        if not own and re.search("公告|证券代码", text[:300]):
            titles = ((a, _ISSUER.search(line)) for a, line in heads)
            own = next(
                (written_in(self.view, a + m.start(), a + m.end()) for a, m in titles if m), None
            )
        tickers = [short for _, line in heads for short in _TICKER.findall(line)]
        return dict.fromkeys([*_OWN, *tickers] if own else [], own) | full

    def name(self, words: str, written: str) -> Value | None:
        """`words` is the folded form of what is `written`."""
        if bracket := _DEFINITION.search(words):
            words, written = words[: bracket.start()], written[: bracket.start()]
        if full := self._full.get(words.strip('"')):
            return {"name": full}
        return (
            {"name": written}
            if words and words not in _OWN and not _POINTER.fullmatch(words)
            else None
        )
