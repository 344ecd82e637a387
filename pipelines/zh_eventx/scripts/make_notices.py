"""Write what the record decoder learns from beside ChFinAnn, whose notices have lost their tables.

Names come from its records, and wordings from labels/notices.yml. Figures and days are random.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from random import choice, randint

import srsly
import typer

from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines

WORDINGS = srsly.read_yaml(Path(__file__).resolve().parent.parent / "labels/notices.yml")
SHARES = ("shares", "other_shares", "holding", "pledged", "after")
PRICES = ("price", "high", "low", "other_price", "price_range")
# Only one of these tells when a trade took place.
TIMES = {"term": ("day", "start", "end"), "day": ("start", "end")}
MARK = re.compile("\x01(\\d+)\x02(.*?)\x03")
NUMBERS = count()

Pool = dict[str, list[str]]


def maybe(share: float) -> bool:
    return random.random() < share


def one_of(alternatives: str) -> str:
    return choice(alternatives.split("|"))


def marked(text: str) -> str:
    """A value whose place in the finished text is wanted."""
    return f"\x01{next(NUMBERS)}\x02{text}\x03"


def unmarked(text: str) -> str:
    return MARK.sub(lambda match: match[2], text)


def finished(lines: list[str], records: list[tuple[str, dict[str, str]]]) -> Json:
    written, places, text, done = "\n".join(lines), {}, "", 0
    for match in MARK.finditer(written):
        text += written[done : match.start()]
        places[match[0]] = {"text": match[2], "start": len(text), "end": len(text) + len(match[2])}
        text, done = text + match[2], match.end()
    found = [
        {
            "type": kind,
            "arguments": [{"role": r, **places[v]} for r, v in values.items() if v in places],
        }
        for kind, values in records
    ]
    return {"text": text + written[done:], "records": found}


class Style:
    """How one notice writes its days and figures."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.today = pool, date(2012, 1, 1) + timedelta(randint(0, 5400))
        self.in_wan, self.comma, self.percent = maybe(0.45), "," * maybe(0.8), maybe(0.7)
        self.days = choice(
            ["{}年{}月{}日"] * 3
            + [
                "{}/{}/{}",
                "{}-{:02}-{:02}",
                "{}.{}.{}",
                "{}/{:02}/{:02}",
                "{}.{:02}.{:02}",
                "{}-{}-{}",
            ]
        )
        self.to, self.units = (
            one_of("至|至|-|~|～|—|－| 至 "),
            choice(["（{}）", "（{}）", "({})", "/{}"]),
        )
        self.in_cells = maybe(0.15)

    def day(self, earliest: int, latest: int, prose: bool = False) -> str:
        day = self.today + timedelta(randint(earliest, latest))
        return ("{}年{}月{}日" if prose else self.days).format(day.year, day.month, day.day)

    def figure(self, digits: int, in_wan: bool) -> str:
        number = round(10 ** random.uniform(digits - 4, digits), -choice([0, 0, 2, 2, 4])) or 10_000
        if not in_wan:
            return f"{number:{self.comma}.{choice([0] * 6 + [2])}f}"
        written = f"{number / 10_000:{self.comma}.4f}"
        return choice([written.rstrip("0").rstrip("."), written[:-2]])

    def value(self, field: str, prose: bool = False) -> str:
        unit, wan = prose or self.in_cells, "万" * self.in_wan
        if field in SHARES:
            return self.figure(8 + (field != "shares"), self.in_wan) + f"{wan}股" * unit
        if field.endswith("amount"):
            return self.figure(10, self.in_wan) + f"{wan}元" * unit
        if field == "price_range":
            return self.value("price") + one_of("-|~|－") + self.value("price")
        if field in PRICES:
            return f"{random.uniform(1, 9) ** 2:.{choice([2, 2, 2, 3, 1])}f}" + "元" * unit
        if field.endswith("ratio"):
            return f"{random.uniform(0.1, 9) ** 2:.{choice([2, 2, 2, 4])}f}" + "%" * (
                self.percent or prose
            )
        if field == "other_term":
            return self.day(0, 20) + self.to + self.day(90, 200)
        if field == "short_end":
            return self.day(-1, 0, True).partition("年")[2]
        if field == "year_month":
            return f"{self.today.year}年{self.today.month}月"
        if field in ("start", "day", "released", "other_day", "first_day", "end"):
            away = {"end": (90, 1100), "other_day": (-300, 5), "first_day": (-300, -20)}
            return self.day(*away.get(field, (-9, -1)), prose)
        return choice(self.pool[field]) if field in self.pool else one_of(WORDINGS["words"][field])

    def heading(self, field: str, names: str) -> str:
        wan = "万" * self.in_wan
        unit = f"{wan}股" if field in SHARES else f"{wan}元" if field == "amount" else ""
        unit = one_of("元/股|元/股|元") if field in PRICES else unit
        unit = "%" * (not self.percent) if field.endswith("ratio") else unit * (not self.in_cells)
        return one_of(names) + self.units.format(unit) * bool(unit and (self.in_wan or maybe(0.8)))

    def sentence(self, wordings: str, values: dict[str, str]) -> str:
        """Fields that `values` lacks are made up, and added to it unless they are `other_`."""

        def fill(match: re.Match[str]) -> str:
            if match[1].startswith("other_"):
                return self.value(match[1], True)
            return values.get(match[1]) or values.setdefault(
                match[1], marked(self.value(match[1], True))
            )

        return re.sub(r"\{(\w+)\}(?:(?<!who\})[股元])?", fill, one_of(wordings))

    def table(self, columns: list, rows: list[dict[str, str]], plain: bool = False) -> list[str]:
        """`rows` gain the cells that are made up for them."""
        chosen = [(field, names) for share, field, names in columns if maybe(share)]
        if any(field == "method" for _, field, _ in columns) or maybe(0.5):
            gone = {f for field, _ in chosen for f in TIMES.get(field, ())}
        else:
            gone = {"term"}
        chosen = [column for column in chosen if column[0] not in gone]
        for _ in range(choice([0, 0, 1, 3, 6]) * (len(chosen) > 3)):
            chosen.insert(randint(2, len(chosen) - 1), chosen.pop(randint(2, len(chosen) - 1)))
        lines, merges = [[self.heading(*column) for column in chosen]], maybe(0.4)
        for i, row in enumerate(rows):
            lines.append([self.cell(field, row, i, rows[i - 1]) for field, _ in chosen])
            if i and merges and chosen[0][0] == "holder" and row["name"] == rows[i - 1]["name"]:
                lines[-1][0], row["holder"] = "", rows[i - 1]["holder"]
        if len(rows) == 1 and not plain and maybe(0.3):
            return ["项目\t内容"] * maybe(0.3) + [
                "\t".join(pair) for pair in zip(*lines, strict=True)
            ]
        if maybe(0.6 if len(rows) > 1 else 0.3):
            blank = one_of(WORDINGS["words"]["blank"])
            sums = [
                (unmarked(cell) if len(rows) == 1 else self.value(field))
                if field in (*SHARES, "ratio", "holding_ratio", "amount")
                or (field == "price" and maybe(0.5))
                else blank
                for (field, _), cell in zip(chosen, lines[1], strict=True)
            ]
            place = int(
                chosen[0][0] == "holder" and len(chosen) > 3 and sums[1] == blank and maybe(0.2)
            )
            sums[0], sums[place] = rows[-1]["name"] * place, self.value("total")
            lines.append(sums)
        return ["\t".join(line) for line in lines]

    def cell(self, field: str, row: dict[str, str], i: int, above: dict[str, str]) -> str:
        if field == "index":
            return str(i + 1)
        if field == "holder":
            return row.setdefault("holder", marked(row["name"]))
        if field == "term" and maybe(0.8):
            row["start"], row["end"] = marked(self.day(-200, -20)), marked(self.day(-19, -1))
            return row["start"] + self.to + row["end"]
        if field == "end" and "is_pledge" in row and maybe(0.2):
            return self.value("open_end")
        text = (
            self.day(-19, -1)
            if field == "end" and "is_trade" in row
            else self.value("day" if field == "term" else field)
        )
        text = self.day(-900, -100) if field == "start" and "is_release" in row else text
        if i and field in above and maybe(0.08 if field == "shares" else 0.35):
            text = unmarked(above[field])
        if field in ("term", "day"):
            row["start"] = row["end"] = row["day"] = marked(text)
            return row["day"]
        row[field] = marked(text)
        return row[field]


