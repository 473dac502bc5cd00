"""Runtimes that describe themselves. What else works on .NET 11 is in the matrices of the other tests."""

import json
import shutil

import pytest

import harness
from product import Dumps, envelope, error, result, run, type_table


@pytest.fixture(scope="module")
def shop():
    """The bytes of a dump of fixtures/Shop, by runtime."""
    with Dumps() as folder:

        def content(runtime):
            path = folder / f"{runtime}.core"
            if not path.exists():
                with harness.start("Shop", runtime=runtime) as app:
                    app.dump(path)
            return path.read_bytes()

        yield content


def edited(content, folder, *changes):
    """As if a runtime had been built so. Each change keeps the length."""
    for old, new in changes:
        assert old in content and len(old) == len(new)
        content = content.replace(old, new)
    (folder / "edited.core").write_bytes(content)
    return folder / "edited.core"


def checks(answer):
    return {check["name"]: check["result"] for check in answer["checks"]}


def test_layout_comes_from_the_descriptor_and_serves_as_a_file(shop, dumps):
    dump = edited(shop(11), dumps)
    shown = result("layout", "show", dump)
    assert (shown["source"], set(checks(shown).values())) == ("descriptor", {"passed"})
    assert run("layout", "show", dump, "-o", dumps / "layout.json").returncode == 0
    assert type_table(dump, "--layout", dumps / "layout.json") == type_table(dump)


def test_release_that_has_not_shipped_is_read(shop, dumps):
    expected = type_table(edited(shop(11), dumps))
    dump = edited(shop(11), dumps, (b'"11.0.0"', b'"11.9.9"'), (b"App/11.0.0", b"App/11.9.9"))
    assert result("info", dump)["runtime"]["version"] == "11.9.9"
    assert type_table(dump) == expected


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ((b'"GC":"c1"', b'"GC":"c2"'), "GC c2"),
        ((b'"StressLog":"c', b'"MoreRoots":"c'), "MoreRoots"),
        ((b'"RuntimeThreadLocals":{', b'"RuntimeThreadLokals":{'), "RuntimeThreadLocals"),
    ],
)
def test_what_is_unknown_is_refused_by_name(change, named, shop, dumps):
    refusal = error("types", edited(shop(11), dumps, change))
    assert refusal["code"] == "unsupported_runtime" and named in refusal["message"]


def test_unknown_contract_of_stacks_costs_only_the_stacks(shop, dumps):
    expected = type_table(edited(shop(11), dumps))
    dump = edited(shop(11), dumps, (b'"StackWalk":"c1"', b'"StackWalk":"c2"'))
    assert "StackWalk c2" in envelope("threads", dump)["result"]["no_stacks"]
    assert type_table(dump) == expected


@pytest.mark.parametrize(
    "runtime", [9, 10, *(pytest.param(one, marks=pytest.mark.slow) for one in ("9.0.23", "10.0.0"))]
)
def test_table_agrees_with_the_descriptor(runtime, shop, dumps):
    dump = edited(shop(runtime), dumps)
    assert checks(result("layout", "show", dump))["descriptor"] == "passed"
    major = int(str(runtime).split(".")[0])
    (dumps / "wrong.json").write_text(json.dumps({"base": f"linux-x64-{major}", "module.emitted_metadata": 8}))
    answer = envelope("layout", "show", dump, "--layout", dumps / "wrong.json")["result"]
    assert checks(answer)["descriptor"] == "failed"


@pytest.mark.skipif(
    not harness.kernel_dumps_available(), reason="this machine's core_pattern or limits allow no core file"
)
def test_kernel_core_needs_the_same_build_of_the_runtime(dumps):
    root = shutil.copytree(harness.RUNTIMES[11].root, dumps / "dotnet")
    command = [root / "dotnet", harness.toolchain.fixture_dll("Shop")]
    with harness.Fixture(command, harness.environment(11) | harness.SMALL_ADDRESS_SPACE, None) as app:
        dump = app.dump(dumps / "shop.core", "kernel")
    expected = type_table(dump)
    library = next(root.rglob("libcoreclr.so"))
    shutil.copy(harness.RUNTIMES[10].folder / library.name, library)
    assert "libcoreclr.so" in error("types", dump)["message"]
    assert type_table(dump, "--binaries", harness.RUNTIMES[11].folder) == expected
