"""The explorer: investigations of a real service, clicked through in Chromium and Firefox, and who may ask it."""

import html
import json
import re
import shlex
import time
from pathlib import Path

import pytest
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

import harness
from exploring import explore
from harness import corpus
from harness.browser import Browser, Firefox
from product import SAMPLE, Dumps, error, result, run

HOSTILE = "</a><img src=x onerror=alert(1)>\"'&"


@pytest.fixture(scope="module", params=[Browser, Firefox], ids=["chromium", "firefox"])
def any_browser(request):
    with request.param() as started:
        yield started


@pytest.fixture
def browser(any_browser):
    yield any_browser
    if isinstance(any_browser, Browser):
        assert [line for line in any_browser.console() if "status of 400" not in line] + any_browser.requests() == []


@pytest.fixture(scope="module")
def service():
    with Dumps() as folder:
        with corpus.start("Storefront", "memory-cache") as app:
            dumps = []
            for name in ("before", "after"):
                app.round(corpus.WARM_UP_ROUNDS)
                dumps.append(app.dump(folder / f"{name}.core"))
        with explore(*dumps, "--show-values") as explorer:
            yield explorer


@pytest.fixture(scope="module")
def contents():
    with Dumps() as folder, harness.start("Contents") as app:
        yield app.dump(folder / "contents.core")


def settle(browser, done=lambda page: not page.all(".working")):
    for _ in range(600):
        try:
            if browser.execute_script("return !window.isLeft && document.readyState == 'complete'") and done(browser):
                return
        except WebDriverException:
            pass  # The page has just loaded itself again.
        time.sleep(0.05)
    pytest.fail("the page does not settle")


def leave(browser, act):
    browser.execute_script("window.isLeft = true")
    act()
    settle(browser)
    browser.execute_script("addEventListener('pagehide', () => (window.isLeft = false))")


def follow(browser, text, within="body"):
    leave(browser, browser.one(within).find_element(By.LINK_TEXT, text).click)


def visit(browser, url):
    leave(browser, lambda: browser.get(url))


def heading(browser):
    return browser.one("h1").text


def assert_its_command_agrees(browser):
    words = shlex.split(browser.one(".command-line pre").text)
    summary = json.loads(run(*words[1:], "--format", "json").stdout)["summary"]
    assert heading(browser).endswith(summary.replace(" -> ", " → "))


def test_from_the_finding_to_its_keys_and_back(browser, service):
    visit(browser, service.url)
    assert "QuoteCache._cache grew most" in heading(browser)
    assert_its_command_agrees(browser)
    follow(browser, "Items", ".items > li")
    assert heading(browser).startswith("MemoryCache at 0x") and len(browser.all("tbody tr:not(.sum)")) == 50
    first_page = browser.texts("tbody td.name")
    follow(browser, "Next", ".pager")
    assert browser.one(".pager b").text.startswith("51 to 100 of ") and browser.texts("tbody td.name") != first_page
    assert_its_command_agrees(browser)
    follow(browser, "By the keys' prefixes")
    members = browser.texts("tbody td.number")[0]
    leave(browser, browser.one("tbody a").click)
    assert f"; {members} where prefix(key) = " in heading(browser)

    leave(browser, browser.one("tbody td.short a").click)
    assert "Referred to by" in browser.texts("th")
    follow(browser, "Paths", "main > .jumps")
    assert any("MemoryCache" in step for step in browser.texts(".step")) and browser.all(".lanes path")
    assert len(browser.all(".step.end")) == 1
    assert_its_command_agrees(browser)
    there = heading(browser)
    leave(browser, browser.refresh)
    assert heading(browser) == there
    for _ in range(4):
        leave(browser, browser.back)
    assert browser.one(".pager b").text.startswith("51 to 100 of ")


