import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventx_spacy.text import TextView, overlapping
from eventx_spacy.text.folding import fold
from eventx_spacy.text.tokenizer import CharacterTokenizer

awkward = st.text(
    st.sampled_from("质押Aa１.。“” \n\r\t\u3000\u200b🔥𠮷\0ﬁİ") | st.characters(codec="utf-8")
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("質押１２００萬股，ＱＣＸ", "质押1200万股,qcx"),
        ("共计 1,\r\n200 .5 万", "共计1,200.5万"),
        ("持股 1200000  3.5% 80", "持股1200000 3.5% 80"),
        (
            "5月8日，青川实业将其持有的12\n00万股质押给远航证券。",
            "5月8日,青川实业将其持有的1200万股质押给远航证券。",
        ),
        ("\ufeff🔥快\u200b讯", "快讯"),
        ("  Run  Liang\nTai 公司 ", "run liang tai公司"),
    ],
)
def test_view_folds_and_skips(source, expected):
    assert TextView(source).text == expected


@pytest.mark.parametrize(
    "sentences",
    [
        ["涨了3.5%；又跌了。", "“好！”", "《通知》已发？"],
        ["公司已公告.", "2023年再议"],
        ["5月8日，青川实\n业质押股份。"],
        ["青川实业收购明达电子\n", "远航集团减持松岭化工\r\n", "东岭建设中标供水项目"],
        ["首页\n", "打开APP\n", "青川实业质押股份。\n", "相关阅读"],
        [
            "突发！",
            "岚溪电子停产，股价跌停\n",
            "5月8日，岚溪电子发布公告称，因设备检修，公司自即日起停产。",
        ],
        ["股东\t股数，\n", "白石集团\t120万"],
        ["The board of the company met on Monday to talk about\nApple and its\nplans."],
        ["标题", "\r\n\r\n正文，\r\n未完", "\r\r第二段，\r未完"],
        ['他说"好。"', "然后走了。"],
        ["Mr. Li left the U.S. in May.", " He came back."],
    ],
)
def test_sentences(sentences):
    view = TextView("".join(sentences))
    found = [view.source[slice(*view.to_source(*span))] for span in view.sentences]
    assert found == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize("width", [9, 16, 23, 40])
def test_hard_wrapping_changes_no_sentence_or_paragraph(width):
    paragraph = (
        "昨天下午，柳湾镇一间仓库突然起火，火势迅速蔓延到相邻的两栋厂房。消防员接警后赶到现场，"
        "经过3个小时扑灭了大火，并救出12名被困工人。据初步统计，事故造成的损失约为1200万元。"
    )
    wrapped = "\n".join(paragraph[i : i + width] for i in range(0, len(paragraph), width))
    plain, view = (TextView(f"仓库起火\n{text}\n{text}") for text in (paragraph, wrapped))
    assert (view.text, view.sentences) == (plain.text, plain.sentences)
    assert view.paragraph_starts[0] == 4


@given(awkward)
def test_every_character_of_the_view_maps_back_and_is_in_a_window(text):
    view, folded = TextView(text), fold(text)
    assert len(view.offsets) == len(view.text)
    for i, char in enumerate(view.text):
        if char != " ":
            assert folded[view.offsets[i]] == char
            assert view.windows[view.window_at(i)].owns(i)


@given(awkward)
def test_tokenizer_agrees_with_spacy(zh, text):
    ours = CharacterTokenizer(zh.vocab)(text)
    assert ours.text == text
    assert [(t.text, t.idx) for t in ours] == [(t.text, t.idx) for t in zh.make_doc(text)]


def test_tokenizer_replaces_half_a_surrogate_pair(zh):
    assert CharacterTokenizer(zh.vocab)("好\ud83d了").text == "好\ufffd了"


@given(st.integers(0, 200), st.integers(1, 20), st.integers(0, 8))
def test_windows_tile_the_whole_with_their_margins(length, owned, margin):
    windows = list(overlapping(0, length, size=owned + 2 * margin, margin=margin))
    assert [i for w in windows for i in range(w.own_start, w.own_end)] == list(range(length))
    for window in windows:
        assert window.end - window.start <= owned + 2 * margin
        assert window.start <= max(window.own_start - margin, 0)
        assert window.end >= min(window.own_end + margin, length)
