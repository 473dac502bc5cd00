"""Capturing running processes, which must run on whatever happens."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, envelope, error, listing, result, run, type_table, warning_codes

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it switches users or makes namespaces")


def status(pid, key):
    return re.search(rf"^{key}:\s+(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def collect(app, folder, *options):
    return result("collect", "-p", app.pid, "-o", folder / "live.hrsnap", *options)


def assert_runs_on(app):
    app.round()
    assert status(app.pid, "TracerPid") == "0"


@pytest.mark.parametrize("runtime", harness.MAJORS)
@pytest.mark.parametrize("gc", ["workstation", "server"])
def test_idle_process_equals_its_dump_and_does_not_grow(runtime, gc, dumps):
    with harness.start("Zoo", runtime=runtime, gc=gc, env={"DOTNET_TieredCompilation": "0"}) as app:
        time.sleep(0.1)
        resident = int(status(app.pid, "VmRSS"))
        collect(app, dumps)
        assert int(status(app.pid, "VmRSS")) <= resident
        live_types = type_table(f"pid:{app.pid}")
        dump = app.dump(dumps / "zoo.core")
        assert_runs_on(app)
    for what in ("objects", "fields", "roots", "counts"):
        assert listing(what, dumps / "live.hrsnap") == listing(what, dump)
    assert live_types == type_table(dump)


def test_ps_and_choosing_by_name(dumps):
    with harness.start("WebShop", "fixed") as app:
        listed = {process["pid"]: process for process in result("ps")["processes"]}
    assert (listed[app.pid]["name"], listed[app.pid]["runtime"]) == ("WebShop", harness.RUNTIMES[10].version)
    assert os.getpid() not in listed

    # A name of its own, so that no process of anyone else can match.
    name = f"Shop{os.getpid()}"
    for suffix in ("dll", "runtimeconfig.json"):
        shutil.copy(fixture_dll("Shop").with_suffix(f".{suffix}"), dumps / f"{name}.{suffix}")
    command = [harness.RUNTIMES[10].dotnet, dumps / f"{name}.dll"]
    with harness.Fixture(command, harness.environment(), None):
        assert result("collect", "-n", name, "-o", dumps / "a.hrsnap")["objects"] > 10_000
        with harness.Fixture(command, harness.environment(), None):
            assert "several" in error("collect", "-n", name, "-o", dumps / "a.hrsnap", status=2)["message"]
    assert error("collect", "-n", name, "-o", dumps / "a.hrsnap")["code"] == "no_such_process"


@pytest.mark.parametrize("runtime", [6, 10, *(pytest.param(major, marks=pytest.mark.slow) for major in (7, 8, 9))])
@pytest.mark.parametrize(
    ("mode", "gc"),
    [("allocate", "workstation"), ("allocate", "server"), ("collect", "server"), ("threads", "workstation")],
)
def test_busy_process(mode, gc, runtime):
    with harness.start("Busy", mode, runtime=runtime, gc=gc) as app:
        for _ in range(4):
            assert type_table(f"pid:{app.pid}")["Busy.Resident"][0] == app.declared["residents"]
        assert_runs_on(app)


def test_hung_process_is_read_and_left_as_it_was(dumps):
    with harness.start("Shop") as app:
        os.kill(app.pid, signal.SIGSTOP)
        assert collect(app, dumps)["objects"] > 10_000
        time.sleep(0.1)
        assert status(app.pid, "State") == "T"
        os.kill(app.pid, signal.SIGCONT)
        assert_runs_on(app)


def start_and_catch_in_the_pause(app, folder, **options):
    """A heaproot that holds the process stopped, as far as polling can tell."""
    for _ in range(50):
        command = [HEAPROOT, "collect", "-p", str(app.pid), "-o", folder / "live.hrsnap", "--threads", "1"]
        # A shell's background job ignores SIGINT, and its children would too.
        tool = subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        while tool.poll() is None:
            if status(app.pid, "State") == "t":
                return tool
    raise AssertionError("the pause was never seen")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_process_runs_on_when_heaproot_is_ended_in_the_pause(interruption, dumps):
    with harness.start("BenchHeap", 20_000) as app:
        endings = set()
        for _ in range(3):
            tool = start_and_catch_in_the_pause(app, dumps)
            tool.send_signal(interruption)
            endings.add(tool.wait())
            assert_runs_on(app)
        assert endings - {0} == {-interruption}  # On a busy machine it may finish first.
    assert [path.name for path in dumps.iterdir() if path.name != "live.hrsnap"] == []


@pytest.mark.parametrize("kill_heaproot", [False, True])
def test_signal_during_the_pause_is_delivered(kill_heaproot, dumps):
    with harness.start("BenchHeap", 20_000) as app:
        tool = start_and_catch_in_the_pause(app, dumps)
        os.kill(app.pid, signal.SIGUSR2)
        if kill_heaproot:
            tool.kill()
        tool.wait()
        assert app.child.wait(timeout=30) == -signal.SIGUSR2


def test_a_target_that_dies_in_the_pause_is_reported_as_that(dumps):
    with harness.start("BenchHeap", 20_000) as app:
        tool = start_and_catch_in_the_pause(app, dumps, stderr=subprocess.PIPE, text=True)
        app.child.kill()
        assert f"process {app.pid} ended while it was being read" in tool.communicate()[1]
    assert tool.returncode == 3


def test_a_second_capture_is_told_of_the_first(dumps):
    with harness.start("BenchHeap", 20_000) as app:
        for _ in range(20):
            with start_and_catch_in_the_pause(app, dumps) as first:
                first.send_signal(signal.SIGSTOP)
                second = run("types", f"pid:{app.pid}")
                first.send_signal(signal.SIGCONT)
            if second.returncode != 0:
                break
        assert f"another heaproot, process {first.pid}, is capturing" in second.stderr
        assert_runs_on(app)


def test_stream_of_signals(dumps):
    pauses = random.Random(1)
    with harness.start("Busy", "threads") as app:
        for _ in range(3):
            with subprocess.Popen([HEAPROOT, "collect", "-p", str(app.pid), "-o", dumps / "live.hrsnap"]) as tool:
                while tool.poll() is None:
                    os.kill(app.pid, signal.SIGWINCH)
                    time.sleep(pauses.random() / 2000)
            assert tool.returncode == 0
        assert_runs_on(app)


def test_max_pause_gives_up_cleanly(dumps):
    with harness.start("BenchHeap", 20_000) as app:
        refusal = error("collect", "-p", app.pid, "-o", dumps / "live.hrsnap", "--max-pause", "2ms")
        assert refusal["code"] == "limit_exceeded" and "let go" in refusal["message"]
        assert list(dumps.iterdir()) == []
        assert_runs_on(app)
        assert collect(app, dumps, "--max-pause", "60s")["pause_ms"] > 2


def test_heap_that_does_not_fit_spills_or_is_refused_beforehand(dumps):
    with harness.start("Shop") as app:
        arguments = ["types", f"pid:{app.pid}", "--memory-limit", "1MB", "--format", "json"]
        spilled = json.loads(run(*arguments, env={"TMPDIR": str(HEAPROOT.parent)}).stdout)
        assert warning_codes(spilled) == {"spilled_to_disk"}
        assert spilled["result"] == result("types", f"pid:{app.pid}")
        refused = json.loads(run(*arguments, env={"TMPDIR": "/dev/shm"}).stdout)["error"]
        assert refused["code"] == "limit_exceeded" and "not stopped" in refused["message"]


@needs_root
def test_process_in_other_mount_and_pid_namespaces(dumps):
    (dumps / "private").mkdir()
    script = f'mount -t tmpfs none "$0" && cp {fixture_dll("Shop").parent}/* "$0" && exec "$1" "$0/Shop.dll"'
    command = ["/usr/bin/unshare", "--mount", "--pid", "--fork", "--mount-proc", "/bin/sh", "-c", script]
    env = harness.environment() | {"PATH": os.defpath}
    with harness.Fixture([*command, dumps / "private", harness.RUNTIMES[10].dotnet], env, None) as app:
        inner = int(Path(f"/proc/{app.pid}/task/{app.pid}/children").read_text())
        assert list((dumps / "private").iterdir()) == []
        assert type_table(f"pid:{inner}")["Shop.CartSession"][0] == 2000
        app.round()


@needs_root
def test_refusal_names_the_other_user(dumps):
    dumps.chmod(0o755)
    program = shutil.copy(HEAPROOT, dumps)
    with harness.start("Shop") as app:
        done = subprocess.run([program, "types", f"pid:{app.pid}"], user=65534, capture_output=True, text=True)
    assert done.returncode == 3
    assert "permission_denied" in done.stderr and "uid 0" in done.stderr and "CAP_SYS_PTRACE" in done.stderr


def test_refusal_names_the_tracer():
    with harness.start("Shop") as app:
        command = ["gdb", "-nx", "-q", "-iex", "set auto-solib-add off", "-p", str(app.pid)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env={"PATH": os.defpath}
        ) as gdb:
            while status(app.pid, "TracerPid") == "0":
                assert gdb.poll() is None
            refusal = error("types", f"pid:{app.pid}")
        assert refusal["code"] == "permission_denied" and f"process {gdb.pid}" in refusal["message"]
        assert_runs_on(app)


def test_process_that_is_gone_or_not_dotnet():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert error("types", f"pid:{other.pid}")["code"] == "no_clr"
    assert error("types", f"pid:{other.pid}")["code"] == "no_such_process"
    assert error("types", "pid:seven", status=2)["code"] == "usage"


def watch(app, folder, *options):
    command = [HEAPROOT, "watch", "-p", str(app.pid), "-o", folder, *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def read_until(stream, words):
    assert any(words in line for line in stream), f"the output ended without {words!r}"


def test_watch_prints_growth_as_it_emerges_and_keeps_the_last_few(dumps):
    (dumps / "mine.hrsnap").write_text("not watch's to delete")
    with (
        harness.start("Leaks", "event", "leaky") as app,
        watch(app, dumps, "--interval", "100ms", "--keep", "2") as tool,
    ):
        try:
            read_until(tool.stdout, "start. Wrote")
            app.round()
            read_until(tool.stdout, "Leaks.PriceFeed.PriceChanged")
            read_until(tool.stdout, "No field grew")
        finally:
            tool.send_signal(signal.SIGINT)
        assert "and kept 2" in tool.stdout.read() and tool.wait() == 0
        assert_runs_on(app)
    assert len(list(dumps.iterdir())) == 3 and (dumps / "mine.hrsnap").exists()


def test_watch_waits_for_the_threshold_and_ends_with_the_process(dumps):
    with harness.start("Leaks", "list", "leaky") as app:
        threshold = f"{int(status(app.pid, 'VmRSS')) + 30_000}KiB"
        with watch(app, dumps, "--threshold", threshold, "--sample", "1000", "--format", "json") as tool:
            try:
                read_until(tool.stderr, "start. Wrote")
                app.round(25)
                read_until(tool.stderr, "threshold. Wrote")
            finally:
                app.child.kill()
            answer = json.loads(tool.stdout.read())["result"]
    assert answer["ended_by"] == "exit" and answer["snapshots"][0]["trigger"] == "start"
    assert {snapshot["trigger"] for snapshot in answer["snapshots"][1:]} == {"threshold"}
    assert answer["growth_roots"][0]["name"] == "Leaks.AuditLog.s_entries"


def test_diff_against_the_running_process_notices_the_wrong_order(dumps):
    with harness.start("Shop") as app:
        collect(app, dumps)
        app.round()
        forwards = envelope("diff", dumps / "live.hrsnap", f"pid:{app.pid}")
        backwards = envelope("diff", f"pid:{app.pid}", dumps / "live.hrsnap")
    assert forwards["result"]["growth_roots"][0]["name"] == "Shop.PriceFeed.PriceChanged"
    assert (warning_codes(forwards), warning_codes(backwards)) == (set(), {"wrong_order"})
