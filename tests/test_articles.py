"""PDF, DOCX, HTML and Markdown give the text that a reader sees."""

import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from eventx_spacy.documents import html, limits, markdown, pdf, word
from eventx_spacy.documents.blocks import join
from eventx_spacy.errors import EventxError

DATA = Path(__file__).parent / "data" / "articles"
FONT = "STSong-Light"
registerFont(UnicodeCIDFont(FONT))
STYLE = ParagraphStyle("body", fontName=FONT, fontSize=11, leading=18, wordWrap="CJK")
PLEDGE = "5月8日，青川实业将其持有的1200万股质押给远航证券。"
PARAGRAPHS = [
    f"第{i}家公司发布公告称，控股股东青川实业已将其持有的{i},200,000股无限售流通股质押给远航证券，"
    + "所得资金用于补充流动资金，不会导致控制权发生变更，" * (i % 4)
    + "质押期限为一年。"
    for i in range(1, 31)
]


def read(path):
    if path.suffix in (".pdf", ".docx"):
        return (pdf if path.suffix == ".pdf" else word).read(path)
    return (html if path.suffix == ".html" else markdown).read(path.read_text("utf-8"), path.name)


def page(markup):
    return html.read(markup, "a.html").text


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", ".pdf"])
def test_every_form_of_an_announcement_gives_the_same_text(suffix):
    text = read(DATA / f"t03{suffix}").text
    assert text.replace("\n\n", "\n") == (DATA / "t03.txt").read_text("utf-8").strip()


def test_lines_are_joined_with_a_space_only_between_words():
    assert join(["质押", "24,000,0", "00股给Far", "Sail"]) == "质押24,000,000股给Far Sail"
    assert join(["1,000", "2,000"]) == "1,000 2,000"


def write_pdf(path, story, columns=1, **options):
    def furniture(canvas, document):
        canvas.setFont(FONT, 9)
        canvas.drawString(72, 800, "青川实业股份有限公司年度报告")
        canvas.drawCentredString(297, 40, f"第 {document.page} 页")

    width = 460 / columns
    frames = [platypus.Frame(68 + i * width, 72, width, 700) for i in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=furniture)
    platypus.BaseDocTemplate(str(path), pageTemplates=[template], **options).build(story)
    return path


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("parted", [{"firstLineIndent": 22}, {"spaceAfter": 8}])
def test_pdf_paragraphs_come_back_whole_across_lines_columns_and_pages(tmp_path, columns, parted):
    story = [platypus.Paragraph(text, STYLE.clone("parted", **parted)) for text in PARAGRAPHS]
    assert read(write_pdf(tmp_path / "a.pdf", story, columns)).text.split("\n\n") == PARAGRAPHS


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("rules", [["GRID"], ["INNERGRID", "LINEABOVE", "LINEBELOW"], []])
def test_a_pdf_table_is_joined_across_pages(tmp_path, repeated, rules):
    rows = [["股东", "股数", "质权人"], *([f"股东{i}", f"{i},000", "远航"] for i in range(1, 60))]
    style = [("FONT", (0, 0), (-1, -1), FONT), *((r, (0, 0), (-1, -1), 1, "black") for r in rules)]
    table = platypus.Table(rows, colWidths=100, style=style, repeatRows=repeated)
    assert read(write_pdf(tmp_path / "a.pdf", [table])).text == "\n".join(map("\t".join, rows))


def test_a_pdf_row_cut_by_a_page_is_mended(tmp_path):
    def table(*rows):
        cells = [[platypus.Paragraph(text, STYLE) for text in row] for row in rows]
        return platypus.Table(cells, colWidths=80, style=[("GRID", (0, 0), (-1, -1), 1, "black")])

    first = table(["股东", "股数", "质权人"], ["青川实业股份", "1,200", "远航证券股份"])
    story = [first, platypus.PageBreak(), table(["有限公司", "", "公司"], ["葛静", "300", "泉岱"])]
    assert read(write_pdf(tmp_path / "a.pdf", story)).text.split("\n")[1:] == [
        "青川实业股份有限公司\t1,200\t远航证券股份公司",
        "葛静\t300\t泉岱",
    ]


