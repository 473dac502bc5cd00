"""Runs the programs under test."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import REPO

HEAPROOT = Path(os.environ.get("HEAPROOT_BUILD") or REPO / "build") / "heaproot"
SAMPLE = [REPO / f"fixtures/dumps/shop-{when}.core.zst" for when in ("before", "after")]
PUBLIC_FILES = REPO.parent / "shared/data"


def run(*args, **options) -> subprocess.CompletedProcess:
    return subprocess.run([HEAPROOT, *map(str, args)], capture_output=True, text=True, timeout=600, **options)


def envelope(*args, status: int = 0) -> dict:
    done = run(*args, "--format", "json")
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def result(*args) -> dict:
    """The result of a command that must succeed with a complete answer."""
    answer = envelope(*args)
    assert answer["ok"] and answer["complete"], answer["warnings"]
    return answer["result"]


def error(*args, status: int = 3) -> dict:
    """The error of a command that must fail, with its hints."""
    answer = envelope(*args, status=status)
    assert answer["ok"] is False
    return answer["error"] | {"hints": answer["hints"]}


def warning_codes(answer: dict) -> set[str]:
    return {warning["code"] for warning in answer["warnings"]}


def type_table(dump: Path, *options) -> dict[str, tuple[int, int]]:
    return {row["name"]: (row["count"], row["bytes"]) for row in result("types", dump, *options)["types"]}


def listing(what: str, dump: Path) -> list[list[str]]:
    """The rows of tests/tools/heap_listing.cpp, which must have no warning."""
    done = subprocess.run([HEAPROOT.with_name("heap_listing"), what, dump], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return [line.split("\t") for line in done.stdout.splitlines()]


class Dumps(tempfile.TemporaryDirectory):
    def __enter__(self) -> Path:
        return Path(super().__enter__())