def test_instances_are_narrowed_and_the_fix_is_tried(browser, service):
    visit(browser, service.url)
    frees = float(re.search(r"frees ([\d.]+) MB", browser.one(".items > li").text)[1])
    follow(browser, "Instances", ".items > li")
    assert "held by" in heading(browser) and "with all that only they keep alive" in heading(browser)
    assert any("MemoryCache" in step for step in browser.texts(".step"))
    leave(browser, lambda: browser.one("[name=group-by]").send_keys("generation", Keys.ENTER))
    assert set(browser.texts("tbody a")) & {"gen0", "gen1", "gen2"}
    assert_its_command_agrees(browser)
    leave(browser, lambda: browser.one("[name=where]").send_keys("nonesuch = 1", Keys.ENTER))
    assert "field 'nonesuch'; the nearest is" in heading(browser)
    assert browser.one("[name=where]").get_attribute("value") == "nonesuch = 1"

    visit(browser, service.url)
    follow(browser, "What if it were cleared?", ".items > li")
    assert float(re.search(r"([\d.]+) MB would be freed", heading(browser))[1]) == pytest.approx(frees, abs=0.15)


def test_by_keyboard_from_a_search_and_from_a_cell(browser, service):
    visit(browser, service.url)
    leave(browser, ActionChains(browser).send_keys("/", "quotecache", Keys.ENTER).perform)
    assert heading(browser).startswith("'quotecache' is in ")
    leave(browser, lambda: browser.one("tbody a").send_keys(Keys.ENTER))
    assert "QuoteCache" in heading(browser)

    follow(browser, "What retains what", ".bar")
    browser.one(".tree .view").send_keys(Keys.DOWN, Keys.DOWN)
    ActionChains(browser).send_keys(Keys.TAB).perform()
    assert browser.switch_to.active_element.text == "Fields and referrers"
    leave(browser, ActionChains(browser).send_keys(Keys.ENTER).perform)
    assert " that retains " in heading(browser)


def test_from_a_thread_and_into_the_earlier_dump(browser, service):
    visit(browser, service.link(view="threads"))
    leave(browser, browser.one(".items .jumps a").click)
    assert " on the stack of thread " in heading(browser)
    follow(browser, "Types", ".bar")
    later = heading(browser)
    follow(browser, "before.core", ".bar")
    assert heading(browser) != later and "before.core" in browser.one(".command-line").text
    assert_its_command_agrees(browser)


def test_hostile_text_stays_text(browser, contents):
    with explore(contents, "--show-values") as explorer:
        visit(browser, explorer.link(view="objects", type="Order", group_by="Customer.Name"))
        follow(browser, json.dumps(HOSTILE))
        assert heading(browser).startswith("34 live objects") and not browser.all("img")
        assert browser.one("[name=where]").get_attribute("value") == f"Customer.Name = {json.dumps(HOSTILE)}"
        assert_its_command_agrees(browser)
        for arguments in ({"view": "search", "text": HOSTILE}, {"view": HOSTILE}, {"view": "types", HOSTILE: HOSTILE}):
            visit(browser, explorer.link(**arguments))
            assert HOSTILE in heading(browser) and not browser.all("img")


def test_long_work_shows_its_progress_and_can_be_cancelled(browser, dumps):
    with harness.start("BenchHeap", "interleaved", 100_000) as app, explore(f"pid:{app.pid}") as explorer:
        app.round()
        # It reads the heap again, and assigns each object to an owner.
        browser.get(explorer.link(view="dominators", without="Customer.Orders"))
        settle(browser, lambda page: page.one(".working output").text != "Working")
        browser.one(".working button").click()
        settle(browser, lambda page: "Cancelled" in page.one(".working").text)
        leave(browser, browser.one(".working button").click)
        assert "Customer.Orders" in browser.one("main").text and "live objects" in heading(browser)


