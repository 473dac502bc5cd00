"""Bad input gets the right code, its cause and a next step; a partial answer says so."""

import hashlib
import os
import shutil
import subprocess

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, PUBLIC_FILES, SAMPLE, envelope, error, result, run, warning_codes


def assert_refused(path, code, words):
    refusal = error("types", path)
    assert refusal["code"] == code
    assert words in refusal["message"] and str(path) in refusal["message"]
    # A file that breaks off before its content says nothing about how the dump was collected.
    advises_collecting = any(hint["command"].startswith("dotnet-dump") for hint in refusal["hints"])
    assert refusal["hints"] and advises_collecting == ("before any content" not in refusal["message"])
    text = run("diff", path, SAMPLE[0])
    assert (text.returncode, text.stdout) == (3, "") and words in text.stderr


def test_files_that_are_no_dumps(dumps):
    (dumps / "empty").touch()
    (dumps / "log").write_text("Unhandled exception.\n")
    assert_refused(dumps / "absent", "not_found", "No such file")
    assert_refused(dumps / "empty", "unknown_format", "empty")
    assert_refused(dumps / "log", "unknown_format", "text file")
    assert_refused(dumps, "unknown_format", "folder")
    assert_refused(HEAPROOT, "unknown_format", "program")


def test_assembly_is_no_dump():
    assert_refused(fixture_dll("Zoo"), "unknown_format", "assembly")


def test_process_without_dotnet(dumps):
    with subprocess.Popen(["sleep", "600"]) as sleeper:
        try:
            subprocess.run(["gcore", "-o", dumps / "core", str(sleeper.pid)], env={"PATH": os.defpath}, check=True)
        finally:
            sleeper.kill()
    dump = dumps / f"core.{sleeper.pid}"
    assert_refused(dump, "no_clr", "no .NET runtime is loaded in this process (sleep)")
    info = result("info", dump)
    assert (info["runtime"], info["threads"], info["arch"]) == (None, 1, "x64")


@pytest.mark.skipif(not PUBLIC_FILES.exists(), reason="the public test files are not beside the checkout")
def test_public_core_without_dotnet():
    dump = PUBLIC_FILES / "dumps/linux-x64-gcore-no-clr.core"
    assert error("types", dump)["code"] == "no_clr"
    assert result("info", dump)["runtime"] is None


@pytest.mark.parametrize("runtime", harness.MAJORS)
@pytest.mark.parametrize("program", ["Zoo", "Shop"])
def test_dump_without_a_heap(program, runtime, dumps):
    with harness.start(program, runtime=runtime) as app:
        dump = app.dump(dumps / "mini.core", "normal")
    assert_refused(dump, "no_heap", "mini or triage dump")
    info = envelope("info", dump)
    assert (info["complete"], info["result"]["objects"], info["result"]["runtime"]["major"]) == (False, None, runtime)


def test_large_dump_without_a_heap(dumps):
    with harness.start_powershell() as app:
        assert_refused(app.dump(dumps / "mini.core", "normal"), "no_heap", "mini or triage dump")


@pytest.mark.parametrize("packed", [False, True])
def test_cut_off_dump_is_refused_or_marked_partial(packed, dumps):
    dump = dumps / "cut"
    if packed:
        shutil.copy(SAMPLE[0], dump)
    else:
        subprocess.run(["zstd", "--quiet", "--decompress", SAMPLE[0], "-o", dump], check=True)
    dump.chmod(0o600)
    size = dump.stat().st_size
    outcomes = set()
    for kept in [size - 1, size - 5000, *(int(size * share) for share in (0.99, 0.9, 0.5, 0.1, 0.001)), 200, 20]:
        os.truncate(dump, kept)
        if run("dominators", dump).returncode == 0:
            answer = envelope("dominators", dump)
            assert not answer["complete"] and "truncated" in warning_codes(answer)
            assert run("dominators", dump).stdout.startswith("This answer is partial")
            outcomes.add("partial")
        else:
            assert_refused(dump, "truncated", "cut off")
            outcomes.add("refused")
    assert outcomes == {"partial", "refused"}


@pytest.mark.parametrize("runtime", [6, 10])
def test_dump_taken_during_a_collection_says_so(runtime, dumps):
    seen = set()
    with harness.start("Busy", "collect", runtime=runtime) as app:
        for _ in range(40):
            answer = envelope("dominators", app.dump(dumps / "busy.core"))
            assert answer["complete"] == ("gc_in_progress" not in warning_codes(answer))
            assert answer["complete"] or any("dotnet-dump collect" in hint["command"] for hint in answer["hints"])
            seen.add(answer["complete"])
            if False in seen:
                check = envelope("check", dumps / "busy.core", dumps / "busy.core", status=3)["result"]
                assert "gc_in_progress" in {obstacle["code"] for obstacle in check["obstacles"]}
                assert envelope("triage", dumps / "busy.core")["result"]["verdict"] != "healthy"
                break
    assert False in seen


def test_inputs_are_never_modified(dumps):
    dump = dumps / "input"
    shutil.copy(SAMPLE[0], dump)
    (dumps / "alias").symlink_to(dump)
    digest = hashlib.sha256(dump.read_bytes()).digest()
    assert error("types", dump, "-o", dumps / "alias", status=2)["code"] == "usage"
    assert run("diff", dump, dump).returncode == 0
    assert hashlib.sha256(dump.read_bytes()).digest() == digest


def test_no_room_for_the_unpacked_dump(dumps):
    done = run("info", SAMPLE[0], env={"TMPDIR": str(dumps / "absent")})
    assert done.returncode == 3 and "TMPDIR" in done.stderr
