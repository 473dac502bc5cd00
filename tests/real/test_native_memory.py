"""The account of a whole process, malloc's heap, and the owners of its blocks, against malloc's own figures."""

import struct
import time
from pathlib import Path

import pytest

import harness
from harness import corpus, natives
from harness.findings import collect
from product import SAMPLE, Dumps, envelope, result, run, warning_codes

slow = pytest.mark.slow
MIXED = ["zlib", "brotli", "certificates", "keys", "skia", "sqlite", "raw"]
PARTS = ["gc_live", "gc_garbage", "gc_free", "gc_bookkeeping", "malloc_used", "malloc_free"]
PARTS += ["loaded_code", "stacks", "images", "other"]


def resident_size(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024


def parts_of(memory: dict) -> dict[str, int]:
    return {part["name"]: part["bytes"] for part in memory["parts"]}


def assert_agrees_with_malloc(app: natives.Natives, folder: Path) -> None:
    app.round()  # The first report is written before the code that writes it has all been compiled.
    for method in ("live", "heap", "full"):
        malloc = result("triage", app.take(folder / "app", method))["memory"]["malloc"]
        assert malloc["used_bytes"] == pytest.approx(app.figures()["used"], rel=0.01), method
        assert malloc["free_bytes"] == pytest.approx(app.figures()["free"], rel=0.01), method


@pytest.mark.parametrize(
    ("runtime", "gc"),
    [
        (8, "server"),
        (10, "workstation"),
        *(pytest.param(*case, marks=slow) for case in [(8, "workstation"), (10, "server"), (11, "server")]),
    ],
)
def test_used_and_free_bytes_agree_with_malloc(runtime, gc, dumps):
    with natives.start("churn", "fragments", "zlib", "sqlite", runtime=runtime, gc=gc) as app:
        assert_agrees_with_malloc(app, dumps)


def test_another_version_of_glibc_is_read(dumps):
    with natives.start_on_older_glibc(dumps, "fragments", "raw", "zlib") as app:
        assert f"libc-{natives.OLDER_GLIBC}.so" in Path(f"/proc/{app.pid}/maps").read_text()
        assert_agrees_with_malloc(app, dumps)


@pytest.mark.parametrize("gc", ["workstation", "server"])
def test_the_parts_of_a_service_add_up_to_its_resident_size(gc):
    with corpus.start(corpus.GALLERY, gc=gc) as app:
        app.work()
        before = resident_size(app.pid)
        memory = result("triage", f"pid:{app.pid}")["memory"]
        after = resident_size(app.pid)
    parts = parts_of(memory)
    assert (list(parts), memory["basis"]) == (PARTS, "resident")
    assert sum(parts.values()) == memory["bytes"]
    assert 0.99 * min(before, after) <= memory["bytes"] <= 1.01 * max(before, after)
    assert parts["other"] < 0.05 * memory["bytes"]
    assert memory["gc"]["server"] == (gc == "server")


def test_capture_touches_no_page_of_an_unwritten_block():
    with natives.start("safe-handles") as app:
        app.round()
        time.sleep(0.3)  # It answers a moment before it waits for input again.
        before = resident_size(app.pid)
        memory = result("triage", f"pid:{app.pid}")["memory"]
        assert resident_size(app.pid) <= before
    assert memory["malloc"]["held_bytes"] > 14_000_000 > 2 * parts_of(memory)["malloc_used"]


def growth_and_truth(app: natives.Natives, folder: Path, method: str) -> tuple[dict, dict[str, int]]:
    before, first = app.figures()["taken"], app.take(folder / "first", method)
    app.round(2)
    diff = result("diff", first, app.take(folder / "last", method))
    return diff, {case: taken - before[case] for case, taken in app.figures()["taken"].items()}


@pytest.mark.parametrize("case", natives.HOLDERS)
def test_the_first_root_is_the_field_that_holds_the_blocks(case, dumps):
    with natives.start(case) as app:
        diff, truth = growth_and_truth(app, dumps, "live")
    first = diff["growth_roots"][0]
    assert natives.HOLDERS[case] in first["name"] or natives.HOLDERS[case] in first["types"][0]["name"]
    assert first["native_bytes_delta"] == pytest.approx(truth[case], rel=0.1)
    assert first["bytes_delta"] < truth[case] / 5
    assert diff["memory"]["cause"] == "native_held" and "Dispose" in first["advice"]


@pytest.mark.parametrize(("runtime", "method"), [(8, "heap"), (11, "live"), pytest.param(10, "full", marks=slow)])
def test_mixed_libraries_each_get_their_own_blocks(runtime, method, dumps):
    # malloc counts a thread's cached chunks as used, which would move 85 KB of the truth from one case to the next.
    env = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    with natives.start(*MIXED, "dropped", "churn", runtime=runtime, env=env) as app:
        diff, truth = growth_and_truth(app, dumps, method)
    found = {root["field"]: root["native_bytes_delta"] for root in diff["growth_roots"][: len(MIXED)]}
    assert found == pytest.approx({f"Natives.Held.{natives.HOLDERS[case]}": truth[case] for case in MIXED}, rel=0.1)
    assert diff["memory"]["malloc"]["lost_bytes_delta"] == pytest.approx(truth["dropped"], rel=0.1)


# The case, its cause, and words that the answer must have.
CAUSES = [
    ("managed", "managed", "Unheld.s_managed"),
    ("skia", "native_held", "Held.s_skia"),
    ("undisposed", "awaiting_finalizers", "ZLibStreamHandle, from GZipStream"),
    ("dropped", "native_lost", "blocks of 32,000 bytes"),
    ("dropped-bitmaps", "native_lost", "that point into libSkiaSharp.so"),
    ("fragments", "malloc_retention", "malloc_trim(0) would return"),
    ("garbage", "gc_reserve", "workstation GC"),
    ("pools", "pools", "ArrayPool"),
    ("serializers", "loaded_code", "assemblies: XmlSerializer"),
    ("threads", "threads", "threads: Natives.Unheld+Poller.Run"),
    ("mapped", "unknown", "mapped files"),
]
# Room for a round's garbage, whatever the size of the processor's cache.
LARGE_GEN0 = {"DOTNET_GCgen0size": "10000000"}


@pytest.mark.parametrize(("case", "cause", "words"), [*CAUSES, ("sound", "none", "No field grew")])
def test_each_cause_is_named_and_explained(case, cause, words, dumps):
    with natives.start(case, env=LARGE_GEN0) as app:
        inputs = app.series(dumps)
    assert result("diff", *inputs)["memory"]["cause"] == cause
    text = run("diff", *inputs).stdout
    assert text.startswith("Process  ") and words in text


@slow
@pytest.mark.parametrize(("case", "cause", "words"), CAUSES)
def test_each_cause_is_named_inside_a_service(case, cause, words, dumps):
    with corpus.start(corpus.GALLERY, case, env=LARGE_GEN0 if case == "garbage" else None) as app:
        app.round(2)
        first = collect(app, dumps / "0.hrsnap")
        rounds = app.work if case in ("undisposed", "garbage") else app.round  # The latter also collects.
        rounds(4)
        last = collect(app, dumps / "1.hrsnap")
    assert result("diff", first, last)["memory"]["cause"] == cause
    assert words in run("diff", first, last).stdout


@pytest.mark.parametrize(("runtime", "method"), [(8, "live"), (9, "heap"), (10, "full"), (11, "heap")])
def test_threads_are_grouped_by_the_method_that_they_run(runtime, method, dumps):
    with natives.start("threads", runtime=runtime) as app:
        first = result("triage", app.take(dumps / "app", method))["memory"]["threads"]["groups"][0]
    assert (first["name"], first["count"]) == ("Natives.Unheld+Poller.Run", 80)


def test_lost_blocks_are_named_by_the_symbol_that_they_point_at(dumps):
    with natives.start("dropped-readers", env=natives.readers_library(dumps)) as app:
        lost = result("diff", *app.series(dumps))["memory"]["lost"][0]
    assert (lost["library"], lost["symbol"]) == ("libreaders.so", "vtable for readers::FrameReader")
    assert lost["bytes_delta"] == pytest.approx(300 * 20_000, rel=0.05)


def test_compiled_regular_expressions_are_named_as_a_maker(dumps):
    with natives.start("regexes") as app:
        methods = result("diff", *app.series(dumps))["memory"]["assemblies"]["methods"]
    assert {row["name"]: row["count_delta"] for row in methods}["compiled regular expressions"] == 200


def test_trimmable_bytes_are_what_malloc_trim_returns():
    with natives.start("fragments", "trim") as app:
        trimmed = result("triage", f"pid:{app.pid}")["memory"]
    with natives.start("fragments") as app:
        kept = result("triage", f"pid:{app.pid}")["memory"]
    returned = parts_of(kept)["malloc_free"] - parts_of(trimmed)["malloc_free"]
    assert returned == pytest.approx(kept["malloc"]["trimmable_bytes"], rel=0.05) and returned > 10_000_000


def test_the_gcs_hard_limit_is_found():
    with natives.start("sound", env={"DOTNET_GCHeapHardLimit": "C800000"}) as app:
        assert result("triage", f"pid:{app.pid}")["memory"]["gc"]["hard_limit_bytes"] == 200 << 20


@pytest.fixture(scope="module")
def bitmaps():
    """Two dumps, with 60 and with 90 bitmaps."""
    with Dumps() as folder:
        with natives.start("skia") as app:
            pair = app.series(folder, method="heap")
        yield pair


PIXELS = pytest.approx(90 * 256 * 200 * 4, rel=0.02)


def test_one_heap_shows_the_native_weight_everywhere(bitmaps):
    dump = bitmaps[1]
    first = result("dominators", dump)["dominators"][0]
    assert "s_skia" in first["name"] and first["retained_native"] == PIXELS and first["retained"] < 100_000
    assert result("types", dump, "--type", "SKBitmap")["types"][0]["retained_native"] == PIXELS
    group = result("paths", dump, "--type", "SKBitmap")["paths"][0]
    assert group["native_bytes"] == PIXELS
    assert result("object", dump, group["address"])["native_bytes"] * 90 == PIXELS
    assert result("paths", dump, "--type", "SKBitmap", "--without", "Held.s_skia")["freed_native_bytes"] == PIXELS
    sql = "SELECT sum(n.bytes) FROM native n JOIN objects o ON o.id = n.object_id JOIN types t ON t.id = o.type_id"
    assert result("query", dump, f"{sql} WHERE t.name = 'SkiaSharp.SKBitmap'")["rows"] == [[PIXELS]]

    triage = result("triage", dump)
    assert (triage["verdict"], triage["memory"]["cause"]) == ("findings", "native_held")
    assert (triage["findings"][0]["subject"], triage["findings"][0]["native_bytes"]) == ("Natives.Held.s_skia", PIXELS)
    assert result("query", dump, "SELECT sum(bytes) FROM memory")["rows"] == [[triage["memory"]["bytes"]]]
    assert "does not say which pages were resident" in run("triage", dump).stdout


def test_the_jits_cache_is_neither_lost_nor_held_in_a_heap_dump(bitmaps):
    for dump, count in zip(bitmaps, (60, 90), strict=True):
        memory = result("triage", dump)["memory"]
        assert 65536 not in [group["block_size"] for group in memory["lost"]]
        assert memory["malloc"]["held_bytes"] == pytest.approx(count * 256 * 200 * 4, rel=0.015)


@pytest.mark.parametrize("options", [[], ["--sample", "100"]])
def test_snapshots_and_samples_keep_the_account(options, bitmaps, dumps):
    snapshots = [dumps / "0.hrsnap", dumps / "1.hrsnap"]
    for dump, snapshot in zip(bitmaps, snapshots, strict=True):
        result("convert", dump, "-o", snapshot, *options)
    of_dumps, of_snapshots = result("diff", *bitmaps), result("diff", *snapshots)
    assert of_snapshots["memory"] == of_dumps["memory"]
    assert of_snapshots["growth_roots"][0]["native_series"] == of_dumps["growth_roots"][0]["native_series"]


def test_an_older_snapshot_is_compared_on_the_managed_heap():
    inputs = [harness.REPO / "fixtures/dumps/shop-v2.hrsnap", SAMPLE[1]]
    diff = result("diff", *inputs)
    assert diff["memory"] is None and diff["growth_roots"][0]["native_bytes_delta"] is None
    assert diff["growth_roots"][0]["name"] == "Shop.PriceFeed.PriceChanged"
    assert "Only the managed heap" in run("diff", *inputs).stdout


def test_managed_only_reads_nothing_else(bitmaps):
    assert result("diff", *bitmaps, "--managed-only")["memory"] is None


def test_a_corrupt_arena_is_lost_alone(bitmaps, dumps):
    content = bytearray(bitmaps[1].read_bytes())
    (table,), (count,) = struct.unpack_from("<Q", content, 32), struct.unpack_from("<H", content, 56)
    segments = [struct.unpack_from("<IIQQ", content, table + 56 * index) for index in range(count)]
    heap = next(at for _, _, at, start in segments if start and struct.unpack_from("<Q", content, at)[0] == start + 48)
    content[heap + 0x8D8 : heap + 0x8E0] = b"AAAAAAAA"
    (dumps / "corrupt.core").write_bytes(content)

    answer = envelope("triage", dumps / "corrupt.core")
    malloc = answer["result"]["memory"]["malloc"]
    assert warning_codes(answer) == {"damaged_arena"} and malloc["damaged_arenas"] == 1
    assert malloc["held_bytes"] == PIXELS and 0 < malloc["unreadable_bytes"] < 2_000_000
    gate = envelope("check", bitmaps[1], dumps / "corrupt.core", status=3)["result"]
    assert [row["rule"] for row in gate["doubts"]] == ["max_sustained_native_growth"]


def test_a_preloaded_allocator_gets_its_total_and_no_guess(dumps):
    with natives.start("raw", env={"LD_PRELOAD": "libjemalloc.so.2"}) as app:
        inputs = app.series(dumps)
    memory = result("diff", *inputs)["memory"]
    assert (memory["malloc"], memory["cause"]) == ({"allocator": "jemalloc", "blocks_read": False}, "unknown")
    assert memory["parts"][PARTS.index("malloc_used")]["bytes_delta"] == pytest.approx(200 * 32_000, rel=0.25)
    assert "(jemalloc) were not read" in run("diff", *inputs).stdout


def test_a_windows_dump_is_accounted_for_by_region():
    memory = result("triage", harness.REPO / "fixtures/dumps/zoo-win-x64.dmp.zst")["memory"]
    assert (memory["basis"], memory["malloc"]) == ("in_dump", {"allocator": "Windows heap", "blocks_read": False})
    assert all(parts_of(memory)[name] > 0 for name in ("gc_live", "malloc_used", "loaded_code", "stacks", "images"))
