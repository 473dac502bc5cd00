"""Every leak shape, beside a larger cache that turns over, against the runtime's own count of bytes."""

import pytest

import harness
from product import result

SHAPES = harness.leak_shapes()
RUNTIMES = [10, *(pytest.param(major, marks=pytest.mark.slow) for major in (6, 7, 8, 9, 11))]
# The `shape` of each root that a fixture is blamed for, largest first.
SHAPE_CODES = {
    "array-pool": ["array_pool"],
    "beside-timer": ["list"],
    "blocked-finalizer": ["finalizer_backlog"],
    "catalogue": ["list"],
    "channel": ["channel"],
    "closures": ["list"],
    "concurrent-dictionary": ["dictionary"],
    "concurrent-queue": ["queue"],
    "di-scope": ["di_scope"],
    "dictionary": ["dictionary"],
    "dictionary-of-lists": ["list"],
    "dynamic-assemblies": ["dynamic_assembly"],
    "event": ["event"],
    "from-nothing": ["list"],
    "gc-handle": ["gc_handle"],
    "instance-event": ["event"],
    "linked-chain": ["chain"],
    "linked-sources": ["token_registrations"],
    "list": ["list"],
    "list-of-longs": ["list"],
    "load-contexts": ["load_context"],
    "main-local": ["set"],
    "memory-cache": ["memory_cache"],
    "memory-stream": ["buffer"],
    "permanent-assemblies": ["dynamic_assembly"],
    "plateau": ["queue"],
    "queue": ["queue"],
    "string-builder": ["string_builder"],
    "struct-array": ["list"],
    "task-continuations": ["task_continuations"],
    "tenants": ["list"],
    "thread-static": ["thread_static"],
    "through-cache": ["list"],
    "timers": ["timers"],
    "token-registrations": ["token_registrations"],
    "tree": ["chain"],
    "two-dictionaries": ["dictionary"],
    "two-leaks": ["event", "dictionary"],
    "two-owners": ["dictionary"],
    "two-wrappers": ["dictionary"],
    "weak-table": ["weak_table"],
}
ROUNDS = 2


def diff_rounds(app, folder):
    start = app.heap_bytes
    before = app.dump(folder / "before.core")
    growth = app.round(ROUNDS) - start
    diff = result("diff", before, app.dump(folder / "after.core"))
    assert diff["growth_bytes"] + diff["shrinkage_bytes"] + diff["remainder_bytes"] == diff["live_bytes_delta"]
    return diff, growth


def assert_samples_agree(blamed, folder):
    """At 1 object in 100, against another sample and against an exact heap."""
    for name in ("before", "after"):
        dump = folder / f"{name}.core"
        result("convert", dump, "-o", folder / f"{name}.hrsnap", "--sample", result("info", dump)["objects"] // 100)
    for before in ("before.hrsnap", "before.core"):
        roots = result("diff", folder / before, folder / "after.hrsnap")["growth_roots"][: len(blamed)]
        assert [root["name"] for root in roots] == [root["name"] for root in blamed]
        for root, exact in zip(roots, blamed, strict=True):
            assert root["estimated"] and not exact["estimated"]
            assert root["bytes_delta"] == pytest.approx(exact["bytes_delta"], rel=0.05)
            assert abs(root["bytes_delta"] - exact["bytes_delta"]) <= root["error_bytes"]


def assert_names(root, leak):
    assert leak["field"] is None or leak["field"] in root["name"], root
    assert root["root_kind"] == leak["root_kind"]
    assert set(leak["owners"]) <= set(root["owners"])
    if leak["type"]:
        assert {row["name"]: row["objects_delta"] for row in root["types"]}[leak["type"]] == ROUNDS * leak["per_round"]
    if leak["field"] is None:
        assert root["application_type"] == leak["type"] and leak["type"] in root["name"]


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("shape", SHAPES)
def test_leak_ranks_first_with_its_name_and_size(shape, runtime, dumps):
    with harness.start("Leaks", shape, "leaky", runtime=runtime) as app:
        diff, growth = diff_rounds(app, dumps)
    leaks = app.declared["leaks"]
    blamed = [root for root in diff["growth_roots"] if root["bytes_delta"] > 100_000]
    if app.declared["verdict"] == "look-alike":
        assert blamed == []
        blamed = diff["look_alikes"]
    else:
        assert len(blamed) == len(leaks), blamed
        for root, leak in zip(blamed, leaks, strict=True):
            assert_names(root, leak)
            assert root["freed_bytes"] >= 0.9 * root["bytes_delta"], root
        assert_samples_agree(blamed, dumps)
    # The pool keeps buffers both for each thread and for each core, so it is two roots of one shape.
    assert list(dict.fromkeys(root["shape"] for root in blamed)) == SHAPE_CODES[shape]
    assert sum(root["bytes_delta"] for root in blamed) == pytest.approx(growth, rel=0.1)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("shape", SHAPES)
def test_fixed_program_has_no_growth_root(shape, runtime, dumps):
    with harness.start("Leaks", shape, "fixed", runtime=runtime) as app:
        diff, _ = diff_rounds(app, dumps)
    assert [root for root in diff["growth_roots"] if root["bytes_delta"] > 100_000] == []


@pytest.mark.parametrize("shape", ["closures", "task-continuations", "main-local"])
def test_dumps_may_come_from_different_processes_and_runtimes(shape, dumps):
    with harness.start("Leaks", shape, "leaky", runtime=8, gc="server") as app:
        before = app.dump(dumps / "before.core")
    with harness.start("Leaks", shape, "leaky", runtime=10) as app:
        app.round(ROUNDS)
        after = app.dump(dumps / "after.core")
    assert_names(result("diff", before, after)["growth_roots"][0], app.declared["leaks"][0])


@pytest.mark.parametrize(("shape", "trend"), [("event", "steady"), ("list-of-longs", "steady"), ("plateau", "plateau")])
def test_series_tells_steady_growth_from_a_plateau(shape, trend, dumps):
    with harness.start("Leaks", shape, "leaky") as app:
        series = []
        for index in range(4):
            series.append(app.dump(dumps / f"{index}.core"))
            app.round()
    root = result("diff", *series)["growth_roots"][0]
    assert (root["trend"], len(root["series"])) == (trend, 4)


def test_leak_in_an_aspnet_core_singleton(dumps):
    with harness.start_webshop("leaky") as app:
        start = app.serve(1000)
        before = app.dump(dumps / "before.core")
        growth = app.serve(10_000) - start
        root = result("diff", before, app.dump(dumps / "after.core"))["growth_roots"][0]
    assert root["name"] == app.declared["field"]
    assert root["entries_after"] - root["entries_before"] == 10_000
    assert root["bytes_delta"] == pytest.approx(growth, rel=0.1)
