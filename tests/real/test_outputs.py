"""An output file is whole or absent, whatever its name, and a pipe or a device works in its place."""

import json
import resource
import subprocess

import pytest

from product import SAMPLE, run

TRACE = SAMPLE[0].with_name("traced.nettrace.zst")
SNAPSHOT = SAMPLE[0].with_name("shop-v2.hrsnap")
ROWS = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000) select i from n"

# Each is followed by the output's name, and has its extension.
WRITERS = {
    "query csv": (["query", SNAPSHOT, ROWS, "-o"], ".csv"),
    "query jsonl": (["query", SNAPSHOT, ROWS, "-o"], ".jsonl"),
    "report": (["types", SNAPSHOT, "-o"], ".json"),
    "events": (["trace", "events", "{trace}", "-o"], ".jsonl"),
    "folded": (["trace", "alloc", "{trace}", "--folded"], ".txt"),
    "speedscope": (["trace", "alloc", "{trace}", "--speedscope"], ".json"),
    "snapshot": (["convert", SNAPSHOT, "-o"], ".hrsnap"),
    "database": (["convert", SNAPSHOT, "-o"], ".sqlite"),
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Unpacked, so that a limit on the size of files hits the output and no temporary file."""
    path = tmp_path_factory.mktemp("trace") / "traced.nettrace"
    subprocess.run(["zstd", "-dq", TRACE, "-o", path], check=True)
    return path


def write(writer, trace, output, **options):
    return run(*[trace if word == "{trace}" else word for word in WRITERS[writer][0]], output, **options)


def limited(kind, most):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


@pytest.mark.parametrize("writer", WRITERS)
def test_full_disk_leaves_the_old_file(writer, trace, tmp_path):
    output = tmp_path / f"out{WRITERS[writer][1]}"
    output.write_text("old")
    done = write(writer, trace, output, **limited(resource.RLIMIT_FSIZE, 20))
    assert done.returncode == 3 and f"cannot write {output}" in done.stderr, done.stderr
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(output, "old")]


@pytest.mark.parametrize("writer", WRITERS)
def test_name_of_255_bytes(writer, trace, tmp_path):
    output = tmp_path / WRITERS[writer][1].rjust(255, "n")
    done = write(writer, trace, output)
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.iterdir()) == [output] and output.stat().st_size > 20


def test_rows_are_the_same_in_a_file_and_a_pipe(tmp_path):
    expected = ["i", *map(str, range(1, 20001))]
    assert run("query", SNAPSHOT, ROWS, "-o", tmp_path / "rows.csv").returncode == 0
    assert (tmp_path / "rows.csv").read_text().split() == expected
    assert run("query", SNAPSHOT, ROWS, "--format", "csv", "-o", "/dev/stdout").stdout.split() == expected
    full = run("query", SNAPSHOT, ROWS, "--format", "csv", "-o", "/dev/full")
    assert full.returncode == 3 and "No space left" in full.stderr


def test_no_memory_to_write_the_answer_is_an_error_in_json():
    # JSON spells each of these 20 million control characters in six bytes, so only the writing exceeds the limit.
    sql = "select printf('%.*c', 2500000, char(1)) from (values (1), (2), (3), (4), (5), (6), (7), (8))"
    done = run("query", SNAPSHOT, sql, "--format", "json", "--threads", 1, **limited(resource.RLIMIT_AS, 200 * 10**6))
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (3, "limit_exceeded")
    assert "while writing the answer" in error["message"]