def opening(style: Style, titles: str, company: str) -> list[str]:
    code = f"证券代码：{randint(1, 689999):06} 证券简称：{unmarked(company)[2:6]} "
    code += f"公告编号：{style.today.year}-{randint(1, 150):03}"
    return [code] * maybe(0.6) + [company + choice(["", "\n"]) + one_of(titles)] * maybe(0.85)


def other_table(style: Style) -> list[str]:
    other = choice(WORDINGS["others"])
    rows = [{"name": style.value("holder")} for _ in range(randint(1, 3))]
    return [one_of(other["leads"]), *style.table(other["columns"], rows, True)]


def kind_of(name: str) -> Json:
    written = json.dumps(WORDINGS["kinds"][name], ensure_ascii=False)
    is_purchase = name == "trade" and maybe(0.5)
    return json.loads(
        written.replace("减", "增").replace("Under", "Over") if is_purchase else written
    )


def record_of(kind: Json, values: dict[str, str]) -> tuple[str, dict[str, str]]:
    day = values.get("day")
    values = {"start": day, "end": values.get("short_end", day)} | values
    return kind["type"], {role: values[f] for f, role in kind["roles"].items() if values.get(f)}


def short_name(full: str) -> str:
    return choice([full[:4], full[2:6], full[2:4] + one_of("集团|投资|控股|资本|证券|信托")])


