import pytest

from eventx_spacy.corpora.splitting import SPLITS, split

SHARES = [0.8, 0.1, 0.1]


def corpus(types, salt=""):
    return [
        {"id": str(i), "text": f"{salt}{i}", "events": [{"type": kind} for kind in kinds]}
        for i, kinds in enumerate(types)
    ]


def types_in(parts):
    return ["".join(sorted({e["type"] for d in parts[n] for e in d["events"]})) for n in SPLITS]


@pytest.mark.parametrize("salt", range(10))
def test_rare_types_reach_train_then_dev_then_test(salt):
    documents = corpus([*"AAAAAAAAAAAABBBCCD", "", ""], salt)
    parts, warnings = split(documents, {}, SHARES)
    assert types_in(parts) == ["ABCD", "ABC", "AB"]
    assert sum(map(len, parts.values())) == 20 and len(parts["train"]) >= 14
    assert "dev lacks" in warnings[0] and warnings[0].endswith(": D (1)")
    assert warnings[1].endswith(": C (2), D (1)")
    assert split(documents[::-1], {}, SHARES)[0] == parts


@pytest.mark.parametrize("salt", range(10))
def test_documents_with_several_types(salt):
    parts, _ = split(corpus(["AC", "A", "BC", "B", "", ""], salt), {}, SHARES)
    assert types_in(parts)[:2] == ["ABC", "ABC"]


def test_an_article_stays_whole_though_dev_then_lacks_its_type():
    parts, warnings = split(corpus("BBAAAAAA"), {"0": "article", "1": "article"}, SHARES)
    assert types_in(parts) == ["AB", "A", "A"] and "B (1)" in warnings[0]
