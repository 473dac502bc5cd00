"""Every way of making and packing a core gives the same heap, with or without the assemblies at hand."""

import gzip
import shutil
import subprocess
import zipfile

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, SAMPLE, envelope, error, listing, result, type_table, warning_codes

METHODS = ["full", "dotnet-dump-heap", "dotnet-dump-full", "gcore", "kernel"]
RUNTIMES = [6, 11, *(pytest.param(major, marks=pytest.mark.slow) for major in (7, 8, 9, 10))]


def planted_rows(dump):
    """dotnet-dump makes the runtime allocate a little, so only the program's own objects are compared."""
    return [row for row in listing("objects", dump) if row[2].startswith(("Zoo.", "Plugin.", "Emitted."))]


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("method", METHODS)
def test_same_heap_as_createdump(method, runtime, dumps):
    if method == "kernel" and not harness.kernel_dumps_available():
        pytest.skip("this machine's core_pattern or limits allow no core file")
    with harness.start("Zoo", runtime=runtime, env=harness.SMALL_ADDRESS_SPACE) as app:
        reference = app.dump(dumps / "reference.core")
        other = app.dump(dumps / "other.core", method)
    assert planted_rows(other) == planted_rows(reference) != []
    assert type_table(other, "--type", "Zoo.*") == type_table(reference, "--type", "Zoo.*")


@pytest.mark.parametrize("runtime", harness.MAJORS)
def test_version_is_found_without_the_runtimes_folder_name(runtime, dumps):
    """As in a self-contained app."""
    with harness.start("Shop", runtime=runtime) as app:
        dump = app.dump(dumps / "shop.core", "full" if runtime == 6 else "heap")
    expected = type_table(dump)
    dump.write_bytes(dump.read_bytes().replace(b"Microsoft.NETCore.App/", b"a-self-contained-app1/"))
    found = result("info", dump)["runtime"]
    assert (found["major"], found["version"]) == (runtime, "11.0.0" if runtime == 11 else None)
    assert type_table(dump) == expected


def test_threads_and_modules_agree_with_llvm(dumps):
    with harness.start("Zoo") as app:
        dump = app.dump(dumps / "zoo.core")
    notes = subprocess.run(["llvm-readelf-19", "--notes", dump], capture_output=True, text=True, check=True).stdout
    files = {line.strip() for line in notes.splitlines() if line.strip().startswith("/")}
    info = result("info", dump)
    assert info["pid"] == app.pid
    assert info["threads"] == notes.count("NT_PRSTATUS")
    assert info["modules"] == len({name for name in files if not name.startswith(("/memfd:", "/dev/"))})


def test_compressed_dumps_are_told_by_content(dumps):
    bare = dumps / "bare"
    subprocess.run(["zstd", "--quiet", "--decompress", SAMPLE[0], "-o", bare], check=True)
    (dumps / "gzip.dmp").write_bytes(gzip.compress(bare.read_bytes(), 1))
    with zipfile.ZipFile(dumps / "zip.dmp", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("notes.txt", "taken after an hour")
        archive.write(HEAPROOT.with_name("heap_listing"), "a-program")
        with archive.open("dumps/app.core", "w", force_zip64=True) as member:
            member.write(bare.read_bytes())
    for packed, compression in [(SAMPLE[0], "zstd"), (dumps / "gzip.dmp", "gzip"), (dumps / "zip.dmp", "zip")]:
        assert result("info", packed)["compression"] == compression
        assert type_table(packed) == type_table(bare)

    with zipfile.ZipFile(dumps / "zip.dmp", "a") as archive:
        archive.write(SAMPLE[1], "second.core.zst")
    assert "dumps/app.core, second.core.zst" in error("types", dumps / "zip.dmp")["message"]


@pytest.mark.parametrize(("runtime", "method"), [(6, "heap"), (8, "gcore")])
def test_missing_metadata_comes_from_the_same_build_only(runtime, method, dumps):
    host = harness.RUNTIMES[runtime]
    deployed = shutil.copytree(fixture_dll("Shop").parent, dumps / "deployed")
    env = harness.environment(runtime) | harness.SMALL_ADDRESS_SPACE
    with harness.Fixture([host.dotnet, deployed / "Shop.dll"], env, host.folder / "createdump") as app:
        dump = app.dump(dumps / "shop.core", method)
    expected = result("dominators", dump)
    assert "Shop.Program.s_quotes" in str(expected)

    (dumps / "elsewhere").mkdir()
    deployed.rename(dumps / "elsewhere/app")
    assert result("dominators", dump, "--binaries", dumps / "elsewhere") == expected

    deployed.mkdir()
    shutil.copy(fixture_dll("Zoo"), deployed / "Shop.dll")
    answer = envelope("dominators", dump)
    assert "Zoo" not in str(answer["result"])
    assert answer["result"]["live_bytes"] == expected["live_bytes"]
    if answer["result"] != expected:
        assert not answer["complete"] and warning_codes(answer) == {"missing_metadata"}
        assert "Shop.dll is another build" in answer["warnings"][0]["message"]
    assert method != "gcore" or answer["result"] != expected
