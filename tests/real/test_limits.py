"""Past a limit, or without the memory or disk that it needs, heaproot says so. Each run has a cap on both."""

import gzip
import re
import resource
import signal
import struct
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

import harness
from product import HEAPROOT, SAMPLE, result, run

MB = 10**6
# The start of a 64-bit core. Anything else is refused by its first bytes, before any limit is reached.
ELF = struct.pack("<4sBBB9xHH", b"\x7fELF", 2, 1, 1, 4, 62).ljust(64, b"\0")


def capped(*arguments, memory=500 * MB, file_size=resource.RLIM_INFINITY, **options):
    def set_limits():
        for limit, most in [
            (resource.RLIMIT_AS, memory),
            (resource.RLIMIT_CPU, 60),
            (resource.RLIMIT_FSIZE, file_size),
        ]:
            resource.setrlimit(limit, (most, most))

    return run(*arguments, "--threads", 1, preexec_fn=set_limits, **options)


def zstd_of_runs(start: bytes, byte: int, size: int, declared: int | None = None) -> bytes:
    """By RFC 8878: one raw block, and then blocks of 128 KiB that take 4 bytes each."""

    def block(kind, length, content, last=0):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little") + content

    header = b"\x28\xb5\x2f\xfd" + (b"\x00\x38" if declared is None else b"\xc0\x38" + struct.pack("<Q", declared))
    return header + block(0, len(start), start) + block(1, 1 << 17, bytes([byte])) * (size >> 17) + block(0, 0, b"", 1)


def needed_bytes(done: subprocess.CompletedProcess) -> float:
    assert done.returncode == 3, done.stderr
    return float(re.search(r"needs about ([\d.]+) MB", done.stderr)[1]) * MB


@pytest.mark.parametrize("command", [["types"], ["trace", "gc"]])
def test_compression_bombs(command, dumps):
    start = ELF if command == ["types"] else b"Nettrace"
    bombs = {
        "declared": (zstd_of_runs(start, 0, 10**6, declared=1 << 50), "limit_exceeded"),
        "nested": (gzip.compress(gzip.compress(zstd_of_runs(start, 0, 10**11))), "limit_exceeded"),
        "not a dump": (zstd_of_runs(b"\1\2", 1, 10**11), "unknown_format"),
        "four layers": (
            gzip.compress(gzip.compress(gzip.compress(gzip.compress(ELF)))),
            "limit_exceeded|unknown_format",
        ),
    }
    for name, (content, code) in bombs.items():
        (dumps / "bomb").write_bytes(content)
        done = capped(*command, dumps / "bomb", env={"TMPDIR": str(dumps)})
        assert done.returncode == 3 and re.search(code, done.stderr), name
        assert [path.name for path in dumps.iterdir()] == ["bomb"]


@pytest.mark.slow
def test_bomb_that_would_fill_the_disk(dumps):
    (dumps / "bomb").write_bytes(zstd_of_runs(ELF, 1, 2 * 10**10))
    assert "unpacks to more than 4.0 GB" in capped("types", dumps / "bomb").stderr


def test_dump_with_gigabytes_of_zeros_is_no_bomb(dumps):
    (dumps / "sparse.zst").write_bytes(SAMPLE[0].read_bytes() + zstd_of_runs(b"", 0, 5 * 10**9))
    assert result("types", dumps / "sparse.zst")["types"] == result("types", SAMPLE[0])["types"]


def test_endless_names_are_cut_and_their_objects_counted(dumps):
    with harness.start("BenchHeap", "endless-names") as app:
        assert capped("collect", "-p", app.pid, "-o", dumps / "names.hrsnap", memory=2000 * MB).returncode == 0
    types = result("types", dumps / "names.hrsnap")["types"]
    (deep,) = [row for row in types if row["name"].startswith("BenchHeap.Box<")]
    (wide,) = [row for row in types if row["name"].startswith("BenchHeap.Pair<")]
    assert deep["name"] == "BenchHeap.Box<" * 49 + "..." + ">" * 49
    assert len(wide["name"]) == 16_384 + len("...") and wide["name"].endswith("...")
    assert deep["count"] == wide["count"] == 1


def test_no_disk_to_unpack_says_how_much_is_needed(dumps):
    core = subprocess.check_output(["zstd", "--decompress", "--stdout", SAMPLE[0]])
    with zipfile.ZipFile(dumps / "shop.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("shop.core", core)
    (dumps / "shop.gz").write_bytes(gzip.compress(core, 1))
    for packed in [SAMPLE[0], dumps / "shop.zip", dumps / "shop.gz"]:
        done = capped("info", packed, file_size=len(core) // 2)
        assert needed_bytes(done) == pytest.approx(len(core), rel=0.01) and "TMPDIR" in done.stderr


def test_no_memory_says_how_much_is_needed(dumps):
    with harness.start("BenchHeap", 50_000) as app:
        dump = app.dump(dumps / "large.core")
    snapshot = dumps / "large.hrsnap"
    result("convert", dump, "-o", snapshot)
    for arguments in [["dominators", dump], ["dominators", snapshot], ["diff", dump, dump], ["triage", dump]]:
        assert 100 * MB < needed_bytes(capped(*arguments, memory=90 * MB)) < 260 * MB
    assert capped("types", dump, "--all", memory=90 * MB).returncode == 0
    for memory in range(100 * MB, 420 * MB, 40 * MB):
        done = capped(
            "query", dump, "SELECT MAX(retained) FROM objects JOIN refs ON to_id = id WHERE id = 9", memory=memory
        )
        assert done.returncode == 0 or (done.returncode == 3 and "out of memory: this needs" in done.stderr)
    assert done.returncode == 0


def test_temporary_files_are_private_and_a_kill_leaves_none(dumps):
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n ORDER BY -i"
    command = [HEAPROOT, "query", SAMPLE[0], forever, "--timeout", "60s"]
    with subprocess.Popen(command, env={"TMPDIR": str(dumps)}) as child:
        held = []
        # The unpacked dump, and then the file in which SQLite sorts.
        while len(held) < 2 and child.poll() is None:
            time.sleep(0.1)
            held = [fd for fd in Path(f"/proc/{child.pid}/fd").iterdir() if str(fd.resolve()).startswith(str(dumps))]
        modes = [fd.stat().st_mode & 0o777 for fd in held]
        time.sleep(0.1)
        child.send_signal(signal.SIGKILL)
    assert modes == [0o600, 0o600] and list(dumps.iterdir()) == []
