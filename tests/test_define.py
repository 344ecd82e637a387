"""Types that are defined, not trained."""

import json
import pickle

import pytest
import spacy

from eventx_spacy import EventxError, define, to_dict, to_rows
from eventx_spacy.defining import read_definitions
from eventx_spacy.files import write_json_lines

from .samples import without_scores

HIRING = {"type": "招聘", "cues": ["招募"], "roles": {"Subject": "招聘方", "Quantity": "人数"}}
TEXT = "青川汽车明年将招聘300名工程师。"
YAML = "- type: 招聘\n  cues: [招募]\n  roles: {Subject: 招聘方, Quantity: 人数}\n- 更名\n"
SLANG = {
    "type": "跳票",
    "roles": {"Subject": "作品"},
    "examples": [
        {"text": "《星河旅人》又鸽了，改到明年发售。", "trigger": "鸽了", "作品": "《星河旅人》"},
        {"text": "原定五月的新专辑鸽了。", "trigger": "鸽了", "Subject": "新专辑"},
        {"text": "这款手机的发布会再次鸽了。", "trigger": "鸽了", "Subject": ["发布会"]},
        "广场上的白鸽了无踪影。",
    ],
}


@pytest.fixture(scope="module")
def defined():
    return define(spacy.load("zh_eventx"), [HIRING, "更名", SLANG])


def told(nlp, text):
    return [
        (event.type, event.trigger.text) for event in nlp(text)._.events if event.type != "其他"
    ]


def test_a_defined_event_is_like_any_other(defined):
    doc = defined(TEXT)
    (event,) = doc._.events
    assert (event.type, event.status, event.by) == ("招聘", "planned", "defined_triggers")
    assert [(a.label, a.text) for a in event.arguments] == [
        ("招聘方", "青川汽车"),
        ("时间", "明年"),
        ("人数", "300名"),
    ]
    assert event.arguments[-1].value["number"] == 300
    assert [row["类型"] for row in to_rows([doc])] == ["招聘"]
    (_, renaming) = defined("因被岚溪电子收购，栖鹭科技更名为岚溪智能。")._.events
    assert [cause.type for cause in renaming.causes] == ["收购"]


def test_a_name_alone_finds_its_near_words(defined):
    assert told(defined, "上周，白石集团改名为远航控股。") == [("更名", "改名")]


@pytest.mark.parametrize(
    "text", ["请在网站上查看招聘信息。", "招聘会上人很多。", "求职者要警惕招聘陷阱。"]
)
def test_a_cue_that_tells_no_happening_is_passed_over(defined, text):
    assert "招聘" not in dict(told(defined, text))


def test_examples_teach_a_word_and_its_limits(defined):
    text = "《雾港》的续作也鸽了。"
    assert told(defined, text) == [("跳票", "鸽了")]
    assert ("跳票", "鸽了") not in told(define(spacy.load("zh_eventx"), ["跳票"]), text)
    assert told(defined, "屋顶的信鸽了解回家的路。") == []


def test_a_defined_type_wins_its_trigger_and_leaves_the_rest(ready):
    nlp, text = define(spacy.load("zh_eventx"), ["追尾"]), "两辆货车追尾，造成一人受伤。"
    assert told(ready, text) == [("交通事故", "追尾"), ("受伤", "受伤")]
    assert told(nlp, text) == [("追尾", "追尾"), ("受伤", "受伤")]


def test_types_are_added_and_replaced_one_by_one(defined, tmp_path):
    nlp, text = pickle.loads(pickle.dumps(defined)), "《雾港》的续作也鸽了。"
    define(nlp, ["搬迁", HIRING | {"roles": {"Subject": "雇主"}}])
    assert to_dict(nlp(text)) == to_dict(defined(text))
    assert [a.label for a in nlp(TEXT)._.events[0].arguments] == ["雇主", "时间"]


