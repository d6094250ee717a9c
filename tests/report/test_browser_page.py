"""The page's controls, layout and wording in Chromium."""

import re
from pathlib import Path

import pytest
from report.helpers import CATEGORIES, MARKUP_NAMES, RTL_NAME, wait_until_drawn

import hmrec

# Returns the words that are split across lines, clipped, or covered by another element.
FIND_DAMAGED_WORDS = r"""elements => elements.flatMap(element => {
    element.scrollIntoView({ block: "center" });
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const damaged = [];
    while (walker.nextNode()) {
        const node = walker.currentNode;
        for (const word of node.data.matchAll(/[A-Za-z]{2,}/g)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const [box, ...otherLines] = range.getClientRects();
            const isVisibleAt = x => element.contains(document.elementFromPoint(x, box.top + box.height / 2));
            if (otherLines.length || !isVisibleAt(box.left + 1) || !isVisibleAt(box.right - 1)) damaged.push(word[0]);
        }
    }
    return damaged;
})"""
# Returns the left edge of each of `parts`, which occur in that order in the element's text.
GET_LEFT_EDGES = """(element, parts) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let [node, offset] = [walker.nextNode(), 0];
    return parts.map(part => {
        while (!node.data.includes(part, offset)) [node, offset] = [walker.nextNode(), 0];
        const range = new Range();
        range.setStart(node, offset = node.data.indexOf(part, offset));
        range.setEnd(node, offset += part.length);
        return range.getBoundingClientRect().left;
    });
}"""


def switch_to_paper(page):
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within the margins
    page.emulate_media(media="print")
    page.evaluate("onbeforeprint()")


def get_selected_step(page):
    return page.locator(".step:visible").get_attribute("data-step")


def test_charts_are_drawn_and_controls_work(page):
    charts = page.locator("[data-chart]").all()
    assert len(charts) == 7
    assert all(chart.locator(".point").count() > 0 for chart in charts)

    page.get_by_role("button", name="month", exact=True).click()
    assert page.locator("[data-chart=TimeSeries] .point").count() == 2
    page.get_by_role("button", name="linear").first.click()
    assert page.locator("[data-chart=Histogram]").first.evaluate("chart => chart.data[0].x") == [16]

    page.locator("#galleries [data-tab='2']").first.click()
    reasons = page.locator("#galleries .reason:visible")
    assert reasons.count() == 12
    reasons.first.click()
    assert "rank 1," in page.locator(":popover-open").inner_text()
    page.keyboard.press("Escape")


def test_markup_stays_text(page):
    assert set(MARKUP_NAMES) <= set(page.locator(".best-sellers b").all_text_contents())
    assert set(page.locator(".categories div").all_inner_texts()) == set(CATEGORIES)
    assert page.evaluate("window.ran") is None


def test_swipe_on_a_chart_scrolls_the_page(page):
    page.set_viewport_size({"width": 360, "height": 900})
    session = page.context.new_cdp_session(page)
    for chart in page.locator("[data-chart=TimeSeries], [data-chart=ArticleMap]").all():
        chart.evaluate("chart => chart.scrollIntoView({ block: 'center' })")
        top = page.evaluate("scrollY")
        for event, ys in (("touchStart", [500]), *(("touchMove", [y]) for y in (470, 430, 380)), ("touchEnd", [])):
            session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [{"x": 180, "y": y} for y in ys]})
        page.wait_for_function("top => scrollY > top + 50", arg=top)
    assert chart.evaluate("chart => chart.layout.xaxis.autorange") is True


def test_axe_finds_no_violation(page):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="axe-playwright-python is not installed")
    for summary in page.locator("summary").all():
        summary.press("Enter")
    violations = axe.Axe().run(page).response["violations"]
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in violations] == []


@pytest.mark.parametrize("width", [1200, 320, "A4"])
def test_no_word_is_broken_clipped_or_covered(page, width):
    if width == "A4":
        switch_to_paper(page)
    else:
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function("() => document.documentElement.scrollWidth === innerWidth")
    elements = page.locator("nav a, .placeholder, .card > b, .reason, .nodes button").filter(visible=True)
    assert "WEIHNACHTSBAUMSCHMUCK" in "".join(elements.all_inner_texts())
    assert elements.evaluate_all(FIND_DAMAGED_WORDS) == []


def test_related_lists_are_framed_separately(page):
    frames = page.locator(".related:visible")
    similar, together = (frame.bounding_box() for frame in frames.all())
    assert similar["y"] + similar["height"] + 8 <= together["y"]
    assert frames.evaluate_all("frames => frames.map(frame => getComputedStyle(frame).borderTopWidth)") == ["1px"] * 2


def test_printed_page_is_complete_and_legible(page):
    page.evaluate("""() => addEventListener("beforeprint", () => {
        window.overhangs = [...document.querySelectorAll(".chart")]
            .map(chart => chart.querySelector("svg").clientWidth - chart.clientWidth);
    })""")
    page.pdf(format="A4")
    assert page.evaluate("overhangs") == pytest.approx([0] * 7, abs=1)
    page.wait_for_function("() => document.querySelector('#map .chart svg').clientWidth > 1000")

    switch_to_paper(page)
    assert page.locator(".case:visible").count() == 4
    assert page.locator(".measures").is_visible() and not page.locator("nav").is_visible()
    nodes = page.locator(".nodes button")
    assert page.locator(".steps tbody tr:visible").count() == nodes.count() > 20
    assert nodes.evaluate_all("nodes => nodes.every(node => parseFloat(getComputedStyle(node).fontSize) * 0.75 >= 8)")
    assert nodes.evaluate_all("nodes => nodes.every(node => node.getBoundingClientRect().right <= innerWidth)")
    assert page.locator(".key, .bar span").evaluate_all(
        "marks => marks.every(mark => getComputedStyle(mark).printColorAdjust === 'exact')"
    )
    assert page.locator(".panel:has(.chart), .graph").evaluate_all(
        "figures => figures.every(figure => getComputedStyle(figure).breakInside === 'avoid')"
    )


