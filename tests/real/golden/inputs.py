"""The files that golden commands read. Each is made when it is first needed, and then kept."""

import mmap
import os
import shutil
import subprocess
from pathlib import Path

from harness import REPO
from product import result

DUMPS = REPO / "fixtures/dumps"
# Files in these folders are read as they are.
STORED = [DUMPS, REPO / "tests/golden/inputs", REPO / "tests/promises/d18b358"]

UNPACKED = {
    "before.core": "shop-before.core.zst",
    "after.core": "shop-after.core.zst",
    "zoo.dmp": "zoo-win-x64.dmp.zst",
    "traced.nettrace": "traced.nettrace.zst",
}
# Written by the binary under test, so the answers on them pin its writers too.
CONVERTED = {
    "before.hrsnap": ["before.core"],
    "after.hrsnap": ["after.core"],
    "zoo.hrsnap": ["zoo.dmp"],
    "before-sample.hrsnap": ["before.hrsnap", "--sample", "500"],
    "after-sample.hrsnap": ["after.hrsnap", "--sample", "2k"],
    "zoo-sample.hrsnap": ["zoo.hrsnap", "--sample", "100"],
    "before.gcdump": ["before.hrsnap"],
    "after.gcdump": ["after.hrsnap"],
}
# The source, and the share of its bytes that is kept.
CUT_OFF = {
    "cut.core": ("before.core", 0.99),
    "salvaged.core": ("before.core", 0.97),
    "half.core": ("before.core", 0.5),
    "stub.core": ("before.core", 0.001),
    "cut.dmp": ("zoo.dmp", 0.9),
    "cut.nettrace": ("traced.nettrace", 0.3),
    "cut.hrsnap": ("shop-v2.hrsnap", 0.5),
}
# The folder and the build id of the C library in the Linux dumps.
LIBC_MARKS = [b"x86_64-linux-gnu/libc.so", bytes.fromhex("93ac61ec5a8eb1396f9fbd350e3169a558528a40")]


def _disguise_libc(dump: Path) -> None:
    """A machine that has the same C library would otherwise name threads' positions from its own files."""
    with dump.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for mark in LIBC_MARKS:
            at = 0
            while (at := data.find(mark, at)) >= 0:
                data[at] = ord("y")


class Inputs:
    def __init__(self, folder: Path):
        self._folder = folder

    def find(self, name: str) -> Path | None:
        """None if `name` is no input's."""
        if name in UNPACKED | CONVERTED | CUT_OFF:
            path = self._folder / name
            if not path.exists():
                self._make(path)
            return path
        return next((path for folder in STORED for path in folder.iterdir() if path.name == name), None)

    def _make(self, path: Path) -> None:
        if path.name in UNPACKED:
            subprocess.run(["zstd", "-d", "-q", "--long=27", DUMPS / UNPACKED[path.name], "-o", path], check=True)
            _disguise_libc(path)
        elif path.name in CONVERTED:
            source, *options = CONVERTED[path.name]
            result("convert", self.find(source), "-o", path, *options)
        else:
            source, share = CUT_OFF[path.name]
            shutil.copyfile(self.find(source), path)
            os.truncate(path, int(path.stat().st_size * share))
