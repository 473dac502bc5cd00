"""The HTML report, clicked through in Chromium. No test may leave a console message or a request behind."""

import base64
import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys

from harness.browser import Browser
from product import HEAPROOT, SAMPLE, result, run

HOSTILE = b"</script></template></title><img src=x onerror=alert(1)>&lt;\"'\\<!--\x1b[2J\xff\xe2\x80\xae"
HOSTILE_AS_SHOWN = "</script></template></title><img src=x onerror=alert(1)>&lt;\"'\\<!--\ufffd[2J\ufffd\ufffd"


@pytest.fixture(scope="module")
def chromium():
    with Browser() as started:
        yield started


@pytest.fixture
def browser(chromium):
    yield chromium
    assert (chromium.console(), chromium.requests()) == ([], [])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    assert run("diff", *SAMPLE, "-o", folder / "diff.html").returncode == 0
    (folder / "dominators.html").write_text(run("dominators", SAMPLE[1], "--format", "html").stdout)
    for name, extra in (("awkward", b""), ("hostile", HOSTILE)):
        page = subprocess.check_output([HEAPROOT.with_name("awkward_page"), extra], timeout=60)
        (folder / f"{name}.html").write_bytes(page)
    return folder


def cell(browser, name):
    return browser.one(f".cell[aria-label^='{name},']")


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, element):
    for _ in range(40):
        press(browser, Keys.TAB)
        if browser.switch_to.active_element == element:
            return
    pytest.fail("the Tab key does not reach the element")


def test_diff_shows_the_leaks_and_colours_what_grew(browser, pages):
    browser.show(pages / "diff.html")
    assert "Shop.PriceFeed.PriceChanged grew most" in browser.one("h1").text
    assert browser.texts(".items > li:first-child .lane li") == [
        "static PriceFeed.PriceChanged",
        "[handler]",
        "CartSession",
    ]
    whole, leak, cache = (
        cell(browser, name) for name in ("Live heap", "static PriceFeed.PriceChanged", "static Program.s_images")
    )
    assert "grew-4" in leak.get_attribute("class") and "same" in cache.get_attribute("class")
    diff = result("diff", *SAMPLE)
    share = diff["growth_roots"][0]["series"][-1] / diff["live_bytes_after"]
    assert leak.rect["width"] / whole.rect["width"] == pytest.approx(share, abs=0.005)

    browser.one(".tree [aria-pressed]").click()
    assert "static Program.s_images" not in browser.texts(".cell .label")
    share = diff["growth_roots"][0]["bytes_delta"] / diff["growth_bytes"]
    widths = [cell(browser, name).rect["width"] for name in ("static PriceFeed.PriceChanged", "Live heap")]
    assert widths[0] / widths[1] == pytest.approx(share, abs=0.005)
    figures = browser.texts(".chart .readout .key b")
    assert figures[:3] == ["28.0 MB", "15.8 MB", "12.2 MB"]
    assert (figures[3], len(figures)) == ("49.1 MB", 3 + len(diff["memory"]["parts"]))

    # The bars of the parts stand on each other, and are as high as the parts are large.
    bars = [bar.rect for bar in browser.all(".bars rect:last-child")]
    assert bars[2]["y"] + bars[2]["height"] == pytest.approx(bars[0]["y"], abs=1)
    parts = [part["bytes"] for part in diff["memory"]["parts"]]
    assert bars[0]["height"] / bars[2]["height"] == pytest.approx(parts[0] / parts[2], rel=0.02)


def test_icicle_zooms_by_mouse_and_finds_names(browser, pages):
    browser.show(pages / "dominators.html")
    whole = cell(browser, "Live heap").rect["width"]
    cell(browser, "QuoteService").click()
    assert browser.texts(".crumbs button") == ["Live heap", "static Shop.Program.s_quotes", "QuoteService"]
    assert cell(browser, "QuoteService").rect["width"] == whole
    ActionChains(browser).move_to_element(cell(browser, "QuoteService")).perform()
    assert "13.5 MB, 27% of all" in browser.one(".tree .readout").text
    browser.one(".crumbs button").click()
    assert browser.texts(".crumbs button") == ["Live heap"]

    browser.one(".tree > .tools input").send_keys("cartSESSION")
    assert browser.texts(".cell.match .label") == ["_target: 22,000 x CartSession"]
    assert "15.7 MB (32%)" in browser.one(".tree > .tools output").text


