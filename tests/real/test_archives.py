"""Dumps as they arrive: in archives that other tools made, with or without company, whole or not, and on stdin."""

import io
import json
import random
import shutil
import subprocess
import tarfile
import zipfile

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, SAMPLE, envelope, error, result, run, type_table, warning_codes

SNAPSHOT = harness.REPO / "fixtures/dumps/shop-v4.hrsnap"
PACKERS = {
    "gzip": "tar -czf $0 $@",
    "xz": "xz -0 -c $1 >$0",
    "bzip2": "bzip2 -1 -c $1 >$0",
    "lz4": "lz4 -c $1 >$0",
    "7z": "bsdtar --format 7zip --options compression=lzma2,compression-level=1 -cf $0 $@",
    "tar": "tar --sparse -cf $0 $@",
    "zip": "zip -q - $@ >$0",
    "zstd": "tar -c $@ | zstd -q --long=31 >$0",
}


def packed(kind, folder, *names):
    subprocess.run(["bash", "-c", PACKERS[kind], "packed", *names], cwd=folder, check=True)
    return folder / "packed"


def assert_no_advice_to_collect(refusal):
    assert refusal["hints"] and "dotnet-dump" not in json.dumps(refusal["hints"])


@pytest.mark.parametrize("kind", PACKERS)
def test_each_kind_gives_the_same_heap(kind, dumps):
    subprocess.run(["zstd", "-qd", "--sparse", SAMPLE[0], "-o", dumps / "app.core"], check=True)
    (dumps / "notes.txt").write_text("taken after an hour")
    archive = packed(kind, dumps, "app.core", "notes.txt")
    assert result("info", archive)["compression"] == kind
    assert type_table(archive) == type_table(SAMPLE[0])

    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size * 9 // 10])
    answer = json.loads(run("types", archive, "--format", "json").stdout)
    assert "truncated" in (warning_codes(answer) if answer["ok"] else answer["error"]["code"])


@pytest.mark.parametrize("kind", PACKERS)
def test_damage_never_changes_the_answer(kind, dumps):
    shutil.copy(SNAPSHOT, dumps / "app")
    archive = packed(kind, dumps, "app")
    whole, expected, choose = archive.read_bytes(), result("types", SNAPSHOT), random.Random(7)
    for _ in range(15):
        at = choose.choice([choose.randrange(len(whole)), choose.randrange(64), len(whole) - 1 - choose.randrange(64)])
        archive.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        done = run("types", archive, "--format", "json")
        assert done.returncode == 3 or json.loads(done.stdout)["result"] == expected, (at, done.stderr)


@pytest.mark.parametrize("kind", ["gzip", "7z", "zip"])
def test_one_of_several_dumps_is_chosen(kind, dumps):
    (dumps / "März").mkdir()
    names = ["März/before.core.zst", "März/after.core.zst"]
    for sample, name in zip(SAMPLE, names, strict=True):
        shutil.copy(sample, dumps / name)
    (dumps / "damaged.log.gz").write_bytes(b"\x1f\x8b\x08" + b"\xff" * 100)
    archive = packed(kind, dumps, "damaged.log.gz", *names)
    refusal = error("types", archive)
    assert refusal["message"].endswith(", ".join(names)) and f"{archive}::{names[0]}" in refusal["hints"][0]["message"]
    assert_no_advice_to_collect(refusal)
    assert result("diff", f"{archive}::{names[0]}", f"{archive}::after.core.zst") == result("diff", *SAMPLE)
    assert "no dump called other" in error("types", f"{archive}::other")["message"]
    assert "would replace" in error("types", f"{archive}::{names[0]}", "-o", archive, status=2)["message"]


def test_archives_without_a_readable_dump(dumps):
    (dumps / "notes.txt").write_text("nothing here")
    shutil.copy(SNAPSHOT, dumps / "app")
    subprocess.run(["zip", "-q", "--password", "secret", "locked.zip", "app"], cwd=dumps, check=True)
    for archive, words in [(packed("gzip", dumps, "notes.txt"), "holds no dump"), (dumps / "locked.zip", "encrypted")]:
        refusal = error("types", archive)
        assert words in refusal["message"]
        assert_no_advice_to_collect(refusal)


def test_assemblies_and_pdbs_in_it_are_used_and_leave_nothing(dumps):
    deployed = shutil.copytree(fixture_dll("Sites").parent, dumps / "deployed")
    host = harness.RUNTIMES[10]
    command = [host.dotnet, deployed / "Sites.dll"]
    with harness.Fixture(command, harness.environment(), host.folder / "createdump") as app:
        before = app.dump(dumps / "before.core")
        app.round(3)
        after = app.dump(dumps / "after.core")
    expected = result("diff", before, after)["growth_roots"]
    assert any(site["line"] for root in expected for site in root["sites"] or [])
    with zipfile.ZipFile(dumps / "case.zip", "w") as archive:
        archive.write(after, after.name)
        for file in deployed.iterdir():
            archive.write(file, f"publish/{file.name}")
    shutil.rmtree(deployed)
    assert result("diff", before, after)["growth_roots"] != expected
    (dumps / "tmp").mkdir()
    done = run("diff", before, dumps / "case.zip", "--format", "json", env={"TMPDIR": str(dumps / "tmp")})
    assert json.loads(done.stdout)["result"]["growth_roots"] == expected
    assert list((dumps / "tmp").iterdir()) == []


def test_no_member_is_written_outside_the_private_folder(dumps):
    (dumps / "tmp").mkdir()
    with tarfile.open(dumps / "odd.tar", "w") as archive:
        link = tarfile.TarInfo("up.dll")
        link.type, link.linkname = tarfile.SYMTYPE, str(dumps / "linked.dll")
        archive.addfile(link)
        for name in ["up.dll", "../../a.dll", "../../../a.dll", f"{dumps}/b.dll", "..\\..\\c.dll", ".."]:
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"MZ.."))
        archive.add(SAMPLE[0], "app")
    assert run("info", dumps / "odd.tar", env={"TMPDIR": str(dumps / "tmp")}).returncode == 0
    assert {path.name for path in dumps.rglob("*")} == {"tmp", "odd.tar"}


def test_stdin():
    def piped(content, *words):
        done = subprocess.run([HEAPROOT, *words, "--format", "json"], input=content, capture_output=True)
        return json.loads(done.stdout)

    assert piped(SAMPLE[1].read_bytes(), "diff", SAMPLE[0], "-")["result"] == result("diff", *SAMPLE)
    assert piped(SAMPLE[1].read_bytes(), "diff", "-", "-")["result"]["live_bytes_delta"] == 0
    trace = next(SNAPSHOT.parent.glob("*.nettrace*"))
    assert piped(trace.read_bytes(), "trace", "gc", "-")["result"] == envelope("trace", "gc", trace)["result"]
    assert "empty" in piped(b"", "types", "-")["error"]["message"]
