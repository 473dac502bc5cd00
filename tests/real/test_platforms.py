"""Windows under Wine, arm64 under qemu, and musl: against ClrMD on that platform, planted roots and the leak shapes."""

import json
import shutil
import subprocess
import time

import pytest

import harness
from harness.minidump import SYSTEM_INFO, Minidump
from harness.platforms import VERSIONS, copy_app, runtime_of
from harness.toolchain import fixture_dll
from product import error, result, run
from test_clrmd import assert_same_graph
from test_corners import assert_only_referenced_wrappers_hold
from test_hangs import assert_first_finding
from test_leaks import ROUNDS, assert_names
from test_roots import assert_planted_roots
from test_stacks import BLOCKED, assert_marked_places, assert_same_frames

pytestmark = pytest.mark.slow

DYNAMIC_CODE = "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported"
ENDS_AT_A_CATCH = pytest.mark.xfail(strict=True, reason="the frames below a catch or a filter are missing, as it says")
BOTH = ("workstation", "server")
ZOOS = [
    (name, major, gc) for name in ("win-x64", "win-x86", "linux-musl-x64") for major in VERSIONS[name] for gc in BOTH
]
ZOOS += [("win-x64", major, "segments") for major in (7, 8, 10)]
ZOOS += [("win-x64", version, "workstation") for version in ("6.0.13", "8.0.22", "9.0.23", "10.0.0")]
ZOOS += [("linux-arm64", major, "server" if major % 2 else "workstation") for major in harness.MAJORS]
ZOOS += [("linux-arm64", "8.0.6", "server"), ("linux-arm64", 7, "segments")]

# Left out: one with no culprit to name, one that stops growing, and one that would block the finalizers of the rest.
LEAKS = [shape for shape in harness.leak_shapes() if shape not in ("array-pool", "plateau", "blocked-finalizer")]


@pytest.fixture(scope="module")
def platforms(tmp_path_factory):
    """Starts each platform on first use."""
    started = {}

    def get(name):
        if name not in started:
            kind = harness.Wine if name.startswith("win") else harness.OtherLinux
            started[name] = kind(tmp_path_factory.mktemp(name), name).__enter__()
        return started[name]

    yield get
    for platform in started.values():
        platform.__exit__()
        shutil.rmtree(platform.folder)


@pytest.mark.parametrize(("name", "runtime", "gc"), ZOOS)
def test_zoo(name, runtime, gc, platforms, dumps):
    platform = platforms(name)
    with platform.start("Zoo", runtime=runtime, gc=gc) as app:
        dump = app.dump(dumps / "zoo.dmp")
    major = int(str(runtime).split(".")[0])
    assert_planted_roots(dump, app.declared)
    assert_same_graph(dump, dumps, dependent_handles=(major, gc) != (7, "segments"), oracle=platform.oracle)

    info = result("info", dump)
    assert (info["os"], info["arch"]) == ("windows" if "win" in name else "linux", name.split("-")[-1])
    assert info["runtime"]["version"] == runtime_of(name, runtime).version
    assert info["runtime"]["gc"] == ("server" if gc == "server" else "workstation")
    assert info["bytes"] + info["free_bytes"] == info["heap_bytes"]

    # As in a self-contained app, whose folder does not tell the version.
    encoding = "utf-16le" if "win" in name else "utf-8"
    dump.write_bytes(dump.read_bytes().replace("NETCore.App".encode(encoding), "NETCore.Any".encode(encoding)))
    unnamed = result("info", dump)
    assert (unnamed["runtime"]["version"], unnamed["runtime"]["major"]) == ("11.0.0" if major == 11 else None, major)
    assert unnamed["objects"] == info["objects"]


@pytest.mark.parametrize(("name", "runtime"), [*(("win-x64", major) for major in (6, 8, 9, 10, 11)), ("win-x86", 8)])
def test_every_leak_is_named_and_they_rank_first(name, runtime, platforms, dumps):
    wine = platforms(name)
    launcher = copy_app("Leaks", name, dumps / "app")
    shapes = LEAKS
    if runtime >= 10:
        # Under Wine 8 it fails fatally when it frees a dynamic method, so it may not make any.
        settings = json.loads((path := launcher.with_suffix(".runtimeconfig.json")).read_text())
        settings["runtimeOptions"]["configProperties"][DYNAMIC_CODE] = False
        path.write_text(json.dumps(settings))
        shapes = [shape for shape in LEAKS if not shape.endswith("-assemblies")]
    command = wine.launch_command(launcher, "--together", *shapes)
    with wine.start_command(command, runtime_of(name, runtime)) as app:
        start = app.heap_bytes
        before = app.dump(dumps / "before.dmp")
        growth = app.round(ROUNDS) - start
        roots = result("diff", before, app.dump(dumps / "after.dmp"), "--top", 0)["growth_roots"]
    blamed = [root for root in roots if root["bytes_delta"] > 100_000]
    assert sum(root["bytes_delta"] for root in blamed) == pytest.approx(growth, rel=0.1)
    for leak in (leak for shape in app.declared for leak in shape["leaks"]):
        named = [root for root in blamed if (leak["field"] or leak["type"]) in root["name"]]
        assert len(named) == 1, (leak, [(root["name"], root["bytes_delta"]) for root in roots[:60]])
        root = named[0]
        assert_names(root, leak)
        blamed.remove(root)
    assert blamed == []


