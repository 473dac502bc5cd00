"""What triage says of each hang in fixtures/Hangs, and that it says nothing of what only looks like one."""

import re
import time

import pytest

import harness
from harness import corpus
from harness.stacks import line_of, marked_lines
from product import result, run

AT = marked_lines("Hangs", "at")
RUNTIMES = [8, 10, *(pytest.param(major, marks=pytest.mark.slow) for major in (6, 7, 9, 11))]
# The code of the first finding, and where its threads stand.
HANGS = {
    "deadlock2": ("deadlock", {"transfer": "Bank.Transfer", "refund": "Bank.Refund"}),
    "deadlock3": ("deadlock", {"transfer": "Bank.Transfer", "refund": "Bank.Refund", "audit": "Bank.Audit"}),
    "deadlock-mixed": ("deadlock", {"reprice": "Catalog.Reprice", "restock": "Catalog.Restock"}),
    "deadlock-lock": ("deadlock", {"go-in": "Turnstile.GoIn", "go-out": "Turnstile.GoOut"}),
    "convoy": ("lock_convoy", {"download": "Reports.Download"}),
    "abandoned": ("lock_convoy", {"read": "Reports.Read"}),
    "starvation": ("thread_pool_starvation", {"get": "Quotes.Get"}),
    "starvation-semaphore": ("thread_pool_starvation", {"connect": "Quotes.Connect"}),
    "finalizer": ("finalizer_backlog", {"flush": "Printer.Flush"}),
}


def assert_first_finding(triage: dict, case: str) -> None:
    code, places = HANGS[case]
    first = triage["findings"][0]
    assert first["code"] == code, first
    assert {(thread["method"], line_of(thread)) for thread in first["threads"]} == {
        (f"Hangs.{method}", AT[mark]) for mark, method in places.items()
    }


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("case", HANGS)
def test_a_hang_is_the_first_finding(case, runtime):
    # Lock came with .NET 9.
    with harness.start("Hangs", case, "exception", runtime=max(runtime, 9 * (case == "deadlock-lock"))) as app:
        triage = result("triage", f"pid:{app.pid}")
    assert_first_finding(triage, case)
    if case.startswith("starvation"):
        first = triage["findings"][0]
        # One item may be on its way from the queue to a worker that has just started.
        assert 399 <= first["queue_length"] + len(first["threads"]) <= 400


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_owners_and_waiters(runtime, dumps):
    with harness.start("Hangs", "convoy", "readers", "sound", runtime=runtime) as app:
        threads = result("threads", app.dump(dumps / "app.core"))
    methods = {
        thread: {frame["method"] for frame in stack["frames"]}
        for stack in threads["stacks"]
        for thread in stack["threads"]
    }

    def running(method):
        return sorted(thread for thread in methods if method in methods[thread])

    convoy, *others = threads["locks"]
    assert ([convoy["owner"]], convoy["waiters"]) == (running("Hangs.Reports.Rebuild"), running("Hangs.Reports.Read"))
    by_type = {lock["type"]: lock for lock in others}
    shared = by_type["System.Threading.ReaderWriterLockSlim"]
    assert (shared["owner"], sorted(shared["readers"])) == (None, running("Hangs.Catalog.Browse"))
    assert shared["waiters"] == running("System.Threading.ReaderWriterLockSlim.WaitOnEvent") != []
    assert [by_type["Hangs.Account"]["owner"]] == running("Hangs.Sound.HoldAlone")
    assert [by_type["System.Version"]["owner"]] == running("Hangs.Sound.HoldHashed")
    assert not set(running("Hangs.Sound.AwaitJob")) & {thread for lock in others for thread in lock["waiters"]}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_sound_waits_are_healthy_and_say_what_was_examined(runtime):
    with harness.start("Hangs", "sound", runtime=runtime) as app:
        for _ in range(5):
            triage = result("triage", f"pid:{app.pid}")
            assert (triage["verdict"], triage["examined"]) == ("healthy", ["heap", "native_memory", "stacks"])
        assert "the stacks and locks of" in run("triage", f"pid:{app.pid}").stdout.splitlines()[0]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_awaiters_and_exception_traces(runtime):
    with harness.start("Hangs", "awaiters", "exception", runtime=runtime) as app:
        findings = {finding["subject"]: finding for finding in result("triage", f"pid:{app.pid}")["findings"]}
    awaiters = findings["Hangs.Checkout.CallBankAsync"]["awaiters"]
    assert awaiters == ["Hangs.Checkout.PayAsync", "Hangs.Checkout.HandleAsync"]
    assert [(frame["method"], line_of(frame)) for frame in findings["System.FormatException"]["frames"]] == [
        ("Hangs.Parser.ReadOrder", AT["throw"]),
        ("Hangs.Parser.Fail", AT["catch"]),
    ]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_crash_shows_its_stack_and_the_trace_of_its_exception(runtime, dumps):
    dump = dumps / "crash.core"
    settings = {"COMPlus_DbgEnableMiniDump": "1", "COMPlus_DbgMiniDumpType": "2", "COMPlus_DbgMiniDumpName": str(dump)}
    with harness.start("Hangs", "crash", runtime=runtime, env=settings) as app:
        app.write_line("round")
        app.child.wait(timeout=120)
    crash = result("triage", dump)["crash"]
    for frames in (crash["managed_frames"], crash["exception"]["frames"]):
        assert ("Hangs.Parser.ReadOrder", AT["throw"]) in [(frame["method"], line_of(frame)) for frame in frames]


def test_requests_in_flight_are_counted_by_endpoint():
    with corpus.start("Storefront") as app:
        app.work()
        assert result("triage", f"pid:{app.pid}")["requests"] == []
        app.set_load(12, 0)
        time.sleep(2)
        requests = result("triage", f"pid:{app.pid}")["requests"]
    assert 1 <= sum(row["count"] for row in requests) <= 12
    assert any(re.fullmatch(r"Larkspur\.Storefront\.\w+Controller\.\w+ \(.*\)", row["endpoint"]) for row in requests)
