"""Records traces with heaproot, and compares what it reads from them with what TraceEvent reads."""

import json
import re
import signal
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, run

RUNTIME = "Microsoft-Windows-DotNETRuntime"
DYNAMIC_EVENT = 39
# TraceEvent leaves out some of their bits, or shows the position of one.
RECODED_FIELDS = {"MethodFlags", "CompactMechanisms", "ExpandMechanisms"}


def oracle_command(trace: Path, *questions: str) -> list:
    return [harness.RUNTIMES[10].dotnet, fixture_dll("TraceOracle"), trace, *questions]


def ask_trace_event(trace: Path, *questions: str) -> dict:
    """See fixtures/TraceOracle/Program.cs."""
    return json.loads(harness.toolchain.run(oracle_command(trace, *questions), harness.environment()))


class Recording:
    """A running `trace collect`. `answer` is its JSON once it has ended."""

    def __init__(self, pid: int, output: Path, *options):
        command = [HEAPROOT, "trace", "collect", "-p", pid, "-o", output, "--format", "json", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.child = subprocess.Popen([str(word) for word in command], text=True, **pipes)
        self.answer: dict = {}

    def await_end(self) -> dict:
        if not self.answer:
            self.answer = json.loads(self.child.communicate(timeout=300)[0])
        return self.answer


@contextmanager
def recording(pid: int, output: Path, *options) -> Iterator[Recording]:
    """Records during the block, and ends as a user would, with Ctrl-C."""
    running = Recording(pid, output, *options)
    try:
        line = running.child.stderr.readline()
        assert "recording process" in line, line
        yield running
        running.child.send_signal(signal.SIGINT)
        running.await_end()
    finally:
        running.child.kill()
        running.child.wait()


def events_of(trace: Path, *options) -> list[dict]:
    done = run("trace", "events", trace, "--format", "jsonl", *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def same_value(ours, theirs) -> bool:
    """TraceEvent shows most integers as signed, and knows the names of more enumerations."""
    if isinstance(theirs, dict) and theirs.keys() == {"label", "number"}:
        return ours == theirs["label"] or same_value(ours, int(theirs["number"]))
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same_value(ours[name], theirs[name]) for name in ours)
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same_value, ours, theirs))
    if isinstance(theirs, int) and isinstance(ours, str) and ours.startswith("0x"):
        ours = int(ours, 16)
    if isinstance(ours, int) and isinstance(theirs, int) and min(ours, theirs) < 0:
        return abs(ours - theirs) in (0, 2**16, 2**32, 2**64)
    return ours == theirs


def assert_same_events(trace: Path, theirs: list[dict]) -> int:
    """Every event's time, thread, activity and name, and each field that both decode. Returns how many fields."""

    def kind(event: dict) -> tuple:
        # TraceEvent gives the GC's dynamic events names and ids of their own.
        is_dynamic = event["provider"] == RUNTIME and event["id"] > 65_000
        return event["thread"], event["provider"], DYNAMIC_EVENT if is_dynamic else event["id"]

    ours = events_of(trace, "--show-values")
    assert [event["time_ms"] for event in ours] == sorted(event["time_ms"] for event in ours)
    assert Counter(map(kind, ours)) == Counter(map(kind, theirs))
    differences, compared = {}, 0
    for our, their in zip(sorted(ours, key=kind), sorted(theirs, key=kind), strict=True):
        assert abs(our["time_ms"] - their["time_ms"]) < 1e-4, (our, their)
        assert our["activity"] == (their["activity"] and re.sub(r"^/#\d+", "/", their["activity"]).rstrip("/"))
        if their["name"].startswith("EventID(") or our["name"] == "GC/DynamicEvent":
            continue
        payload = their["payload"].get("", their["payload"])
        if not isinstance(payload, dict):  # It fails on the booleans of EventSource.Write<T>.
            continue
        shared = our["payload"].keys() & payload.keys() - RECODED_FIELDS
        assert our["name"] == their["name"] and (shared or not payload), (our, their)
        compared += len(shared)
        for field in shared:
            if not same_value(our["payload"][field], payload[field]):
                differences[our["name"], field] = (our["payload"][field], payload[field])
    assert not differences, differences
    return compared


def assert_same_collections(ours: list[dict], theirs: list[dict]) -> None:
    for our, their in zip(ours, theirs, strict=True):
        expected = dict(their)
        if our["type"] == "BackgroundGC" and our["pause_ms"] > our["duration_ms"] > their["pause_ms"]:
            # The runtime announced a background collection and then blocked for all of it, which TraceEvent misses.
            del expected["pause_ms"]
        assert {field: our[field] for field in expected} == pytest.approx(expected, abs=1e-3)


def plain_method(name: str) -> str:
    """What is left of either tool's name for a method without its signature and the spelling of generics."""
    return re.sub(r"`\d+|[][<> ]", "", name.partition("(")[0])


def named_frames(frames: list[str]) -> tuple[str, ...]:
    return tuple(plain_method(frame) for frame in frames if frame and not frame.startswith("["))


def our_allocations(answer: dict) -> Counter:
    totals = Counter()
    for row in answer["types"]:
        for stack in row["stacks"]:
            totals[row["event_name"], named_frames(stack["frames"])] += stack["bytes"]
    return totals


def their_allocations(rows: list[dict]) -> Counter:
    totals = Counter()
    for row in rows:
        totals[row["type"], named_frames(row["frames"])] += row["bytes"]
    return totals


def folded_stacks(path: Path) -> Counter:
    """By frames, innermost first."""
    totals = Counter()
    for line in path.read_text().splitlines():
        frames, _, amount = line.rpartition(" ")
        totals[named_frames(frames.split(";")[::-1])] += int(amount)
    return totals


def their_samples(rows: list[dict], wall_clock: bool) -> Counter:
    totals = Counter()
    for row in rows:
        if wall_clock or row["managed"]:
            totals[named_frames(row["frames"])] += row["samples"]
    return totals