def test_dumps_that_dbghelp_writes(platforms, dumps):
    wine = platforms("win-x64")
    with wine.start("Zoo", runtime=9, gc="server") as app:
        full = app.dump(dumps / "full.dmp", "full")
        normal = app.dump(dumps / "normal.dmp", "normal")
    assert_planted_roots(full, app.declared)
    assert_same_graph(full, dumps, oracle=wine.oracle)
    assert result("info", full)["pid"] == app.windows_pid
    refusal = error("types", normal)
    assert refusal["code"] == "no_heap" and any("procdump -ma" in hint["message"] for hint in refusal["hints"])


@pytest.mark.parametrize(("name", "runtime"), [("win-x64", 6), ("win-x64", 8), ("win-x86", 8)])
def test_machine_with_one_processor(name, runtime, platforms, dumps):
    """There all threads allocate from one context."""
    wine = platforms(name)
    source = "long __sysconf(int); long sysconf(int name) { return name == 84 ? 1 : __sysconf(name); }"
    library = dumps / "one_processor.so"
    flags = ["-shared", "-fPIC", "-nostdlib", "-m32" if name == "win-x86" else "-m64"]
    subprocess.run(["gcc", *flags, "-x", "c", "-o", library, "-"], input=source, text=True, check=True)
    with wine.start("Zoo", runtime=runtime, env={"LD_PRELOAD": str(library)}) as app:
        dump = app.dump(dumps / "zoo.dmp")
    assert_planted_roots(dump, app.declared)
    if runtime > 6:  # On .NET 6, ClrMD takes that context for a damaged object.
        assert_same_graph(dump, dumps, oracle=wine.oracle)


@pytest.mark.parametrize("runtime", harness.MAJORS)
def test_heap_dump_is_whole_with_the_binaries_or_asks_for_a_full_one(runtime, platforms, dumps):
    """It has private writable memory and the data sections. With W^X, some of the loader's records are neither."""
    wine = platforms("win-x64")
    with wine.start("Zoo", runtime=runtime) as app:
        full, heap = app.dump(dumps / "full.dmp"), app.dump(dumps / "heap.dmp", "heap")
    binaries = ["--binaries", runtime_of("win-x64", runtime).folder, "--binaries", wine.folder / "win-x64/Zoo"]
    answer = json.loads(run("types", heap, "--top", 0, *binaries, "--format", "json").stdout)
    if answer["ok"] and answer["complete"]:
        assert answer["result"] == result("types", full, "--top", 0)
    else:
        assert any("--type Full" in hint["command"] for hint in answer["hints"])
    bare = json.loads(run("types", heap, "--format", "json").stdout)
    assert not bare.get("complete") and any("--type Full" in hint["command"] for hint in bare["hints"])


@pytest.mark.parametrize("kind", ["com-wrappers", "built-in-com"])
@pytest.mark.parametrize(("name", "runtime"), [*(("win-x64", major) for major in (6, 8, 10, 11)), ("win-x86", 8)])
def test_ref_counted_handles(name, runtime, kind, platforms, dumps):
    with platforms(name).start("Corners", kind, runtime=runtime) as app:
        assert_only_referenced_wrappers_hold(app.dump(dumps / "com.dmp"), app.declared)


def test_32_bit_process_in_a_64_bit_dump(platforms, dumps):
    """Wine cannot write one, so a 32-bit dump gets the marks of one. Its stacks then have no registers."""
    with platforms("win-x86").start("Zoo", runtime=8) as app:
        wow64 = Minidump(app.dump(dumps / "x86.dmp").read_bytes())
    wow64.set_stream(SYSTEM_INFO, b"\x09" + wow64.stream(SYSTEM_INFO)[1:])
    wow64.add_module("C:\\Windows\\System32\\wow64.dll", 0x7FFE_0000_0000)
    assert_planted_roots(wow64.save(dumps / "wow64.dmp"), app.declared)


def test_single_file_app(platforms, dumps):
    wine = platforms("win-x64")
    # That of .NET 10 cannot load its own assemblies under Wine 8.
    runtime = runtime_of("win-x64", 6)
    with wine.start_command(wine.command(harness.publish_single_file(6, "win-x64")), runtime) as app:
        dump = app.dump(dumps / "single.dmp")
    assert_planted_roots(dump, app.declared)
    assert result("info", dump)["runtime"]["single_file"]


@pytest.mark.parametrize(
    ("name", "runtime"),
    [
        pytest.param(name, major, marks=[ENDS_AT_A_CATCH] if (name, major) == ("linux-arm64", 11) else [])
        for name in ("win-x64", "linux-arm64", "linux-musl-x64")
        for major in VERSIONS[name]
    ],
)
def test_stacks(name, runtime, platforms, dumps):
    platform = platforms(name)
    with platform.start("Hangs", *BLOCKED, runtime=runtime) as app:
        time.sleep(4 if name == "linux-arm64" else 0)
        dump = app.dump(dumps / "hangs.dmp")
    binaries = ["--binaries", fixture_dll("Hangs").parent]
    threads = result("threads", dump, *binaries)
    assert_same_frames(threads, platform.oracle.list_frames(dump))
    assert_marked_places(threads)
    # qemu writes a core only for a crash.
    findings = [one for one in result("triage", dump, *binaries)["findings"] if one["code"] != "crash"]
    assert_first_finding({"findings": findings}, "deadlock3")


def test_x86_says_that_it_has_no_stacks(platforms, dumps):
    with platforms("win-x86").start("Hangs", "deadlock2") as app:
        dump = app.dump(dumps / "hangs.dmp")
    assert "x86" in result("threads", dump)["no_stacks"]
    triage = result("triage", dump)
    assert "deadlock" in triage["skipped"] and "stacks" not in triage["examined"]
