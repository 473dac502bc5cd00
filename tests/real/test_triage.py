"""`triage` on planted cases, their healthy twins, real programs and crashes."""

import json

import pytest

import harness
from product import SAMPLE, envelope, result, run

# The case, and its finding's code, subject and count.
CASES = {
    "suspect": ("leak_suspect", "Ailments.Holders.s_orders", 30_000),
    "strings": ("duplicate_strings", "Ailments.Holders.s_countries", pytest.approx(40_000, abs=300)),
    "sparse": ("sparse_collections", "Ailments.Holders.s_batches", 1000),
    "oversized": ("oversized_arrays", "Ailments.Holders.s_upload", 1),
    "events": ("many_subscribers", "Ailments.Holders.Changed", 2000),
    "disposed": ("disposed_objects", "Ailments.Connection", 700),
    "exceptions": ("exceptions", "System.InvalidOperationException", 300),
    "timers": ("many_timers", "timer queue", 3000),
    "async": ("stuck_async", "Ailments.Waiting.FetchAsync", 800),
    "load-contexts": ("load_contexts", "Ailments.Outside.s_renderers", 3),
    "native": ("native_memory", "native memory", 0),
    "fragmentation": ("fragmentation", "free space", 0),
    "pinning": ("pinning", "pinned handles", pytest.approx(2000, abs=2)),
    "garbage": ("uncollected_garbage", "garbage", 0),
    "finalizer": ("finalizer_backlog", "finalization queue", pytest.approx(5000, abs=20)),
}
RUNTIMES = [10, *(pytest.param(major, marks=pytest.mark.slow) for major in (6, 7, 8, 9))]


def dump_of(folder, *args, **options):
    with harness.start("Ailments", *args, **options) as app:
        return app.dump(folder / "ailments.core")


def alarms(triage):
    return [finding for finding in triage["findings"] if finding["severity"] != "info"]


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("case", CASES)
def test_each_inspection_finds_its_case(case, runtime, dumps):
    triage = result("triage", dump_of(dumps, "sick", case, runtime=runtime))
    found = [(finding["code"], finding["subject"], finding["count"]) for finding in triage["findings"]]
    if case == "oversized":
        found.remove(("leak_suspect", "Ailments.Holders.s_upload", 0))
    if case == "native":
        assert found.pop(0) == ("native_lost", "blocks of 50,000 bytes", pytest.approx(3000, abs=20))
    assert found == [CASES[case]]
    assert triage["findings"][0]["advice"] and triage["findings"][0]["message"]
    assert "s3cret" not in json.dumps(triage)


@pytest.mark.parametrize(("runtime", "gc"), [(6, "workstation"), (8, "server"), (10, "workstation"), (10, "segments")])
def test_healthy_twins_raise_nothing_and_every_byte_has_its_place(runtime, gc, dumps):
    dump = dump_of(dumps, "healthy", runtime=runtime, gc=gc)
    triage = result("triage", dump)
    assert (triage["verdict"], triage["findings"]) == ("healthy", [])
    heap, info = triage["heap"], result("info", dump)
    assert heap["live_bytes"] == result("dominators", dump)["live_bytes"]
    assert (heap["live_bytes"] + heap["garbage_bytes"], heap["bytes"]) == (info["bytes"], info["heap_bytes"])
    assert {"gen0", "gen2", "large", "pinned"} <= {generation["name"] for generation in heap["generations"]}
    in_dump = sum(size for name, size in triage["process"].items() if name != "mapped_image_bytes")
    assert in_dump == pytest.approx(dump.stat().st_size, rel=0.01)
    assert len(run("triage", dump).stdout.splitlines()) < 25


def test_pool_is_labelled_and_not_blamed(dumps):
    triage = result("triage", dump_of(dumps, "sick", "pool"))
    assert (triage["verdict"], [finding["shape"] for finding in triage["findings"]]) == ("healthy", ["array_pool"])


def test_real_programs_raise_no_false_alarm(dumps):
    with harness.start_powershell() as shell:
        assert alarms(result("triage", shell.dump(dumps / "app.core"))) == []
    with harness.start_webshop("fixed", gc="server") as app:
        app.serve(2000)
        assert alarms(result("triage", app.dump(dumps / "app.core"))) == []
        assert alarms(result("triage", f"pid:{app.pid}")) == []


def test_suspect_has_its_path_and_the_dominator_trees_size(dumps):
    triage = result("triage", SAMPLE[1])
    [event] = [finding for finding in triage["findings"] if finding.get("shape") == "event"]
    assert (event["confidence"], event["application_type"]) == ("likely", "Shop.CartSession")
    assert event["path"] == ["static Shop.PriceFeed.PriceChanged", "[handler]", "Shop.CartSession"]
    assert event["retained"] == result("object", SAMPLE[1], event["address"])["retained"]

    result("convert", SAMPLE[1], "-o", dumps / "shop.hrsnap")
    from_snapshot = result("triage", dumps / "shop.hrsnap")
    assert event in from_snapshot["findings"] and "duplicate_strings" in from_snapshot["skipped"]


def test_values_are_shown_only_when_asked_for(dumps):
    dump = dump_of(dumps, "sick", "strings", "exceptions")
    for output in ("text", "json", "markdown", "csv", "html"):
        assert "s3cret" not in run("triage", dump, "--format", output).stdout
    text = run("triage", dump, "--show-values").stdout
    assert 'System.InvalidOperationException "s3cret outer" <- System.IO.IOException "s3cret inner"' in text
    assert 'copies of "s3cret...' in text


@pytest.mark.parametrize(("runtime", "kind"), [(6, 2), (8, 2), (10, 2), (10, 1)])
def test_unhandled_exception_is_the_first_finding(runtime, kind, dumps):
    dump = dumps / "crash.core"
    # .NET 6 knows only the older prefix.
    env = {"COMPlus_DbgEnableMiniDump": "1", "COMPlus_DbgMiniDumpType": str(kind), "COMPlus_DbgMiniDumpName": str(dump)}
    with harness.start("Ailments", "crash", runtime=runtime, env=env) as app:
        app.write_line("round")
        app.child.wait(120)
    answer = envelope("triage", dump)
    [crash, *_] = answer["result"]["findings"]
    assert (crash["code"], crash["severity"], crash["subject"]) == ("crash", "critical", "SIGABRT")
    assert "s3cret" not in json.dumps(answer)
    # A mini dump has no heap.
    assert answer["complete"] == (kind == 2)
    assert kind == 1 or crash["exception"]["chain"] == ["System.InvalidOperationException", "System.IO.IOException"]
