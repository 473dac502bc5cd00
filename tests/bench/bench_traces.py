"""Times `trace gc` and `trace alloc` beside TraceEvent on one large trace, and prints the table of docs/traces.md."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import harness
import tracing
from product import HEAPROOT

TRACE_BYTES = 100_000_000
RUNS = 3


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    answer: dict


def measure(command: list) -> Usage:
    """The median times, the largest resident size, and the JSON that it printed."""
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
            timed = ["/usr/bin/time", "--format=%U %S %M", "--output", usage.name, *map(str, command)]
            start = time.perf_counter()
            subprocess.run(timed, stdin=subprocess.DEVNULL, stdout=output, env=harness.environment(), check=True)
            seconds = time.perf_counter() - start
            user, system, kibibytes = map(float, usage.read().split())
            output.seek(0)
            runs.append(Usage(seconds, user + system, int(kibibytes) * 1024, json.load(output)))
    return Usage(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.peak_bytes for run in runs),
        runs[0].answer,
    )


def record(trace: Path) -> None:
    with harness.start("Traced", "load") as app, tracing.recording(app.pid, trace, "--profile", "alloc"):
        while trace.stat().st_size < TRACE_BYTES:
            app.round()
    os.sync()


def compare(trace: Path) -> None:
    gc = measure([HEAPROOT, "trace", "gc", trace, "--format", "json", "--quiet"])
    peer_gc = measure(tracing.oracle_command(trace, "gc"))
    alloc = measure([HEAPROOT, "trace", "alloc", trace, "--stacks", 0, "--format", "json", "--quiet"])
    peer_alloc = measure(tracing.oracle_command(trace, "alloc"))
    peer_types = measure(tracing.oracle_command(trace, "types"))
    collections, allocations = gc.answer["result"], alloc.answer["result"]
    tracing.assert_same_collections(collections["collections"], peer_gc.answer["gc"])
    assert tracing.our_allocations(allocations) == tracing.their_allocations(peer_alloc.answer["alloc"])
    assert {row["event_name"]: row["bytes"] for row in allocations["types"]} == peer_types.answer["types"]

    print(f"{trace.stat().st_size / 1e6:.0f} MB: {collections['trace']['events']:,} events,", end=" ")
    print(f"{collections['count']:,} collections, {allocations['samples']:,} allocation ticks. The answers agree.\n")
    print("| Work | Seconds | CPU seconds | Peak RSS |\n|---|--:|--:|--:|")
    for name, usage in {
        "`heaproot trace gc`": gc,
        "TraceEvent, its GC analysis": peer_gc,
        "`heaproot trace alloc`": alloc,
        "TraceEvent, bytes by type and stack": peer_alloc,
        "TraceEvent, bytes by type alone": peer_types,
    }.items():
        print(f"| {name} | {usage.seconds:.2f} | {usage.cpu_seconds:.2f} | {usage.peak_bytes / 1e6:,.0f} MB |")
    print()
    for name, ours, peer in (("gc", gc, peer_gc), ("alloc", alloc, peer_alloc)):
        print(f"`trace {name}` is {peer.seconds / ours.seconds:.1f} times as fast,", end=" ")
        print(f"and {peer.cpu_seconds / ours.cpu_seconds:.1f} times by CPU time.")


def traces(folder: Path) -> None:
    record(folder / "load.nettrace")
    compare(folder / "load.nettrace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", nargs="?", type=Path, help="a .nettrace to use; it is recorded first if it is missing")
    trace = parser.parse_args().trace
    if trace is None:
        with tempfile.TemporaryDirectory() as folder:
            return traces(Path(folder))
    if not trace.exists():
        record(trace)
    compare(trace)


if __name__ == "__main__":
    main()
