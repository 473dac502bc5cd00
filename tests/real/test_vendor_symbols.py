"""Debug information as Microsoft builds it, from the Native AOT runtime pack. No package has that of libcoreclr."""

import os
import random
import re
import struct
from pathlib import Path

import pytest

from harness.toolchain import RUNTIMES, environment, run
from product import envelope, result

pytestmark = pytest.mark.slow
PACKAGE = "microsoft.netcore.app.runtime.nativeaot.linux-x64"
BASE = 0x7F0000000000
GDB_SCRIPT = """
for offset in {}:
    block = gdb.block_for_pc(offset)
    while block is not None and block.function is None:
        block = block.superblock
    print(gdb.execute(f"info symbol {{offset}}", to_string=True).split()[0] if block is None else block.function.name)
"""


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder, version = tmp_path_factory.mktemp("pack"), RUNTIMES[10].version
    (folder / "pack.csproj").write_text(f"""<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit></PropertyGroup>
      <ItemGroup><PackageDownload Include="{PACKAGE}" Version="[{version}]" /></ItemGroup></Project>""")
    restore = ["restore", folder / "pack.csproj", "--packages", folder, "--disable-build-servers"]
    run([RUNTIMES[10].dotnet, *restore], os.environ | environment())
    return folder / PACKAGE / version / "runtimes/linux-x64/native"


def test_the_real_gc_gives_the_built_in_values(pack, tmp_path):
    # Native AOT has the same GC as CoreCLR, and its own threads and types.
    parts = ["gcwks.cpp.o", "handletablecore.cpp.o"]
    run(["ar", "x", f"--output={tmp_path}", pack / "libRuntime.WorkstationGC.a", *parts])
    run(["ld", "-r", "-o", tmp_path / "gc.o", *(tmp_path / part for part in parts)])
    derived = envelope("layout", "derive", tmp_path / "gc.o")["result"]
    assert (derived["base"], derived["changed"]) == ("linux-x64-10", [])
    assert [key for key in derived["from_base"] if re.match(r"gc\.|segment\.|handle\.", key)] == [
        "gc.newest_major_version"
    ]


def core_with_threads_at(path: Path, library: Path, offsets: list[int]) -> Path:
    """A core that holds the library's first page, and a thread at each offset."""

    def note(kind: int, content: bytes) -> bytes:
        return struct.pack("<III8s", 5, len(content), kind, b"CORE") + content + bytes(-len(content) % 4)

    notes = note(0x46494C45, struct.pack("<5Q", 1, 4096, BASE, BASE + 2**24, 0) + bytes(library) + b"\0")
    for offset in offsets:
        notes += note(1, struct.pack("<32xI204xQ88x", offset, BASE + offset))
    header = struct.pack("<4s3B9xHHIQQQI6H", b"\x7fELF", 2, 1, 1, 4, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    header += struct.pack("<II6Q", 4, 0, 176, 0, 0, len(notes), 0, 4)
    header += struct.pack("<II6Q", 1, 4, 176 + len(notes), BASE, 0, 4096, 4096, 1)
    path.write_bytes(header + notes + library.read_bytes()[:4096])
    return path


@pytest.mark.parametrize("name", ["libSystem.Native.so", "libSystem.IO.Compression.Native.so"])
def test_positions_equal_those_of_gdb(pack, tmp_path, name):
    symbols = pack / f"{name}.dbg"
    functions = re.findall(r"^(\w+) (\w+) [tT] ", run(["nm", "--print-size", symbols]), re.MULTILINE)
    seeded = random.Random(5)
    offsets = {int(start, 16) + seeded.randrange(int(size, 16)) for start, size in seeded.choices(functions, k=1000)}
    positions = result("threads", core_with_threads_at(tmp_path / "core", pack / name, sorted(offsets)))["positions"]
    assert len(positions) == len(offsets) > 500
    (tmp_path / "ask.py").write_text(GDB_SCRIPT.format(sorted(offsets)))
    answers = run(["gdb", "-nx", "-batch", "-iex=set debuginfod enabled off", "-x", tmp_path / "ask.py", symbols])
    ours = sorted(positions, key=lambda found: int(found["offset"], 16))
    assert [found["function"] for found in ours] == answers.split()
    # gdb passes over some rows of a line table, and addr2line over some inlined functions.
    places = run(["addr2line", "-e", symbols, *(found["offset"] for found in ours)])
    assert [found["line"] or 0 for found in ours] == [int(line or 0) for line in re.findall(r":(\d*)", places)]
