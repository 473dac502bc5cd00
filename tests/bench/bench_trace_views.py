"""Times the views of survivors, requests, exceptions and contention beside TraceEvent, and what recording costs."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench_traces import measure

import harness
import tracing
from harness.desk import send
from product import HEAPROOT


def seconds_of(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def record(folder: Path, profile: str, app: harness.Fixture, work: Callable[[], object], runs: int) -> Path:
    trace = folder / f"{profile}.nettrace"
    seconds_of(work, 3)
    alone = seconds_of(work, min(runs, 5))
    with tracing.recording(app.pid, trace, "--profile", profile):
        traced = seconds_of(work, runs)
    print(f"{profile}: a round takes {alone:.3f} s alone, and {traced:.3f} s while recorded")
    os.sync()
    return trace


def compare(trace: Path, view: list[str], question: str, their_count: Callable[[object], int] | None) -> str:
    ours = measure([HEAPROOT, "trace", view[0], trace, *view[1:], "--format", "json", "--quiet"])
    theirs = measure(tracing.oracle_command(trace, question))
    assert their_count is None or ours.answer["result"]["count"] == their_count(theirs.answer[question])
    return (
        f"| `trace {' '.join(view)}` | {trace.stat().st_size / 1e6:.0f} MB | {ours.seconds:.2f} s, "
        f"{ours.peak_bytes / 1e6:.0f} MB | {theirs.seconds:.2f} s, {theirs.peak_bytes / 1e6:.0f} MB | "
        f"{theirs.seconds / ours.seconds:.1f} |"
    )


def trace_views(folder: Path) -> None:
    with harness.start("Traced", "strings") as app:
        survivors = record(folder, "survivors", app, app.round, 60)
    with harness.start("Desk") as app:
        requests = record(folder, "requests", app, lambda: send(app, ["GET /ping"] * 5000, 4), 12)
    with harness.start("Traced", "storm") as app:
        trouble = record(folder, "exceptions,contention", app, app.round, 10)

    def total(rows: list[dict]) -> int:
        return sum(row["count"] for row in rows)

    print("\n| View | Trace | heaproot | TraceEvent | Times as fast |\n|---|--:|--:|--:|--:|")
    print(compare(survivors, ["alloc", "--survivors"], "alloc", None))
    print(compare(requests, ["requests"], "requests", lambda found: found["count"]))
    print(compare(trouble, ["exceptions"], "exceptions", total))
    print(compare(trouble, ["contention"], "contention", total))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        trace_views(Path(temporary))
