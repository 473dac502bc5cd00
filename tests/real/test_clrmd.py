"""Objects, sizes, type names, references and field names against ClrMD's."""

import pytest

import harness
from product import error, listing, result, type_table

EVERY_MODE = [(major, gc) for major in harness.MAJORS for gc in harness.gc_modes(major)]
EVERY_PATCH = [(version, "workstation") for version in harness.OTHER_PATCHES]


def rows_of(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def assert_same_graph(dump, folder, dac=None, dependent_handles=True, oracle=harness.oracle):
    ours = listing("objects", dump)
    theirs = rows_of(oracle.list_objects(dump, folder / "objects", dac))
    assert len(ours) == len(theirs) > 5000
    edges = listing("fields", dump)
    if not dependent_handles:
        dependent = {
            (address, target) for address, name, target in edges if name.startswith(("[dependent", "[value in"))
        }
        for row in ours:
            row[3] = " ".join(target for target in row[3].split() if (row[0], target) not in dependent)
    for row, expected in zip(ours, theirs, strict=True):
        if row[2] == "(fnptr)[]" and expected[2] in ("", "System.Void((null))[]"):
            expected[2] = row[2]  # From .NET 8 on, ClrMD has no name for an array of function pointers.
        if row[2] == "Emitted.Holder" and expected[2] == "" and oracle is not harness.oracle:
            expected[2] = row[2]  # On Windows it has none for emitted types, whose names the Zoo declares.
        assert row == expected

    names = {(address, target): set() for address, _, target in edges}
    for address, name, target in edges:
        names[address, target].add(name)
    fields = rows_of(oracle.list_fields(dump, folder / "fields", dac))
    assert len(fields) > 1000
    assert [row for row in fields if row[1] not in names[row[0], row[2]]] == []


@pytest.mark.parametrize(("runtime", "gc"), EVERY_MODE + EVERY_PATCH)
def test_zoo(runtime, gc, dumps):
    with harness.start("Zoo", runtime=runtime, gc=gc) as app:
        dump = app.dump(dumps / "zoo.core")
    major = int(str(runtime).split(".")[0])
    # ClrMD finds no handles under .NET 7's standalone GC. test_roots.py checks ours against what was planted.
    assert_same_graph(dump, dumps, dependent_handles=not (major == 7 and "segments" in gc))

    info = result("info", dump)
    assert info["runtime"]["major"] == major
    assert info["runtime"]["version"] == harness.RUNTIMES[runtime].version
    assert info["runtime"]["regions"] == (major > 6 and "segments" not in gc)
    assert info["runtime"]["gc"] == ("server" if "server" in gc else "workstation")
    assert info["bytes"] + info["free_bytes"] == info["heap_bytes"]


def test_powershell(dumps):
    with harness.start_powershell() as app:
        dump = app.dump(dumps / "pwsh.core")
    assert_same_graph(dump, dumps)
    assert type_table(dump, "--all") == harness.oracle.count_types(dump)


@pytest.mark.parametrize("gc", ["workstation", "server"])
def test_aspnet_core_after_serving_requests(gc, dumps):
    with harness.start_webshop("leaky", gc) as app:
        app.serve(1000)
        dump = app.dump(dumps / "web.core")
    assert_same_graph(dump, dumps)


@pytest.mark.parametrize("major", [10, *(pytest.param(major, marks=pytest.mark.slow) for major in (6, 7))])
def test_single_file_app(major, dumps):
    with harness.start_single_file(major) as app:
        dump = app.dump(dumps / "single.core", "full")
        for kind in ("heap", "normal"):
            assert "--type Full" in error("types", app.dump(dumps / "small.core", kind))["hints"][0]["command"]
    assert_same_graph(dump, dumps, harness.RUNTIMES[major].dac)
    assert result("info", dump)["runtime"]["single_file"]
