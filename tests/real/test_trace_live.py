"""The commands that talk to a running process over its diagnostics channel."""

import csv
import fcntl
import json
import os
import signal
import socket
import subprocess
import time

import pytest

import harness
import tracing
from product import HEAPROOT, envelope, error, result, run, type_table, warning_codes


@pytest.fixture(scope="module")
def app():
    with harness.start("Traced", "mixed") as process:
        yield process


def test_a_duration_ends_the_recording_and_a_silent_provider_is_named(app, tmp_path):
    trace = tmp_path / "app.nettrace"
    answer = envelope(
        "trace", "collect", "-p", app.pid, "-o", trace, "--duration", "200ms", "--providers", "Traced-Shoop"
    )
    assert answer["complete"] and warning_codes(answer) == {"silent_provider"}
    assert not answer["result"]["process_ended"] and answer["result"]["trace"]["duration_ms"] >= 200
    assert result("trace", "events", trace, "--name", "DCStopVerbose")["matched"] > 10
    nothing = envelope("trace", "alloc", trace)
    assert nothing["result"]["types"] == [] and "--profile alloc" in nothing["hints"][0]["command"]


def test_the_gc_profile_gives_the_allocation_rate_from_heap_sizes(app, tmp_path):
    with tracing.recording(app.pid, tmp_path / "gc", "--profile", "gc", "--no-rundown"):
        allocated = -app.heap_bytes + app.round(3)
    answer = result("trace", "gc", tmp_path / "gc")
    assert answer["allocation"]["source"] == "heap_sizes"
    # What came before the first collection is not seen.
    assert 0.6 * allocated < answer["allocation"]["bytes"] < 1.1 * allocated
    assert answer["heap_after_gen2"]["trend"] == "growing"
    assert result("trace", "events", tmp_path / "gc", "--provider", "Rundown")["matched"] == 0


def test_random_samples_of_net10_are_scaled_to_bytes(app, tmp_path):
    with tracing.recording(
        app.pid, tmp_path / "random", "--providers", "Microsoft-Windows-DotNETRuntime:80000000000:4"
    ):
        allocated = -app.heap_bytes + app.round()
    answer = result("trace", "alloc", tmp_path / "random")
    assert answer["sampling"] == "random" and answer["bytes"] == pytest.approx(allocated, rel=0.15)
    assert answer["types"][0]["method"] == "Traced.Garbage.MakeSmall"


def test_the_process_runs_on_if_the_recorder_is_killed(app, tmp_path):
    recording = tracing.Recording(app.pid, tmp_path / "killed")
    recording.child.stderr.readline()
    app.round()
    recording.child.kill()
    recording.child.communicate()
    app.round()
    answer = envelope("trace", "gc", tmp_path / "killed")
    assert warning_codes(answer) == {"truncated"} and answer["result"]["count"] > 0


def test_lost_events_are_counted_and_a_crash_leaves_a_partial_trace(tmp_path):
    with harness.start("Traced", "flood") as flood:
        with tracing.recording(
            flood.pid, tmp_path / "lossy", "--providers=Traced-Shop", "--buffer-size=1MB"
        ) as recording:
            recording.child.send_signal(signal.SIGSTOP)
            flood.round()
            recording.child.send_signal(signal.SIGCONT)
        with tracing.recording(flood.pid, tmp_path / "crash", "--providers=Traced-Shop") as crash:
            flood.round()
            while (tmp_path / "crash").stat().st_size < 1_000_000:
                time.sleep(0.01)
            os.kill(flood.pid, signal.SIGKILL)
            crash.await_end()
    answer = envelope("trace", "events", tmp_path / "lossy", "--name", "Step", "--top", 1)
    lost = answer["result"]["trace"]["lost_events"]
    assert warning_codes(answer) == {"lost_events"} and not answer["complete"]
    assert lost > 10_000 and lost == recording.answer["result"]["lost_events"]
    # A few of the events with which providers announce themselves are lost too.
    assert 20_000 <= lost + answer["result"]["matched"] <= 20_005
    assert crash.answer["result"]["process_ended"] and "truncated" in warning_codes(crash.answer)
    assert envelope("trace", "events", tmp_path / "crash", "--name", "Step", "--top", 1)["result"]["matched"] > 100