@pytest.mark.timeout(180)
def test_they_survive_saving_and_several_processes(defined, tmp_path):
    texts = [TEXT, "", "《雾港》的续作也鸽了。"]
    defined.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    wanted = [to_dict(defined(text)) for text in texts]
    assert [to_dict(loaded(text)) for text in texts] == wanted
    in_two = loaded.pipe(texts, n_process=2, batch_size=1)
    assert without_scores(list(map(to_dict, in_two))) == without_scores(wanted)


def test_any_chinese_pipeline_takes_them():
    assert told(define(spacy.blank("zh"), [HIRING]), TEXT) == [("招聘", "招聘")]
    with pytest.raises(EventxError, match="only for Chinese"):
        define(spacy.blank("en"), [HIRING])


def test_cues_may_be_set_apart_by_chinese_marks():
    for cues in ("招募、招录，扩招", ["招募，招录", "扩招"]):
        (about,) = read_definitions([{"type": "招聘", "cues": cues}]).types.values()
        assert about["cues"] == ["招募", "招录", "扩招"]


def test_every_form_of_file_says_the_same(tmp_path):
    (tmp_path / "a.yml").write_bytes(YAML.replace("\n", "\r\n").encode("gb18030"))
    write_json_lines(tmp_path / "a.jsonl", [HIRING, {"type": "更名"}])
    (tmp_path / "a.csv").write_text(
        f"text,type,trigger,人数\n{TEXT},招聘,招聘,300名\n", "utf-8-sig"
    )
    example = {"text": TEXT, "type": "招聘", "trigger": "招聘", "Quantity": "300名"}
    wanted = read_definitions([HIRING, "更名"], [example])
    assert wanted.documents[0]["events"][0]["arguments"] == [
        {"role": "Quantity", "start": 9, "end": 13}
    ]
    for name in ("a.yml", "a.jsonl"):
        assert read_definitions(tmp_path / name, tmp_path / "a.csv") == wanted


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("- cues: [招募]", ": entry 2: it has no name"),
        ("- {type: 招聘, roles: {雇主: 公司}}", ": entry 2: no role is called '雇主'"),
        ("- {type: 招聘, cue: [招募]}", ": entry 2: cue: extra"),
        ("- type： 招聘", ": entry 2: 'type： 招聘' holds a full-width ："),
        ("- 更名", ": entry 2: 更名 is defined twice"),
        (
            "- {type: 招聘, examples: [{text: 青川招聘。, trigger: 招聘, Subject: 白石}]}",
            ": entry 2 (招聘), example 1: ",
        ),
        (
            "- {type: 招聘, examples: [{text: 青川招聘。, Subject: 青川}]}",
            "example 1: it has no `trigger`",
        ),
        ("- [", ":3: not valid YAML"),
    ],
)
def test_a_bad_entry_is_named(eventx, tmp_path, entry, message):
    (path := tmp_path / "types.yml").write_text(f"- 更名\n{entry}\n", "utf-8")
    result = eventx("show", "-", "--define", path, stdin=TEXT.encode())
    assert result.status == 1 and str(path) in result.err and message in result.err


def test_the_commands_take_a_file_of_types(eventx, tmp_path):
    (types := tmp_path / "types.yml").write_text(YAML, "utf-8")
    (text := tmp_path / "news.txt").write_text(TEXT, "utf-8")
    found = eventx("extract", text, "--define", types, "--types", "招聘", "--processes", 2)
    assert [event["type"] for event in json.loads(found.out)["events"]] == ["招聘"]
    assert "招聘方" in eventx("show", text, "--define", types).out
    assert "招聘方" in eventx("render", text, "--define", types).out
    assert "招聘方" in eventx("types", "--define", types).out


def test_the_file_of_types_is_not_overwritten(eventx, tmp_path):
    write_json_lines(types := tmp_path / "types.jsonl", [HIRING])
    result = eventx("extract", "-", "--define", types, "--output", types, stdin=TEXT.encode())
    assert "also an input" in result.err and json.loads(types.read_bytes()) == HIRING


def test_an_example_with_full_width_colons_is_not_taken_for_one_with_no_event():
    with pytest.raises(EventxError, match="full-width"):
        read_definitions([{"type": "招聘", "examples": ["text：甲厂招聘。 trigger：招聘"]}])
