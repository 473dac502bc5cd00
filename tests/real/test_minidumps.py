"""Windows without Wine: the committed minidump, files that real Windows wrote, and what is refused by name."""

import json
import struct
import subprocess
from pathlib import Path

import pytest

import harness
from harness.minidump import Minidump
from product import PUBLIC_FILES, SAMPLE, envelope, error, result, warning_codes
from test_clrmd import assert_same_graph
from test_roots import assert_planted_roots

ZOO = harness.REPO / "fixtures/dumps/zoo-win-x64.dmp.zst"


def unpacked(path: Path) -> bytes:
    return subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout


class RecordedOracle:
    """What ClrMD said when the dump was made."""

    def __init__(self, answers):
        self.answers = answers

    def list_objects(self, _dump, out, _dac):
        out.write_text(self.answers["objects"])
        return out

    def list_fields(self, _dump, out, _dac):
        out.write_text(self.answers["fields"])
        return out


def test_objects_equal_clrmds_and_roots_the_planted_ones(dumps):
    expected = json.loads(unpacked(ZOO.with_name("zoo-win-x64.json.zst")))
    assert_same_graph(ZOO, dumps, oracle=RecordedOracle(expected))
    assert_planted_roots(ZOO, expected)
    info = result("info", ZOO)
    assert (info["format"], info["os"], info["arch"], info["executable"]) == ("minidump", "windows", "x64", "Zoo.exe")
    assert info["runtime"]["version"] == "8.0.31"


def test_memory_list_and_snapshot_give_the_same_answers(dumps):
    expected = result("types", ZOO, "--top", 0)
    assert (
        result("types", Minidump(unpacked(ZOO)).save(dumps / "list.dmp", as_memory_list=True), "--top", 0) == expected
    )
    result("convert", ZOO, "-o", dumps / "zoo.hrsnap")
    assert result("types", dumps / "zoo.hrsnap", "--top", 0) == expected


def test_diff_from_windows_to_linux():
    assert envelope("diff", ZOO, SAMPLE[1])["result"]["growth_roots"][0]["name"].startswith("Shop.")


def test_cut_off_dump_is_partial_or_refused(dumps):
    content = unpacked(ZOO)
    cut = dumps / "cut.dmp"
    for size in (20, 5000, len(content) // 10):
        cut.write_bytes(content[:size])
        assert error("types", cut)["code"] == "truncated"
    cut.write_bytes(content[:-4096])
    answer = envelope("types", cut)
    assert not answer["complete"] and "truncated" in warning_codes(answer)


@pytest.mark.skipif(not PUBLIC_FILES.exists(), reason="the public test files are not beside the checkout")
@pytest.mark.parametrize(
    ("name", "arch", "threads", "modules"),
    [("x86-no-clr", "x86", 2, 13), ("x64-no-clr", "x64", 6, 31), ("x86-thread-names", "x86", 6, 17)],
)
def test_public_minidumps(name, arch, threads, modules):
    dump = PUBLIC_FILES / f"dumps/windows-{name}.dmp"
    info = result("info", dump)
    assert (info["os"], info["arch"], info["threads"], info["modules"]) == ("windows", arch, threads, modules)
    assert info["runtime"] is None
    assert error("types", dump)["code"] == "no_clr"


def assert_refused_by_name(dump, name):
    refusal = error("types", dump)
    assert refusal["code"] == "unsupported_runtime" and name in refusal["message"]
    assert any("gcdump" in hint["command"] for hint in refusal["hints"])


def test_macos_core_is_told_from_a_program(dumps):
    for name, kind in (("core", 4), ("program", 2)):
        (dumps / name).write_bytes(struct.pack("<IIII16x", 0xFEEDFACF, 0x0100000C, 0, kind))
    assert_refused_by_name(dumps / "core", "macOS")
    assert "macOS program" in error("types", dumps / "program")["message"]


@pytest.mark.slow
def test_real_process_of_mono(dumps):
    command = harness.run_script("build-mono-program").splitlines()
    with harness.Fixture(command, harness.SMALL_ADDRESS_SPACE, Path()) as app:
        assert_refused_by_name(f"pid:{app.pid}", "Mono")
        assert_refused_by_name(app.dump(dumps / "other.core", "gcore"), "Mono")
