"""Compares the stacks of `heaproot threads` with those of ClrMD, and with the lines that fixtures mark."""

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePath

from .toolchain import REPO

_DYNAMIC = "?"


@dataclass
class Agreement:
    expected: int = 0
    missed: list[tuple[int, str]] = field(default_factory=list)
    invented: list[tuple[int, str]] = field(default_factory=list)
    # For a thread that was stopped in a quick helper, ClrMD has nothing above the runtime's innermost record.
    beyond_clrmd: dict[int, list[str]] = field(default_factory=dict)

    @property
    def share_found(self) -> float:
        return 1 - len(self.missed) / self.expected


def _plain_name(signature: str) -> str:
    """Without parameters and generic arguments."""
    name, changed = signature, 1
    while changed:
        name, changed = re.subn(r"\[[^\[\]]*\]", "", name)
    return name.partition("(")[0]


def compare(result: dict, oracle_frames: str) -> Agreement:
    theirs = defaultdict(list)
    for line in oracle_frames.splitlines():
        thread, _, name = line.split("\t")
        # On .NET 6 it lists the runtime's stubs too. It can name a dynamic method only in some dumps.
        if not name.startswith(("[", "ILStubClass.")):
            theirs[int(thread)].append(_DYNAMIC if name.startswith("DynamicClass.") else _plain_name(name))
    ours = {
        thread: [_DYNAMIC if frame["assembly"] is None else frame["runtime_name"] for frame in stack["frames"]]
        for stack in result["stacks"]
        for thread in stack["threads"]
    }
    agreement = Agreement()
    for thread in theirs.keys() | ours.keys():
        expected, found = theirs[thread], ours.get(thread, [])
        agreement.expected += len(expected)
        if expected == found:
            continue
        for kind, start, end, our_start, our_end in difflib.SequenceMatcher(None, expected, found, False).get_opcodes():
            if kind == "insert" and start == 0:
                agreement.beyond_clrmd[thread] = found[:our_end]
            elif kind != "equal":
                agreement.missed += [(thread, name) for name in expected[start:end]]
                agreement.invented += [(thread, name) for name in found[our_start:our_end]]
    return agreement


def marked_lines(fixture: str, mark: str) -> dict[str, tuple[str, int]]:
    """The file name and number of each line of a fixture that ends in `// MARK NAME`, by that name."""
    return {
        found[1]: (source.name, number)
        for source in (REPO / "fixtures" / fixture).glob("*.cs")
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (found := re.search(rf"; // {mark} (\S+)$", line))
    }


def line_of(place: dict) -> tuple[str, int] | None:
    """In the form of `marked_lines`, for a frame or a site."""
    return place["file"] and (PurePath(place["file"]).name, place["line"])
