"""Names on one line, and the full names that a document gives for its short ones."""

import re
from functools import cached_property

from ..annotations.types import Value
from ..text import TextView

_DEFINITION = re.compile(
    r'\((?:[^()]{0,30}?(?:简称|下称)为?|以下[统合]?称为?|(?="))[:,]?([^()]{1,60})\)'
)
_BODY = re.compile(
    r"(?:公司|集团|企业|中心|[银分支]行|政府|大学|基金|联合体|[院所局会厂厅部社]"
    r"|limited|ltd\.?|inc\.?|llc|l\.p\.|corporation|gmbh)(?:\([^()]{2,8}\))?$"
)
_CLAUSE = re.compile(r"""(?:[\w·&.' -]|,(?= ?(?:ltd|inc|l\.p))|\([^()称"]{2,8}\))+$""")
# Words that come before a name. The weak ones are also found inside names: 华为, 协和.
_STRONG = (
    r"股东|[子孙母]公司|控制人|行动人|关联方|[收接]到|[招投中]标人|业主|通过|根据|关于|委托|持有|确[定认]"
    r"|收购|旗下|[下所]属|[近\d]日|[与的给及了]|公司[和向对]|[原被]告|实控人|--|^[\d.]+|^(?:[为对向由在经据]|现就|基于)+"
)
_WEAK = (
    "(?<!呼)和|[为对向由在于将是系从被以即受按]|(?<!财)经(?![济纬贸])|同意|公司|企业|单位|[年月]"
)
_PLACE = re.compile(
    "[中美英德法韩]国|中[华央]|北京|上海|天津|重庆|深圳|香港|[河湖][南北]|[山广][东西]|江[苏西]|[海云]南"
    "|浙江|安徽|福建|四川|贵州|陕西|甘肃|青海|辽宁|吉林|黑龙江|内蒙古|宁夏|新疆|西藏"
)
_TITLE = re.compile(
    r"(?:^|(?<=\d{3})|(?<= ))[^\W\d元](?:[^\W的与]|[()]){1,28}?有限(?:责任)?公司"
    r"(?=$|关于|董事会|第|\d|.{0,20}公告)"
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
    """The names of one document."""

    def __init__(self, view: TextView) -> None:
        self.view = view
        self._lines = [0, *view.paragraph_starts, len(view.text)]

    def _full_name(self, end: int, shorts: list[str]) -> str | None:
        """The name that ends at a bracket. Where it begins must be guessed."""
        text, floor = self.view.text, max(self._lines[self.view.paragraph_at(end - 1)], end - 60)
        end -= text[end - 1 : end] == '"'
        clause = _CLAUSE.search(text, floor, end)
        if not clause or not _BODY.search(clause[0]):
            return None
        # A name holds the characters of its short form, so it began no later than they do.
        letters = ([*map(re.escape, short)] for short in shorts if short not in _OWN)
        spread = (first + "".join(f"[^{c}]*{c}" for c in rest) for first, *rest in letters)
        cores = (re.match(f".*({pattern})", clause[0]) for pattern in spread)
        core = min((match.start(1) for match in cores if match), default=None)
        # A branch is named after its company, whatever its short name holds.
        if core and re.search("(?:[分支]行|分公司)$", clause[0]) and _BODY.search(clause[0][:core]):
            core = None
        cuts = re.finditer(_STRONG if core is None else f"{_STRONG}|{_WEAK}", clause[0][:core])
        start = clause.start() + max((cut.end() for cut in cuts), default=0)
        if core is not None:
            # Before its distinctive part, a name has only its place.
            lead = text[start : clause.start() + core]
            if place := _PLACE.search(text, start, start + len(lead) + 1):
                start = place.start()
            elif not 1 < len(lead) < 5 and not re.match(
                "..[市县区]|.{2,9}(?:开发区|新区|园区)$", lead
            ):
                start += len(lead)
        several = re.search("公司[及和与]", text[start:end])
        return (
            written_in(self.view, start, end).strip() if end - start > 3 and not several else None
        )

    @cached_property
    def _full(self) -> dict[str, str | None]:
        text, full = self.view.text, dict[str, str | None]()
        for match in _DEFINITION.finditer(text):
            shorts = re.findall('"([^"、]+)"', match[1]) or re.findall("[^、,/或]+", match[1])
            if name := self._full_name(match.start(), shorts):
                for short in shorts:
                    # A short name that is given to two bodies tells neither.
                    known = full.get(short, name)
                    same = known and (known.endswith(name) or name.endswith(known))
                    full[short] = min(name, known, key=len) if known and same else None
        ends = zip(self._lines[:8], self._lines[1:], strict=False)
        heads = [(start, text[start : min(end, start + 200)]) for start, end in ends]
        titles = (
            written_in(self.view, start + named.start(), start + named.end())
            for start, line in heads
            if (named := _TITLE.search(line)) and re.search("公告|证券代码", text[:300])
        )
        own, title = full.get("公司") or full.get("本公司"), next(titles, None)
        # A title shows where the name begins.
        if title and (not own or own.endswith(title)):
            full = {short: title if own and name == own else name for short, name in full.items()}
            own = title
        tickers = [short for _, line in heads for short in _TICKER.findall(line)]
        return dict.fromkeys([*_OWN, *tickers], own) | full

    def name(self, words: str, written: str) -> Value | None:
        """`words` is the folded form of what is `written`."""
        if bracket := _DEFINITION.search(words):
            words, written = words[: bracket.start()], written[: bracket.start()]
        if full := self._full.get(words.strip('"')):
            return {"name": full}
        return (
            None if not words or words in _OWN or _POINTER.fullmatch(words) else {"name": written}
        )
