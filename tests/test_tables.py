"""Tables in text, and the record decoder on them."""

import random

import pytest
from thinc.api import Adam, fix_random_seed

from eventx_spacy.text import TextView
from eventx_spacy.text.spelled import SpelledView
from eventx_spacy.text.tables import Tables

from .samples import RECORDS

ROWS = [
    ["股东", "股数（万股）", "起始日", "质权人"],
    ["白石", "120", "2024 年 5 月 9 日", "Far Sail Bank"],
    ["", "85.5", "2024/5/10", "东岭"],
]
FORMS = {
    "tabs": "\t".join,
    "bars": lambda cells: f"| {' | '.join(cells)} |\n|---|---|---|---|",
    "spaces": " ".join,
    "wide spaces": "   ".join,
}


def cells(text):
    return [[(c.heading, text[c.start : c.end]) for c in row.cells] for row in Tables(text).rows]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("form", FORMS)
def test_each_cell_knows_its_heading(form, line_end):
    text = line_end.join(["情况如下：", "单位：股", *map(FORMS[form], ROWS), "特此公告。"])
    filled = [ROWS[1], ["白石", *ROWS[2][1:]]]
    assert cells(text) == [[], *(list(zip(ROWS[0], row, strict=True)) for row in filled)]
    cell = Tables(text).cell_at(text.index("85.5"))
    assert (cell.heading, cell.note) == ("股数（万股）", "单位：股")
    assert Tables(text).cell_at(text.index("特此")) is None


def test_a_table_may_run_down_the_page():
    assert cells("股东名称\t白石\n质押股数\t120万股") == [
        [("股东名称", "白石")],
        [("质押股数", "120万股")],
    ]


def test_headings_may_take_two_rows():
    assert cells("股东\t减持前\t减持后\n股东\t股数\t股数\n白石\t9\t5")[-1][2] == ("减持后股数", "5")


@pytest.mark.parametrize(
    "text",
    [
        "证券代码：600123 证券简称：青川 公告编号：2024-1\n青川 关于质押的公告\n质押 120 万股。",
        "\t青川实业质押了120万股\n\t远航证券是质权人",
        "The board met on 5 May\nand it sold 120 shares",
    ],
)
def test_prose_is_no_table(text):
    assert cells(text) == []


def test_a_spelled_row_maps_back_to_its_cells():
    text = "前文。\n" + "\n".join(map("\t".join, ROWS)) + "\n后文。"
    spelled = SpelledView(TextView(text), Tables(text).rows)
    read = [spelled.view.read(window) for window in spelled.view.windows]
    assert read[2:] == ["股东:白石;股数(万股):85.5;起始日:2024/5/10;质权人:东岭;", "后文。"]
    assert [text[slice(*spelled.to_source(*cell))] for cell in spelled.cells[4:]] == [
        "白石",
        *ROWS[2][1:],
    ]
    start = text.index("85.5")
    assert spelled.to_source(*spelled.to_view(start, start + 4)) == (start, start + 4)
    assert not spelled.is_written(spelled.cells[1][0] - 2, spelled.cells[1][1])


def orders(rows, columns):
    """A table of a type of the user's own. Only its headings tell the two figures apart."""
    text, records = "\t".join(columns), []
    for row in rows:
        arguments = []
        for i, column in enumerate(columns):
            text += "\t" if i else "\n"
            if column != "库存":
                arguments.append({"role": column, "text": row[column], "start": len(text)})
                arguments[-1]["end"] = len(text) + len(row[column])
            text += row[column]
        records.append({"type": "订货", "arguments": arguments})
    return {"text": text, "records": records}


def test_a_type_of_ones_own_is_learned_from_its_headings():
    fix_random_seed(0)
    nlp = RECORDS.blank()

    def tables(count):
        def row():
            name = random.choice(["白石", "远航", "东岭", "青川"])
            return {"客户": name} | {c: str(random.randint(10, 99)) for c in ("订量", "库存")}

        columns = (["客户", *random.sample(["订量", "库存"], 2)] for _ in range(count))
        return RECORDS.examples(nlp, [orders([row(), row()], order) for order in columns])

    nlp.initialize(lambda: tables(20))
    optimizer = Adam(0.002)
    # No table comes twice, so none can be learned by heart.
    for _ in range(120):
        nlp.update(tables(4), sgd=optimizer)
    # Taking either column by chance would give 0.75.
    assert RECORDS.score(nlp, tables(40)) > 0.9
