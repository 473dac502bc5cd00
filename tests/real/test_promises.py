"""Programs written against a release keep working, and what users stored with it still opens. See promises/."""

import codecs
import functools
import json
import sys
import tomllib

import pytest

import harness
from golden import Inputs
from harness import corpus_series
from harness.findings import blamed, check, collect
from product import Dumps, envelope, result, run, warning_codes
from promises import RELEASES, SECTIONS, broken_promises
from promises.facts import json_facts

RECORDS = {path.parent.name: json.loads(path.read_text()) for path in sorted(RELEASES.glob("*/record.json"))}
# 2,000 sessions and 2,000 quotes.
SHOP = harness.REPO / "fixtures/dumps/shop-v2.hrsnap"


@pytest.fixture(scope="module")
def inputs():
    with Dumps() as folder:
        yield Inputs(folder)


@pytest.fixture(scope="module")
def observe(inputs):
    return functools.cache(lambda section: SECTIONS[section](inputs))


# Codes that a recorded input showed only through a result that has since been corrected.
CORRECTED = {
    # A static holds the same objects, and now gets them. test_leaks.py has a leak with this code.
    "triage with a trace: result.holders[].shape = thread_static",
    # That was what tracing itself allocates, which is now a look-alike. Plain "diff" has a root with this code.
    "diff with a trace: result.growth_roots[].shape = dictionary",
}


@pytest.mark.parametrize(("release", "section"), [(name, section) for name in RECORDS for section in RECORDS[name]])
def test_recorded_interface_remains(release, section, observe):
    promised = {name: values for name, values in RECORDS[release][section].items() if name not in CORRECTED}
    assert broken_promises(promised, observe(section)) == []


def test_first_release_is_recorded():
    assert RECORDS["d18b358"]["flags"]["heaproot check --budget"] == ["takes a value"]


@pytest.mark.parametrize(
    ("later", "is_kept"),
    [
        ({"rows": [{"size": 1, "code": "a", "note": None, "new": 1}], "more": True}, True),
        ({"rows": [{"size": 1, "code": "a", "note": "filled in"}, {"size": 1, "code": "b"}]}, True),
        ({"rows": [{"code": "a", "note": None}]}, False),
        ({"rows": [{"size": 1, "code": "a"}]}, False),
        ({"rows": [{"size": 1, "code": "b", "note": None}]}, False),
        ({"rows": [{"size": 1.0, "code": "a", "note": None}]}, False),
        ({"rows": [{"size": 1, "code": "a", "note": None}, {"size": None}]}, False),
        ({"rows": {"size": 1, "code": "a", "note": None}}, False),
    ],
)
def test_only_additions_keep_a_promise(later, is_kept):
    released = json_facts("reply", {"rows": [{"size": 1, "code": "a", "note": None}]})
    assert (broken_promises(released, json_facts("reply", later)) == []) == is_kept


# What the copies of the first HeapCheckpoint.cs in users' projects do.
CHECKPOINTS = """
import os, sys, time
request = f"{os.environ['HEAPROOT_CHECKPOINTS']}/{sys.argv[1]}-0123abcd.request"
for _ in range(2):
    with open(request + ".part", "w") as file:
        file.write("Orders")
    os.rename(request + ".part", request)
    while os.path.exists(request):
        time.sleep(0.01)
"""


def test_released_checkpoint_protocol_is_served(dumps):
    with harness.start("Leaks", "event", "fixed") as app:
        limits = ["--snapshots", dumps, "--timeout", "1m", "--max-growth", "1MB"]
        done = run("soak", "--format", "json", *limits, "--", sys.executable, "-c", CHECKPOINTS, app.pid)
    answer = json.loads(done.stdout)["result"]
    assert answer["verdict"] == "pass"
    assert [(series["name"], len(series["inputs"])) for series in answer["series"]] == [("Orders", 2)]


