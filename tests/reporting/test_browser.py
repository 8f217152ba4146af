import csv
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import topoi
from topoi.analysis.labelling.labels import read_names
from topoi.reporting import inclusion, packing

HOSTILE = '=1+1</script><script>alert("x")</script><img src=x onerror=alert(1)><!--\'"'


def go(page, address):
    page.evaluate(
        "(to) => { document.querySelector('h1').remove(); location.hash = to; }", f"#/{address}"
    )
    page.wait_for_selector("main[aria-busy=false] h1")
    return page.inner_text("main")


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def topic_of(model, word):
    return int(model.topic_word[:, model.words.index(word)].argmax())


def test_from_a_topic_to_a_document_and_back(visit, model, letters):
    page, topic = visit(model), topic_of(model, "verdict")
    expect(page.locator(".lead")).to_contain_text("90 documents from 1900 to 1909, in 3 topics")
    page.locator(f".topic-row a[href$='n={topic}']").press("Enter")
    expect(page.locator(".chart svg")).to_have_count(2)
    page.locator(".passages a").first.click()
    shown = page.locator(".text").text_content()
    assert shown in letters["text"][1::3].to_list()
    assert page.locator(".word").first.get_attribute("title").startswith(f"{topic} · ")
    page.go_back()
    expect(page.locator("h1 .badge")).to_have_text(str(topic))


def test_search_finds_a_word_however_its_letters_are_written(visit, letters):
    names = ["Müller", "Mu\u0308ller", "M&uuml;ller", "M&#220;LLER", "Muller"]
    texts = [f"{text} Herr {name}." for text, name in zip(letters["text"], names, strict=False)]
    page = visit(topoi.fit([*texts, *letters["text"][5:]], 3))
    for query in ("müller", "Mu\u0308ll*", '"herr müller"'):
        go(page, f"documents?q={query}")
        expect(page.get_by_role("status")).to_have_text("4 documents")


def test_search_finds_unmodelled_words_and_marks_stay_aligned(visit, model, monkeypatch):
    monkeypatch.setattr(packing, "CHUNK_BYTES", 900)
    page = visit(model)
    page.get_by_label("Search documents").fill("zanzibar")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 document")
    page.locator(".result h3 a").click()
    expect(page.locator(".text mark")).to_have_text("Zanzibar")
    assert set(page.locator(".word").all_text_contents()) <= set(model.words)
    go(page, "document?id=L89")
    words = page.locator(".word").all_text_contents()
    assert len(words) == 32 and set(words) <= set(model.words)
    for query, count in {
        "q=zanz": 0,
        "q=zanz*": 1,
        "q=-zanzibar": 89,
        "q=zanzibar or L7": 2,
        'q="zanzibar, privately" OR L7': 2,
        "from=1909-01-01": 9,
        "column=office&value=Northwick&to=1900-12-31": 5,
        f"topic={topic_of(model, 'barley')}": 30,
    }.items():
        go(page, f"documents?{query}")
        assert page.inner_text(".tally strong").split()[0] == str(count), query


def test_stepping_through_a_long_document(visit, letters):
    farm, sea = (" ".join(letters["text"][theme:30:3]) for theme in (2, 0))
    parts = [f"😀 {sea} Quorn paid $25,000. {farm[:900]}\n\n" for _ in range(3)]
    texts = ["".join(parts), f"Quorn paid $25,000,000. {sea}", *letters["text"]]
    table = pl.DataFrame({"id": [f"D{n}" for n in range(92)], "text": texts})
    model = topoi.fit(topoi.prepare(table, phrases=False, split=100, keep_boilerplate=True), 3)
    page = visit(model)
    go(page, "documents?q=$25,000")
    expect(page.get_by_role("status")).to_have_text("1 document")
    page.locator(".result h3 a").click()
    expect(page.get_by_role("status")).to_have_text("1 of 3 matches")
    page.get_by_role("button", name="Next match").focus()
    for place in (2, 3, 1):
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text(f"{place} of 3 matches")
        expect(page.locator(".text mark").nth(place - 1)).to_be_in_viewport()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Documents")
    go(page, f"document?id=D0&topic={topic_of(model, 'barley')}")
    page.get_by_role("button", name="Previous passage").click()
    expect(page.get_by_role("status")).to_contain_text("3 of 3 passages")
    assert page.locator(".target ~ .word").nth(5).inner_text() in farm
    assert page.locator("aside .related blockquote").count() == 5


