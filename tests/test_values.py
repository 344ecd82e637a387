from itertools import product

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.training import Example

from eventx_spacy import from_dict, to_dict
from eventx_spacy.outputs.parquet import write_results
from eventx_spacy.training.assemble import extend
from eventx_spacy.training.plan import TRIGGERS
from eventx_spacy.values.numbers import number

NLP = spacy.blank("zh")
NLP.add_pipe("eventx_values")
THURSDAY = "2024-05-09"


def marked(text, role, date=None, status="happened", **argument):
    """A document whose one argument is the words in 【】."""
    start, end = text.index("【"), text.index("】") - 1
    arguments = [{"role": role, "start": start, "end": end, **argument}]
    trigger = {"start": 0, "end": 1}
    event = {"type": "其他", "status": status, "trigger": trigger, "arguments": arguments}
    return {"text": text.replace("【", "").replace("】", ""), "date": date, "events": [event]}


def value(text, role, *args, **kwargs):
    data = marked(text if "【" in text else f"【{text}】", role, *args, **kwargs)
    return NLP(from_dict(NLP, data))._.events[0].arguments[0].value


def days(*ends):
    return {"first": ends[0], "last": ends[-1]} if ends else None


def table(lines):
    return [
        (row[0].replace("⏎", "\n"), row[1:]) for row in map(str.split, lines.strip().split("\n"))
    ]


@pytest.mark.parametrize(
    ("text", "ends"),
    table("""
    昨晚 2024-05-08
    前天下午3点 2024-05-07
    ５日 2024-05-05
    28日 2024-04-28
    4月31日
    12月30日 2023-12-30
    7月 2023-07-01 2023-07-31
    二〇二三年十二月一日 2023-12-01
    二O二三年三月 2023-03-01 2023-03-31
    2023/7/9 2023-07-09
    20230709 2023-07-09
    2023.7 2023-07-01 2023-07-31
    2023年⏎7月1⏎9日 2023-07-19
    上半年 2024-01-01 2024-06-30
    去年前三季度 2023-01-01 2023-09-30
    2023年第四季度 2023-10-01 2023-12-31
    2023Q2 2023-04-01 2023-06-30
    今年前4个月 2024-01-01 2024-04-30
    上季度 2024-01-01 2024-03-31
    2月下旬 2024-02-21 2024-02-29
    3月中下旬 2024-03-11 2024-03-31
    较去年3月同期增长，【第一季度】盈利 2024-01-01 2024-03-31
    2019年建厂，【2月】停产 2024-02-01 2024-02-29
    上个月 2024-04-01 2024-04-30
    上月5日 2024-04-05
    年内 2024-01-01 2024-12-31
    截至3月底 2024-03-31
    周二 2024-05-07
    上周五 2024-05-03
    上周 2024-04-29 2024-05-05
    周三（5月1日） 2024-05-01
    今年以来 2024-01-01 2024-05-09
    3月至今 2024-03-01 2024-05-09
    2023年1-6月 2023-01-01 2023-06-30
    2019—2021年 2019-01-01 2021-12-31
    4月28日至3日 2024-04-28 2024-05-03
    2022年12月30日至1月2日 2022-12-30 2023-01-02
    2023-05-01~2023-06-01 2023-05-01 2023-06-01
    2023.5.1-5.20 2023-05-01 2023-05-20
    截至2023年6月30日止六个月 2023-01-01 2023-06-30
    2019年3月入职，【同年7月】离职 2019-07-01 2019-07-31
    2019年3月入职，【次年】离职 2020-01-01 2020-12-31
    2019年3月入职，【12月】离职 2019-12-01 2019-12-31
    2019年3月入职，【5月8日】离职 2024-05-08
    2019年3月2日出发，【6日】到达 2019-03-06
    4月30日起火，【次日凌晨】扑灭 2024-05-01
    5月3日起火，【22时许】扑灭 2024-05-03
    5月3日，地铁5号线停运，【当晚】恢复 2024-05-03
    一季度盈利，【去年同期】亏损 2023-01-01 2023-03-31
    2019年入职，【当天】离职
    事发当晚
    近日
    近5日
    3年前
    6月1日前
    2023年2月30日
    2023年13月
    农历五月初五
    2023财年
    1990年代
    第18分钟
    2024年5月1日至解除质押之日
    上上个月 2024-03-01 2024-03-31
    上上周五 2024-04-26
    于上【上周五】 2024-04-26
    加上【上周五】 2024-05-03
    下下周 2024-05-20 2024-05-26
    大后天 2024-05-12
    前晚 2024-05-07
    民国112年5月3日 2023-05-03
    112年5月3日 2023-05-03
    今年前两月 2024-01-01 2024-02-29
    上周五一早 2024-05-03
    今天（中秋节） 2024-05-09
    今年春节
    今年正月初五
    去年双十一
    去年国庆节（10月1日） 2023-10-01
    """),
)
def test_days(text, ends):
    assert value(text, "Time", THURSDAY) == days(*ends)


