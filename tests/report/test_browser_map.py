"""The article map in Chromium."""

from pathlib import Path

import pytest
from report.helpers import CATEGORIES, EMAILS, MARKUP_NAMES, RTL_NAME, SAMPLE_SIZE, wait_until_drawn

MAP = "[data-chart=ArticleMap]"


def count_colours(page):
    return len(set(page.locator(f"{MAP} .point").evaluate_all("points => points.map(point => point.style.fill)")))


def get_trace_ids(page):
    return page.locator(MAP).evaluate(
        "map => Object.fromEntries(map.data.map(trace => [trace.name, trace.customdata]))"
    )


def get_marked_ids(page):
    return sorted(id_ for name, ids in get_trace_ids(page).items() if name != "dimmed" for id_ in ids)


def search(page, query):
    """Type `query`, wait for the redraw, and return the status line."""
    status = page.get_by_role("status")
    status.evaluate("status => status.textContent = ''")
    page.get_by_label("Find").fill(query)
    status.filter(has_text="found").wait_for()
    return status.inner_text()


def test_each_column_colours_the_points(page):
    legend = page.locator("#map .legend button")
    assert (count_colours(page), set(legend.all_inner_texts())) == (3, set(CATEGORIES))
    page.select_option("#map select", label="<i>shade</i>")
    assert (count_colours(page), set(legend.all_inner_texts())) == (2, set(MARKUP_NAMES[:2]))
    page.select_option("#map select", label="grams")
    assert count_colours(page) > 12
    assert legend.all_inner_texts() == ["(no value)"]
    traces = get_trace_ids(page)
    assert {int(id_) % 6 for id_ in traces["missing"]} == {0}
    assert len(traces["missing"] + traces["coloured"]) == SAMPLE_SIZE


def test_category_named_other_has_one_legend_entry(page):
    page.select_option("#map select", label="maker")
    labels = page.locator("#map .legend button").all_inner_texts()
    assert (labels[0], labels[-1], len(set(labels))) == ("other", "(all remaining values)", 13)


@pytest.mark.parametrize(
    ("column", "entry", "expected_numbers"),
    [
        ("category", CATEGORIES[0], range(12, 36, 3)),
        ("maker", "other", range(12, 36, 4)),
        ("grams", "(no value)", range(12, 36, 6)),
    ],
)
def test_search_counts_and_marks_only_the_selected_legend_entry(page, column, entry, expected_numbers):
    page.select_option("#map select", label=column)
    page.locator("#map .legend").get_by_role("button", name=entry).click()
    assert search(page, "article").startswith(f"{len(expected_numbers)} found in {entry}: ")
    assert get_marked_ids(page) == [f"{number:03}" for number in expected_numbers]


@pytest.mark.parametrize(
    ("query", "expected_id"),
    [
        ("LUNCH BAG BLACK SKULL.", "004"),
        ("  skull,  lunch ", "004"),
        ("lunchbag", "004"),
        ("LUNCH BAG BLACK SKULL. (004)", "004"),
        ("brulee CREME", "005"),
        ("cre\u0300me", "005"),
        ("fusse", "003"),
        ("靴下", "003"),
        ("tee@home.de", "006"),
        (RTL_NAME, "007"),
    ],
)
def test_search_ignores_spacing_accents_and_word_order(page, query, expected_id):
    assert search(page, query).startswith("1 found: ")
    assert get_marked_ids(page) == [expected_id]


def test_search_reports_articles_that_have_no_point(page):
    assert search(page, "never").startswith("1 found: Never sold (036). 1 not on the map")
    assert search(page, "no such $^+| thing") == "0 found."
    sampled_ids = get_trace_ids(page)["dimmed"]
    unsampled_id = min({f"{number:03}" for number in range(10, 36)} - set(sampled_ids))
    assert f"({unsampled_id}). 1 outside the sample" in search(page, unsampled_id)
    dimmed, marker = page.locator(MAP).evaluate("map => map.data.slice(0, 2)")
    nearest = list(zip(dimmed["x"], dimmed["y"], strict=True)).index((*marker["x"], *marker["y"]))
    assert int(sampled_ids[nearest]) % 3 == int(unsampled_id) % 3, "the marker must lie in its own category"
    assert dimmed["hoverinfo"] == "skip"


def test_search_brings_its_match_into_view(page):
    page.locator(MAP).scroll_into_view_if_needed()
    box = page.locator(f"{MAP} .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 24, box["y"] + 52, steps=3)
    page.mouse.up()
    page.wait_for_function(f"() => document.querySelector('{MAP}').layout.xaxis.autorange === false")
    page.get_by_label("Find").evaluate("input => input.scrollIntoView({ block: 'end' })")
    search(page, "skull")
    page.wait_for_function(f"""() => {{
        const marker = [...document.querySelectorAll("{MAP} .point")].at(-1).getBoundingClientRect();
        const plot = document.querySelector("{MAP}").getBoundingClientRect();
        return marker.width >= 12 && marker.left >= plot.left && marker.right <= plot.right
            && marker.top >= plot.top && marker.bottom <= Math.min(plot.bottom, innerHeight);
    }}""")


def test_legend_works_by_keyboard(page):
    page.locator("#map .legend button").first.press("Enter")
    assert page.locator("#map .legend [aria-pressed=true]:focus").count() == 1
    assert len({int(id_) % 3 for id_ in get_marked_ids(page)}) == 1
    page.keyboard.press("Enter")
    assert len(get_marked_ids(page)) == SAMPLE_SIZE


def test_markup_in_hover_labels_stays_text(page):
    for index, name in enumerate(MARKUP_NAMES):
        search(page, f"{index:03}")
        page.locator(MAP).evaluate("""map => {
            const curveNumber = map.data.findLastIndex(trace => trace.x.length);
            Plotly.Fx.hover(map, [{ curveNumber, pointNumber: 0 }]);
        }""")
        page.locator(f"{MAP} .hovertext", has_text=name).wait_for()
    assert page.evaluate("window.ran") is None


def test_notebook_displays_gallery_and_map(full_build, open_page):
    figures = full_build.gallery(customers=EMAILS[:1]), full_build.map("<i>shade</i>", "pca")
    Path("notebook.html").write_text("<meta charset=utf-8>" + "".join(figure._repr_html_() for figure in figures))
    gallery_frame, map_frame = map(wait_until_drawn, open_page("notebook.html").main_frame.child_frames)
    assert gallery_frame.locator(".reason").count() == 12
    assert count_colours(map_frame) == 2
