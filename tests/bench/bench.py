"""Times heaproot beside its peers on the same dumps, in one run, and prints the tables of docs/benchmarks.md."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bench_heaps
from bench_explorer import explorer
from bench_heaps import dump_pair
from bench_trace_views import trace_views
from bench_traces import traces
from soak_tally import soak_tally
from timing import RUNS, dotnet_dump, in_turns, ours

import harness
from harness import corpus
from product import envelope, result

CAPTURE_CUSTOMERS = 88_700
NATIVE_BLOCKS = 500_000


def longest_stall(app: harness.Fixture, capture: Callable[[], object]) -> float:
    """In milliseconds, the median of three captures."""
    stalls = []
    for _ in range(3):
        os.sync()
        app.round()
        capture()
        stalls.append(app.round() / 1000)
    return statistics.median(stalls)


def capture(folder: Path) -> None:
    core, gcdump, snapshot = folder / "app.core", folder / "app.gcdump", folder / "app.hrsnap"
    with harness.start("BenchHeap", "heartbeat", CAPTURE_CUSTOMERS) as app:
        env = harness.environment() | {"TMPDIR": str(app.folder), "HOME": str(app.folder)}
        peer = [harness.dotnet_tool("dotnet-gcdump"), "collect", "-p", str(app.pid), "-o", gcdump, "--timeout", "300"]
        rows = [
            ("nothing", None, longest_stall(app, lambda: time.sleep(1))),
            (
                "`heaproot collect`",
                snapshot,
                longest_stall(app, lambda: result("collect", "-p", app.pid, "-o", snapshot)),
            ),
            ("`createdump --withheap`", core, longest_stall(app, lambda: app.dump(core))),
            ("`dotnet-gcdump collect`", gcdump, longest_stall(app, lambda: harness.toolchain.run(peer, env))),
        ]
    objects = result("info", snapshot)["objects"]
    print(f"{objects:,} objects\n\n| Capture | Longest stall | File | Bytes an object |\n|---|--:|--:|--:|")
    for name, file, stall in rows:
        size = f"{file.stat().st_size / 1e6:,.1f} MB | {file.stat().st_size / objects:.1f}" if file else " | "
        print(f"| {name} | {stall:,.0f} ms | {size} |")
    for command in ("dominators", "info"):
        print(f"\n`{command}`: {ours(command, snapshot).seconds:.2f} s from the snapshot,", end=" ")
        print(f"{ours(command, core).seconds:.2f} s from the core.")


def compare_diffs(name: str, arguments: list[list]) -> None:
    timings = in_turns(*(["diff", *one] for one in arguments), runs=2 * RUNS + 1)
    whole, *others = (timing.seconds for timing in timings)
    print(f"| {name} | {whole:.2f} | " + " | ".join(f"{other:.2f} | {whole / other:.2f}" for other in others) + " |")


def native(folder: Path) -> None:
    core, snapshot = folder / "app.core", folder / "app.hrsnap"
    with harness.start("BenchHeap", "native", NATIVE_BLOCKS, "heartbeat", CAPTURE_CUSTOMERS) as app:
        collect = ["collect", "-p", app.pid, "-o", snapshot]
        stalls = {
            "`heaproot collect --managed-only`": longest_stall(app, lambda: result(*collect, "--managed-only")),
            "`heaproot collect`": longest_stall(app, lambda: result(*collect)),
            "`createdump --withheap`": longest_stall(app, lambda: app.dump(core)),
        }
    malloc = result("triage", snapshot)["memory"]["malloc"]
    print(f"{result('info', snapshot)['objects']:,} objects, {malloc['blocks']:,} blocks", end=" ")
    print(f"of {malloc['used_bytes'] / 1e6:.0f} MB\n\n| Capture | Longest stall |\n|---|--:|")
    for name, stall in stalls.items():
        print(f"| {name} | {stall:,.0f} ms |")

    (folder / "plain").mkdir()
    plain = dump_pair(folder / "plain", harness.start("BenchHeap", CAPTURE_CUSTOMERS))
    cores = dump_pair(folder, harness.start("BenchHeap", "native", NATIVE_BLOCKS, CAPTURE_CUSTOMERS))
    print("\n| `diff` of two | Seconds | Without the blocks | Ratio | With `--managed-only` | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    compare_diffs("cores", [cores, plain, [*cores, "--managed-only"]])
    snapshots = [
        [result("convert", core, "-o", f"{core}{len(flags)}.hrsnap", *flags)["output"] for core in pair]
        for pair, flags in ((cores, []), (plain, []), (cores, ["--managed-only"]))
    ]
    compare_diffs("snapshots", snapshots)
    print()


def stacks(folder: Path) -> None:
    with harness.start("Hangs", "crowd") as app:
        core = app.dump(folder / "crowd.core")
    os.sync()
    found = result("threads", core)["stacks"]
    print(f"{sum(stack['count'] for stack in found):,} stacks", end=" ")
    print(f"of {sum(stack['count'] * len(stack['frames']) for stack in found):,} frames\n")
    print("| Command | Seconds |\n|---|--:|")
    print(f"| `heaproot threads --format json` | {ours('threads', core, '--format', 'json').seconds:.2f} |")
    print(f"| dotnet-dump, `clrstack -all` | {dotnet_dump(core, 'clrstack -all', 'Frames.Recurse').seconds:.2f} |\n")


def sites(folder: Path) -> None:
    """The service runs from a copy, which is moved away, so that its code is read only with --binaries."""
    with corpus.start("Storefront", "singleton-list", copy_to=folder / "app") as app:
        cores = []
        for name in ("first", "second"):
            app.round(corpus.WARM_UP_ROUNDS)
            cores.append(app.dump(folder / f"{name}.core"))
    snapshots = [result("convert", core, "-o", f"{core}.hrsnap")["output"] for core in cores]
    binaries = ["--binaries", (folder / "app").rename(folder / "moved")]
    print("| `diff` of two | Seconds | Without sites | Ratio |\n|---|--:|--:|--:|")
    for name, pair in (("cores", cores), ("snapshots", snapshots)):
        roots = [envelope("diff", *pair, *flags)["result"]["growth_roots"][0] for flags in (binaries, [])]
        found = [bool(root["sites"]) for root in roots]
        if found != [True, False]:
            sys.exit(f"sites must be found with --binaries and only then, but were {found}")
        compare_diffs(name, [[*pair, *binaries], pair])
    print()


def main() -> None:
    parts = {
        "analysis": bench_heaps.analysis,
        "scaling": bench_heaps.scaling,
        "index": bench_heaps.index,
        "huge": bench_heaps.huge,
        "explorer": explorer,
        "capture": capture,
        "native": native,
        "stacks": stacks,
        "sites": sites,
        "soak": lambda _: soak_tally(),
        "traces": traces,
        "trace-views": trace_views,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