def draw(path, *pages):
    canvas = Canvas(str(path))
    for text in pages:
        canvas.setFont(FONT, 11)
        if text is None:
            canvas.drawInlineImage(Image.new("L", (4, 4)), 0, 0, 595, 842)
        else:
            canvas.drawString(72, 770, text)
            canvas.drawString(72.3, 770.2, text)
            canvas.rotate(45)
            canvas.drawString(300, 100, "内部资料")
        canvas.showPage()
    canvas.save()
    return path


def test_fake_bold_is_read_once_and_a_watermark_not_at_all(tmp_path):
    assert read(draw(tmp_path / "a.pdf", PLEDGE)).text == PLEDGE


def test_a_sentence_that_heads_every_page_is_body(tmp_path):
    assert read(draw(tmp_path / "a.pdf", *[PLEDGE] * 3)).text.count(PLEDGE) == 3


def test_scanned_pages_are_never_passed_over_in_silence(tmp_path):
    with pytest.raises(EventxError, match=r"a\.pdf: .*no text layer"):
        read(draw(tmp_path / "a.pdf", None))
    with pytest.warns(UserWarning, match="page 2"):
        assert read(draw(tmp_path / "a.pdf", PLEDGE, None)).text == PLEDGE


@pytest.mark.parametrize("depth", [3, 40, 90])
def test_a_damaged_page_is_named(tmp_path, depth):
    data = bytearray((path := draw(tmp_path / "a.pdf", PLEDGE, PLEDGE)).read_bytes())
    place = data.rindex(b">>\nstream\n") + 10 + depth
    data[place : place + 5] = b"ABCDE"
    path.write_bytes(data)
    with pytest.warns(UserWarning, match=r"a\.pdf: page 2 is damaged"):
        assert PLEDGE in read(path).text


