"""Times heaproot and its peers."""

import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import harness
from product import HEAPROOT

RUNS = 5


@dataclass
class Timing:
    seconds: float
    peak_bytes: int


def once(command: list, expect: str = "") -> Timing:
    """`expect` shows that a peer really did the work."""
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as usage:
        timed = ["/usr/bin/time", "--format=%M", "--output", usage.name, *map(str, command)]
        env = harness.environment() | {"HOME": tempfile.gettempdir()}
        start = time.perf_counter()
        subprocess.run(timed, stdin=subprocess.DEVNULL, stdout=output, env=env, check=True)
        timing = Timing(time.perf_counter() - start, int(usage.read()) * 1024)
        output.seek(0)
        if expect not in output.read():
            sys.exit(f"{command} did not print {expect!r}")
    return timing


def in_turns(*commands: list, runs: int = RUNS) -> list[Timing]:
    """The median wall time and the largest resident size of each of these commands of heaproot.

    They take turns, because the machine's speed drifts by more than they may differ.
    """
    rounds = [[once([HEAPROOT, *command, "--quiet"]) for command in commands] for _ in range(runs)]
    return [
        Timing(statistics.median(t.seconds for t in timings), max(t.peak_bytes for t in timings))
        for timings in zip(*rounds, strict=True)
    ]


def ours(*arguments) -> Timing:
    return in_turns(list(arguments))[0]


def dotnet_dump(dump: Path, command: str, expect: str) -> Timing:
    commands = ["-c", "setsymbolserver -disable", "-c", command, "-c", "exit"]
    return once([harness.dotnet_tool("dotnet-dump"), "analyze", dump, *commands], expect)


def print_table(heads: list[str], rows: list[list[str]]) -> None:
    for cells in [heads, ["---"] + ["--:"] * (len(heads) - 1), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
