"""Traces of real runtimes, recorded over the diagnostics channel and checked against TraceEvent."""

import csv
import json
import stat
from dataclasses import dataclass
from pathlib import Path

import pytest

import harness
import tracing
from product import envelope, error, result, run, warning_codes

RUNS = [
    (8, "workstation"),
    (10, "workstation"),
    *[pytest.param((major, "workstation"), marks=pytest.mark.slow) for major in (6, 7, 9)],
    *[pytest.param((major, "server"), marks=pytest.mark.slow) for major in (8, 10)],
]


@dataclass
class Traced:
    """One round of fixtures/Traced, between two snapshots."""

    trace: Path
    before: Path
    after: Path
    allocated: int
    oracle: dict


@pytest.fixture(scope="module", params=RUNS, ids=lambda param: f"{param[0]}-{param[1]}")
def traced(request, tmp_path_factory) -> Traced:
    folder = tmp_path_factory.mktemp("traced")
    trace, before, after = folder / "app.nettrace", folder / "before.hrsnap", folder / "after.hrsnap"
    options = ["--profile", "alloc,cpu", "--providers", "*Traced-Shop,Traced-Described:0xFF:Verbose"]
    with harness.start("Traced", "mixed", runtime=request.param[0], gc=request.param[1]) as app:
        result("collect", "-p", app.pid, "-o", before)
        with tracing.recording(app.pid, trace, *options) as recording:
            allocated = -app.heap_bytes + app.round()
        result("collect", "-p", app.pid, "-o", after)
    assert recording.answer["complete"] and not recording.answer["warnings"]
    assert recording.answer["result"]["file_bytes"] == trace.stat().st_size
    assert recording.answer["result"]["process"] == {"pid": app.pid, "name": "Traced"}
    oracle = tracing.ask_trace_event(trace, "events", "gc", "jit", "alloc", "samples")
    return Traced(trace, before, after, allocated, oracle)


def test_events_and_payloads_equal_trace_events(traced):
    compared = tracing.assert_same_events(traced.trace, traced.oracle["events"]["events"])
    assert compared > 20_000


def test_collections_equal_trace_events(traced):
    answer = result("trace", "gc", traced.trace)
    tracing.assert_same_collections(answer["collections"], traced.oracle["gc"])
    assert {"Induced", "InducedNotForced"} & {one["reason"] for one in answer["collections"]}
    assert answer["generations"][2]["count"] >= 12 and answer["heap_after_gen2"]["last_bytes"] > 7_000_000
    pauses = answer["pauses"]
    assert 0 < pauses["p50_ms"] <= pauses["p90_ms"] <= pauses["p99_ms"] <= pauses["max_ms"] < pauses["total_ms"]
    assert pauses["total_ms"] >= sum(one["pause_ms"] for one in answer["collections"]) - 1e-6
    assert answer["allocation"]["bytes"] == pytest.approx(traced.allocated, rel=0.05)


def test_allocations_equal_trace_events_by_type_and_stack(traced):
    answer = result("trace", "alloc", traced.trace, "--stacks", 0)
    assert tracing.our_allocations(answer) == tracing.their_allocations(traced.oracle["alloc"])
    assert answer["samples"] == sum(row["samples"] for row in traced.oracle["alloc"])
    methods = {row["name"]: row["method"] for row in answer["types"]}
    assert methods["System.Char[]"] == "Traced.Garbage.MakeSmall"
    # These were unloaded one after the other, and may have had one address.
    for element in ("Int16", "UInt16", "Single"):
        assert methods[f"System.{element}[]"].endswith(f".Make{element}")
    (large,) = result("trace", "alloc", traced.trace, "--type", "double[]")["types"]
    assert large["bytes"] == large["large_object_bytes"] == pytest.approx(30 * 800_000, rel=0.01)


