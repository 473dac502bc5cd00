"""Survivors, requests, exceptions, contention and instruments, against what was planted and against TraceEvent."""

import json
import random
import signal
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter

import pytest

import harness
from harness.desk import send
from product import HEAPROOT, Dumps, envelope, error, result, run, warning_codes
from soaking import soak
from tracing import ask_trace_event, named_frames, recording

slow = pytest.mark.slow
MODES = [(10, "workstation"), (8, "server")]
MODES += [pytest.param(*mode, marks=slow) for mode in [(6, "workstation"), (9, "segments"), (11, "server")]]
RUNTIMES = [10, *(pytest.param(major, marks=slow) for major in (6, 8, 11))]


def methods_by_root(diff):
    sites = {root["name"]: root["allocations"] for root in diff["growth_roots"]}
    strings = {name: [site for site in found if site["type"] == "System.String"] for name, found in sites.items()}
    return {
        name.rpartition(".")[2]: (found[0]["matched_by"], {stack["method"] for stack in found[0]["stacks"]})
        for name, found in strings.items()
        if name.startswith("Traced.Strings.")
    }


@pytest.mark.parametrize(("runtime", "gc"), MODES)
def test_the_diff_names_the_method_that_made_the_leaked_strings(runtime, gc, dumps):
    before, after, trace = dumps / "before.hrsnap", dumps / "after.hrsnap", dumps / "after.nettrace"
    with harness.start("Traced", "strings", runtime=runtime, gc=gc) as app:
        result("collect", "-p", app.pid, "-o", before)
        command = [HEAPROOT, "collect", "-p", str(app.pid), "-o", after, "--trace-for", "1h"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as collect:
            assert "recording" in collect.stderr.readline()
            app.round(4)
            collect.send_signal(signal.SIGINT)
        assert collect.returncode == 0
        assert "would replace" in error(*command[1:], status=2)["message"]
    diff = result("diff", before, after, "--trace", trace, "--min-size", "1KB")
    assert methods_by_root(diff) == {
        "s_audit": ("address", {"Traced.Strings.Audit"}),
        "s_names": ("address", {"Traced.Strings.Name"}),
    }
    assert not [root["name"] for root in diff["growth_roots"] if "EventSource." in root["name"]]
    assert "tracing" in [root["shape"] for root in diff["look_alikes"]]

    def by_method(*options):
        (row,) = result("trace", "alloc", trace, "--type", "string", "--stacks", 0, *options)["types"]
        totals = Counter()
        for stack in row["stacks"]:
            totals[stack["method"].rpartition(".")[2]] += stack["bytes"]
        return totals

    assert by_method()["Format"] > 20 * by_method()["Audit"]
    survived = by_method("--survivors")
    assert survived["Audit"] == pytest.approx(8000 * 2022, rel=0.4)
    # A dead object whose place is taken during a background collection can pass for the new one.
    assert survived["Format"] < by_method()["Format"] / 200


def test_weaker_evidence_is_named_as_such(dumps):
    heaps = [dumps / f"{name}.hrsnap" for name in ("before", "after")]
    with harness.start("Traced", "strings") as app, harness.start("Traced", "strings") as other:
        for profile in ("survivors", "alloc"):
            with recording(other.pid, dumps / profile, "--profile", profile):
                other.round(2)
        for heap in heaps:
            result("collect", "-p", app.pid, "-o", heap)
            app.round()
    evidence, methods = methods_by_root(result("diff", *heaps, "--trace", dumps / "survivors"))["s_audit"]
    assert evidence == "surviving_type" and "Traced.Strings.Audit" in methods
    evidence, methods = methods_by_root(result("diff", *heaps, "--trace", dumps / "alloc"))["s_audit"]
    assert evidence == "type" and "Traced.Strings.Format" in methods
    assert "--profile survivors" in str(error("trace", "alloc", dumps / "alloc", "--survivors", status=2))


def test_soak_records_up_to_its_last_snapshot(dumps):
    with harness.start("Traced", "strings") as app:
        action = f"echo round >/proc/{app.pid}/fd/0"
        found = soak(
            dumps, "-p", app.pid, "--action", action, "--interval", "1s", "--rounds", 3, "--max-rounds", 3, "--trace"
        )
    (command,) = (hint["command"].split() for hint in found["hints"] if "--trace" in hint["command"])
    diff = json.loads(run(*command[1:], "--format", "json", cwd=dumps).stdout)["result"]
    assert methods_by_root(diff)["s_audit"] == ("address", {"Traced.Strings.Audit"})


SENT = {
    "GET /ping": ["GET /ping"] * 150 + ["GET /PING/"] * 50,
    "GET /orders/{id}": [f"GET /orders/{7000 + n}" for n in range(40)],
    "POST /stock/{item}": [f"POST /stock/secret-{n}" for n in range(120)],
    "GET /reports/{year}/{name}{format}": [f"GET /reports/{2000 + n}/secret{n}.pdf" for n in range(30)],
    "GET /files/{path}": [f"GET /files/a/secret/{n}" for n in range(20)],
    "GET /quotes": ["GET /quotes"] * 25,
    "GET /help/topic/{id}": [f"GET /Help/Topic/secret{n}" for n in range(10)],
    "[no route]": [f"GET /missing-secret-{n}" for n in range(15)],
}


@pytest.fixture(scope="module")
def served():
    lines = [line for some in SENT.values() for line in some]
    random.Random(3).shuffle(lines)
    with Dumps() as folder, harness.start("Desk") as app:
        send(app, [some[0] for some in SENT.values()])
        with recording(app.pid, folder / "desk.nettrace", "--profile", "requests"):
            send(app, lines)
            app.round()
        yield folder / "desk.nettrace"


def test_each_cost_shows_under_its_route(served):
    answer = result("trace", "requests", served)
    routes = {route["route"]: route for route in answer["routes"]}
    sent = {name: len(lines) for name, lines in SENT.items()} | {"GET /rates": 25}
    assert {name: route["count"] for name, route in routes.items()} == sent
    theirs = ask_trace_event(served, "requests")["requests"]
    assert (answer["count"], sum(route["total_ms"] for route in routes.values())) == (
        theirs["count"],
        pytest.approx(theirs["ms"]),
    )
    for route in routes.values():
        assert sum(route["time"].values()) == pytest.approx(route["total_ms"])
        assert route["p50_ms"] <= route["p90_ms"] <= route["p99_ms"] <= route["max_ms"]

    def having(part):
        return {name for name, route in routes.items() if route["time"][part] > 20 * route["count"]}

    assert (having("database_ms"), having("http_ms")) == ({"GET /orders/{id}"}, {"GET /quotes"})
    assert having("lock_ms") == {"POST /stock/{item}"} and "GET /rates" in having("waiting_ms")
    assert routes["POST /stock/{item}"]["lock_stacks"][0]["method"] == "Desk.Work.Reserve"
    assert routes["GET /files/{path}"]["time"]["running_ms"] > 20 * 8
    assert routes["GET /rates"]["time"]["running_ms"] < routes["GET /rates"]["total_ms"] / 3
    assert sum(route["time"]["gc_ms"] for route in routes.values()) > 0
    reports = routes["GET /reports/{year}/{name}{format}"]
    assert reports["allocated_bytes"] == pytest.approx(30 * 100 * 40_024, rel=0.25)
    assert reports["allocations"][0]["type"] == "System.Decimal[]"
    assert all(
        route["allocated_bytes"] < reports["allocated_bytes"] / 4 for route in routes.values() if route is not reports
    )


def test_urls_and_sql_are_values(served):
    for how in ("json", "text", "html", "csv"):
        shown = run("trace", "requests", served, "--format", how).stdout
        assert "/orders/" in shown and not any(value in shown for value in ("secret", "SELECT pause", "/orders/70"))
    (orders,) = result("trace", "requests", served, "--route", "ORDERS", "--show-values")["routes"]
    assert [(call["text"], call["count"]) for call in orders["calls"]] == [("SELECT pause() AS Value", 40)]


def test_one_request_and_its_timeline(served):
    slowest = result("trace", "requests", served, "--route", "/quotes", "--top", 1000)
    durations = sorted(request["duration_ms"] for request in slowest["requests"])
    assert slowest["routes"][0]["p50_ms"] == pytest.approx(durations[12], rel=0.011)
    alone = result("trace", "requests", served, "--activity", slowest["requests"][0]["id"])
    assert alone["requests"] == slowest["requests"][:1] and alone["count"] == 1
    assert (
        "ms in HTTP calls</title></rect>"
        in run("trace", "requests", served, "--route", "/quotes", "--format", "html").stdout
    )


def test_a_cut_off_trace_gives_the_requests_that_it_holds(served, dumps):
    (dumps / "cut").write_bytes(served.read_bytes()[: served.stat().st_size // 6])
    answer = envelope("trace", "requests", dumps / "cut")
    assert "truncated" in warning_codes(answer) and 0 < answer["result"]["count"] < 485


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_exceptions_and_contention_equal_trace_events(runtime, dumps):
    trace = dumps / "trouble.nettrace"
    with (
        harness.start("Traced", "trouble", runtime=runtime) as app,
        recording(app.pid, trace, "--profile", "exceptions,contention"),
    ):
        app.round(2)
    theirs = ask_trace_event(trace, "exceptions", "contention")
    thrown = result("trace", "exceptions", trace)
    assert [(row["name"], row["count"], row["method"]) for row in thrown["types"]] == [
        ("System.FormatException", 400, "Traced.Trouble.Parse"),
        ("System.InvalidOperationException", 200, "Traced.Trouble.Reject"),
    ]
    assert "EH." not in run("trace", "exceptions", trace).stdout
    ours, expected = Counter(), Counter()
    for row in thrown["types"]:
        for stack in row["stacks"]:
            ours[row["name"], named_frames(stack["frames"])] += stack["count"]
    for row in theirs["exceptions"]:
        expected[row["type"], named_frames(row["frames"])] += row["count"]
    assert ours == expected
    assert (
        "4111" not in json.dumps(thrown["types"])
        and "card 4111" in run("trace", "exceptions", trace, "--show-values").stdout
    )

    waits = result("trace", "contention", trace)
    assert waits["count"] == sum(row["count"] for row in theirs["contention"]) >= 10
    assert waits["total_ms"] == pytest.approx(sum(row["ms"] for row in theirs["contention"]))
    first = waits["locks"][0]
    assert (first["stacks"][0]["method"], first["stacks"][0]["count"]) == ("Traced.Trouble.Post", 10)
    assert (first["id"] is None) == (runtime < 8)


def test_a_starved_thread_pool(dumps):
    with harness.start("Traced", "starve") as app, recording(app.pid, dumps / "trace", "--profile", "contention"):
        app.round()
    pool = result("trace", "contention", dumps / "trace")["thread_pool"]
    assert pool["starvations"] >= 2 and pool["most_workers"] >= pool["first_workers"] + 3
    assert "starved" in run("trace", "contention", dumps / "trace").stdout


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_instruments_are_read(runtime):
    wanted = {
        ("orders", "sum", "shop=north", 7),
        ("stock", "last", "", 42),
        ("price", "percentile", "percentile=95", 8),
    }
    with harness.start("Traced", "trouble", runtime=runtime) as app:
        app.round()
        command = [HEAPROOT, "trace", "counters", "-p", str(app.pid), "--counters", "Traced.Shop", "--duration", "60s"]
        with subprocess.Popen([*command, "--format", "jsonl"], stdout=subprocess.PIPE, text=True) as counters:
            for line in counters.stdout:
                row = json.loads(line)
                if row["name"] == "stock" and len(wanted) == 3:
                    app.round()
                wanted.discard((row["name"], row["kind"], row["tags"], row["value"]))
                if not wanted:
                    counters.send_signal(signal.SIGINT)
                    break
    assert wanted == set()


def test_the_wpr_profile_refers_to_what_it_defines():
    profile = ElementTree.fromstring(run("generate", "wprp").stdout)
    defined = {element.get("Id") for element in profile.iterfind("Profiles/*")}
    used = {element.get("Value") for element in profile.iter() if element.tag.endswith("Id")}
    assert used == defined - {"heaproot.Verbose.File"}
