"""The benchmarks of large heaps: beside dotnet-dump, at a tenth of the size, from an index, and from disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import Timing, dotnet_dump, in_turns, once, print_table

import harness
from harness import corpus
from product import result, run

CUSTOMERS = 300_000
HUGE_CUSTOMERS = 2_750_000
CHAIN_NODES = 5_000_000


@dataclass
class Heap:
    start: Callable[[int], harness.Fixture]
    size: int
    common_type: str

    def dump_pair(self, folder: Path, size: int | None = None) -> list[Path]:
        return dump_pair(folder, self.start(size or self.size))


def generated(*mode: str) -> Callable[[int], harness.Fixture]:
    return partial(harness.start, "BenchHeap", *mode)


MAIN_HEAPS = {
    "interleaved shop": Heap(generated("interleaved"), CUSTOMERS, "BenchHeap.OrderLine"),
    "Roslyn": Heap(corpus.start_compiler, 30, "Microsoft.CodeAnalysis.CSharp.BoundCall"),
    "dense": Heap(generated("dense"), 3_000_000, "BenchHeap.Cell"),
}
EASY_HEAPS = {
    "sorted shop": Heap(generated(), CUSTOMERS, "BenchHeap.OrderLine"),
    "list": Heap(generated("list"), CHAIN_NODES, "BenchHeap.Node"),
    "ring": Heap(generated("ring"), CHAIN_NODES, "BenchHeap.Node"),
    "list also in an array": Heap(generated("list-in-array"), CHAIN_NODES, "BenchHeap.Node"),
}
ODD_HEAPS = {
    "50,000 types": Heap(generated("types"), 50_000, "BenchHeap.Tagged"),
    "one array of 400 MB": Heap(generated("array"), 50_000_000, "System.Object"),
}


def dump_pair(folder: Path, fixture: harness.Fixture) -> list[Path]:
    with fixture as app:
        first = app.dump(folder / "first.core")
        app.round()
        pair = [first, app.dump(folder / "second.core")]
    os.sync()  # Otherwise writing them back competes with the first measurements.
    return pair


def seconds(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s"


def megabytes(timing: Timing) -> str:
    return f"{timing.peak_bytes / 1e6:,.0f} MB"


def ratio(slower: Timing, faster: Timing) -> str:
    return f"{slower.seconds / faster.seconds:.1f}"


def beside_clrmd(first: Path, second: Path) -> None:
    (types,) = in_turns(["types", first, "--all"])
    rows = {
        "`heaproot types --all`": types,
        "ClrMD, a loop that counts objects by type": once(harness.oracle.command("count", first), "OrderLine"),
        "dotnet-dump, `dumpheap -stat`": dotnet_dump(first, "dumpheap -stat", "OrderLine"),
    }
    print(f"A core of {first.stat().st_size / 1e9:.2f} GB\n")
    cells = [[name, seconds(timing), megabytes(timing), ratio(timing, types)] for name, timing in rows.items()]
    print_table(["Work", "Time", "Peak RSS", "Ratio"], cells)
    for command in (["triage", first], ["dominators", first], ["diff", first, second], ["check", first, second]):
        page = run(*command, "--format", "html").stdout
        print(f"The HTML of `{command[0]}` has {len(page.encode()) / 1e6:.2f} MB.")
    print()


def analysis(folder: Path) -> None:
    beside_peer, other_commands = [], []
    for name, heap in (MAIN_HEAPS | EASY_HEAPS).items():
        first, second = heap.dump_pair(folder)
        objects = result("info", first)["objects"]
        commands = [["dominators", first], ["dominators", first, "--threads", 1], ["diff", first, second]]
        dominators, alone, diff, triage = in_turns(*commands, ["triage", first])
        peer = dotnet_dump(first, "dumpheap -stat -live", heap.common_type)
        ours = [seconds(dominators), f"{dominators.peak_bytes / objects:.1f}"]
        theirs = [seconds(peer), f"{peer.peak_bytes / objects:.1f}"]
        beside_peer.append([name, f"{objects:,}", *ours, *theirs, ratio(peer, dominators)])
        times = [f"{seconds(timing)} ({ratio(timing, dominators)})" for timing in (alone, triage, diff)]
        other_commands.append([name, *times, f"{diff.peak_bytes / objects:.0f}", ratio(peer, diff)])
        if name == "interleaved shop":
            beside_clrmd(first, second)
    heads = ["Heap", "Objects", "`dominators`", "Bytes an object", "`dumpheap -stat -live`", "Bytes an object", "Ratio"]
    print_table(heads, beside_peer)
    heads = ["Heap", "One thread", "`triage`", "`diff`", "Its bytes an object", "Its ratio to dotnet-dump"]
    print_table(heads, other_commands)


def questions(heap: Heap, dump: Path) -> dict[str, list]:
    """Those that an index answers, without their input."""
    sql = f"SELECT address FROM objects JOIN types ON types.id = type_id WHERE name LIKE '{heap.common_type}%' LIMIT 1"
    ((address,),) = result("query", dump, sql)["rows"]
    return {
        "dominators": ["dominators"],
        "types": ["types"],
        "paths --type": ["paths", "--type", f"{heap.common_type}*"],
        "paths --address": ["paths", "--address", address],
        "object": ["object", address],
    }


def asked_of(question: list, file: Path) -> list:
    return [question[0], file, *question[1:]]


def every_command(heap: Heap, first: Path, second: Path) -> dict[str, list]:
    return {name: asked_of(question, first) for name, question in questions(heap, first).items()} | {
        "triage": ["triage", first],
        "diff": ["diff", first, second],
        "query": ["query", first, "SELECT MAX(retained) FROM objects"],
        "convert": ["convert", first, "-o", first.with_suffix(".hrsnap")],
        "convert --sample": ["convert", first, "-o", first.with_suffix(".hrsnap"), "--sample", 10_000],
    }


def scaling(folder: Path) -> None:
    rows = []
    for name, heap in (MAIN_HEAPS | EASY_HEAPS | ODD_HEAPS).items():
        timings = []
        for size in (heap.size // 10, heap.size):
            commands = every_command(heap, *heap.dump_pair(folder, size))
            timings.append(in_turns(*commands.values(), runs=3))
        pairs = list(zip(commands, *timings, strict=True))
        slowest = max((large.seconds / small.seconds, command) for command, small, large in pairs)
        hungriest = max((large.peak_bytes / small.peak_bytes, command) for command, small, large in pairs)
        longest = max((large.seconds, command) for command, _, large in pairs)
        worst = [f"{value:.1f} (`{command}`)" for value, command in (slowest, hungriest)]
        rows.append([name, *worst, f"{longest[0]:.1f} s (`{longest[1]}`)", megabytes(timings[1][0])])
    print_table(["Heap", "Time grows by", "Memory grows by", "Slowest command", "Peak RSS of `dominators`"], rows)


def index(folder: Path) -> None:
    rows = []
    for name, heap in MAIN_HEAPS.items():
        dump, file = heap.dump_pair(folder)[0], folder / "heap.hrindex"
        (writing,) = in_turns(["convert", dump, "-o", file], runs=1)
        row = [name, f"{seconds(writing)}, {file.stat().st_size / 1e6:.0f} MB"]
        asked = questions(heap, dump)
        for question in asked.values():
            slow, fast = in_turns(asked_of(question, dump), asked_of(question, file), runs=3)
            row.append(f"{seconds(fast)} ({slow.seconds / fast.seconds:.0f})")
        rows.append(row)
    print_table(["Heap", "Writing it", *(f"`{name}`" for name in asked)], rows)


def huge(folder: Path) -> None:
    with generated("interleaved")(HUGE_CUSTOMERS) as app:
        dump = app.dump(folder / "huge.core")
    os.sync()
    objects = result("info", dump)["objects"]
    print(f"{objects:,} objects in a core of {dump.stat().st_size / 1e9:.2f} GB\n")
    timings = in_turns(["dominators", dump], ["dominators", dump, "--memory-limit", "2GB"], runs=3)
    rows = [
        [name, seconds(timing), ratio(timing, timings[0]), megabytes(timing), f"{timing.peak_bytes / objects:.1f}"]
        for name, timing in zip(["`dominators`", "`dominators --memory-limit 2GB`"], timings, strict=True)
    ]
    print_table(["Command", "Time", "Ratio", "Peak RSS", "Bytes an object"], rows)