def test_every_link_leads_to_an_answer(service):
    pending, seen, views = [service.path()], set(), {}
    while pending and len(seen) < 150:
        path = pending.pop(0)
        kind = (re.search(r"view=(\w+)|$", path)[1], *sorted(re.findall(r"[?&]([\w-]+)=", path)))
        if path in seen or views.setdefault(kind, 0) >= (1 if "without" in kind else 5):
            continue
        seen.add(path)
        views[kind] += 1
        status, page = service.whole_page(path)
        assert status == 200, (path, re.search("<h1>.*</h1>", page)[0])
        pending += map(html.unescape, re.findall(r'href="([^"]+)"', page))
    assert {kind[0] for kind in views} >= {"triage", "types", "objects", "items", "object", "paths", "dominators"}


def test_the_tree_opens_below_any_depth(dumps):
    """Delegates and closures alternate here, so that no chain is folded."""
    with harness.start("BenchHeap", "deep", 300) as app:
        dump = app.dump(dumps / "deep.core")
    with explore(dump) as explorer:
        path, clicks = explorer.path(view="dominators"), 0
        while "Byte[]" not in (page := explorer.whole_page(path)[1]).partition("<figure")[0]:
            path, clicks = html.unescape(re.findall(r'href="([^"]+)">Open<', page)[10]), clicks + 1
    assert clicks >= 600 // 12 - 1


def test_only_the_token_the_host_and_its_own_pages_are_let_in():
    with explore(*SAMPLE) as explorer, explore(SAMPLE[0]) as other:
        path, own = explorer.path(view="types"), f"127.0.0.1:{explorer.port}"
        assert len(explorer.token) == 32 and explorer.token != other.token
        for allowed in ({}, {"Origin": f"http://{own}"}, {"Host": "localhost:9000"}):
            assert explorer.request(path, **allowed)[0] == 200
        refused = [
            explorer.request(wrong)
            for wrong in ("/", "/?token=", other.path(), path.replace(explorer.token, explorer.token[:-1]), "/progress")
        ]
        for host in ("example.org", f"localhost.example.org:{explorer.port}", "127.0.0.1.example.org", ""):
            refused.append(explorer.request(path, Host=host))
        for origin in ("null", "http://example.org", f"http://127.0.0.1:{other.port}"):
            refused += [
                explorer.request(path, Origin=origin),
                explorer.request("/cancel" + path[1:], "POST", Origin=origin),
            ]
        assert {status for status, _ in refused} == {403} and not any(
            "Shop" in page or explorer.token in page for _, page in refused
        )
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        assert [row[1][:8] for row in sockets if row[1].endswith(f":{explorer.port:04X}") and row[3] == "0A"] == [
            "0100007F"
        ]


def test_it_changes_nothing_and_shows_no_value_unasked(dumps):
    with explore(SAMPLE[1]) as explorer:
        for arguments in (
            {"view": "convert"},
            {"view": "types", "output": dumps / "x"},
            {"view": "types", "input": SAMPLE[0]},
            {"view": "triage", "trace": SAMPLE[0]},
            {"view": "objects", "show_values": 1},
            {"view": "objects", "type": "Quote", "where": "Reference = Q-000001"},
        ):
            assert explorer.whole_page(explorer.path(**arguments))[0] == 400, arguments
        assert {explorer.request(explorer.path(), method)[0] for method in ("POST", "PUT", "DELETE")} == {405}
        for arguments in (
            {"view": "items", "address": "QuoteService._byRequest"},
            {"view": "objects", "type": "string"},
            {"view": "search", "text": "example"},
        ):
            status, page = explorer.whole_page(explorer.path(**arguments))
            assert status == 200 and "visitor0" not in page
        assert "another program may have that port" in error("explore", SAMPLE[1], "--port", explorer.port)["message"]
    assert list(dumps.iterdir()) == []


def test_a_bad_input_ends_it_at_once_and_a_snapshot_opens(dumps):
    assert error("explore", dumps / "missing.core")["code"] == "not_found"
    snapshot = result("convert", SAMPLE[1], "-o", dumps / "shop.hrsnap")["output"]
    with explore(snapshot, "--show-values") as explorer:
        status, page = explorer.whole_page(explorer.path(view="items", address="QuoteService._byRequest"))
        assert status == 200 and "has 22,000 items" in page and "holds no values" in page
