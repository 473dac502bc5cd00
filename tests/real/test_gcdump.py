""".gcdump both ways, against dotnet-gcdump and files from other machines."""

import gzip
import re

import pytest

import harness
from harness.toolchain import run
from product import PUBLIC_FILES, SAMPLE, error, result, type_table

MARKERS = "[root markers]"
ROUNDS = 2


def public_file(name):
    path = PUBLIC_FILES / "gcdump" / name
    if not path.exists():
        pytest.skip(f"the public test file {name} is absent")
    return path


def dotnet_gcdump(folder, *args):
    # It looks for the target's diagnostics socket in TMPDIR.
    env = harness.environment() | {"TMPDIR": str(folder), "HOME": str(folder)}
    return run([harness.dotnet_tool("dotnet-gcdump"), *args], env)


def collect(app, path):
    dotnet_gcdump(app.folder, "collect", "--process-id", app.pid, "--output", path)
    return path


def number(text):
    return int(text.replace(",", ""))


@pytest.mark.parametrize(
    ("name", "objects", "size"), [("maui-windows-net9", 46_645, 3_339_490), ("android-leakypage", 19_811, 1_286_952)]
)
def test_public_file_has_its_known_totals(name, objects, size):
    path = public_file(f"{name}.gcdump")
    info = result("info", path)
    assert (info["format"], info["objects"], info["bytes"]) == ("gcdump", objects, size)
    types = type_table(path, "--all", "--top", 0)
    assert [sum(column) for column in zip(*types.values(), strict=True)] == [objects, size]
    assert not any("(Bytes >" in name for name in types)
    assert MARKERS not in type_table(path, "--top", 0)
    assert result("dominators", path)


def test_public_file_has_its_known_types():
    types = type_table(public_file("maui-windows-net9.gcdump"), "--all", "--top", 0)
    rows = public_file("maui-windows-net9.by-count.txt").read_text(encoding="utf-8-sig").splitlines()[2:]
    assert rows
    for name, count, size, _ in (map(str.strip, row.split("|")) for row in rows):
        # The known answer leaves out the objects of over 1,000 bytes, which have rows of their own.
        more, more_bytes = types[name][0] - number(count), types[name][1] - number(size)
        assert more_bytes > 1000 * more > 0 or more == more_bytes == 0, name


def test_mono_names_the_type_that_declares_a_static():
    paths = result("paths", public_file("android-leakypage.gcdump"), "--type", "Microsoft.Maui.Graphics.Color")
    assert "static Microsoft.Maui.Graphics.Colors." in str(paths)


@pytest.mark.parametrize(
    ("shape", "name", "step"),
    [
        ("event", "static Action<Decimal> PriceChanged", "[handler]"),
        ("dictionary", "Leaks.QuoteService.{Dictionary<", "[value]"),
        ("list", "static List<AuditEntry> s_entries", "[element]"),
    ],
)
def test_diff_names_growth_by_static_and_type_path(shape, name, step, dumps):
    with harness.start("Leaks", shape, "leaky") as app:
        start = app.heap_bytes
        before = collect(app, dumps / "before.gcdump")
        growth = app.round(ROUNDS) - start
        root = result("diff", before, collect(app, dumps / "after.gcdump"))["growth_roots"][0]
    leak = app.declared["leaks"][0]
    assert root["name"].startswith(name)
    assert (root["root_kind"], root["shape"], root["path"][-2:]) == ("static", shape, [step, leak["type"]])
    assert root["entries_after"] - root["entries_before"] == ROUNDS * leak["per_round"]
    assert root["bytes_delta"] == pytest.approx(growth, rel=0.1)


def test_dotnet_gcdump_reads_an_export_with_our_totals(dumps):
    export = dumps / "shop.gcdump"
    result("convert", SAMPLE[1], "-o", export)
    assert export.stat().st_mode & 0o777 == 0o600
    report = dotnet_gcdump(dumps, "report", export)
    totals = {unit: number(figure) for figure, unit in re.findall(r"([\d,]+) +GC Heap (\w+)", report)}
    types = type_table(export, "--all", "--top", 0)
    markers, _ = types.pop(MARKERS)
    info = result("info", SAMPLE[1])
    assert totals == {"bytes": info["bytes"], "objects": info["objects"] + markers}
    assert types == type_table(SAMPLE[1], "--all", "--top", 0)
    assert number(re.search(r"([\d,]+)  System\.String  \[", report)[1]) == types["System.String"][0]
    assert type_table(export, "--top", 0) == type_table(SAMPLE[1], "--top", 0)


def test_compressed_file_opens_and_cut_one_is_refused(dumps):
    export = dumps / "shop.gcdump"
    result("convert", SAMPLE[0], "-o", export)
    whole = export.read_bytes()
    (dumps / "packed").write_bytes(gzip.compress(whole))
    assert result("info", dumps / "packed")["bytes"] == result("info", export)["bytes"]
    export.write_bytes(whole[: len(whole) // 2])
    assert error("types", export)["code"] == "truncated"