@pytest.mark.parametrize(
    ("text", "status", "day"),
    [
        ("【20日】开工", "happened", "2024-04-20"),
        ("【20日】开工", "planned", "2024-05-20"),
        ("【8日】宣布将开工", "planned", "2024-05-08"),
        ("将于【5日】开工", "planned", "2024-06-05"),
        ("【1月5日】将开工", "planned", "2025-01-05"),
        ("【周一】开工", "planned", "2024-05-13"),
    ],
)
def test_status_chooses_between_past_and_future(text, status, day):
    assert value(text, "Time", THURSDAY, status) == days(day)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("【昨日】停产。", ()),
        ("【5月8日】停产。", ()),
        ("2020年3月1日建厂。【昨日】停产。", ()),
        ("成立日期：2020年3月1日\n【昨日】停产。", ()),
        ("2020年3月1日建厂，【5月8日】停产。", ["2020-05-08"]),
        ("【昨日】停产。\n青川汽车董事会\n二○二一年三月一日", ["2021-02-28"]),
        ("【昨日】停产。特此公告。青川汽车董事会2021年3月1日", ["2021-02-28"]),
        ("停产\n2021-03-01 10:20 来源：晚报\n【昨日】停产。", ["2021-02-28"]),
        ("本报2021年3月1日讯 【昨日】停产。", ["2021-02-28"]),
        ("本报2021年3月1日讯 【昨日】停产。\n青川扩产 2019-01-02", ["2021-02-28"]),
        ("2021-03-01 10:20\n【昨日】停产。\n青川扩产 2019-01-02", ["2021-02-28"]),
        ("【昨日】停产。\n上一篇 青川扩产 2019-01-02", ()),
        ("2019年4月1日电动车起火，【昨日】查明。\n2021年3月1日", ["2021-02-28"]),
        ("【昨日】停产。\n打印时间 2024-06-20", ()),
    ],
)
def test_with_no_date_only_the_document_tells_the_day(text, ends):
    assert value(text, "Time") == days(*ends)


def test_a_given_date_comes_before_a_stated_one():
    assert value("【昨日】停产。\n2021年3月1日", "Time", THURSDAY) == days("2024-05-08")


@pytest.mark.parametrize(
    ("text", "meant"),
    table("""
    3.2亿元 320000000 CNY
    五千万美元 50000000 USD
    三点五亿港币 350000000 HKD
    1,278万股 12780000 股
    1,2⏎78万股 12780000 股
    1亿2000万元 120000000 CNY
    1.2万亿日元 1200000000000 JPY
    3千5百万元 35000000 CNY
    一万五 15000
    1万5 15000
    940万余元 9400000 CNY
    两万多元 20000 CNY
    8个亿 800000000
    近千人 1000 人
    约人民币5万元左右 50000 CNY
    US$3.5万 35000 USD
    -12亿元 -1200000000 CNY
    3.2（亿元） 320000000 CNY
    5000万美元（约合3.6亿元） 50000000 USD
    壹佰贰拾万零伍元陆角整 1200005.6 CNY
    壹亿柒拾零元零角叁分（100,000,070.03元） 100000070.03 CNY
    捌仟陆佰柒拾零元零角叁分 8670.03 CNY
    三成 30 %
    七成五 75 %
    百分之三点五 3.5 %
    三分之一 33.33 %
    过半 50 %
    2.5个百分点 2.5 个百分点
    18.27元/股 18.27 元/股
    每10股3元 3 CNY
    5千克 5 千克
    940百帕 940 百帕
    3名工人 3 名
    三年六个月 42 个月
    减持【1278】万股 12780000 股
    支付港币【300万元】 3000000 HKD
    合同金额（万元）：【3200】 32000000 CNY
    1亿2 120000000
    三亿五 350000000
    半亿元 50000000 CNY
    两个半月 2.5 个月
    一倍半 1.5 倍
    3家半导体厂 3 家
    A$500万 5000000 AUD
    Meta$50亿 5000000000 USD
    US$500万 5000000 USD
    $3.5M 3500000 USD
    US$2bn 2000000000 USD
    50W元 500000 CNY
    1.2兆日元 1200000000000 JPY
    3m 3 m
    数十名
    十几万
    三四百人
    两到三成
    1亿元至2亿元
    13：11
    第3名
    全资
    99999999999999999999元
    """),
)
def test_numbers(text, meant):
    expected = {"number": float(meant[0]), "unit": [*meant, None][1]} if meant else None
    assert value(text, "Quantity") == expected