def test_a_password_is_named(tmp_path):
    with pytest.raises(EventxError, match=r"a\.pdf: has a password"):
        read(write_pdf(tmp_path / "a.pdf", [platypus.Paragraph(PLEDGE, STYLE)], encrypt="x"))
    (tmp_path / "a.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with pytest.raises(EventxError, match=r"a\.docx: has a password"):
        read(tmp_path / "a.docx")


@pytest.mark.parametrize("suffix", [".pdf", ".docx"])
@pytest.mark.parametrize("size", [0, 5, 3000])
def test_a_file_cut_short_is_refused_quietly(tmp_path, capfd, suffix, size):
    path = tmp_path / f"a{suffix}"
    path.write_bytes((DATA / f"t03{suffix}").read_bytes()[:size])
    with pytest.raises(EventxError, match=f"a{suffix}: damaged"):
        read(path)
    assert capfd.readouterr() == ("", "")


def test_pdf_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MOST_PAGES", 2)
    monkeypatch.setattr(pdf, "MOST_BYTES", 100_000)
    with pytest.raises(EventxError, match="limit of 2 pages"):
        read(draw(tmp_path / "a.pdf", *[PLEDGE] * 3))
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 stream\n" + zlib.compress(bytes(10**6)) + b"%%EOF")
    with pytest.raises(EventxError, match="unpacks to more"):
        read(tmp_path / "a.pdf")


def docx(path, body, prolog="", **parts):
    space = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(path / "a.docx", "w") as archive:
        for name, xml in {"document": f"<body>{body}</body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"{prolog}<{name} {space}>{xml}</{name}>")
    return read(path / "a.docx").text


def run(text):
    return f"<r><t>{text}</t></r>"


def test_docx_is_read_with_its_changes_accepted(tmp_path):
    box = f"<txbxContent><p>{run('文本框')}</p></txbxContent>"
    body = (
        f"<p><hyperlink>{run('青川')}</hyperlink><del>{run('解除')}</del><ins>{run('质押')}</ins>"
        "<r><rPr><vanish/></rPr><t>隐藏</t></r><r><instrText>PAGE</instrText></r>"
        f"<r><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>"
        f"<sdt><sdtContent><p>{run('控件')}</p></sdtContent></sdt>"
    )
    notes, head = f"<footnote><p>{run('脚注')}</p></footnote>", f"<p>{run('页眉')}</p>"
    text = docx(tmp_path, body, footnotes=notes, header1=head)
    assert text == "青川质押\n\n文本框\n\n控件\n\n脚注"


MERGED = "股东\t质押\t质押\n股东\t股数\t比例\n青川\t100\t1%\n青川\t200\t2%\n合计\t\t3%"


def test_merged_cells_line_up_with_their_headings(tmp_path):
    down, on, wide = '<vMerge val="restart"/>', "<vMerge/>", '<gridSpan val="2"/>'
    rows = [
        [("股东", down), ("质押", wide)],
        [("", on), ("股数", ""), ("比例", "")],
        [("青川", down), ("100", ""), ("1%", "")],
        [("", on), ("200", ""), ("2%", "")],
        [("合计", wide), ("3%", "")],
    ]

    def table(cell):
        return "".join(f"<tr>{''.join(cell(*pair) for pair in row)}</tr>" for row in rows)

    body = table(lambda text, span: f"<tc><tcPr>{span}</tcPr><p>{run(text)}</p></tc>")
    assert docx(tmp_path, f"<tbl>{body}</tbl>") == MERGED
    spans = {down: "rowspan=2", wide: "colspan=2", "": ""}
    body = table(lambda text, span: f"<td {spans[span]}>{text}</td>" if span != on else "")
    assert page(f"<table>{body}</table>") == MERGED
    assert markdown.read(f"<table>{body}</table>", "a.md").text == MERGED


def test_no_entity_is_fetched(tmp_path):
    (tmp_path / "other.txt").write_text("secret")
    prolog = f'<!DOCTYPE document [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    assert docx(tmp_path, f"<p>{run('质押&x;')}</p>", prolog) == "质押"
    assert "secret" not in page(f"{prolog}<p>质押&x;</p>")


def test_nesting_and_cells_have_limits(tmp_path):
    depth = limits.MOST_DEPTH + 1
    for attempt in (
        lambda: docx(tmp_path, "<sdt>" * depth + "</sdt>" * depth),
        lambda: page("<div>" * depth + PLEDGE),
        lambda: page("<div>" * 100_000 + PLEDGE),
        lambda: markdown.read(">" * 10_000 + PLEDGE, "a.md"),
        lambda: page("<table>" + "<tr><td colspan=1000>1<td>2" * 6000),
    ):
        with pytest.raises(EventxError, match=r"a\.\w+: .*limit"):
            attempt()
    assert page("<div>" * (depth - 5) + PLEDGE) == PLEDGE


LINKS = "".join(f"<li><a href='/{i}'>另一家公司宣布第{i}次回购股份</a></li>" for i in range(9))
BODY = f"<p>{PLEDGE}</p><h3>背景</h3><p><a href='/q'>青川实业</a>称，经营正常。</p>"
COMMENT = f"<div class='comment-list'><p>{'网友认为，股价还会下跌。' * 9}</p></div>"


@pytest.mark.parametrize(
    "layout",
    [
        "<h1>{0}</h1>{1}",
        "<nav>{2}</nav><article><header><h1>{0}</h1></header>{1}</article>{3}<footer>关于</footer>",
        "<ul>{2}</ul><div class=has-sidebar><div>{0}</div><div>{1}<p class=ad>快来，开户。",
        "<form><table><tr><td>{2}<td><h2>{0}</h2>{1}</table></form><p>版权所有，京ICP备1号",
        "<h1>{0}</h1><div id=js_content style='visibility: hidden'>{1}</div><p hidden>请稍候。",
        "<h1>{0}</h1></body></html>{1}<script>var a = '点击，关闭。'</script>",
        "<ul>{2}</ul><h1>{0}</h1><div>{1}</div><div><h4>推荐阅读</h4><ul>{2}</ul></div>",
    ],
)
def test_a_page_gives_its_headline_and_body_alone(layout):
    markup = layout.format("青川实业质押股份", BODY, LINKS, COMMENT)
    text = page(f"<title>青川实业质押股份_财经</title>{markup}")
    assert text == f"青川实业质押股份\n\n{PLEDGE}\n\n背景\n\n青川实业称，经营正常。"


@pytest.mark.parametrize("markup", ["{}", "<span>{}</span>", "<div class=share>{}", "<a href=/>{}"])
def test_a_bare_fragment_is_body(markup):
    assert page(markup.format(PLEDGE)) == PLEDGE


@pytest.mark.parametrize("line", ["<div>{}</div>", "<div type=content>{}</div>", "{}<br>", "{}\n"])
def test_printed_lines_in_a_page_are_joined(line):
    text = PARAGRAPHS[2]
    assert page("".join(line.format(text[i : i + 30]) for i in range(0, len(text), 30))) == text


def test_what_only_looks_like_furniture_stays():
    body = f"<div>{BODY}<p class=hot>股价下跌，成交放大。</p></div><div><p>董事会</p></div>"
    assert page(f"<ul>{LINKS}</ul><div>{body}</div>").endswith("成交放大。\n\n董事会")
    table = f"<table><tr><td>股东<td>事项<tr><td>青川<td>{PLEDGE * 3}</table>"
    assert page(table) == f"股东\t事项\n青川\t{PLEDGE * 3}"


def test_a_converted_filing_keeps_the_headings_in_its_attributes():
    markup = "<div type=paragraph title='1、发包人：'><div type=content>惠大\n 公司</div></div>"
    assert page(markup) == "1、发包人：\n\n惠大公司"


@pytest.mark.parametrize(
    ("markup", "date"),
    [
        ('<meta property="article:published_time" content="2024-05-09T23:00+08:00">', "2024-05-09"),
        ('<script type="application/ld+json">{"datePublished": "2024-5-9"}</script>', "2024-05-09"),
        ("<time>2024年5月9日</time>", "2024-05-09"),
        ('<meta name="pubdate" content="2024-05-08T18:30:00Z">', "2024-05-09"),
        ('<meta name="publishid" content="20190101">', None),
        ("<p>完。</p><div><a>岚溪电子申请破产</a><time>2021-03-02</time></div>", None),
        ("<div><a>柳湾财经日报</a><time>2024-05-09</time></div>", "2024-05-09"),
        ('<meta property="article:modified_time" content="2024-05-09">', None),
        ('<meta name="pubdate" content="2024-13-40">', None),
        ('<p>公司于<time datetime="2001-01-01">当年</time>成立。</p>', None),
    ],
)
def test_the_date_is_the_pages_own(markup, date):
    assert html.read(f"{markup}<p>{PLEDGE}</p>", "a.html").date == date


def test_markdown():
    markup = (
        "---\ndate: 2024-05-09\n---\n# 新闻\n\n青川实业质押股份\n远航证券完成回购\n\n"
        "股东**“青川”**质押给[远航](/x)。\n\n3. 甲\n\n4. 乙\n\n|a|b|\n|-|-|\n||2|\n"
    )
    text = "新闻|青川实业质押股份|远航证券完成回购|股东“青川”质押给远航。|3. 甲|4. 乙|a\tb\n\t2"
    assert markdown.read(markup, "a.md") == (text.replace("|", "\n\n"), "2024-05-09")


def test_items_and_headings_of_one_length_are_not_taken_for_printed_lines(tmp_path):
    lines = ["华信科技宣布以三亿元收购明达电子", "远航集团大股东减持公司股份五百万股"]
    lines += ["青川实业中标三亿元轨道交通建设项目", "东方能源向法院起诉长江建设集团公司"]
    expected = "\n\n".join([*lines, PLEDGE])
    for tag in ("li", "h2"):
        assert page("".join(f"<{tag}>{s}</{tag}>" for s in lines) + f"<p>{PLEDGE}</p>") == expected
    items = "".join(
        f'<p><pPr><numPr><numId val="1"/></numPr></pPr>{run(line)}</p>' for line in lines
    )
    assert docx(tmp_path, f"{items}<p>{run(PLEDGE)}</p>") == expected


def test_a_raised_or_struck_figure_stays_apart_from_its_neighbour(tmp_path):
    expected = "罚款500[1]万元，原为 30 50万元，3m2。"
    assert page("<p>罚款500<sup>1</sup>万元，原为<s>30</s>50万元，3m<sup>2</sup>。</p>") == expected
    raised, struck = '<vertAlign val="superscript"/>', "<strike/>"
    parts = ("", "罚款500"), (raised, 1), ("", "万元，原为"), (struck, 30), ("", "50万元，3m")
    runs = (
        f"<r><rPr>{style}</rPr><t>{text}</t></r>"
        for style, text in (*parts, (raised, 2), ("", "。"))
    )
    assert docx(tmp_path, f"<p>{''.join(runs)}</p>") == expected


def test_the_star_of_a_share_is_no_emphasis():
    text = "*ST青川被罚款，白石集团拟收购*ST岚溪。"
    assert markdown.read(text, "a.md").text == text