@pytest.mark.parametrize("width", [1200, 320])
def test_graph_shows_every_step_without_horizontal_scrolling(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    assert page.locator(".nodes h3").first.inner_text() == "staging"
    boxes = page.locator(".nodes > *").evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
    assert all(0 <= box["left"] < box["right"] <= width for box in boxes)


def test_selected_step_marks_its_parents_and_children(page, full_build):
    page.locator("[data-node=eligible_articles]").click()
    children = [node["name"] for node in full_build.manifest.graph if "eligible_articles" in node["parents"]]
    assert page.locator(".nodes [data-role=reads]").all_inner_texts() == ["article_rules"]
    assert sorted(page.locator(".nodes [data-role=feeds]").all_inner_texts()) == sorted(children)
    assert page.locator(".graph path:not([data-role=''])").count() == 1 + len(children)


def test_sql_of_the_selected_step_is_the_next_tab_stop(page):
    nodes = page.locator(".nodes button")
    nodes.nth(5).click()
    for key, expected_index in (("Home", 0), ("ArrowDown", 1), ("ArrowRight", 2), ("ArrowUp", 1)):
        page.keyboard.press(key)
        assert get_selected_step(page) == nodes.nth(expected_index).get_attribute("data-node")
    page.keyboard.press("Tab")
    assert page.locator(".step:visible .sql:focus").count() == 1


def test_table_row_opens_its_step(page):
    page.get_by_text("Every step, slowest first").click()
    page.locator("[data-opens=history] td").last.click()
    assert get_selected_step(page) == "history"
    page.locator("[data-opens=eligible_articles] button").press("Enter")
    assert get_selected_step(page) == "eligible_articles"
    assert 0 <= page.locator(".step:visible h3:focus").bounding_box()["y"] < 900


def test_rtl_name_does_not_reorder_the_surrounding_text(page):
    page.get_by_label("Find").fill("007")
    status = page.get_by_role("status").filter(has_text="007")
    left_edges = status.evaluate(GET_LEFT_EDGES, ["found", RTL_NAME, "007"])
    assert left_edges == sorted(left_edges)

    unisolated_texts = page.locator("main").evaluate("""main => {
        const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
        const texts = [];
        while (walker.nextNode()) {
            if (!walker.currentNode.parentElement.closest("bdi, script, .status")) texts.push(walker.currentNode.data);
        }
        return texts.join("");
    }""")
    assert RTL_NAME in page.locator("#galleries").text_content()
    assert not re.search("[\u0590-\u05ff]", unisolated_texts)
    assert "unpaired override" in page.content() and "\u202e" not in page.content()


def test_page_masks_addresses_and_paths_but_not_article_names(page):
    page.locator("[data-node=eligible_articles]").click()
    sql = page.locator(".step:visible .sql").inner_text()
    assert re.search(r"Ask m•••2@h••• before .*conftest.py and …/margins.xlsx\.\n.*'s•••\d+@h•••' != '</pre><b>'", sql)
    assert page.locator("#galleries h4").all_text_contents()[:2] == ["Customer o•••1@h•••", "Customer m•••2@h•••"]
    assert "Tee@Home.de shirt" in page.locator(".best-sellers b").all_inner_texts()
    assert not re.search("maria|Quarterly|secret|hidden.example", page.locator("main").text_content())


def test_wording_matches_what_was_computed(page, full_build):
    periods = hmrec.Evaluation(full_build.out).to_dict()["recipes"]["itemcf"]["weeks"]
    min_buyers, max_buyers = sorted(period["buyers"] for period in periods)
    text = " ".join(page.locator("main").text_content().split())
    assert f"2024-02-16 to 2024-02-29, in 2 periods of 7 days with {min_buyers} to {max_buyers} buyers each." in text
    assert max(map(int, re.findall(r"(\d+) buyers", text))) == max_buyers <= 90
    assert f"recent {min_buyers + max_buyers} lists" in text
    assert "The number of different categories" in text and "What a buyer spent" not in text
    assert "divided by 12 even if the list is shorter" in text
    assert "Bought together" not in text and "Bought earlier" not in text


def test_one_day_has_one_tick_and_one_date(open_page):

    Path("orders.csv").write_text(
        "customer_id,article_id,date\nann,tea,2024-01-31\nbob,tea,2024-01-31\nann,tea,2024-02-01\n"
    )
    build = hmrec.Project("orders.csv", recipe="popular", horizon=1).build(cutoff="2024-02-01")
    page = wait_until_drawn(open_page(build.report("page.html")))
    assert "what 1 buyer went on to buy on 2024-02-01." in page.locator("#verdict").inner_text()
    assert page.locator("[data-chart=TimeSeries] .xtick").all_text_contents() == ["2024-01-31"]
    assert page.locator("[data-chart=TimeSeries] .ytick").all_text_contents() == ["0", "1", "2"]
