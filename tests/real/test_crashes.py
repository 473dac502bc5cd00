"""Real .NET processes crash in known places, in fixtures/Crash."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

import product
from harness.dumps import SMALL_ADDRESS_SPACE, kernel_dumps_available
from harness.fixture import start
from harness.native import build_id, checkout_library, line_of
from harness.toolchain import run
from product import PUBLIC_FILES, SAMPLE, envelope, error, result, warning_codes

SOME_MAJORS = [6, 8, 10, *(pytest.param(major, marks=pytest.mark.slow) for major in (7, 9, 11))]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return checkout_library(tmp_path_factory.mktemp("native") / "libcheckout.so")


def start_crash(mode, library, runtime=10, dump=None):
    # .NET 6 knows only the older prefix.
    on_crash = {"COMPlus_DbgEnableMiniDump": "1", "COMPlus_DbgMiniDumpType": "1", "COMPlus_DbgMiniDumpName": str(dump)}
    return start("Crash", mode, library, runtime=runtime, env=SMALL_ADDRESS_SPACE | (on_crash if dump else {}))


def crash(folder, mode, library, runtime=10, writer="createdump"):
    """The dump, and the thread that crashed."""
    if writer == "kernel" and not kernel_dumps_available():
        pytest.skip("the kernel writes no core files here")
    dump = folder / "crash.core"
    with start_crash(mode, library, runtime, dump if writer == "createdump" else None) as process:
        process.write_line("round")
        process.child.wait(timeout=300)
        if writer == "kernel":
            shutil.move(next(process.folder.glob("core*")), dump)
        return dump, process.declared["thread"]


def place(position):
    return position["function"], position["file"] and Path(position["file"]).name, position["line"]


def marked(function):
    return function, "checkout.c", line_of(function)


@pytest.mark.parametrize("writer", ["createdump", "kernel"])
@pytest.mark.parametrize("runtime", SOME_MAJORS)
def test_crash_in_a_c_library_is_resolved_to_its_line(dumps, library, runtime, writer):
    dump, thread = crash(dumps, "write_null", library, runtime, writer)
    answer = result("threads", dump)
    found = answer["crash"]
    assert (found["name"], found["code"], found["thread"], found["fault_address"]) == ("SIGSEGV", 11, thread, "0x40")
    assert found["position"]["module"] == str(library)
    assert place(found["position"]) == marked("store_total")
    assert envelope("info", dump)["result"]["crash"] == found

    crashed, *others = answer["positions"]
    assert (crashed["crashed"], crashed["threads"], place(crashed)) == (True, [thread], marked("store_total"))
    assert 1 + sum(len(group["threads"]) for group in others) == answer["threads"]
    assert not any(group["crashed"] for group in others)


@pytest.mark.parametrize(("mode", "name"), [("divide", "SIGFPE"), ("trap", "SIGILL")])
def test_other_faults_have_a_position_but_no_address(dumps, library, mode, name):
    found = result("threads", crash(dumps, mode, library)[0])["crash"]
    assert (found["name"], found["fault_address"], place(found["position"])) == (name, None, marked(mode))


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_inlined_function_comes_with_its_caller(dumps, compiler):
    library = checkout_library(dumps / "libcheckout.so", "-O2", compiler=compiler)
    position = result("threads", crash(dumps, "read_inlined", library)[0])["crash"]["position"]
    assert [place(frame) for frame in (position, *position["inlined_into"])] == [
        marked("read_price"),
        marked("read_inlined"),
    ]


@pytest.mark.parametrize("mode", ["caught-null-then-throw", "null", "fail-fast", "overflow"])
@pytest.mark.parametrize("runtime", SOME_MAJORS)
def test_managed_failure_is_an_abort_without_a_native_position(dumps, library, runtime, mode):
    dump, thread = crash(dumps, mode, library, runtime)
    found = result("threads", dump)["crash"]
    assert (found["name"], found["thread"], found["fault_address"], found["position"]) == (
        "SIGABRT",
        thread,
        None,
        None,
    )


@pytest.mark.parametrize(("mode", "writer"), [("give_up", "createdump"), ("give_up", "kernel"), ("throw", "kernel")])
def test_abort_stands_in_the_c_library(dumps, library, mode, writer):
    dump, thread = crash(dumps, mode, library, writer=writer)
    found = result("threads", dump)["crash"]
    assert (found["name"], found["thread"], Path(found["position"]["module"]).name) == ("SIGABRT", thread, "libc.so.6")


def test_debugger_that_stopped_at_the_fault_records_it(dumps, library):
    with start_crash("write_null", library) as process:
        # The round starts once gdb has attached.
        steps = [f"shell echo round >/proc/{process.pid}/fd/0", "continue", f"generate-core-file {dumps}/gdb.core"]
        command = ["gdb", "-nx", "-batch", "-readnever", "-p", process.pid, *(f"-ex={step}" for step in steps)]
        run(command, env={"PATH": "/usr/bin:/bin", "DEBUGINFOD_URLS": ""})
        found = result("threads", dumps / "gdb.core")["crash"]
        assert (found["thread"], found["fault_address"]) == (process.declared["thread"], "0x40")
        assert place(found["position"]) == marked("store_total")


@pytest.mark.parametrize("runtime", SOME_MAJORS)
def test_dump_on_request_is_no_crash(dumps, library, runtime):
    methods = ["normal", *(["dotnet-dump-heap", "gcore"] if runtime == 10 else [])]
    with start_crash("caught-null", library, runtime) as process:
        process.round()
        live = result("threads", f"pid:{process.pid}")
        assert live["crash"] is None
        assert process.declared["thread"] in [thread for group in live["positions"] for thread in group["threads"]]
        for method in methods + ["kernel"] * kernel_dumps_available():
            assert result("threads", process.dump(dumps / "asked.core", method))["crash"] is None, method


@pytest.mark.parametrize("runtime", SOME_MAJORS)
def test_signal_from_another_process_is_no_crash(dumps, library, runtime):
    dump = dumps / "asked.core"
    with start_crash("caught-null", library, runtime, dump) as process:
        process.child.send_signal(signal.SIGABRT)
        # The runtime waits for createdump, and may then run on.
        deadline = time.monotonic() + 120
        while not (dump.exists() and is_whole(dump)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert result("threads", dump)["crash"] is None


def is_whole(dump):
    return '"complete": true' in product.run("threads", dump, "--format", "json").stdout


class TestSymbolFiles:
    """One crash in a stripped library, whose symbols are then put in each of the places where they may be."""

    @pytest.fixture(scope="class")
    def made(self, tmp_path_factory):
        folder = tmp_path_factory.mktemp("stripped")
        whole = checkout_library(folder / "kept/whole.so")
        debug, shipped = folder / "kept/checkout-1.0.sym", folder / "app/libcheckout.so"
        shipped.parent.mkdir()
        run(["objcopy", "--only-keep-debug", whole, debug])
        run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", whole, shipped])
        return crash(folder, "write_null", shipped)[0], whole, debug, shipped

    def position(self, made, *options, **env):
        done = product.run("threads", made[0], "--format", "json", *options, env={"HOME": "/nonexistent", **env})
        answer = json.loads(done.stdout)
        assert answer["complete"]
        return answer["result"]["crash"]["position"] | {"warnings": warning_codes(answer)}

    def put(self, source, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(source, path))

    def test_without_symbols_the_nearest_export_is_not_taken(self, made):
        found = self.position(made)
        assert (found["function"], found["symbols"], found["build"]) == (None, "not_found", build_id(made[1]))
        assert "missing_symbols" in found["warnings"]
        assert run(["addr2line", "-f", "-e", made[1], found["offset"]]).split()[0] == "store_total"
        assert f"libcheckout.so+{found['offset']}" in product.run("threads", made[0]).stdout

    @pytest.mark.parametrize(
        "name",
        [
            "checkout-1.0.sym",
            ".debug/checkout-1.0.sym",
            "libcheckout.so.dbg",
            "{folder}/checkout-1.0.sym",
            ".build-id/{id:.2}/{rest}.debug",
            "_.debug/elf-buildid-sym-{id}/_.debug",
            "{id}/debuginfo",
        ],
    )
    def test_debug_file_is_found_under_binaries(self, made, tmp_path, name):
        key = build_id(made[1])
        path = self.put(made[2], tmp_path / name.format(id=key, rest=key[2:], folder=str(made[3].parent)[1:]))
        found = self.position(made, "--binaries", tmp_path)
        assert (place(found), found["symbol_file"], found["note"]) == (marked("store_total"), str(path), None)

    def test_symbol_stores_of_the_environment_are_searched(self, made, tmp_path):
        store = tmp_path / ".dotnet/symbolcache"
        self.put(made[2], store / f"_.debug/elf-buildid-sym-{build_id(made[1])}/_.debug")
        assert place(self.position(made, HOME=str(tmp_path))) == marked("store_total")
        assert place(self.position(made, _NT_SYMBOL_PATH=f"srv*{store}")) == marked("store_total")

    @pytest.mark.parametrize("method", ["zlib", "zstd"])
    def test_compressed_sections(self, made, tmp_path, method):
        path = tmp_path / "libcheckout.so.debug"
        run(["llvm-objcopy-19", f"--compress-debug-sections={method}", made[2], path])
        assert " C " in run(["readelf", "--wide", "--section-headers", path]).split(".debug_info")[1].splitlines()[0]
        assert place(self.position(made, "--binaries", tmp_path)) == marked("store_total")

    def test_symbol_table_gives_a_function_without_a_line(self, made, tmp_path):
        run(["objcopy", "--strip-debug", made[1], tmp_path / "libcheckout.so"])
        assert place(self.position(made, "--binaries", tmp_path)) == ("store_total", None, None)

    def test_another_build_gives_no_name(self, made, tmp_path):
        other = checkout_library(tmp_path / "libcheckout.so", "-O0")
        found = self.position(made, "--binaries", tmp_path)
        assert (found["function"], found["symbols"]) == (None, "mismatch")
        assert f"{other} is of another build" in found["note"]
        assert "mismatched_symbols" in found["warnings"]
        right = self.put(made[2], tmp_path / "right/libcheckout.so.dbg").parent
        assert place(self.position(made, "--binaries", tmp_path, "--binaries", right)) == marked("store_total")

    def test_pipe_under_the_name_of_the_symbols_is_not_opened(self, made, tmp_path):
        os.mkfifo(tmp_path / "libcheckout.so.dbg")
        assert self.position(made, "--binaries", tmp_path)["symbols"] == "not_found"


def test_library_without_a_build_id_gives_no_name(dumps):
    library = checkout_library(dumps / "libcheckout.so", "-Wl,--build-id=none")
    position = result("threads", crash(dumps, "write_null", library)[0])["crash"]["position"]
    assert (position["function"], position["symbols"], position["module"]) == (None, "unknown_build", str(library))


@pytest.mark.skipif(not PUBLIC_FILES.exists(), reason="no public files")
def test_threads_of_a_dump_without_a_clr():
    dump = PUBLIC_FILES / "dumps/linux-x64-gcore-no-clr.core"
    answer = result("threads", dump)
    assert answer["crash"] is None
    assert sum(group["count"] for group in answer["positions"]) == envelope("info", dump)["result"]["threads"] > 0


def test_a_snapshot_has_no_threads():
    assert "heap only" in error("threads", SAMPLE[0].with_name("shop-v1.hrsnap"))["message"]
