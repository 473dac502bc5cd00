"""Rewrites the golden files whose names contain the argument, or all, and removes those that have no case."""

import sys
import tempfile
from pathlib import Path

from . import CASES, Inputs, golden_file, transcript
from .transcript import stored_files

wanted = sys.argv[1] if len(sys.argv) > 1 else ""
with tempfile.TemporaryDirectory() as folder:
    inputs = Inputs(Path(folder))
    for name, commands in CASES.items():
        if wanted not in name:
            continue
        path, text = golden_file(name), transcript(commands, inputs).encode()
        if not path.exists() or path.read_bytes() != text:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text)
            print("wrote", name)
for path in stored_files() - set(map(golden_file, CASES)):
    path.unlink()
    print("removed", path)
