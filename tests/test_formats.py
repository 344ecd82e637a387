import json
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eventx_spacy import EventxError, corpora
from eventx_spacy.corpora import read_corpus
from eventx_spacy.corpora.source import Source
from eventx_spacy.files import write_json_lines

from .samples import DATA, link

SAMPLES = ["ace2005", "brat", "doccano", "duee", "duee_fin", "label_studio", "oneie"]
SAVED_AS = {
    "clean": lambda text, exact: text.encode(),
    "bom": lambda text, exact: text.encode("utf-8-sig"),
    "utf-16": lambda text, exact: text.encode("utf-16"),
    "gb18030": lambda text, exact: text.encode("gb18030"),
    "crlf": lambda text, exact: (
        text if exact == ".txt" else text.replace("\r\n", "\n").replace("\n", "\r\n")
    ).encode(),
    "blank lines": lambda text, exact: (
        text if exact in (".txt", ".sgm") else f"\n{text}\n \n".replace("}\n{", "}\n\n{")
    ).encode(),
}


def read(name, path, **options):
    return [data for _, data in corpora.read(name, Source(path, **options))]


def expected(name):
    return read_corpus(DATA / "formats" / name / "expected.jsonl")


@pytest.fixture
def sample(tmp_path):
    def copy(name):
        ignore = shutil.ignore_patterns("expected.jsonl")
        return shutil.copytree(DATA / "formats" / name, tmp_path / name, ignore=ignore)

    return copy


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", SAMPLES)
def test_samples_convert_exactly(name, saved_as, sample):
    folder = sample(name)
    for path in folder.iterdir():
        path.write_bytes(SAVED_AS[saved_as](path.read_bytes().decode(), path.suffix))
    assert read(name, folder) == expected(name)


@pytest.mark.parametrize("name", corpora.READERS)
def test_another_format_is_refused_with_its_place(name, sample):
    for other in set(SAMPLES) - {name}:
        folder = sample(other)
        first = next(p for p in sorted(folder.iterdir()))
        with pytest.raises(EventxError, match=other):
            read(name, first)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_short_leaves_no_output(name, sample, eventx, tmp_path):
    path = min(sample(name).iterdir())
    path.write_text(path.read_text("utf-8")[: 60 if name == "brat" else -20], "utf-8")
    result = eventx("convert", "--from", name, path.parent, "--output", tmp_path / "out/a.jsonl")
    assert result.status == 1 and path.name in result.err
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        ("doccano", "all.jsonl", "触发词", "", "no span is a trigger"),
        ("brat", "doc1.txt", "\n船主", "\n\n船主", "doc1.ann: .*blank lines"),
        ("brat", "doc1.ann", "Time:T2", "Time:T99", "doc1.ann:7: T99 is not defined"),
        (
            "ace2005",
            "DEMO20041208.0930.0002.sgm",
            "<TEXT>",
            "<TEXT>\n\n",
            "0002.apf.xml: .*blank lines",
        ),
    ],
)
def test_faults_are_named(name, file, old, new, message, sample):
    folder = sample(name)
    edit(folder / file, old, new)
    with pytest.raises(EventxError, match=message):
        read(name, folder)


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "place"),
    [
        ("doccano", "all.jsonl", '"end_offset":22', '"end_offset":99', "all.jsonl:2: document 12"),
        ("duee", "dev.json", 'start_index": 57', 'start_index": 99', "dev.json:1"),
        ("label_studio", "export.json", '"end": 12', '"end": 99', "export.json: task 22"),
        ("brat", "doc1.ann", "Missing 43 45", "Missing 93 95", "doc1.ann:11"),
        ("oneie", "dev.oneie.json", '"end": 18', '"end": 99', "dev.oneie.json:1"),
    ],
)
def test_a_bad_span_is_listed_and_the_rest_converts(name, file, old, new, place, sample, eventx):
    folder = sample(name)
    edit(folder / file, old, new)
    result = eventx("convert", "--from", name, folder, "--output", folder.parent / "a.jsonl")
    assert f"{place}: the span" in result.err
    found = read_corpus(folder.parent / "a.jsonl")
    assert sum(a != b for a, b in zip(found, expected(name), strict=True)) == 1


def test_duee_fin_places_values_whole_and_near_their_trigger(tmp_path):
    values = {"股东": "白石", "数量": "5万", "价格": "6元"}
    given = [{"role": role, "argument": value} for role, value in values.items()]
    line = {"id": 1, "title": "白石公告", "text": "白石持有7.65万股。白石以16元减持5万股。"}
    line["event_list"] = [{"event_type": "减持", "trigger": "减持", "arguments": given}]
    write_json_lines(tmp_path / "a.json", [line])
    (found,) = read("duee_fin", tmp_path)
    assert found["text"] == "白石公告\n" + line["text"]
    assert [a["start"] for a in found["records"][0]["arguments"]] == [16, 24, None]


