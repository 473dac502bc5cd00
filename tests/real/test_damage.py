"""Dumps that are cut off or corrupted lose the damaged part only."""

import os
import random
import shutil
import struct
from pathlib import Path

import pytest

import harness
from product import envelope, run, type_table, warning_codes

MODES = [(6, "workstation"), (8, "server"), (10, "workstation")]
MODES += [
    pytest.param(major, gc, marks=pytest.mark.slow)
    for major in harness.MAJORS
    for gc in harness.gc_modes(major)
    if (major, gc) not in MODES
]


def offset_of_runtime(core, pid):
    """Where the memory of libcoreclr starts in the file."""
    maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
    start = int(next(line for line in maps if line.endswith("libcoreclr.so")).partition("-")[0], 16)
    with open(core, "rb") as file:
        table, count = struct.unpack("<32xQ16xH6x", file.read(64))
        file.seek(table)
        segments = struct.iter_unpack("<8xQQ32x", file.read(56 * count))
        return min(offset for offset, address in segments if address >= start)


@pytest.mark.parametrize(("runtime", "gc"), MODES)
def test_core_without_its_end_gives_its_types_and_its_leak(runtime, gc, dumps):
    with harness.start("Leaks", "event", "leaky", runtime=runtime, gc=gc) as app:
        app.round(4)
        dump = app.dump(dumps / "cut.core")
        before_runtime = offset_of_runtime(dump, app.pid)
    whole = type_table(dump, "--all")
    live = envelope("triage", dump)["result"]["heap"]["live_bytes"]
    size = dump.stat().st_size
    for kept in sorted([size - size // 100, before_runtime], reverse=True):
        os.truncate(dump, kept)
        answer = envelope("types", dump, "--all")
        assert not answer["complete"] and "truncated" in warning_codes(answer)
        table = {row["name"]: (row["count"], row["bytes"]) for row in answer["result"]["types"]}
        assert sum(table.get(name) == row for name, row in whole.items()) > 0.95 * len(whole)
        assert answer["result"]["bytes"] == pytest.approx(sum(size for _, size in whole.values()), rel=0.01)

        triage = envelope("triage", dump)["result"]
        assert triage["heap"]["garbage_bytes"] == 0
        assert triage["heap"]["live_bytes"] + triage["heap"]["unknown_bytes"] == pytest.approx(live, rel=0.01)
        assert "missing_roots" in {entry["code"] for entry in triage["damage"]}
        # Older runtimes may keep the records of fields among the libraries, and then lose them too.
        if runtime >= 8:
            events = [
                (found["subject"], found["count"]) for found in triage["findings"] if "subscribers" in found["code"]
            ]
            assert events == [(app.declared["leaks"][0]["field"], 15_000)]
    assert "salvaged" in warning_codes(answer)


def test_lost_stack_does_not_turn_what_main_holds_into_garbage(dumps):
    with harness.start("Leaks", "main-local", "leaky") as app:
        dump = app.dump(dumps / "cut.core")
    count = type_table(dump)["Leaks.CrawledPage"][0]
    os.truncate(dump, dump.stat().st_size - 200_000)
    paths = envelope("paths", dump, "--type", "CrawledPage")["result"]
    assert (paths["live_objects"], paths["garbage_objects"]) == (count, 0)
    assert paths["paths"][0]["conservative"] and "lost" in paths["paths"][0]["path"][0]
    assert envelope("triage", dump)["result"]["heap"]["unknown_bytes"] > count * 1000


@pytest.mark.parametrize("rounds", [12, pytest.param(300, marks=pytest.mark.slow)])
def test_seeded_cuts_and_flips_never_crash_or_hang(rounds, dumps):
    with harness.start("Ailments", "sick", "strings", "events", "exceptions", "async", "load-contexts") as app:
        whole = app.dump(dumps / "whole.core")
    content = whole.read_bytes()
    # Most of a core is zeros, where a flip would test nothing.
    used = [page for page in range(0, len(content), 4096) if content.count(0, page, page + 4096) < 4000]
    statuses = []
    for seed in range(rounds):
        chance = random.Random(seed)
        damaged = shutil.copy(whole, dumps / "damaged.core")
        with open(damaged, "r+b") as file:
            for _ in range(4 ** (seed % 8)):
                file.seek(chance.choice(used) + chance.randrange(4096))
                file.write(chance.randbytes(1))
            if seed % 3 == 0:
                file.truncate(len(content) - int(10 ** chance.uniform(4, 7)))
        done = run("triage", damaged, "--show-values", "--format", "html")
        assert done.returncode in (0, 3) and "internal error" not in done.stderr, (seed, done.stderr)
        statuses.append(done.returncode)
    assert statuses.count(0) > rounds / 2
