"""Takes snapshots with heaproot, and reads what it finds in them."""

import json
import re
from pathlib import Path

from product import envelope, run

from .process import Process


def collect(app: Process, snapshot: Path) -> Path:
    snapshot.unlink(missing_ok=True)
    envelope("collect", "-p", app.pid, "-o", snapshot)
    return snapshot


def first_root(snapshots: list[Path]) -> dict | None:
    return next(iter(envelope("diff", *snapshots)["result"]["growth_roots"]), None)


def check(snapshots: list[Path], *options) -> dict:
    """The result of `check`, whatever its verdict."""
    done = run("check", *snapshots, *options, "--format", "json")
    answer = json.loads(done.stdout)
    assert answer["ok"], done.stdout + done.stderr
    return answer["result"]


def blamed(result: dict) -> str:
    """What a gate that did not pass objects to."""
    return "; ".join(str(row["subject"]) for row in result["violations"] + result["doubts"])


def plain(name: str) -> str:
    """A name as source code has it, without generic arguments or the compiler's decoration of fields."""
    name = re.sub(r"<(\w+)>(?:k__BackingField|P)\b", r"\1", name).replace("+", ".")
    count = 1
    while count:
        name, count = re.subn(r"<[^<>]*>|`\d+", "", name)
    return name


def names(text: str, wanted: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", plain(text)) is not None