def brief(pool: Pool, name: str) -> Json:
    """A notice of a sentence or two, as a news wire gives it, mostly with short names."""
    style, kind, records = Style(pool), kind_of(name), []
    lines = opening(style, kind["titles"], style.value("company")) * maybe(0.3)
    for _ in range(choice([1, 1, 1, 2])):
        names = {field: style.value(field) for field in ("holder", "pledgee")}
        values = {
            f: marked(short_name(n) if len(n) > 7 and maybe(0.7) else n) for f, n in names.items()
        }
        lines.append(style.sentence(kind["briefs"], values))
        if maybe(0.25):
            lines.append(style.sentence(kind["closings"], values))
        records.append(record_of(kind, values))
    return finished(lines, records)


def tabled(pool: Pool, name: str) -> Json:
    style, kind = Style(pool), kind_of(name)
    size = choice([1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7]) if maybe(0.985) else randint(15, 40)
    names = [style.value("holder") for _ in range(choice([1, 1, min(2, size), size]))]
    full = names[0]
    if len(full) > 7 and maybe(0.3):
        names[0] = short_name(full)
    rows = [{"name": names[i * len(names) // size], f"is_{name}": ""} for i in range(size)]
    columns = [[1, *c[1:]] if c[1] == "holder" and len(names) > 1 else c for c in kind["columns"]]
    table, company, first = (
        style.table(columns, rows),
        marked(style.value("company")),
        marked(names[0]),
    )
    who = first if full == names[0] else f"{full}（以下简称“{first}”）"
    lone = size == 1 and not style.in_wan and not style.in_cells
    total = unmarked(rows[0]["shares"]) + "股" if lone else style.value("shares", True)
    leads = [
        w
        for w in kind["leads"].split("|")
        if "holder" in rows[0] or "{who}" in w or name == "buyback"
    ]
    lines = opening(style, kind["titles"], company) + random.sample(
        pool[kind["type"]], randint(0, 1)
    )
    lines += other_table(style) if maybe(0.2) else []
    lines += [
        style.sentence(
            "|".join(leads), {"who": who + "及其一致行动人" * (len(names) > 1), "sum": total}
        )
    ]
    lines += [f"单位：{'万' * style.in_wan}股"] * maybe(0.1) + table
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    if "totals" in kind and size < 10 and maybe(0.45):
        listed = [{"name": n} for n in [*names, *[style.value("holder")] * maybe(0.3)]]
        lines += [one_of(kind["before_totals"]), *style.table(kind["totals"], listed, True)]
        facts |= {row["name"]: row for row in listed}
    elif "closings" in kind and maybe(0.4):
        facts[names[0]] = {"holder": names[0]}
        lines.append(style.sentence(kind["closings"], facts[names[0]]))
    lines += random.sample(pool[kind["type"]], randint(0, 2)) + [style.day(0, 1, True)] * maybe(0.5)
    shared = {"holder": first, "company": company}
    return finished(lines, [record_of(kind, facts[row["name"]] | shared | row) for row in rows])


def buyback(pool: Pool) -> Json:
    style, words, kind = Style(pool), WORDINGS["buybacks"], WORDINGS["kinds"]["buyback"]
    company = marked(style.value("company"))
    running = {"company": company, "day": marked(style.day(-3, -1, True))}
    told = [dict(running)] * maybe(0.3) + [running]
    body = "".join(style.sentence(words["running" if v is running else "month"], v) for v in told)
    told[0]["day"] = told[0].get("first_day", told[0]["day"])
    again = {field: unmarked(value) for field, value in running.items()}
    lines = opening(style, kind["titles"], company)
    lines += [style.sentence(words["summary"], again)] * maybe(0.4)
    lines += [style.sentence(words["plan"], {}) for _ in range(randint(0, 3))] + [body]
    lines += [
        style.sentence(words[choice(["after", "after", "plan"])], again)
        for _ in range(randint(0, 5))
    ]
    records = [record_of(kind, values) for values in told]
    if maybe(0.15):
        # A closing notice says what insiders traded meanwhile.
        trade, values = kind_of("trade"), {}
        lines.append(style.sentence(trade["briefs"], values))
        records.append(record_of(trade, values))
    lines += other_table(style) if maybe(0.3) else []
    return finished([*lines, style.day(0, 1, True)], records)


def quiet(pool: Pool, sentences: list[str]) -> Json:
    """A notice of another kind: a lawsuit, a contract or a mere plan."""
    style = Style(pool)
    lines = opening(style, WORDINGS["quiet_titles"], style.value("company"))
    if lines and "回购" in lines[-1]:
        return finished(
            lines + [style.sentence("|".join(WORDINGS["buybacks"]["plan"].split("|")[:2]), {})], []
        )
    lines += random.sample(sentences, randint(1, 3)) + (other_table(style) if maybe(0.6) else [])
    return finished(lines, [])


def shortened(data: Json) -> Json:
    """Without its first line, or with only the lines that hold a record's values."""
    starts = [a["start"] for r in data["records"] for a in r["arguments"] if a["start"] is not None]
    values = {
        a["text"] for r in data["records"] for a in r["arguments"] if re.search(r"\d", a["text"])
    }
    only, text, moved = maybe(0.6), "", {}
    for i, line in enumerate(re.finditer(".+\n?", data["text"])):
        needed = any(line.start() <= start < line.end() for start in starts) and (i or only)
        if needed or (i and (not only or any(value in line[0] for value in values))):
            moved |= {place: len(text) + k for k, place in enumerate(range(*line.span()))}
            text += line[0]

    def placed(mention: Json) -> Json:
        start = moved.get(mention["start"], text.find(mention["text"]))
        return mention | {"start": start, "end": start + len(mention["text"])}

    records = [
        r | {"arguments": [a for a in map(placed, r["arguments"]) if a["start"] >= 0]}
        for r in data["records"]
    ]
    return {
        "text": text,
        "records": records,
        "entities": [placed(e) for e in data["entities"] if e["start"] in moved],
    }


def pool_of(documents: list[Json]) -> Pool:
    """Names by their field; and under each type, sentences of its notices that hold no value."""
    fields = {"Pledger": "holder", "EquityHolder": "holder", "Pledgee": "pledgee"}
    fields |= {"LegalInstitution": "court", "CompanyName": "company"}
    pool: dict[str, set[str]] = defaultdict(set)
    for data in documents:
        for argument in (a for record in data["records"] for a in record["arguments"]):
            if (field := fields.get(argument["role"])) and (
                field != "company" or len(argument["text"]) > 7
            ):
                pool[field].add(argument["text"])
        names = {entity["text"] for entity in data["entities"]}
        plain = (s for s in data["text"].split("\n") if s.endswith("。") and 15 < len(s) < 70)
        pool[data["records"][0]["type"]] |= {
            s for s in plain if not any(n in s for n in names) and not re.search(r"\d\d", s)
        }
    syllables = ["al", "bri", "cor", "den", "eva", "fair", "gol", "ton", "wel", "star", "mont"]
    for _ in range(len(pool["holder"]) // 25):
        word = "".join(random.sample(syllables, 2)).title()
        pool["holder"].add(
            f"{word} {one_of('Capital|Holdings|Investment|Asia')} {one_of('Limited|Ltd.|L.P.')}"
        )
    return {field: sorted(values) for field, values in pool.items()}


def notices(corpus: Path, size: int) -> Iterator[Json]:
    real = read_corpus(corpus / "chfinann/train")
    pool, news = pool_of(real), read_corpus(corpus / "news/train")
    kinds = ["pledge"] * 6 + ["trade"] * 7 + ["release", "freeze"] * 2 + ["unfreeze", "buyback"]
    yield from (tabled(pool, choice(kinds)) for _ in range(size))
    yield from (brief(pool, choice(kinds[:-1])) for _ in range(size // 2))
    yield from (buyback(pool) for _ in range(size // 4))
    yield from map(shortened, random.sample(real, min(size // 3, len(real))))
    # Documents with several records are few, and hard.
    yield from (data for data in real if len(data["records"]) > 1)
    telling = {"质押", "解除质押", "冻结", "回购", "增持", "减持"}
    others = [
        d
        for d in news
        if not any(e["type"] in telling and e["status"] == "happened" for e in d["events"])
    ]
    others = [d["text"] for d in others if not d["id"].startswith("chfinann/")]
    legal = [
        text
        for text in others
        if re.search("诉讼|法院|合同|中标|担保|冻结|拟[增减]持", text) and len(text) < 300
    ]
    yield from (quiet(pool, legal) for _ in range(size // 6))
    alike = [text for text in others if re.search("质押|冻结|回购|[增减]持|万股", text)]
    for text in alike + random.sample(others, min(size, len(others))):
        yield {"text": text, "records": []}


def main(corpus: Path, size: int = 3000) -> None:
    """CORPUS gains notices.jsonl, with SIZE notices whose records stand in tables."""
    random.seed(0)
    write_json_lines(corpus / "notices.jsonl", notices(corpus, size))


if __name__ == "__main__":
    typer.run(main)