def test_icicle_works_by_keyboard_alone(browser, pages):
    browser.show(pages / "awkward.html")
    tab_to(browser, browser.one(".tree .view"))
    press(browser, Keys.DOWN, Keys.RIGHT)
    assert browser.one(".tree .readout").text.startswith("Worker.Run 3,000, 30% of all")
    press(browser, Keys.LEFT, *[Keys.DOWN] * 50, Keys.ENTER)
    assert browser.texts(".crumbs button")[:6] == ["All", "… 47 more", "Frame47", "Frame48", "Frame49", "Frame50"]
    press(browser, Keys.ESCAPE)
    assert browser.one(".cell").text.startswith("Frame49")
    press(browser, Keys.HOME)
    assert browser.one(".crumbs").text == "All"

    # Matches beneath one another count once, and one that is too narrow to see is zoomed in on.
    search = browser.one(".tree > .tools input")
    search.send_keys("frame")
    assert browser.one(".tree > .tools output").text == "60 found: 6,000 (60%)"
    search.send_keys(Keys.BACKSPACE * 5, "leaf2999", Keys.ENTER)
    assert browser.one(".crumbs").text.split() == ["All", "Worker.Run", "Leaf2999"]


def test_parts_too_narrow_to_draw_can_be_reached(browser, pages):
    browser.show(pages / "awkward.html")
    widths = [bundle.rect["width"] for bundle in browser.all(".cell.rest")]
    assert sum(widths) == pytest.approx(cell(browser, "Worker.Run").rect["width"], abs=1)
    browser.one(".cell.rest").click()
    browser.one(".cell.rest[aria-level='2']").click()
    assert cell(browser, "Leaf0").rect["width"] >= 4


def test_chart_reads_zooms_and_hides_lines(browser, pages):
    def dots():
        return browser.one(".chart .series-0 .dots").get_attribute("d").count("M")

    def heights():
        return browser.one(".chart").find_elements("css selector", "text.y")[-1].text

    browser.show(pages / "awkward.html")
    assert dots() == 50_000
    view = browser.one(".chart .view")
    view.send_keys(Keys.HOME, Keys.RIGHT, Keys.RIGHT)
    assert browser.one(".chart .readout").text == "Time 0.02 s Gen 0 3.746 ms Gen 2 40 ms at 100 s"
    press(browser, "+")
    assert dots() == 25_000
    press(browser, Keys.ESCAPE)
    ActionChains(browser).move_to_element(view).click_and_hold().move_by_offset(100, 0).release().perform()
    assert 4000 < dots() < 5500
    browser.one(".chart .tools button:last-child").click()
    assert (dots(), heights()) == (50_000, "100 ms")
    browser.one(".chart .tools .series-1").click()
    assert heights() == "7 ms"


@pytest.mark.parametrize(
    ("column", "order"),
    [
        ("Name", "a b9 b10 c d"),
        ("Size", "a b10 d b9 c"),
        ("Count", "b9 a b10 d c"),
        ("Share", "a b10 d b9 c"),
        ("Time", "a b10 b9 d c"),
        ("Change", "a b9 d b10 c"),
    ],
)
def test_tables_sort_by_value(browser, pages, column, order):
    def names():
        return browser.texts("main > .table td.name")

    browser.show(pages / "awkward.html")
    first = names()
    title = browser.all("main > .table th button")[browser.texts("main > .table th").index(column)]
    title.click()
    expected = order.split()
    assert names() == expected
    press(browser, Keys.ENTER)
    assert names() == (expected[::-1] if column == "Name" else [*expected[-2::-1], "c"])
    press(browser, Keys.ENTER)
    assert names() == first


def test_tables_filter(browser, pages):
    browser.show(pages / "dominators.html")
    browser.one("main > .table input").send_keys("x string")
    fields = ["Customer", "_id", "Terms", "Recipient", "Reference"]
    assert browser.texts("main > .table td.name") == [f"{field}: 22,000 x String" for field in fields]
    assert browser.one("main > .table output").text == "5 of 21 rows"