def test_brat_text_saved_again_with_crlf(sample):
    folder = sample("brat")
    edit(folder / "doc1.txt", "\n", "\r\n")
    (found,) = read("brat", folder / "doc1.ann")
    assert found["events"][2]["trigger"] == {"text": "救", "start": 35, "end": 36}


def test_doccano_zip_and_other_units(sample, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(sample("doccano") / "all.jsonl", "all.jsonl")
    assert read("doccano", tmp_path / "export.zip") == expected("doccano")
    for unit, start in [("utf-16", 5), ("code-points", 3), ("graphemes", 1)]:
        span = {"id": 1, "label": "火灾触发词", "start_offset": start, "end_offset": start + 2}
        line = {"id": 1, "text": "👨\u200d🚒起火", "entities": [span], "relations": []}
        write_json_lines(tmp_path / "one.jsonl", [line])
        assert (
            read("doccano", tmp_path / "one.jsonl", offsets=unit)[0]["events"][0]["trigger"]["text"]
            == "起火"
        )


@pytest.mark.parametrize("name", ["cec", "timeml"])
@pytest.mark.parametrize("entity", ['"laugh"', 'SYSTEM "secret.txt"'])
def test_xml_entities_are_not_expanded(name, entity, tmp_path):
    (tmp_path / "a.xml").write_text(
        f"<!DOCTYPE a [<!ENTITY x {entity}>]><TimeML><Content>&x;</Content></TimeML>"
    )
    with pytest.raises(EventxError, match="declares entities"):
        read(name, tmp_path)


def test_cec(tmp_path):
    (tmp_path / "甲.xml").write_text(
        """<Body><Title>标题</Title><Content>
        <Paragraph><Sentence>
          <Event eid="e1"><Object sid="s1-s2，o3"> 货车 </Object>
            <Denoter type="emergency">侧翻</Denoter></Event>
          <Event eid="e2"><Denoter type="stateChange">起火</Denoter></Event>。
        </Sentence></Paragraph>
        <Paragraph><Event eid="e3"><Time tid="t9">随后</Time>
          被<Denoter type="action">拖走</Denoter></Event></Paragraph>
        </Content>
        <eRelation relType="Causal" cause_eid="e1" effect_eid="e2"/>
        <eRelation relType="Follow" bevent_eid="e2" aevent_eid="e3"/>
        <eRelation relType="Follow" bevent_eid="e2" aevent_eid="e8"/></Body>""",
        "utf-8",
    )
    source = Source(tmp_path)
    ((_, found),) = corpora.read("cec", source)
    assert (found["id"], found["text"]) == ("甲", "货车侧翻起火。\n随后被拖走")
    roles = [
        [(a["role"], a["text"], a.get("filled_from")) for a in e["arguments"]]
        for e in found["events"]
    ]
    assert roles == [
        [("Subject", "货车", None)],
        [("Subject", "货车", 0)],
        [("Object", "货车", 0), ("Time", "随后", None)],
    ]
    assert found["relations"] == [link("CAUSES", 0, 1), link("BEFORE", 1, 2)]
    assert source.skipped == {"links to a missing event or to itself": 1}


def test_timeml(tmp_path):
    (tmp_path / "a.tml").write_text(
        """<TimeML><DOCID>a</DOCID>
        <TEXT>R&amp;D <EVENT eid="e1" class="OCCURRENCE">stopped</EVENT> <C-SIGNAL>after
the <EVENT eid="e2" class="STATE">fire</EVENT></C-SIGNAL>.</TEXT>
        <MAKEINSTANCE eventID="e1" eiid="i1"/><MAKEINSTANCE eventID="e2" eiid="i2"/>
        <TLINK relType="AFTER" eventInstanceID="i1" relatedToEventInstance="i2"/>
        <TLINK relType="AFTER" eventInstanceID="i1" relatedToTime="t0"/>
        <CLINK eventInstanceID="i2" relatedToEventInstance="i1"/></TimeML>"""
    )
    (found,) = read("timeml", tmp_path)
    assert found["text"] == "R&D stopped after\nthe fire."
    assert [(e["type"], e["trigger"]["start"]) for e in found["events"]] == [
        ("OCCURRENCE", 4),
        ("STATE", 22),
    ]
    assert found["relations"] == [link("BEFORE", 1, 0), link("CAUSES", 1, 0)]


def test_fewfc_and_chfinann(tmp_path):
    given_event = {
        "type": "质押",
        "trigger": {"span": [2, 4], "word": "质押"},
        "args": {"sub": [{"span": [0, 2], "word": "白石"}]},
    }
    write_json_lines(
        tmp_path / "a.json", [{"id": 1, "content": "白石质押", "events": [given_event]}]
    )
    (found,) = read("fewfc", tmp_path / "a.json")
    assert found["events"][0]["arguments"] == [
        {"role": "sub", "text": "白石", "start": 0, "end": 2}
    ]

    notice = {
        "sentences": ["公告", "白石质押"],
        "ann_mspan2dranges": {"白石": [[1, 0, 2]]},
        "ann_mspan2guess_field": {"白石": "Pledger"},
        "recguid_eventname_eventdict_list": [
            [0, "EquityPledge", {"Pledger": "白石", "Pledgee": None}]
        ],
    }
    (tmp_path / "b.json").write_text(json.dumps([["b", notice]]))
    (found,) = read("chfinann", tmp_path / "b.json")
    place = {"text": "白石", "start": 3, "end": 5}
    assert found["records"] == [
        {"type": "EquityPledge", "arguments": [{"role": "Pledger", **place}]}
    ]
    assert found["entities"] == [{"label": "Pledger", **place}]


anything = st.text(
    st.sampled_from("质 \r\n\u2028\x85🔥𠮷\u200d\0") | st.characters(codec="utf-8"), max_size=12
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(before=anything, trigger=anything.map(lambda text: f"起{text}火"), after=anything)
@pytest.mark.parametrize("name", ["doccano", "label_studio", "duee", "brat"])
def test_offsets_survive_any_text(name, before, trigger, after, eventx, tmp_path):
    if name == "brat":
        trigger = "".join(trigger.split())
    text, start = f"前{before}{trigger}{after}", 1 + len(before)
    end = start + len(trigger)
    units = [len(text[:i].encode("utf-16-le")) // 2 for i in (start, end)]
    path = tmp_path / ("1.ann" if name == "brat" else "in.json")
    if name == "doccano":
        span = {"id": 1, "label": "火触发词", "start_offset": units[0], "end_offset": units[1]}
        write_json_lines(path, [{"id": 1, "text": text, "entities": [span], "relations": []}])
    elif name == "label_studio":
        value = {"start": start, "end": end, "text": trigger, "labels": ["火触发词"]}
        result = [{"id": "a", "type": "labels", "value": value}]
        write_json_lines(
            path, [[{"id": 1, "data": {"text": text}, "annotations": [{"result": result}]}]]
        )
    elif name == "duee":
        found = {
            "event_type": "火",
            "trigger": trigger,
            "trigger_start_index": start,
            "arguments": [],
        }
        write_json_lines(path, [{"id": 1, "text": text, "event_list": [found]}])
    else:
        path.with_suffix(".txt").write_bytes(text.encode())
        path.write_bytes(f"T1\t火 {start} {end}\t{trigger}\nE1\t火:T1\n".encode())
    stored, back = tmp_path / "a.spacy", tmp_path / "b.jsonl"
    assert (
        eventx("convert", "--from", name, path, "--output", stored, "--encoding", "utf-8").status
        == 0
    )
    assert eventx("convert", "--from", "eventx", stored, "--output", back).status == 0
    data = json.loads(back.read_bytes())
    assert (data["text"], data["events"][0]["trigger"]) == (
        text,
        {"text": trigger, "start": start, "end": end},
    )


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ('POLARITY="Positive"', 'POLARITY="Negative"', "negated"),
        ('MODALITY="Asserted"', 'MODALITY="Other"', "possible"),
        ('TENSE="Past"', 'TENSE="Future"', "planned"),
    ],
)
def test_ace_gives_status(old, new, status, sample):
    folder = sample("ace2005")
    edit(folder / "DEMO20041208.0930.0002.apf.xml", old, new)
    assert [event["status"] for event in read("ace2005", folder)[1]["events"]] == [status]


@pytest.mark.parametrize(
    ("attribute", "statuses"),
    [
        ("Speculation E4", {"happened", "possible"}),
        ("Tense E4 Future", {"happened", "planned"}),
        ("Colour E4 Red", {None}),
    ],
)
def test_brat_gives_status_only_where_a_corpus_marks_it(attribute, statuses, sample):
    folder = sample("brat")
    edit(folder / "doc1.ann", "Negation E4", attribute)
    assert {event.get("status") for event in read("brat", folder)[0]["events"]} == statuses