def test_samples_equal_trace_events(traced, tmp_path):
    for mode in ("cpu", "wall"):
        answer = result("trace", "stacks", traced.trace, "--mode", mode, "--folded", tmp_path / mode)
        assert tracing.folded_stacks(tmp_path / mode) == tracing.their_samples(traced.oracle["samples"], mode == "wall")
        assert sum(method["self_samples"] for method in answer["methods"]) == answer["samples"]
    totals = {method["name"]: method["total_samples"] for method in answer["methods"]}
    tree = [(node["name"], node["depth"]) for node in answer["call_tree"]]
    assert totals["Traced.Work.Rest"] > 0 and totals["Traced.Work.Spin"] > 0
    assert ("Traced.Program.Main", 0) in tree


def test_compilations_equal_trace_events(traced):
    ours = sorted(result("trace", "jit", traced.trace)["methods"], key=lambda method: method["start_ms"])
    theirs = sorted(traced.oracle["jit"], key=lambda method: method["start_ms"])
    assert "Traced.Checkout.PrintReceipt" in {method["name"] for method in ours}
    for our, their in zip(ours, theirs, strict=True):
        assert tracing.plain_method(our["name"]) == tracing.plain_method(their["name"])
        assert all(our[field] == pytest.approx(their[field], abs=1e-4) for field in their.keys() - {"name"})


def test_one_diff_names_the_field_and_the_allocating_method(traced):
    root = result("diff", traced.before, traced.after, "--trace", traced.trace)["growth_roots"][0]
    site = root["allocations"][0]
    assert root["name"] == "Traced.Checkout.s_receipts"
    assert (site["type"], site["sampled"], site["matched_by"]) == (
        "Traced.Checkout+Receipt<System.Decimal>",
        True,
        "type",
    )
    assert site["stacks"][0]["method"] == "Traced.Checkout.PrintReceipt"
    first_root = run("diff", traced.before, traced.after, "--trace", traced.trace).stdout.split("\n\n")[2]
    for words in ("s_receipts", "sampled, matched by type", "Traced.Checkout.PrintReceipt <- Checkout.KeepReceipts"):
        assert words in first_root


def test_triage_names_the_allocating_method_too(traced):
    findings = result("triage", traced.after, "--trace", traced.trace)["findings"]
    (suspect,) = [finding for finding in findings if "s_receipts" in finding["subject"] and finding["types"]]
    assert suspect["allocations"][0]["stacks"][0]["method"] == "Traced.Checkout.PrintReceipt"
    paragraphs = run("triage", traced.after, "--trace", traced.trace).stdout.split("\n\n")
    assert any("s_receipts" in text and "Checkout.PrintReceipt" in text for text in paragraphs)


def test_html_has_charts_and_flame_graphs(traced):
    for command, words in [
        ("gc", "Heap after each collection"),
        ("alloc", "new System.Char[]"),
        ("stacks", "by call stack"),
    ]:
        assert words in run("trace", command, traced.trace, "--format", "html").stdout


def test_concurrent_requests_are_isolated_by_activity(traced):
    shop = tracing.events_of(traced.trace, "--provider", "traced-shop", "--name", "Request")
    assert [event["name"] for event in shop[:2]] == ["Request/Start"] * 2, "the requests did not overlap"
    starts = [event for event in shop if event["name"] == "Request/Start"]
    assert len({start["activity"] for start in starts}) == 8
    for start in starts:
        events = tracing.events_of(traced.trace, "--provider", "Traced-*", "--activity", start["activity"])
        assert [e["name"] for e in events] == ["Request/Start", "Query/Start", "Step", "Query/Stop", "Request/Stop"]
        assert {event["payload"]["request"] for event in events} == {start["payload"]["request"]}
        for first, last in ((0, 4), (1, 3)):
            assert events[last]["duration_ms"] == pytest.approx(events[last]["time_ms"] - events[first]["time_ms"])


