"""`query` and `convert -o heap.sqlite`, against the other commands and against Python's own SQLite."""

import csv
import io
import re
import resource
import sqlite3
import stat

import pytest

from harness import REPO
from product import SAMPLE, Dumps, envelope, error, result, run, type_table, warning_codes

DOCUMENTED = re.findall(r"```sql\n(.*?)```", (REPO / "docs/sql.md").read_text(), re.DOTALL)
# What the sample program must show in the first row of each.
FIRST_ROWS = [
    "Shop.ImageCache",
    "2000, 112000",
    "System.String",
    "Shop.QuoteService._byRequest",
    "_target",
    "static Shop.Program.s_images",
    "[]",
    "'System.String', 6000",
    "Shop.CartSession",
    "This quote of",
]


def rows(sql, *options, source=SAMPLE[0]):
    return result("query", source, sql, "--top", 0, *options)["rows"]


@pytest.fixture(scope="module")
def database():
    with Dumps() as folder:
        result("convert", SAMPLE[0], "-o", folder / "heap.sqlite")
        assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in folder.iterdir()] == [("heap.sqlite", 0o600)]
        connection = sqlite3.connect(folder / "heap.sqlite")
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        yield lambda sql: [list(row) for row in connection.execute(sql)]
        connection.close()


@pytest.mark.parametrize(("sql", "expected"), list(zip(DOCUMENTED, FIRST_ROWS, strict=True)), ids=range(10))
def test_documented_query(sql, expected, database):
    answer = rows(sql, "--show-values", "--timeout", "60s")
    assert answer and expected in str(answer[0])
    if "contents(" not in sql:
        assert sorted(rows(sql.split(" LIMIT")[0]), key=str) == sorted(database(sql.split(" LIMIT")[0]), key=str)


@pytest.mark.parametrize("table", ["objects", "types", "refs", "roots", "warnings"])
def test_database_has_the_same_tables(table, database):
    assert rows(f"SELECT * FROM {table}") == database(f"SELECT * FROM {table}")
    columns = f"SELECT name, type FROM pragma_table_info('{table}')"
    assert rows(columns) == database(columns)


def test_lookups_find_what_a_real_table_finds(database):
    keys = "(145), (146.0), ('147'), (0), (2), (2.5), (-1), (4294967441), (NULL), ('x'), (x'01')"
    lookups = ["objects.id", "objects.type_id", "objects.dominator", "types.id", "refs.from_id", "refs.to_id"]
    for column in [*lookups, "roots.object_id"]:
        sql = f"SELECT * FROM (VALUES {keys}) CROSS JOIN {column.split('.')[0]} ON {column} = column1 ORDER BY 2, 3, 4"
        assert rows(sql) == database(sql) != [], column


def test_tables_agree_with_the_commands():
    by_type = "SELECT name, COUNT(*), SUM(size) FROM objects JOIN types ON types.id = type_id {} GROUP BY name"
    for where, options in [("", ["--all"]), ("WHERE live", [])]:
        table = {name: (count, size) for name, count, size in rows(by_type.format(where))}
        assert table == type_table(SAMPLE[0], *options)

    quote = result("object", SAMPLE[0], result("paths", SAMPLE[0], "--type", "Quote")["paths"][0]["address"])
    for spelling in [f"'{quote['address']}'", quote["address"], f"'{int(quote['address'], 16):016X}'"]:
        sql = "SELECT o.retained, d.address FROM objects o JOIN objects d ON d.id = o.dominator WHERE o.address = "
        assert rows(sql + spelling) == [[quote["retained"], quote["dominator"]["address"]]]
    targets = f"""SELECT t.address FROM objects o JOIN refs ON from_id = o.id JOIN objects t ON t.id = to_id
                  WHERE o.address = '{quote["address"]}'"""
    assert rows(targets) == [[reference["address"]] for reference in quote["references"]]