def test_verdict_and_partial_answer_come_first_and_holders_converge(browser, pages):
    browser.show(pages / "awkward.html")
    assert browser.one("h1").text == "Leak Partial answer An event holds 16.0 MB."
    assert "The file ends early." in browser.one("main > :first-child").text
    assert [item.get_attribute("class") for item in browser.all(".items > li")] == ["bad", "unsure", "calm"]
    target, lanes = browser.one(".target"), browser.all(".converging .lane")
    assert (target.text, len(lanes)) == ("Session", 3)
    for lane in lanes:
        assert lane.rect["x"] + lane.rect["width"] == pytest.approx(target.rect["x"], abs=1)


def test_gate_leads_with_its_verdict(browser, dumps):
    assert run("check", *SAMPLE, "--max-growth", "1MB", "--also", dumps / "check.html").returncode == 1
    browser.show(dumps / "check.html")
    assert (browser.title, browser.texts(".bad .verdict")) == (
        "heaproot check: Leak - shop-before.core.zst, shop-after.core.zst",
        ["Leak"],
    )
    assert browser.texts("td .bad") == ["leak"]


def test_readable_without_scripts(browser, pages):
    browser.show(pages / "diff.html", scripts=False)
    shown = browser.one("body").text
    assert not browser.all(".cell, input, button")
    assert "17.4 MB 35% +15.8 MB" in shown and "Shop.QuoteService._byRequest 2 0 B 12.2 MB" in shown
    assert "[handler]" in shown and '"nodes"' not in shown


def test_light_and_dark_and_narrow(browser, pages):
    for scheme, paper in (("light", "rgba(246, 247, 249, 1)"), ("dark", "rgba(17, 20, 24, 1)")):
        browser.show(pages / "awkward.html", scheme=scheme)
        assert browser.one("body").value_of_css_property("background-color") == paper
    browser.set_window_size(500, 900)
    browser.show(pages / "hostile.html")
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    browser.set_window_size(1280, 1000)


def test_hostile_text_stays_text(browser, pages):
    def tags():
        return browser.execute_script(
            "return [...document.querySelectorAll(':not(.view *)')].map((element) => element.tagName)"
        )

    assert "\x1b" not in (pages / "hostile.html").read_text(encoding="utf-8")
    browser.show(pages / "awkward.html")
    harmless = tags()
    browser.show(pages / "hostile.html")
    assert tags() == harmless and not browser.all("img")
    places = "h1 span, .verdict, .warnings code, .head strong, .target, .other code, main > p, th, td, .hints pre"
    for selector in [*places.split(", "), "figcaption", ".cell .label", ".crumbs", ".tools .key", "text.title"]:
        assert browser.texts(selector)[0].endswith(HOSTILE_AS_SHOWN), selector


def test_hostile_name_in_a_dump(browser, dumps):
    core = subprocess.check_output(["zstd", "-dc", "--long=31", SAMPLE[1]], timeout=60)
    (dumps / "odd.core").write_bytes(core.replace(b"s_quotes\0", b"x<img>\x1b\xff\0"))
    assert run("dominators", dumps / "odd.core", "-o", dumps / "odd.html").returncode == 0
    browser.show(dumps / "odd.html")
    for selector in ("td.name", ".cell .label"):
        assert "static Shop.Program.x<img>\ufffd\ufffd" in browser.texts(selector)
    assert not browser.all("img")


def test_policy_stops_markup_that_did_get_in(browser, pages, dumps):
    planted = "<script>document.title = 'ran'</script><img src='planted.png'>"
    (dumps / "open.html").write_text(planted)
    browser.show(dumps / "open.html")
    assert (browser.title, browser.requests()) == ("ran", [(dumps / "planted.png").as_uri()])
    browser.console()

    (dumps / "planted.html").write_text((pages / "diff.html").read_text().replace("<main>", "<main>" + planted))
    browser.show(dumps / "planted.html")
    assert browser.title.startswith("heaproot diff")
    assert ["Content Security Policy" in message for message in browser.console()] == [True, True]
    browser.requests()


def test_page_keeps_the_licences(pages):
    page = (pages / "diff.html").read_text()
    assert "Mike Bostock" in page and "Redistribution and use" in page and "Permission to use, copy" in page


def search_icicle(browser, text):
    box = browser.one(".tree input")
    box.clear()
    box.send_keys(text)
    return browser.one(".tree output").text