@pytest.mark.parametrize("release", RECORDS)
@pytest.mark.parametrize("whole_reply", [True, False])
def test_stored_layout_reads_a_dump(release, whole_reply, inputs, dumps):
    path = RELEASES / release / "layout.json"
    stored = json.loads(path.read_text())["result"]["layout"]
    if not whole_reply:
        path = dumps / "table.json"
        path.write_text(f"// The table alone.\n{json.dumps(stored)}")
    dump = inputs.find("before.core")
    shown = result("layout", "show", dump, "--layout", path)
    assert shown["source"] == "file" and stored.items() <= shown["layout"].items()
    assert {row["result"] for row in shown["checks"]} == {"passed"}
    assert result("types", dump, "--layout", path) == result("types", dump)


def test_layout_may_list_only_what_differs_from_its_base(inputs, dumps):
    (dumps / "table.json").write_text('{"base": "linux-x64-10", "thread.os_id": 8}')
    answer = envelope("layout", "show", inputs.find("before.core"), "--layout", dumps / "table.json")
    assert answer["result"]["layout"]["thread.os_id"] == 8 and "layout_mismatch" in warning_codes(answer)


@pytest.mark.parametrize("release", RECORDS)
@pytest.mark.parametrize("program", ["leaks", "zoo"])
def test_drafted_budget_still_admits_its_run(release, program):
    folder = RELEASES / release
    series = sorted(folder.glob("leaks-*.hrsnap")) if program == "leaks" else [SHOP, folder / "zoo.hrsnap"]
    budget = folder / f"{program}-budget.toml"
    answer = result("check", *series, "--budget", budget)
    assert answer["verdict"] == "pass"
    written = tomllib.loads(budget.read_text())["allow"]
    assert [(row["path"], row["used"]) for row in answer["allowances"]] == [(row["path"], True) for row in written]


def assert_admits(budget_name: str, snapshots: list) -> None:
    """The first allowance of each of these drafts is that of the leak, under a path that reports do not show."""
    assert check(snapshots)["verdict"] == "leak"
    answer = check(snapshots, "--budget", RELEASES / "d18b358" / f"{budget_name}-budget.toml")
    assert answer["verdict"] == "pass", blamed(answer)
    assert answer["allowances"][0]["used"]


def test_budget_drafted_through_a_containers_disposables_admits_its_cache(dumps):
    snapshots = []
    with harness.start("Owners", "cache-in-container") as app:
        app.round()
        for number in range(3):
            app.round()
            snapshots.append(collect(app, dumps / f"{number}.hrsnap"))
    assert_admits("cache-in-container", snapshots)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("app", "leak"),
    [
        *(("Storefront", leak) for leak in ["memory-cache", "ef-change-tracker", "linked-token", "http-client-names"]),
        ("Chat", "hub-groups"),
        ("Notes", "collection-changed"),
        ("Script", "script-variable"),
    ],
)
def test_budget_drafted_for_a_real_service_admits_its_leak(app, leak, dumps):
    corpus_series.record(dumps, app, leak, ("idle",))
    assert_admits(f"{app.lower()}-{leak}", corpus_series.series(dumps, app, leak, "idle"))


def judge(folder, content: bytes, status: int = 0) -> dict:
    (folder / "budget.toml").write_bytes(content)
    return envelope("check", SHOP, SHOP, "--budget", folder / "budget.toml", status=status)["result"]


def limits_of(answer: dict) -> list[tuple]:
    return [(row["line"], row["rule"], row["subject"], row["budget"]) for row in answer["checks"]]


EVERY_KEY = """\
max_growth = "1 KB"
max_growth_per_round = "2 KB"
max_root_growth = "3 KB"
max_sustained_growth = "4 KB"
no_live = ["Shop.CartSession"]
[[root]]
path = "QuoteService._byRequest"
max_growth = "5 KB"
max_growth_per_round = "6 KB"
[[type]]
name = "Shop.Quote"
max_growth = "7 KB"
max_growth_per_round = "8 KB"
max_instances = 9000
[[namespace]]
name = "Shop"
max_growth = "10 KB"
max_growth_per_round = "11 KB"
max_instances = 12000
[[allow]]
path = "ImageCache._images"
reason = "Bounded"
max_growth = "13 KB"
max_growth_per_round = "14 KB"
"""