def start_counters(pid: int, *options) -> subprocess.Popen:
    command = [HEAPROOT, "trace", "counters", "-p", pid, *options]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_counters_arrive_while_the_process_runs(app):
    choice = "System.Runtime[gen-2-gc-count,working-set]"
    lines, table, text = (
        start_counters(app.pid, "--counters", choice, "--format", f) for f in ("jsonl", "csv", "text")
    )
    try:
        readings = [json.loads(lines.stdout.readline())]
        app.round()
        while not any(r["name"] == "gen-2-gc-count" and r["value"] > 0 for r in readings) or len(readings) < 4:
            readings.append(json.loads(lines.stdout.readline()))
        row = next(csv.DictReader(table.stdout))
        heading = text.stdout.readline()
    finally:
        for child in (lines, table, text):
            child.send_signal(signal.SIGINT)
        outputs = [child.communicate(timeout=60)[0] for child in (lines, table, text)]
    assert {(r["name"], r["kind"], r["unit"]) for r in readings} == {
        ("gen-2-gc-count", "sum", ""),
        ("working-set", "mean", "MB"),
    }
    assert row["provider"] == "System.Runtime" and float(row["value"]) >= 0
    assert heading.startswith("At ") and outputs[2].endswith(", 0 dropped.\n")
    assert [child.returncode for child in (lines, table, text)] == [0, 0, 0]


def test_counters_that_nobody_reads_are_dropped_and_reported(app):
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
    command = [HEAPROOT, "trace", "counters", "-p", str(app.pid), "--format=jsonl", "--queue=3", "--duration=2s"]
    with subprocess.Popen(command, stdout=writer, stderr=subprocess.PIPE, text=True) as child, open(reader) as output:
        os.close(writer)
        time.sleep(2.5)
        readings = output.read().split("\n")
        assert "[dropped_readings]" in child.stderr.read()
    assert 0 < len(list(filter(None, readings))) < 20


@pytest.mark.parametrize("major", [10, *[pytest.param(major, marks=pytest.mark.slow) for major in (6, 8)]])
def test_collect_via_ipc_equals_collect_by_ptrace(major, tmp_path):
    with harness.start("Shop", runtime=major) as shop:
        files = set(shop.folder.iterdir())
        answer = result("collect", "-p", shop.pid, "--via", "ipc", "-o", tmp_path / "ipc.hrsnap")
        result("collect", "-p", shop.pid, "-o", tmp_path / "ptrace.hrsnap")
        assert set(shop.folder.iterdir()) == files, "the temporary dump is still there"
        shop.write_line("round")
        while not shop.read_line().startswith("done"):  # createdump has written to the same stdout.
            pass
    by_ipc, by_ptrace = (type_table(tmp_path / f"{way}.hrsnap", "--type", "Shop.*") for way in ("ipc", "ptrace"))
    assert by_ipc == by_ptrace and by_ipc["Shop.Quote"][0] == 2000 and answer["pause_ms"] > 0


def test_a_process_without_a_channel_is_explained_and_no_file_is_lost(tmp_path):
    output = tmp_path / "old.nettrace"
    output.write_text("earlier")
    with (
        harness.start("Traced", "mixed", env={"DOTNET_EnableDiagnostics": "0"}) as closed,
        socket.socket(socket.AF_UNIX) as other,
    ):
        # A socket of the right name that belongs to another process is not used.
        other.bind(str(closed.folder / f"dotnet-diagnostic-{closed.pid}-1-socket"))
        other.listen()
        refused = error("trace", "collect", "-p", closed.pid, "-o", output)
        assert other.accept()[0].recv(1) == b""
    assert refused["code"] == "no_clr" and "DOTNET_EnableDiagnostics" in refused["message"]
    assert error("trace", "counters", "-p", closed.pid)["code"] == "no_such_process"
    assert output.read_text() == "earlier"


@pytest.mark.parametrize(
    "words",
    [
        "trace collect -p PID",
        "trace collect -p PID -o x --profile heap",
        "trace collect -p PID -o x --providers Name:zz",
        "trace collect -p PID -o x --duration soon",
        "trace counters -p PID --counters System.Runtime[cpu-usage",
        "trace counters -p PID --interval 0.5",
        "collect -p PID -o x.hrsnap --via post",
        "collect -p PID -o x.hrsnap --via ipc --max-pause 1s",
    ],
)
def test_wrong_usage(app, words, tmp_path):
    assert run(*words.replace("PID", str(app.pid)).split(), cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())
