import pytest

from eventx_spacy import EventxError
from eventx_spacy.corpora.answers import occurrences, place_answers


def test_the_nearest_occurrences_are_chosen():
    text = "周一，甲厂昨天裁员。乙厂也在周一宣布裁员。"
    assert place_answers(text, "裁员", "裁员", {"谁": [" 乙厂 "], "何时": ["周一"]}, "planned") == {
        "type": "裁员",
        "status": "planned",
        "trigger": {"text": "裁员", "start": 18, "end": 20},
        "arguments": [
            {"role": "谁", "text": "乙厂", "start": 10, "end": 12},
            {"role": "何时", "text": "周一", "start": 14, "end": 16},
        ],
    }


@pytest.mark.parametrize(
    ("text", "answer", "starts"),
    [
        ("7.65万股和5万股", "5万", [7]),
        ("7.5万股", "5万", []),
        ("1,500人，500人", "500人", [7]),
        ("损失100，300人受伤", "300人", [6]),
        ("30.5和300和30", "30", [9]),
        ("十三人和三人", "三人", [4]),
        ("周三万科宣布", "万科", [2]),
        ("周三万科宣布", "周三", [0]),
        ("１５万和５万（含税）", "5万(含税)", [4]),
    ],
)
def test_numbers_stay_whole_in_any_width(text, answer, starts):
    assert [found["start"] for found in occurrences(text, answer)] == starts


def test_every_missing_answer_is_named():
    with pytest.raises(EventxError, match=r"trigger '增持' is not in.*数量 '5万' is only part"):
        place_answers("减持7.65万股", "减持", "增持", {"数量": ["5万"]})


def test_an_answer_is_not_placed_inside_another_if_it_also_stands_alone():
    found = place_answers("抢修队连夜抢修线路。", "抢修", "抢修", {"谁": ["抢修队"]})
    assert found["trigger"]["start"] == 5
    answers = {"买方": ["青川"], "标的": ["青川音乐"]}
    found = place_answers("青川昨日宣布收购青川音乐。", "收购", "收购", answers)
    assert [a["start"] for a in found["arguments"]] == [0, 8]
    found = place_answers("处以罚款5万元。罚款已缴。", "处罚", "罚款", {"措施": ["罚款5万元"]})
    assert found["trigger"]["start"] == 2