def test_every_budget_key_is_read(dumps):
    assert limits_of(judge(dumps, EVERY_KEY.encode(), status=1)) == [
        (1, "max_growth", None, 1000),
        (2, "max_growth_per_round", None, 2000),
        (3, "max_root_growth", None, 3000),
        (4, "max_sustained_growth", None, 64 * 4000),  # Two inputs show no trend.
        (5, "no_live", "Shop.CartSession", 0),
        (8, "root.max_growth", "QuoteService._byRequest", 5000),
        (9, "root.max_growth_per_round", "QuoteService._byRequest", 6000),
        (12, "type.max_growth", "Shop.Quote", 7000),
        (13, "type.max_growth_per_round", "Shop.Quote", 8000),
        (14, "type.max_instances", "Shop.Quote", 9000),
        (17, "namespace.max_growth", "Shop", 10_000),
        (18, "namespace.max_growth_per_round", "Shop", 11_000),
        (19, "namespace.max_instances", "Shop", 12_000),
        (20, "allow.max_growth", "ImageCache._images", 13_000),
        (20, "allow.max_growth_per_round", "ImageCache._images", 14_000),
    ]


# The mark at the start of the file, and the codec.
ENCODINGS = {
    "utf-8": (b"", "utf-8"),
    "utf-8-bom": (codecs.BOM_UTF8, "utf-8"),
    "utf-16-le": (b"", "utf-16-le"),
    "utf-16-le-bom": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "utf-16-be": (b"", "utf-16-be"),
    "utf-16-be-bom": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "windows-1252": (b"", "cp1252"),
}
# With every character in which Windows-1252 differs from Latin-1.
WESTERN_REASON = "Größe für José: €‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_budget_opens_however_it_was_saved(encoding, line_end, dumps):
    mark, codec = ENCODINGS[encoding]
    reason = WESTERN_REASON if codec == "cp1252" else f"{WESTERN_REASON} 日本語 😀"
    lines = [
        "# Café",
        "max_growth\N{NO-BREAK SPACE}= 1.5\N{NO-BREAK SPACE}MB",
        'no_live = ["CartSession"]',
        "[[allow]]",
        'path = "PriceFeed.PriceChanged"',
        f'reason = "{reason}"',
    ]
    answer = judge(dumps, mark + line_end.join(lines).encode(codec))
    assert limits_of(answer) == [(2, "max_growth", None, 1_500_000), (3, "no_live", "CartSession", 0)]
    assert [(row["line"], row["reason"], row["used"]) for row in answer["allowances"]] == [(4, reason, True)]


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"max_growth = 10 MB", 10_000_000),
        (b"max_growth=10MB# a comment", 10_000_000),
        (b"\tmax_growth = 1.5g \t# a comment", 1_500_000_000),
        (b"max_growth = 2 MiB", 2 << 20),
        (b"max_growth = 1_000 kb", 1_000_000),
        (b"max_growth = 512", 512),
        (b"max_growth = 1_024", 1024),
        (b"max_growth = '512'", 512),
        (b"[[type]]\nname = 'Quote'\nmax_instances = 50,000", 50_000),
        (b"[[type]]\nname = 'Quote'\nmax_instances = '50 000'", 50_000),
        (b"[type]\nname = 'Quote'\nmax_growth = 3 KB", 3000),
        (b"type = [{name = 'Quote', max_growth = '3 KB'}]", 3000),
        (b"no_live = 'System.IO.FileStream'", 0),
        (b"# Two files, joined.\n\xef\xbb\xbfmax_growth = 7 KB", 7000),
        (b"# Windows-1252 has no character \x81.\nmax_growth = 7 KB", 7000),
        ("# A pasted \u202a mark.\nmax_growth = 7 KB".encode(), 7000),
    ],
)
def test_budget_keeps_its_loose_spellings(content, limit, dumps):
    assert [row["budget"] for row in judge(dumps, content)["checks"]] == [limit]
