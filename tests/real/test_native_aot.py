"""NativeAOT, which ClrMD cannot read, against what the programs planted and against their ordinary builds."""

import shutil

import pytest

import harness
from harness.webshop import WebShop
from product import envelope, error, result, run, type_table, warning_codes
from test_leaks import ROUNDS, SHAPE_CODES, SHAPES, assert_names
from test_roots import assert_planted_roots

RUNTIMES = [10, *(pytest.param(major, marks=pytest.mark.slow) for major in (8, 9))]
# These load or emit code.
COMPILABLE = [shape for shape in SHAPES if not shape.endswith(("-assemblies", "load-contexts"))]


def can_be_compiled(planted):
    return planted["note"] not in ("emitted", "from bytes", "collectible") and ".Offset" not in planted["type"]


# The compiler records no name for these, and the runtime keeps one empty array of its own.
AS_COMPILED = {
    "JaggedMarker[][]": {"count": 2, "root": None},
    "StructStaticMarker": {"root": "Zoo.Statics.s_struct.Item"},
    "NestedStructStaticMarker": {"root": "Zoo.Statics.s_nestedStruct.Cell.Item"},
    "ThreadStaticMarker": {"root": "Zoo.ThreadStatics.(thread static 1)"},
    "StructThreadStaticMarker": {"root": "Zoo.ThreadStatics.(thread static 2)", "path": []},
    "ValueGenericThreadStaticMarker": {"root": "Zoo.GenericThreadStatics<System.Int32>.(thread static)"},
    "ReferenceGenericThreadStaticMarker": {"root": None, "root_kind": "other"},
}
AS_COMPILED_BY_8 = AS_COMPILED | {
    "JaggedMarker[][]": {},
    "ValueGenericStaticMarker": {"root": "Zoo.GenericStatics<System.Int32>.0x8"},
    "ThreadStaticMarker": {},
    "StructThreadStaticMarker": {"root": "Zoo.ThreadStatics.t_struct.Item"},
}


def declared_by(name, *args):
    with harness.start(name, *args) as ordinary:
        return ordinary.declared


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("method", ["full", "gcore", "kernel", "live"])
def test_each_planted_object_has_its_root(runtime, method, dumps):
    if method == "kernel" and not harness.kernel_dumps_available():
        pytest.skip("this machine's core_pattern or limits allow no core file")
    planted = [one for one in declared_by("Zoo")["planted"] if can_be_compiled(one)]
    differences = AS_COMPILED_BY_8 if runtime == 8 else AS_COMPILED
    planted = [one | differences.get(one["type"].removeprefix("Zoo.Markers."), {}) for one in planted]
    with harness.start_native_aot(harness.publish_native_aot("Zoo", runtime)) as app:
        heap = f"pid:{app.pid}" if method == "live" else app.dump(dumps / "zoo.core", method)
        assert len(envelope("items", heap, "Zoo.Collections.Changed", "--top", 0)["result"]["items"]) == 117
        assert_planted_roots(heap, {"planted": planted})
        info = result("info", heap)
    assert (info["runtime"]["major"], info["runtime"]["native_aot"]) == (runtime, True)
    assert info["bytes"] + info["free_bytes"] == info["heap_bytes"]


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("shape", COMPILABLE)
def test_leak_ranks_first_with_its_name_and_size(shape, runtime, dumps):
    declared = declared_by("Leaks", shape, "leaky")
    with harness.start_native_aot(harness.publish_native_aot("Leaks", runtime), shape, "leaky") as app:
        start = app.heap_bytes
        result("collect", "-p", app.pid, "-o", dumps / "before.hrsnap")
        growth = app.round(ROUNDS) - start
        diff = result("diff", dumps / "before.hrsnap", app.dump(dumps / "after.core", "full"))
    blamed = [root for root in diff["growth_roots"] if root["bytes_delta"] > 100_000]
    if declared["verdict"] == "look-alike":
        assert blamed == []
        blamed = diff["look_alikes"]
    else:
        for root, leak in zip(blamed, declared["leaks"], strict=True):
            is_unnamed = shape == "thread-static" and runtime > 8
            assert_names(root, leak | {"field": "Leaks.Profiler.(thread static)"} if is_unnamed else leak)
    assert list(dict.fromkeys(root["shape"] for root in blamed)) == SHAPE_CODES[shape]
    assert sum(root["bytes_delta"] for root in blamed) == pytest.approx(growth, rel=0.1)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("gc", ["workstation", "server"])
@pytest.mark.parametrize("mode", ["leaky", "fixed"])
def test_gate_and_triage_on_a_minimal_service(mode, gc, runtime, dumps):
    series = [dumps / f"{index}.hrsnap" for index in range(6)]
    program = harness.publish_native_aot("SlimShop", runtime)
    with harness.start_native_aot(program, mode, gc=gc, kind=WebShop) as app:
        for snapshot in series:
            app.serve(1500)
            result("collect", "-p", app.pid, "-o", snapshot)
    assert result("info", series[0])["runtime"]["gc"] == gc
    verdict = run("check", *series)
    assert verdict.returncode == (1 if mode == "leaky" else 0), verdict.stdout
    if mode == "leaky":
        root = result("diff", *series)["growth_roots"][0]
        assert (root["name"], root["entries_after"] - root["entries_before"]) == ("WebShop.VisitTracker._visits", 7500)
        assert "WebShop.VisitTracker._visits" in verdict.stdout
        triage = result("triage", series[-1])
        assert "deadlock" in triage["skipped"] and "VisitTracker._visits" in str(triage)


def test_without_its_symbols_the_figures_are_right_and_the_file_is_named(dumps):
    published = harness.publish_native_aot("Leaks")
    program = shutil.copy(published, dumps / "Leaks")
    with harness.start_native_aot(program, "event", "leaky") as app:
        dump = app.dump(dumps / "leaks.core", "gcore")
    named = result("types", dump, "--top", 0, "--binaries", published.parent)

    # The symbols of another build are as none.
    shutil.copy(harness.publish_native_aot("Zoo").with_suffix(".dbg"), dumps / "Leaks.dbg")
    for _ in ("with the program", "without it"):
        answer = envelope("types", dump, "--top", 0)
        assert warning_codes(answer) == {"missing_metadata"} and "Leaks.dbg" in answer["warnings"][0]["message"]
        assert "Zoo" not in str(answer["result"])
        assert (answer["result"]["bytes"], answer["result"]["objects"]) == (named["bytes"], named["objects"])
        program.unlink(missing_ok=True)

    shutil.copy(published.with_suffix(".dbg"), dumps)
    answer = envelope("paths", dump, "--type", "Leaks.*", "--binaries", dumps)
    assert warning_codes(answer) == {"approximate_names"} and "Leaks.PriceFeed.PriceChanged" in str(answer["result"])


def test_values_and_items_are_read(dumps):
    with harness.start_native_aot(harness.publish_native_aot("SlimShop"), "leaky", kind=WebShop) as app:
        app.serve(20)
        dump = app.dump(dumps / "shop.core", "full")
    assert (
        "/products/17" in run("objects", dump, "--type", "WebShop.Visit", "--group-by", "Path", "--show-values").stdout
    )
    assert len(result("items", dump, "WebShop.VisitTracker._visits", "--top", 0)["items"]) == 20
    assert "NativeAOT" in envelope("threads", dump)["result"]["no_stacks"]
    assert type_table(dump)["WebShop.Visit"][0] == 20
    (dumps / "layout.json").write_text('{"base": "linux-x64-10"}')
    assert "NativeAOT" in error("types", dump, "--layout", dumps / "layout.json")["message"]