def test_a_match_too_small_to_draw_marks_its_cell_and_next_leads_to_it(browser, pages):
    browser.show(pages / "dominators.html")
    assert search_icicle(browser, "System.OutOfMemoryException").startswith("1 found")
    assert not browser.all(".cell.match") and len(browser.all(".cell.hides-match:not(.dim)")) == 1
    browser.one(".tree .tools button").click()
    assert "OutOfMemoryException" in browser.one(".cell.match[aria-selected]").get_attribute("aria-label")


def test_a_field_is_found_as_its_heading_spells_it(browser, pages):
    browser.show(pages / "diff.html")
    for name in browser.texts("ol.items .head strong"):
        assert search_icicle(browser, name).startswith("1 found"), name


def test_what_was_cut_is_marked_and_said_to_be_unsearched(browser, pages):
    assert run("dominators", SAMPLE[1], "--depth", 2, "-o", pages / "shallow.html").returncode == 0
    browser.show(pages / "shallow.html")
    assert search_icicle(browser, "CartSession").startswith("0 found")
    assert "were not searched" in browser.one(".unsearched").text
    ActionChains(browser).move_to_element(browser.one(".cell.more")).perform()
    assert "More lies beneath" in browser.one(".tree .readout").text


def test_the_readout_stays_in_the_window_and_every_crumb_can_be_reached(browser, pages):
    browser.show(pages / "dominators.html")
    size = browser.get_window_size()
    browser.set_window_size(1280, 420)
    tab_to(browser, browser.one(".tree .tools input"))
    browser.one(".tree .view").send_keys(Keys.DOWN)
    in_view = "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight + 1"
    assert browser.execute_script(in_view, browser.one(".tree .readout"))
    browser.set_window_size(**size)
    search_icicle(browser, "Terms")
    press(browser, Keys.ENTER)
    browser.one(".tree .view").send_keys(Keys.ENTER)
    shown = browser.texts(".crumbs button")
    assert shown[1].endswith(" more")
    browser.all(".crumbs button")[1].click()
    assert len(browser.texts(".crumbs button")) == len(shown) - 1 + int(shown[1].split()[1])


def test_on_paper_no_column_is_cut_and_each_page_has_the_titles(browser, pages):
    columns = ", ".join(f"name AS column{number}" for number in range(6))
    sql = f"SELECT {columns}, 'lastcell' AS finaltitle FROM types LIMIT 90"
    assert run("query", SAMPLE[1], sql, "-o", pages / "wide.html").returncode == 0
    browser.show(pages / "wide.html")
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    sheets = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode().replace("\n", "").split("\f")
    with_rows = [sheet for sheet in sheets if "lastcell" in sheet]
    assert len(with_rows) > 1 and all("finaltitle" in sheet for sheet in with_rows)
    assert sum(sheet.count("lastcell") for sheet in sheets) == 90 + 1


def test_a_report_says_what_it_is_about(browser, pages):
    assert run("query", SAMPLE[1], "SELECT 1 AS one", "-o", pages / "one.html").returncode == 0
    browser.show(pages / "one.html")
    about = dict(zip(browser.texts(".about dt"), browser.texts(".about dd"), strict=True))
    assert about["Input"].startswith(f"{SAMPLE[1]}, written 20") and about["SQL"] == "SELECT 1 AS one"
    assert about["Process"].startswith("Shop, id ") and about["Made"].endswith(" UTC")
    assert browser.title == "heaproot query - shop-after.core.zst"


def test_sums_stay_last_and_cards_are_in_words(browser, pages):
    assert run("triage", SAMPLE[1], "-o", pages / "triage.html").returncode == 0
    browser.show(pages / "triage.html")
    for _ in range(2):
        browser.one("th.number button").click()
        assert browser.one("table").find_elements("css selector", "tbody td:first-child")[-1].text == "all"
    card = browser.one(".items > li")
    finding = result("triage", SAMPLE[1])["findings"][0]
    assert browser.one(".finding").text == finding["message"] and browser.one(".fix").text.endswith(finding["advice"])
    assert "Leak suspect" in card.text and "leak_suspect" not in card.text


def test_the_gates_chart_has_its_budget(browser, pages):
    assert run("check", SAMPLE[0], *SAMPLE, "--max-growth", "5MB", "-o", pages / "gate.html").returncode == 1
    browser.show(pages / "gate.html")
    assert browser.all(".line.limit") and "Budget (max_growth) 5.0 MB" in browser.texts(".readout .key")
