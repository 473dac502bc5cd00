"""Snapshots answer as their dumps do, hold no values, and are never left half written."""

import resource
import struct
import subprocess

import pytest

import harness
from product import SAMPLE, envelope, error, listing, result, run, type_table, warning_codes


def test_every_command_answers_as_from_the_dump(dumps):
    with harness.start("Zoo") as app:
        dump = app.dump(dumps / "zoo.core")
    snapshot = dumps / "zoo.hrsnap"
    result("convert", dump, "-o", snapshot)
    assert snapshot.stat().st_mode & 0o777 == 0o600
    assert listing("objects", snapshot) == listing("objects", dump)
    address = result("paths", dump, "--type", "DerivedMarker")["paths"][0]["address"]
    for command, *options in [
        ["types"],
        ["types", "--all"],
        ["dominators", "--min-size", 1000],
        ["paths", "--type", "Zoo.*"],
        ["paths", "--address", address],
        ["object", address],
        ["diff", SAMPLE[0]],
    ]:
        assert result(command, snapshot, *options) == result(command, dump, *options)
    assert result("info", snapshot) == result("info", dump) | {"format": "hrsnap", "source_format": "elf_core"}
    assert "needs the dump" in error("object", snapshot, address, "--show-values", status=2)["message"]
    assert warning_codes(envelope("diff", snapshot, SAMPLE[0])) == {"different_programs"}


def unpacked(snapshot):
    """By docs/snapshot-format.md: the frames follow a table of 24 bytes a block."""
    data = snapshot.read_bytes()
    (blocks,) = struct.unpack_from("<I", data, 12)
    frames = data[16 + 24 * blocks + 8 :]
    return data + subprocess.run(["zstd", "-d"], input=frames, capture_output=True, check=True).stdout


def test_secrets_stay_behind(dumps):
    argument, variable = "hunter2-in-the-heap", "swordfish-in-the-environment"
    # The runtime keeps Main's arguments as strings on the heap.
    with harness.start("Shop", argument, env={"PASSWORD": variable}) as app:
        dump = app.dump(dumps / "shop.core")
        result("collect", "-p", app.pid, "-o", dumps / "live.hrsnap")
    result("convert", dump, "-o", dumps / "converted.hrsnap")
    assert argument.encode("utf-16-le") in dump.read_bytes() and variable.encode() in dump.read_bytes()
    for name in ("live.hrsnap", "converted.hrsnap"):
        content = unpacked(dumps / name)
        assert b"Shop.CartSession" in content
        for secret in (argument, variable, str(app.folder), str(harness.REPO)):
            assert secret.encode() not in content and secret.encode("utf-16-le") not in content


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_every_version_always_opens(version):
    stored = harness.REPO / f"fixtures/dumps/shop-v{version}.hrsnap"
    assert struct.unpack_from("<I", stored.read_bytes(), 8) == (version,)
    assert type_table(stored)["Shop.CartSession"][0] == 2000
    root = result("diff", stored, SAMPLE[1])["growth_roots"][0]
    assert (root["name"], root["entries_before"]) == ("Shop.PriceFeed.PriceChanged", 2000)


def test_stored_account_is_that_of_its_dump():
    stored = result("triage", harness.REPO / "fixtures/dumps/shop-v4.hrsnap")["memory"]
    assert stored["malloc"]["blocks"] == result("triage", SAMPLE[0])["memory"]["malloc"]["blocks"] > 1000


def test_newer_or_damaged_file_is_refused_by_name(dumps):
    data = (harness.REPO / "fixtures/dumps/shop-v1.hrsnap").read_bytes()
    for content, code, words in [
        (data[:8] + struct.pack("<I", 99) + data[12:], "unsupported_version", "version 99"),
        (data[:-1] + bytes([data[-1] ^ 1]), "corrupt", "checksum"),
        (data[:-1], "truncated", "cut off"),
    ]:
        (dumps / "bad.hrsnap").write_bytes(content)
        refusal = error("info", dumps / "bad.hrsnap")
        assert refusal["code"] == code and words in refusal["message"] and "bad.hrsnap" in refusal["message"]


def test_failed_write_leaves_the_old_file_alone(dumps):
    (dumps / "kept.hrsnap").write_text("the old one")
    done = run(
        *["convert", harness.REPO / "fixtures/dumps/shop-v1.hrsnap", "-o", dumps / "kept.hrsnap"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode == 3 and "cannot write" in done.stderr
    assert [(path.name, path.read_text()) for path in dumps.iterdir()] == [("kept.hrsnap", "the old one")]


def test_sample_is_deterministic_with_exact_totals(dumps):
    for name, threads in [("a.hrsnap", 1), ("b.hrsnap", 2)]:
        written = result("convert", SAMPLE[1], "-o", dumps / name, "--sample", "2k", "--threads", threads)
        assert (written["sampled"], written["kept_objects"]) == (True, 2000)
    assert (dumps / "a.hrsnap").read_bytes() == (dumps / "b.hrsnap").read_bytes()
    assert result("types", dumps / "a.hrsnap") == result("types", SAMPLE[1])
    assert result("types", dumps / "a.hrsnap", "--all") == result("types", SAMPLE[1], "--all")
    example = result("paths", dumps / "a.hrsnap", "--type", "QuoteService")["paths"][0]["address"]
    assert result("object", dumps / "a.hrsnap", example)["retained"] == result("object", SAMPLE[1], example)["retained"]
    assert "~+" in run("diff", SAMPLE[0], dumps / "a.hrsnap").stdout
