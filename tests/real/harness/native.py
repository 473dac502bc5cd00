"""Builds native libraries with debug information."""

import re
from pathlib import Path

from .toolchain import REPO, run

CHECKOUT = REPO / "fixtures/Crash/native/checkout.c"
_RUNTIME_TYPES = REPO / "fixtures/runtime_types/runtime_types.cpp"


def line_of(marker: str) -> int:
    """The line of checkout.c that has the comment "at: `marker`"."""
    return next(n for n, line in enumerate(CHECKOUT.read_text().splitlines(), 1) if line.endswith(f"// at: {marker}"))


def checkout_library(path: Path, *flags: str, compiler: str = "gcc") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    options = ["-D_GNU_SOURCE", "-g", "-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,--build-id"]
    run([compiler, *options, *flags, "-o", path, CHECKOUT])
    return path


def build_id(path: Path) -> str:
    return re.search(r"Build ID: (\w+)", run(["readelf", "--notes", path]))[1]


def _runtime_objects(folder: Path, major: int, *flags: str) -> list[Path]:
    objects = [folder / f"{major}-{unit}.o" for unit in ("VTABLES", "REST")]
    for path, unit in zip(objects, ("VTABLES", "REST"), strict=True):
        run(["clang-19", "-c", "-g", "-fno-rtti", f"-DMAJOR={major}", f"-D{unit}", *flags, "-o", path, _RUNTIME_TYPES])
    return objects


def runtime_dwarf(folder: Path, major: int, *flags: str) -> Path:
    path = folder / f"runtime-{major}.dbg"
    run(["clang-19", "-shared", "-nostdlib", "-o", path, *_runtime_objects(folder, major, "-fPIC", *flags)])
    return path


def runtime_pdb(folder: Path, major: int) -> Path:
    objects = _runtime_objects(folder, major, "--target=x86_64-pc-windows-msvc", "-gcodeview", "-mno-stack-arg-probe")
    run(["lld-link-19", "/dll", "/noentry", "/debug", f"/out:{folder}/runtime-{major}.dll", *objects])
    return folder / f"runtime-{major}.pdb"
