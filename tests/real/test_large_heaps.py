"""Large and oddly shaped heaps of real processes: on any number of threads, from an index, from disk, and sampled."""

import json
import resource
from functools import partial
from pathlib import Path

import pytest

import harness
from harness import corpus
from product import Dumps, envelope, error, result, run, warning_codes

MB = 10**6


def dump_pair(fixture: harness.Fixture, folder: Path) -> list[Path]:
    with fixture as app:
        first = app.dump(folder / "first.core")
        app.round()
        return [first, app.dump(folder / "second.core")]


def within(limit: int, *arguments, folder: Path) -> dict:
    """The envelope of a run that cannot have more memory of its own. Temporary files go to `folder`."""
    lower = partial(resource.setrlimit, resource.RLIMIT_DATA, (limit, limit))
    done = run(*arguments, "--threads=2", "--format=json", env={"TMPDIR": str(folder)}, preexec_fn=lower)
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def shop():
    """Over five million objects, scattered as in a running service."""
    with Dumps() as folder:
        yield dump_pair(harness.start("BenchHeap", "interleaved", 75_000), folder)


@pytest.fixture(scope="module")
def compiler():
    with Dumps() as folder:
        yield dump_pair(corpus.start_compiler(2), folder)


@pytest.fixture(scope="module")
def dense():
    with Dumps() as folder:
        yield dump_pair(harness.start("BenchHeap", "dense", 300_000), folder)


@pytest.fixture(params=["compiler", "dense"])
def tangled(request):
    return request.getfixturevalue(request.param)


def test_the_number_of_threads_changes_no_answer(tangled):
    first, second = tangled
    for command in (["dominators", first, "--depth", 8], ["types", first], ["diff", first, second], ["triage", first]):
        assert result(*command, "--threads", 1) == result(*command, "--threads", 5), command[0]


def test_an_index_answers_as_its_dump_does(tangled, dumps):
    first, second = tangled
    index = dumps / "heap.hrindex"
    result("convert", first, "-o", index)
    assert index.stat().st_mode & 0o777 == 0o600 and result("info", index)["format"] == "hrindex"
    sql = "SELECT address, name FROM objects JOIN types ON types.id = type_id WHERE objects.id % 99991 = 7 AND live"
    rows = result("query", first, f"{sql} LIMIT 3")["rows"]
    questions = [["dominators"], ["dominators", "--depth", 20], ["types"], ["types", "--all"]]
    for address, name in rows:
        questions += [["object", address], ["paths", "--address", address], ["paths", "--type", name]]
    for command, *rest in questions:
        assert result(command, index, *rest) == result(command, first, *rest), [command, *rest]
    assert (
        result("diff", index, second)["growth_roots"][0]["name"] == result("diff", *tangled)["growth_roots"][0]["name"]
    )


def test_a_damaged_index_is_refused(dense, dumps):
    index = dumps / "heap.hrindex"
    result("convert", dense[0], "-o", index)
    whole = index.read_bytes()
    address = result("query", index, "SELECT address FROM objects ORDER BY id DESC LIMIT 1")["rows"][0][0]
    for content in (whole[:-1000], whole[:-20] + bytes(20), whole[:30] + b"\xff" + whole[31:]):
        index.write_bytes(content)
        assert error("object", index, address)["code"] == "corrupt"


def test_only_a_large_heap_hints_at_an_index(shop, dense):
    def hints_at_index(dump):
        return any(".hrindex" in (hint["command"] or "") for hint in envelope("dominators", dump)["hints"])

    assert hints_at_index(shop[0]) and not hints_at_index(dense[0])


@pytest.mark.parametrize(("command", "inputs", "limit"), [("dominators", 1, 130), ("triage", 1, 190), ("diff", 2, 190)])
def test_beyond_the_memory_there_is_the_same_answer_from_disk(command, inputs, limit, shop, dumps):
    free = envelope(command, *shop[:inputs])
    asked = envelope(command, *shop[:inputs], "--memory-limit", "80MB")
    forced = within(limit * MB, command, *shop[:inputs], folder=dumps)
    for limited in (asked, forced):
        assert limited["result"] == free["result"] and limited["complete"]
        assert warning_codes(limited) - warning_codes(free) == {"spilled_to_disk"}
    assert list(dumps.iterdir()) == []
    without_disk = within(limit * MB, command, *shop[:inputs], folder=dumps / "missing")
    assert without_disk["error"]["code"] == "limit_exceeded" and "TMPDIR" in str(without_disk["hints"])


def test_a_dense_heap_is_named_by_its_holder_and_has_a_small_sample(dense, dumps):
    whole, samples = dumps / "whole.hrsnap", [dumps / "first.hrsnap", dumps / "second.hrsnap"]
    result("convert", dense[0], "-o", whole)
    for dump, sample in zip(dense, samples, strict=True):
        result("convert", dump, "-o", sample, "--sample", 10_000)
    assert samples[0].stat().st_size < whole.stat().st_size / 2
    exact = result("diff", *dense)
    assert exact["growth_roots"][0]["name"].startswith("BenchHeap.Dense.")
    assert result("diff", *samples)["live_bytes_delta"] == exact["live_bytes_delta"]


def test_a_sample_of_a_compiler_invents_no_growth(compiler, dumps):
    samples = [dumps / "first.hrsnap", dumps / "second.hrsnap"]
    for dump, sample in zip(compiler, samples, strict=True):
        result("convert", dump, "-o", sample, "--sample", 10_000)
    exact = {root["name"] for root in result("diff", *compiler)["growth_roots"]}
    assert "Lintel.Compiler.OpenSolution.s_documents" in exact
    sampled = envelope("diff", *samples)
    roots = sampled["result"]["growth_roots"]
    assert all(root["name"] in exact and root["error_bytes"] <= root["bytes_delta"] for root in roots)
    assert roots or "uncertain_growth" in warning_codes(sampled)


def test_more_types_than_a_byte_can_number(dumps):
    pair = dump_pair(harness.start("BenchHeap", "types", 3000), dumps)
    tagged = [row for row in result("types", pair[1])["types"] if row["name"].startswith("BenchHeap.Tagged<")]
    assert len(tagged) == 3000 and sum(row["count"] for row in tagged) == 3030
    assert result("diff", *pair, "--min-size", 100)["growth_roots"][0]["name"] == "BenchHeap.Extremes.s_ofManyTypes"


def test_choosing_the_application_keeps_the_threads(dense):
    stacks = result("threads", dense[0])["stacks"]
    assert stacks and result("threads", dense[0], "--app", "BenchHeap")["stacks"] == stacks