def test_filters(traced):
    everything = tracing.events_of(traced.trace, "--provider", "Traced")
    middle = everything[len(everything) // 2]
    low, high = int(middle["time_ms"]) - 10, int(middle["time_ms"]) + 1
    for options, passes in [
        (["--name", "requeststop"], lambda e: e["name"] == "Request/Stop"),
        (["--thread", middle["thread"]], lambda e: e["thread"] == middle["thread"]),
        (["--from", low, "--to", f"{high}ms"], lambda e: low <= e["time_ms"] <= high),
        (["--text", "/ORDERS/3"], lambda e: e["payload"].get("url") == "/orders/3"),
        (["--text", "request=3"], lambda e: e["payload"].get("request") == 3),
    ]:
        expected = list(filter(passes, everything))
        assert expected and tracing.events_of(traced.trace, "--provider", "Traced", *options) == expected
    rows = list(
        csv.DictReader(run("trace", "events", traced.trace, "--provider", "Traced", "--format=csv").stdout.split("\n"))
    )
    assert [json.loads(row["payload"]) for row in rows] == [event["payload"] for event in everything]


def test_payloads_hold_what_the_program_wrote(traced):
    payloads = {e["name"]: e["payload"] for e in reversed(tracing.events_of(traced.trace, "--provider", "Traced"))}
    assert payloads["Scalars"] == {
        "flag": True,
        "tiny": -5,
        "small": 65535,
        "big": -(2**63),
        "huge": 2**64 - 1,
        "ratio": 0.25,
        "id": "01234567-89ab-cdef-0123-456789abcdef",
        "at": "2020-02-29T12:30:15.2500000Z",
    }
    assert payloads["Step"]["text"] == "Grüße 😀 \x1b[31m"
    assert payloads["Order"] == {"Id": 7, "Customer": {"Name": "Ada", "Age": 36}}
    assert payloads["Payment"] == {"Paid": True, "Cents": 1999}
    # The runtime describes no field of an event that has a byte array.
    assert payloads["Blob"] == {"undecoded": "03000000010203"}
    assert "\x1b" not in run("trace", "events", traced.trace, "--name", "Step").stdout


def test_the_command_line_is_private(traced, tmp_path):
    assert stat.S_IMODE(traced.trace.stat().st_mode) == 0o600
    assert (
        " mixed"
        in run("trace", "events", traced.trace, "--name", "ProcessInfo", "--show-values", "--format=json").stdout
    )
    assert " mixed" not in run("trace", "events", traced.trace, "--format", "jsonl").stdout
    assert result("trace", "events", traced.trace, "--text", ".dll mixed")["matched"] == 0
    for name in ("events.json", "events.jsonl"):
        run("trace", "events", traced.trace, "--name", "Step", "-o", tmp_path / name)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600 and "rows read" in (tmp_path / name).read_text()


def test_exports_hold_every_byte(traced, tmp_path):
    exports = ["--folded", tmp_path / "folded", "--speedscope", tmp_path / "speedscope"]
    total = result("trace", "alloc", traced.trace, *exports)["bytes"]
    speedscope = json.loads((tmp_path / "speedscope").read_text())
    (profile,) = speedscope["profiles"]
    names = [frame["name"] for frame in speedscope["shared"]["frames"]]
    lines = {
        f"{';'.join(names[f] for f in s)} {w:.0f}" for s, w in zip(profile["samples"], profile["weights"], strict=True)
    }
    assert (profile["unit"], profile["endValue"]) == ("bytes", total)
    assert lines == set((tmp_path / "folded").read_text().splitlines())
    assert any("Traced.Garbage.MakeSmall;new System.Char[] " in line for line in lines)
    assert error("trace", "alloc", traced.trace, "--folded", traced.trace, status=2)["code"] == "usage"


def test_a_cut_off_trace_gives_what_it_holds(traced, tmp_path):
    whole = traced.trace.read_bytes()
    counts = []
    for size in (len(whole) // 8, len(whole) // 4, len(whole) - 1):
        (tmp_path / "cut").write_bytes(whole[:size])
        answer = envelope("trace", "alloc", tmp_path / "cut")
        assert not answer["complete"] and "truncated" in warning_codes(answer)
        counts.append(answer["result"]["trace"]["events"])
    assert 0 < counts[0] < counts[1] < counts[2] == len(traced.oracle["events"]["events"])
