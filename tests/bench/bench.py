"""Times heaproot beside its peers on the same dumps, in one run, and prints the tables of docs/benchmarks.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench_traces import traces
from soak_tally import soak_tally

import harness
from harness import corpus
from product import HEAPROOT, envelope, result, run

CUSTOMERS = 300_000
HUGE_CUSTOMERS = 2_750_000
CAPTURE_CUSTOMERS = 88_700
NATIVE_BLOCKS = 500_000
CHAIN_NODES = 5_000_000
DENSE_CELLS = 3_000_000
RUNS = 5


@dataclass
class Timing:
    seconds: float
    peak_bytes: int


def measure(command: list, runs: int = RUNS, expect: str = "") -> Timing:
    """The median wall time, and the largest resident size. `expect` shows that a peer really did the work."""
    timings = []
    for _ in range(runs):
        with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as usage:
            timed = ["/usr/bin/time", "--format=%M", "--output", usage.name, *map(str, command)]
            env = harness.environment() | {"HOME": tempfile.gettempdir()}
            start = time.perf_counter()
            subprocess.run(timed, stdin=subprocess.DEVNULL, stdout=output, env=env, check=True)
            timings.append(Timing(time.perf_counter() - start, int(usage.read()) * 1024))
            output.seek(0)
            if expect not in output.read():
                sys.exit(f"{command} did not print {expect!r}")
    return Timing(statistics.median(t.seconds for t in timings), max(t.peak_bytes for t in timings))


def ours(*arguments) -> Timing:
    return measure([HEAPROOT, *arguments, "--quiet"])


def dotnet_dump(dump: Path, command: str, expect: str = "BenchHeap.OrderLine") -> Timing:
    commands = ["-c", "setsymbolserver -disable", "-c", command, "-c", "exit"]
    return measure([harness.dotnet_tool("dotnet-dump"), "analyze", dump, *commands], 1, expect)


def dump_pair(folder: Path, *arguments) -> list[Path]:
    with harness.start("BenchHeap", *arguments) as app:
        first = app.dump(folder / "first.core")
        app.round()
        pair = [first, app.dump(folder / "second.core")]
    os.sync()  # Otherwise writing them back competes with the first measurements.
    return pair


def analysis(folder: Path) -> None:
    first, second = dump_pair(folder, CUSTOMERS)
    objects = result("info", first)["objects"]
    rows = {
        "`heaproot types --all`": ours("types", first, "--all"),
        "ClrMD, a loop that counts objects by type": measure(harness.oracle.command("count", first), 1, "OrderLine"),
        "dotnet-dump, `dumpheap -stat`": dotnet_dump(first, "dumpheap -stat"),
        "`heaproot dominators`": ours("dominators", first),
        "dotnet-dump, `dumpheap -stat -live`": dotnet_dump(first, "dumpheap -stat -live"),
        "`heaproot diff` of two such dumps": ours("diff", first, second),
        "`heaproot triage`": ours("triage", first),
    }
    print(f"{objects:,} objects in a core of {first.stat().st_size / 1e9:.2f} GB\n")
    print("| Work | Seconds | Peak RSS |\n|---|--:|--:|")
    for name, timing in rows.items():
        print(f"| {name} | {timing.seconds:.2f} | {timing.peak_bytes / 1e6:,.0f} MB |")
    types, _, stat, dominators, live, diff, triage = rows.values()
    print(f"\n`types --all` is {stat.seconds / types.seconds:.0f} times as fast as `dumpheap -stat`.")
    print(f"`dominators` is {live.seconds / dominators.seconds:.0f} times as fast as `dumpheap -stat -live`,")
    print(f"with {dominators.peak_bytes / objects:.1f} bytes an object.")
    print(f"`diff` takes {diff.seconds / dominators.seconds:.1f} times as long as `dominators`,")
    print(f"and `triage` {triage.seconds / dominators.seconds:.1f} times.")
    for command in (["triage", first], ["dominators", first], ["diff", first, second], ["check", first, second]):
        page = run(*command, "--format", "html").stdout
        print(f"The HTML of `{command[0]}` has {len(page.encode()) / 1e6:.2f} MB.")
    print()


def shapes(folder: Path) -> None:
    print("| Heap | Objects | `dominators` | Bytes an object | `dumpheap -stat -live` | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for mode, size, expect in (("interleaved", CUSTOMERS, "OrderLine"), ("dense", DENSE_CELLS, "BenchHeap.Cell")):
        with harness.start("BenchHeap", mode, size) as app:
            dump = app.dump(folder / "heap.core")
        os.sync()
        objects = result("info", dump)["objects"]
        timing, peer = ours("dominators", dump), dotnet_dump(dump, "dumpheap -stat -live", expect)
        cells = f"{timing.seconds:.2f} s | {timing.peak_bytes / objects:.0f} | {peer.seconds:.1f} s"
        print(f"| {mode} | {objects:,} | {cells} | {peer.seconds / timing.seconds:.1f} |", flush=True)
    print()


def scaling(folder: Path) -> None:
    print("| Heap | `dominators`, a tenth | full | ratio | `diff`, a tenth | full | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for *mode, size in [[CUSTOMERS], ["list", CHAIN_NODES], ["ring", CHAIN_NODES], ["list-in-array", CHAIN_NODES]]:
        seconds = []
        for scaled in (size // 10, size):
            pair = dump_pair(folder, *mode, scaled)
            seconds.append((ours("dominators", pair[0]).seconds, ours("diff", *pair).seconds))
        cells = [f"{small:.2f} | {large:.2f} | {large / small:.1f}" for small, large in zip(*seconds, strict=True)]
        print(f"| {mode[0] if mode else 'shop'} | {' | '.join(cells)} |")
    print()


def huge(folder: Path) -> None:
    print("| Objects | Core | `dominators` | Peak RSS | Bytes an object |\n|--:|--:|--:|--:|--:|")
    seconds = []
    for customers in (CUSTOMERS, HUGE_CUSTOMERS):
        with harness.start("BenchHeap", customers) as app:
            dump = app.dump(folder / "heap.core")
        os.sync()
        objects = result("info", dump)["objects"]
        timing = ours("dominators", dump)
        seconds.append(timing.seconds)
        size, peak = dump.stat().st_size / 1e9, timing.peak_bytes / 1e6
        cells = f"{size:.2f} GB | {timing.seconds:.2f} s | {peak:,.0f} MB | {timing.peak_bytes / objects:.1f}"
        print(f"| {objects:,} | {cells} |", flush=True)
    print(f"\nThe larger takes {seconds[1] / seconds[0]:.1f} times as long.\n")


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
    """They take turns, because the machine's speed drifts by more than they differ."""
    rounds = [
        [measure([HEAPROOT, "diff", *one, "--quiet"], 1).seconds for one in arguments] for _ in range(2 * RUNS + 1)
    ]
    whole, *others = (statistics.median(times) for times in zip(*rounds, strict=True))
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
    plain = dump_pair(folder / "plain", CAPTURE_CUSTOMERS)
    cores = dump_pair(folder, "native", NATIVE_BLOCKS, CAPTURE_CUSTOMERS)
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
        "analysis": analysis,
        "shapes": shapes,
        "scaling": scaling,
        "huge": huge,
        "capture": capture,
        "native": native,
        "stacks": stacks,
        "sites": sites,
        "soak": lambda _: soak_tally(),
        "traces": traces,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