def test_snapshot_answers_alike_and_a_sample_adds_up(dumps):
    whole, sample = dumps / "whole.hrsnap", dumps / "sample.hrsnap"
    result("convert", SAMPLE[0], "-o", whole)
    result("convert", SAMPLE[0], "-o", sample, "--sample", 500)
    assert rows("SELECT * FROM objects", source=whole) == rows("SELECT * FROM objects")
    totals = "SELECT SUM(count), SUM(size) FROM objects WHERE live"
    answer = envelope("query", sample, totals)
    assert answer["result"]["rows"] == rows(totals) and warning_codes(answer) == {"sampled"}
    assert "holds no values" in error("query", whole, "SELECT contents(1)", "--show-values", status=2)["message"]


def test_values_only_on_request():
    strings = "FROM objects JOIN types ON types.id = type_id WHERE name = 'System.String'"
    assert (
        "--show-values"
        in error("query", SAMPLE[0], f"SELECT 1 {strings} AND contents(objects.id) > ''", status=2)["message"]
    )
    assert rows(f"SELECT DISTINCT length(contents(objects.id)) - length {strings} AND length > 9", "--show-values") == [
        [0]
    ]
    assert rows(
        "SELECT DISTINCT field(id, '_count') FROM objects WHERE retained > 1e6 AND entries = 2000 AND size = 80",
        "--show-values",
    ) == [[2000]]
    assert rows("SELECT contents(-1), contents('x'), contents(1e12), field(1, NULL)", "--show-values") == [[None] * 4]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT nmae FROM types", "no such column: nmae"),
        ('SELECT * FROM types WHERE "nmae" = 1', "no such column: nmae"),
        ("DELETE FROM objects", "may not be modified"),
        ("CREATE TABLE mine(a)", "only read"),
        ("DROP TABLE objects", "only read"),
        ("ATTACH 'other.db' AS other", "only read"),
        ("VACUUM INTO 'copy.db'", "only read"),
        ("PRAGMA temp_store_directory = '.'", "only read"),
        ("SELECT load_extension('x')", "only read"),
        ("SELECT 1; SELECT 2", "one SQL statement"),
        ("SELECT ?", "parameter"),
        ("-- nothing", "empty"),
    ],
)
def test_refused_before_the_heap_is_read(sql, words, dumps):
    done = run("query", "--", "absent.core", sql, cwd=dumps)
    assert done.returncode == 2 and words in done.stderr
    assert list(dumps.iterdir()) == []


def test_endless_statements_end():
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    answer = envelope("query", SAMPLE[0], forever.format("i"), "--top", 2)
    assert answer["result"] == {"columns": ["i"], "rows": [[1], [2]], "more_rows": True} and not answer["complete"]
    assert error("query", SAMPLE[0], forever.format("COUNT(*)"), "--timeout", "100ms")["code"] == "limit_exceeded"


def test_any_column_name_and_cell_in_every_format():
    sql = """SELECT 1 AS id, 2 AS id, max(3, 0.5), x'00ff' AS "a
b", NULL, 9e999 AS huge, '<b>' AS text; -- a comment"""
    assert rows(sql) == [[1, 2, 3, "00ff", None, "Infinity", "<b>"]]
    assert list(csv.reader(io.StringIO(run("query", SAMPLE[0], sql, "--format", "csv").stdout))) == [
        ["id", "id:2", "max(3, 0.5)", "a\nb", "NULL", "huge", "text"],
        ["1", "2", "3", "00ff", "", "Infinity", "<b>"],
    ]
    for output in ("markdown", "html"):
        page = run("query", SAMPLE[0], sql, "--format", output).stdout
        assert "00ff" in page and (output != "html" or "&lt;b&gt;" in page)


def test_full_disk_says_how_much_is_needed_and_keeps_the_old_file(dumps):
    snapshot, target = dumps / "shop.hrsnap", dumps / "heap.sqlite"
    result("convert", SAMPLE[1], "-o", snapshot)
    size = result("convert", snapshot, "-o", target)["file_bytes"]
    target.write_text("old")
    done = run(
        "convert", snapshot, "-o", target, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)
    )
    needed = re.search(r"needs about ([\d.]+) MB", done.stderr)
    assert done.returncode == 3 and float(needed[1]) * 1e6 == pytest.approx(size, rel=0.35)
    assert target.read_text() == "old" and len(list(dumps.iterdir())) == 2