@pytest.mark.parametrize(
    ("note", "heading", "cell", "number", "unit"),
    [
        ("", "质押股数（万股）", "1,278.5", 12785000, "股"),
        ("", "质押股数（万股）", "3000股", 3000, "股"),
        ("", "均价(元/股)", "4.36", 4.36, "元/股"),
        ("", "占总股本比例（%）", "4.36", 4.36, "%"),
        ("单位：万股", "质押数量", "120", 1200000, "股"),
        ("单位：万股", "质押数量（股）", "120", 120, "股"),
        ("单位：万股", "占总股本比例", "4.36", 4.36, None),
        ("单位：万股、万元", "成交金额", "120", 1200000, "CNY"),
        ("单位：万元", "成交均价", "4.36", 4.36, None),
    ],
)
def test_a_bare_cell_takes_the_unit_of_its_column(note, heading, cell, number, unit):
    text = f"{note}\n股东\t{heading}\t质权人\n葛静姝\t【{cell}】\t万和证券\n"
    assert value(text, "Quantity") == {"number": number, "unit": unit}


NOTICE = (
    "证券代码：600001 证券简称：青川汽车\n青川汽车工业股份有限公司关于股份质押的公告\n"
    "为促进青川汽车工业股份有限公司（以下简称“公司”）发展，控股股东北京协和投资管理中心（有限合伙）"
    "（以下简称“协和投资”或“甲方”）与华为技术有限公司（下称华为）办理质押（以下简称“本次质押”）。"
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (NOTICE + "【公司】", "青川汽车工业股份有限公司"),
        (NOTICE + "【本公司】", "青川汽车工业股份有限公司"),
        (NOTICE + "【青川汽车】", "青川汽车工业股份有限公司"),
        (NOTICE + "【协和投资】", "北京协和投资管理中心（有限合伙）"),
        (NOTICE + "【甲方】", "北京协和投资管理中心（有限合伙）"),
        (NOTICE + "【华为】", "华为技术有限公司"),
        (NOTICE + "【本次质押】", "本次质押"),
        (NOTICE + "另与远航证券有限公司（以下简称“甲方”）签约。【甲方】", "甲方"),
        (NOTICE + "【该公司】", None),
        (
            "拟支付现金购买内江市鹏翔投资有限公司（下称内江鹏翔），【内江鹏翔】",
            "内江市鹏翔投资有限公司",
        ),
        ("法院维持此前北京市高级人民法院（下称市高院）判决，【市高院】", "北京市高级人民法院"),
        (
            "远航银行股份有限公司深圳市分行（下称深圳分行），【深圳分行】",
            "远航银行股份有限公司深圳市分行",
        ),
        ("呼和浩特青川汽车有限公司（下称青川汽车），【青川汽车】", "呼和浩特青川汽车有限公司"),
        (
            "柳湾经济技术开发区建设投资有限公司（下称建投），【建投】",
            "柳湾经济技术开发区建设投资有限公司",
        ),
        ("【公司】停产", None),
        ("【远航证券股份\n有限 公司】", "远航证券股份有限公司"),
        ("【Larkmere Health\nLimited】", "Larkmere Health Limited"),
        ("【臺灣電力】", "臺灣電力"),
    ],
)
def test_names(text, name):
    assert value(text, "Subject") == (name and {"name": name})


@pytest.mark.parametrize(
    ("role", "text", "expected"),
    [
        ("Amount", "20余万", {"number": 200000, "unit": "CNY"}),
        ("Amount", "身价5000万欧元，转会费【3000万】", {"number": 30000000, "unit": "EUR"}),
        ("Amount", "参加元旦晚会时被骗【30万】", {"number": 300000, "unit": "CNY"}),
        ("Amount", "营收3亿美元。子公司被罚【50万】", {"number": 500000, "unit": "CNY"}),
        ("Amount", "营收3亿美元，成本2亿元，被罚【50万】", {"number": 500000, "unit": "CNY"}),
        ("Amount", "以美元计，出口【30万】", {"number": 300000, "unit": "USD"}),
        ("Amount", "融资1亿美元（约7亿元），亏损【30万】", {"number": 300000, "unit": "USD"}),
        ("Amount", "50w", {"number": 500000, "unit": "CNY"}),
        ("PledgedShares", "120", {"number": 120, "unit": "股"}),
        ("share-per", "5%", {"number": 5, "unit": "%"}),
        ("ReleasedDate", "2024-01-02", days("2024-01-02")),
        ("Subject", "360", {"name": "360"}),
        ("Detail", "52岁", {"number": 52, "unit": "岁"}),
        ("Detail", "董事长", None),
        ("罚款金额", "五万元", {"number": 50000, "unit": "CNY"}),
        ("上限", "5万元", {"number": 50000, "unit": "CNY"}),
        ("车辆", "货车", {"name": "货车"}),
    ],
)
def test_the_role_says_which_sort_of_value(role, text, expected):
    assert value(text, role) == expected


