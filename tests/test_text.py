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
        ("青川实\r\n业 1,2 00\n.5 万", "青川实业1,200.5万"),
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
        ["青川实\n业质押股份。"],
        ["标题", "\r\n\r\n正\r\n文", "\r\r第二\r段"],
        ['他说"好。"', "然后走了。"],
        ["Mr. Li left the U.S. in May.", " He came back."],
    ],
)
def test_sentences(sentences):
    view = TextView("".join(sentences))
    found = [view.source[slice(*view.to_source(*span))] for span in view.sentences]
    assert found == [sentence.strip() for sentence in sentences]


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
