"""Layout tables that are saved, edited or derived read real processes."""

import json

import pytest

from harness.fixture import start
from harness.native import checkout_library, runtime_dwarf, runtime_pdb
from harness.toolchain import RUNTIMES
from product import SAMPLE, Dumps, envelope, error, result, run, type_table, warning_codes


@pytest.fixture(scope="module")
def zoo():
    """A dump of fixtures/Zoo, by runtime."""
    with Dumps() as folder:

        def dump(runtime):
            path = folder / f"{runtime}.core"
            if not path.exists():
                with start("Zoo", runtime=runtime) as process:
                    process.dump(path)
            return path

        yield dump


def write(path, table):
    path.write_text(json.dumps(table))
    return path


def outcomes(answer):
    return {check["result"] for check in answer["checks"]}


@pytest.mark.parametrize("runtime", [6, *(pytest.param(major, marks=pytest.mark.slow) for major in (7, 9)), 8, 10])
def test_built_in_table_passes_every_check_and_serves_as_a_file(zoo, tmp_path, runtime):
    shown = result("layout", "show", zoo(runtime))
    assert (shown["name"], shown["source"], outcomes(shown)) == (f"linux-x64-{runtime}", "built_in", {"passed"})
    assert run("layout", "show", zoo(runtime), "-o", tmp_path / "layout.json").returncode == 0
    assert result("layout", "show", zoo(runtime), "--layout", tmp_path / "layout.json") == shown | {"source": "file"}


@pytest.mark.parametrize("build", [runtime_dwarf, runtime_pdb])
@pytest.mark.parametrize("major", [8, 10])
def test_derived_table_reads_a_real_dump(zoo, tmp_path, major, build):
    # The base is a version that cannot read the dump, so the offsets must have come from the file.
    base = f"linux-x64-{major - 1}"
    derived = result("layout", "derive", build(tmp_path, major), "--base", base, "--major", major)
    assert derived["layout"]["os"] == ("windows" if build is runtime_pdb else "linux")
    # A constant in the code, which .NET 8 raised.
    assert "module.first_type_bucket" in derived["from_base"]
    table = derived["layout"] | {"os": "linux", "module.first_type_bucket": 3}
    assert table == result("layout", "show", zoo(major))["layout"]
    assert "module.assembly_list" in derived["changed"]
    assert len(derived["derived"]) + len(derived["from_base"]) == len(table) - 3

    layout = write(tmp_path / "layout.json", table)
    assert type_table(zoo(major), "--layout", layout) == type_table(zoo(major))
    write(layout, {"base": base, "major": major})
    assert error("types", zoo(major), "--layout", layout)["code"] == "unsupported_runtime"


@pytest.mark.parametrize("flags", [["-gdwarf-4"], ["-fdebug-types-section"]])
def test_nearest_base_is_chosen(tmp_path, flags):
    derived = result("layout", "derive", runtime_dwarf(tmp_path, 8, *flags))
    assert (derived["base"], derived["changed"]) == ("linux-x64-8", [])


def test_derived_table_reads_a_runtime_that_has_no_table(zoo, tmp_path):
    dump, layout = zoo(11), tmp_path / "layout.json"
    assert run("layout", "derive", runtime_dwarf(tmp_path, 11), "--major", 11, "-o", layout).returncode == 0
    assert outcomes(result("layout", "show", dump, "--layout", layout)) == {"passed"}

    def planted(table):
        """Without the garbage, which a collection may have taken in one process and not in the other."""
        return {name: row for name, row in table.items() if name.startswith("Zoo.") and "Garbage" not in name}

    assert planted(type_table(dump, "--layout", layout)) == planted(type_table(zoo(10))) != {}


def test_layout_applies_to_a_running_process(tmp_path):
    with start("Shop") as process:
        right = write(tmp_path / "right.json", {"base": "linux-x64-10"})
        assert result("layout", "show", f"pid:{process.pid}", "--layout", right)["source"] == "file"
        wrong = write(tmp_path / "wrong.json", {"base": "linux-x64-10", "thread.first_link": 96})
        assert "thread.first_link" in error("types", f"pid:{process.pid}", "--layout", wrong)["message"]
        assert process.round() > 0


@pytest.mark.parametrize(
    ("change", "said"),
    [({"major": 9}, '"major" is 9'), ({"arch": "arm64"}, "arm64"), ({"module.pe_image": [224, 8]}, "module.pe_image")],
)
def test_table_that_does_not_fit_is_refused(zoo, tmp_path, change, said):
    refusal = error("types", zoo(10), "--layout", write(tmp_path / "layout.json", {"base": "linux-x64-10"} | change))
    assert refusal["code"] == "unsupported_runtime"
    assert said in refusal["message"]


def test_table_that_fits_in_part_gives_a_partial_answer(zoo, tmp_path):
    layout = write(tmp_path / "layout.json", {"base": "linux-x64-10", "statics.type_statics": -16})
    answer = envelope("types", zoo(10), "--layout", layout)
    assert not answer["complete"]
    assert "layout_mismatch" in warning_codes(answer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"base": "linux-x64-10", "thread.osid": 8}', "did you mean thread.os_id"),
        ('{"base": "linux-x64-10", "object.alignment": 12}', '"object.alignment" must be a power of two'),
        ('{"base": "linux-x64-5"}', "linux-x64-10"),
        ('{"major": 10}', '"os" is missing'),
        ('{"major": 10,\n oops}', "line 2"),
        ("[" * 100_000 + "]" * 100_000, "neither a table"),
    ],
    ids=range(6),
)
def test_bad_file_is_explained(tmp_path, text, said):
    (tmp_path / "layout.json").write_text(text)
    assert said in error("types", SAMPLE[0], "--layout", tmp_path / "layout.json", status=2)["message"]


def test_output_never_replaces_the_layout_file(tmp_path):
    layout = write(tmp_path / "layout.json", {"base": "linux-x64-10"})
    assert run("types", SAMPLE[0], "--layout", layout, "-o", layout).returncode == 2
    assert json.loads(layout.read_text()) == {"base": "linux-x64-10"}


def test_files_without_the_runtimes_types_are_refused(tmp_path):
    assert "no debug information" in error("layout", "derive", RUNTIMES[10].folder / "libcoreclr.so")["message"]
    assert "none of the runtime's types" in error("layout", "derive", checkout_library(tmp_path / "c.so"))["message"]
    assert error("layout", "derive", SAMPLE[0])["code"] == "unknown_format"
    assert error("layout", "derive", tmp_path / "absent")["code"] == "not_found"