def test_excerpts_skip_boilerplate_that_holds_no_match(visit, letters):
    stamp = "Released under the Records Act by the Ministry of Archives, not for resale"
    texts = [f"{text[:180]}\n{stamp}\n{text[180:]}" for text in letters["text"]]
    page = visit(topoi.fit(topoi.prepare(texts, phrases=False), 3))
    assert "Ministry" not in go(page, "documents")
    assert "Ministry of Archives" in go(page, "documents?q=ministry")


@pytest.mark.parametrize("verdict", ["keep", "discard"])
def test_the_reading_list_is_that_of_select(visit, model, verdict):
    page = visit(model)
    page.click(f"#{verdict}-1")
    page.locator("header").get_by_role("link", name="Reading list").click()
    listed = pl.read_csv(downloaded(page, "Download as CSV"))
    assert sorted(listed["id"]) == sorted(topoi.select(model, **{verdict: [1]})["id"])


def test_hostile_text_stays_text_and_names_go_back(visit, letters):
    table = letters.rename({"office": HOSTILE}).with_columns(
        id=HOSTILE + pl.col("id"), text=pl.col("text") + HOSTILE, subject=pl.lit(HOSTILE)
    )
    table = table.with_columns(pl.Series(HOSTILE, [HOSTILE, "other"] * 45))
    page = visit(topoi.label(topoi.fit(table, 3), 0, HOSTILE), title=HOSTILE)
    assert page.title() == page.inner_text("h1") == HOSTILE
    go(page, "making")
    go(page, "topic?n=1")
    expect(page.locator(".chart svg")).to_have_count(2)
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type('+Café, "two"\n')
    names = read_names(downloaded(page, "Download topic names"))
    assert (names[0], names[1]) == (HOSTILE, '+Café, "two"')
    go(page, "documents")
    first = next(
        csv.DictReader(downloaded(page, "Download as CSV").read_text("utf-8-sig").split("\n"))
    )
    assert first["subject"] == first[f"'{HOSTILE}"] == f"'{HOSTILE}"
    assert first["id"] == f"'{HOSTILE}L0"
    page.locator(".result h3 a").first.click()
    expect(page.locator(".text")).to_contain_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0


def chinese():
    pytest.importorskip("icu4py")
    words = "足球 比赛 球队 冠军 教练 股票 市场 基金 银行 投资".split()  # noqa: SIM905
    generator = np.random.default_rng(0)
    return ["的".join(generator.choice(words[n % 2 * 5 :][:5], 9)) + "。" for n in range(40)]


def odd_model(kind, model):
    counts = np.random.default_rng(0).poisson(0.1, (60, 400))
    bags = topoi.Corpus.from_counts(counts, [f"word{n}" for n in range(400)])
    return {
        "one": lambda: topoi.fit(model.corpus, 1),
        "many": lambda: topoi.fit(bags, 300, method=topoi.CVB0(sweeps=2)),
        "identical": lambda: replace(model, topic_word=model.topic_word[[0, 0, 0]], labels=None),
        "chinese": lambda: topoi.fit(topoi.prepare(chinese(), language="zh"), 2),
        "no documents": lambda: topoi.from_topic_word(model.topic_word, model.words),
    }[kind]()


@pytest.mark.parametrize("kind", ["one", "many", "identical", "chinese", "no documents"])
def test_every_view_stands_on_a_phone(visit, model, kind):
    model = odd_model(kind, model)
    page = visit(model)
    assert page.locator(".map circle").count() == model.topic_count
    boxes = page.eval_on_selector_all(
        ".map text:not(.number)", "all => all.map(text => text.getBoundingClientRect().toJSON())"
    )
    for a, b in combinations(boxes, 2):
        apart = max(a["left"] - b["right"], b["left"] - a["right"]) >= 0
        assert apart or abs(a["top"] - b["top"]) >= 12
    page.set_viewport_size({"width": 375, "height": 700})
    first = model.corpus.table["id"].first()
    for view in ("topic?n=0", "list", f"document?id={first}", "associations", "making", ""):
        text = go(page, view)
        assert not any(word in text for word in ("undefined", "NaN", "fault in", "Cannot read"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, view
    if kind == "chinese":
        go(page, "documents?q=足球")
        assert (
            page.inner_text(".tally strong") == f"{sum('足球' in t for t in chinese())} documents"
        )
        assert "no dates" in go(page, "topic?n=0")


def test_a_page_says_what_it_left_out(visit, model, monkeypatch):
    monkeypatch.setattr(inclusion, "MOST_DOCUMENTS", 30)
    page = visit(model)
    expect(page.locator(".notice")).to_contain_text("holds 30 of the 90 documents")
    expect(page.locator(".notice")).to_contain_text("topoi search")
    assert "30 documents" in go(page, "documents")
