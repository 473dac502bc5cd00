"""Adds the folder tests/promises/RELEASE: files written by that release's binary, and the record of its interface.

    HEAPROOT_BUILD=build/release /usr/bin/python3 tests/tools/record_promises.py 1.2.0

Run it once, when releasing. tests/real/promises/__init__.py explains the record.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "real"))

import harness
from golden import Inputs
from product import Dumps, result, run
from promises import RELEASES, SECTIONS

# Between them they have each form of path that a drafted budget can hold.
LEAKS = "closures di-scope gc-handle timers thread-static weak-table two-wrappers permanent-assemblies main-local"


def store_files(folder: Path, inputs: Inputs) -> None:
    snapshots = [folder / f"leaks-{index}.hrsnap" for index in range(4)]
    with harness.start("Leaks", "--together", *LEAKS.split(), "blocked-finalizer") as app:
        for snapshot in snapshots:
            result("collect", "-p", app.pid, "--sample", "1k", "-o", snapshot)
            app.round()
    result("check", *snapshots, "--write-budget", folder / "leaks-budget.toml")
    result("convert", inputs.find("zoo.dmp"), "-o", folder / "zoo.hrsnap")
    zoo = [inputs.find("shop-v2.hrsnap"), folder / "zoo.hrsnap"]
    result("check", *zoo, "--max-root-growth", "500", "--write-budget", folder / "zoo-budget.toml")
    run("layout", "show", inputs.find("before.core"), "-o", folder / "layout.json", check=True)


def write_record(path: Path, inputs: Inputs) -> None:
    """One line for each name."""
    sections = []
    for section, observe in SECTIONS.items():
        lines = [f"  {json.dumps(name)}: {json.dumps(seen)}" for name, seen in sorted(observe(inputs).items())]
        sections.append(f' "{section}": {{\n' + ",\n".join(lines) + "\n }")
    path.write_text("{\n" + ",\n".join(sections) + "\n}\n")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = RELEASES / sys.argv[1]
    if folder.exists():
        sys.exit(f"{folder} exists, and the record of a release is never rewritten")
    folder.mkdir()
    with Dumps() as scratch:
        inputs = Inputs(scratch)
        store_files(folder, inputs)
        write_record(folder / "record.json", inputs)


if __name__ == "__main__":
    main()