def test_a_value_that_the_user_set_stays():
    assert value("3万元", "Amount", value={"number": 1}) == {"number": 1}


def test_records_reruns_and_saving(tmp_path):
    data = marked("【昨日】质押1.5万股", "Time", THURSDAY)
    placed = {"role": "PledgedShares", "text": "1.5万股", "start": 4, "end": 9}
    unplaced = {"role": "Pledgee", "text": "远航\n证券"}
    data["records"] = [{"type": "EquityPledge", "arguments": [placed, unplaced]}]
    doc = NLP(from_dict(NLP, data))
    values = [argument.value for argument in doc._.event_records[0].arguments]
    assert values == [{"number": 15000, "unit": "股"}, {"name": "远航证券"}]
    written = to_dict(doc)
    assert to_dict(NLP(doc)) == written == to_dict(from_dict(NLP, written))
    saved = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    assert to_dict(next(saved.get_docs(NLP.vocab))) == written
    NLP.to_disk(tmp_path)
    assert to_dict(spacy.load(tmp_path)(from_dict(NLP, data))) == written


def test_parquet_holds_every_sort_of_value(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    cases = {"Time": "昨日", "Amount": "1.5亿美元", "Quantity": "3", "Subject": "青川汽车"}
    docs = [NLP(from_dict(NLP, marked(f"【{t}】", role, THURSDAY))) for role, t in cases.items()]
    write_results(tmp_path / "a.parquet", lambda: ({"id": 1, **to_dict(doc)} for doc in docs))
    rows = parquet.read_table(tmp_path / "a.parquet").to_pylist()
    nothing = dict.fromkeys(["first", "last", "number", "unit", "name"])
    assert [row["events"][0]["arguments"][0]["value"] for row in rows] == [
        nothing | doc._.events[0].arguments[0].value for doc in docs
    ]


def test_training_on_a_base_keeps_values_last():
    new, base = spacy.blank("zh"), spacy.blank("zh")
    new.add_pipe("eventx_trigger_tagger", "triggers")
    gold = from_dict(new, marked("【昨日】停产", "Time"))
    new.initialize(lambda: [Example(new.make_doc(gold.text), gold)])
    base.add_pipe("eventx_sentencizer", "sentencizer")
    base.add_pipe("triggers", source=new)
    base.add_pipe("eventx_values", "values")
    nlp = extend(base, {TRIGGERS: new}, {"其他"}, set(), keep_base=True)
    assert nlp.pipe_names == ["sentencizer", "events", "triggers", "values"]


@pytest.mark.parametrize(
    ("lines", "stated", "sums"),
    [
        ("1、合同总金额：人民币1,200万元；", [], [12000000]),
        ("合同价款：\n签约合同价为35万美元。", [], [350000]),
        ("注册资本：500万元", [], []),
        ("合同金额：1万元\n合同金额：2万元", [], []),
        ("合同金额：1万元至2万元", [], []),
        ("合同金额：3万元", [{"role": "Amount", "start": 6, "end": 9}], [30000]),
    ],
)
def test_one_event_takes_the_one_labelled_sum(lines, stated, sums):
    nlp = spacy.blank("zh")
    nlp.add_pipe("eventx_labelled_sums")
    nlp.add_pipe("eventx_values")
    events = [
        {"type": "签署合同", "trigger": {"start": 0, "end": 2}},
        {"type": "签署合同", "trigger": {"start": 4, "end": 6}, "arguments": stated},
    ]
    doc = nlp(from_dict(nlp, {"text": f"签约公告签订3万元合同。\n{lines}", "events": events}))
    assert [a.value["number"] for event in doc._.events for a in event.arguments] == sums
    assert to_dict(doc) == to_dict(nlp(doc))


def test_a_doc_without_layers_gains_none():
    assert to_dict(NLP("昨日停产。")) == {"text": "昨日停产。"}


@settings(max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"0139一两十百万亿点年月日至-/.,（）\n\t“”元角成半周q上同",
                "分之",
                "简称",
                "公司",
                "2024",
                "同期",
                "止",
            ]
        ),
        min_size=1,
    ).map("".join),
    st.sampled_from(["Time", "Amount", "Subject", "其他"]),
    st.sampled_from([None, THURSDAY, "0001-01-01", "不详"]),
)
def test_any_words_give_a_valid_value_or_none(words, role, date):
    written = to_dict(NLP(from_dict(NLP, marked(f"{words}【{words}】{words}", role, date))))
    assert to_dict(from_dict(NLP, written)) == written


def test_no_short_run_of_numerals_raises():
    for size in range(1, 5):
        for words in map("".join, product("2五十千万亿点半", repeat=size)):
            assert (found := number(words)) is None or found["number"] > 0
