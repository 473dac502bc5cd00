"""Runs the commands of a case in an empty folder, and writes down all that they print and write."""

import hashlib
import re
import shlex
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from harness import REPO
from product import HEAPROOT

from .inputs import Inputs

GOLDEN = REPO / "tests/golden"
# Of a longer output only the start is kept, with a digest of the whole.
LONGEST_OUTPUT = 26_000
KEPT_OF_LONG_OUTPUT = 3_000

MASKS = [
    # The same in every HTML page.
    (r"(?s)<(script|style)>.*?</\1>", r"<\1>[constant]</\1>"),
    (r"'sha256-[\w+/=]+'", "'[digest]'"),
    (r"(?s)(<footer>.*?<pre>).*?(</pre>)", r"\1[notices]\2"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC", "[time]"),
    # These depend on the versions of zstd and SQLite.
    (r'("file_bytes": ?)\d+', r"\1[size]"),
    (r"(\.(?:hrsnap|sqlite|gcdump)\W+\()[\d.]+ [KM]?B", r"\1[size]"),
]


def golden_file(case: str) -> Path:
    """The case "types-sorted" is kept in types/sorted.txt."""
    group, _, rest = case.partition("-")
    return GOLDEN / group / f"{rest}.txt"


def stored_files() -> set[Path]:
    return {path for path in GOLDEN.glob("*/*.txt") if path.parent.name != "inputs"}


def transcript(commands: list[str], inputs: Inputs) -> str:
    """A command is heaproot's arguments as a shell would split them. It may end in `< FILE`."""
    with tempfile.TemporaryDirectory() as folder:
        return "\n".join(_run(command, inputs, Path(folder)) for command in commands)


def _run(command: str, inputs: Inputs, folder: Path) -> str:
    words = shlex.split(command)
    stdin = ""
    if words[-2:-1] == ["<"]:
        stdin, words = inputs.find(words[-1]).read_text(), words[:-2]
    for name in {*words, *re.findall(r'"([\w.-]+)"', stdin)}:
        if (source := inputs.find(name)) and not (folder / name).exists():
            (folder / name).symlink_to(source)
    known = set(folder.iterdir())
    # No environment, so that no symbol folder or terminal setting of this machine is seen.
    done = subprocess.run(
        ["heaproot", *words], executable=HEAPROOT, cwd=folder, env={}, input=stdin.encode(), capture_output=True
    )
    outputs = {"stdout": done.stdout.decode(), "stderr": done.stderr.decode()}
    outputs |= {path.name: _content(path) for path in sorted(set(folder.iterdir()) - known)}
    sections = "".join(f"--- {name}\n{_stable(text)}" for name, text in outputs.items() if text)
    return f"$ heaproot {command}".rstrip() + f"\n--- exit status {done.returncode}\n{sections}"


def _content(path: Path) -> str:
    if path.suffix in (".hrsnap", ".gcdump"):
        return "[binary]\n"
    if path.suffix == ".sqlite":
        return _database(path)
    return path.read_bytes().decode() or "[empty]\n"


def _database(path: Path) -> str:
    lines = []
    with closing(sqlite3.connect(path)) as database:
        schema = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name"
        for kind, name, sql in database.execute(schema).fetchall():
            lines.append(sql)
            if kind == "table":
                rows = sorted(map(repr, database.execute(f"SELECT * FROM {name}")))
                lines.append(f"  {len(rows)} rows, {_digest(''.join(rows))}")
    return "\n".join(lines) + "\n"


def _digest(text: str) -> str:
    return "digest " + hashlib.sha256(text.encode()).hexdigest()[:16]


def _stable(text: str) -> str:
    for pattern, replacement in MASKS:
        text = re.sub(pattern, replacement, text)
    if len(text) > LONGEST_OUTPUT:
        return f"{text[:KEPT_OF_LONG_OUTPUT]}\n[cut: {len(text)} characters in all, {_digest(text)}]\n"
    return text if text.endswith("\n") else text + "\n[no line end]\n"
