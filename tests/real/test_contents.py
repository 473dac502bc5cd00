"""`items`, `objects`, `search` and values, held against what the runtime's own enumerators and ToString gave."""

from collections import Counter
from types import SimpleNamespace

import pytest

import harness
from mcp_client import mcp_client
from product import Dumps, envelope, error, result, run, warning_codes

VALUES = "--show-values"


def contents(runtime):
    with Dumps() as folder:
        with harness.start("Contents", runtime=runtime) as app:
            dump = app.dump(folder / "contents.core")
        snapshot = result("convert", dump, "-o", folder / "contents.hrsnap")["output"]
        yield SimpleNamespace(dump=dump, snapshot=snapshot, **app.declared)


@pytest.fixture(scope="module", params=harness.MAJORS)
def every(request):
    yield from contents(request.param)


@pytest.fixture(scope="module")
def heap():
    yield from contents(10)


def pairs(listed: dict) -> list[list]:
    return [[item["key"], item["value"]] for item in listed["items"]]


def groups(*arguments) -> dict:
    return {group["value"]: group["count"] for group in result(*arguments)["groups"]}


def orders(heap, *options) -> dict:
    return result("objects", heap.dump, "--type", "Order", *options, VALUES)


def test_every_collection_has_the_items_that_it_enumerates(every):
    with mcp_client(VALUES, "--max-reply", "4MB") as client:
        for field, expected in every.collections.items():
            answer = client.call("items", input=every.dump, address=f"Shelf.{field}", show_values=True, top=0)
            assert answer["complete"] and not answer["warnings"], field
            assert pairs(answer["result"]) == expected and answer["result"]["count"] == len(expected), field


def test_delegates_are_their_methods_and_targets(every):
    first, static, closure = result("items", every.dump, "Shelf.s_ticked", VALUES)["items"]
    assert (first["key"], first["value"]) == ("Contents.Listener.OnTick", 'Listener { Name = "first", Heard = 1 }')
    assert (static["key"], static["address"]) == ("Contents.Listener.OnAnyTick", None)
    assert closure["key"] == "lambda in Contents.Shelf.Fill"
    (single,) = result("items", every.dump, "Shelf.s_single")["items"]
    assert (single["key"], single["type"], single["value"]) == ("Contents.Listener.OnTick", "Contents.Listener", None)
    assert pairs(result("items", every.dump, "Shelf.s_source", VALUES)) == [
        ["lambda in Contents.Shelf.Fill", "registered"]
    ]


def test_waiters_and_an_array_of_tuples(every):
    assert result("items", every.dump, "Shelf.s_semaphore")["count"] == 2
    assert pairs(result("items", every.dump, "Shelf.s_tuples", VALUES)) == [[None, '(1, "one")'], [None, '(2, "two")']]


def test_values_are_spelt_as_the_runtime_spells_them(every):
    names = list(every.values[0])
    columns = ", ".join(f"field(objects.id, '{name}')" for name in names)
    samples = "objects JOIN types ON types.id = type_id WHERE name = 'Contents.Sample'"
    rows = result("query", every.dump, f"SELECT {columns} FROM {samples} ORDER BY field(objects.id, 'Number')", VALUES)
    assert [dict(zip(names, row, strict=True)) for row in rows["rows"]] == every.values


def test_an_object_shows_each_field_once_and_keeps_its_json(heap):
    (sample,) = result("objects", heap.dump, "--type", "Sample", "--where", "Number = 0", VALUES)["objects"]
    fields = {field["name"]: field for field in result("object", heap.dump, sample["address"], VALUES)["fields"]}
    expected = {
        "Id": heap.values[0]["Id"],
        "Rights": "Read | Owner",
        "Unnamed": "3",
        "Letter": "é",
        "Maybe": "null",
        "Triple": '(7, "seven", Lost)',
        "Total": 'Money { Amount = 19.90, Currency = "EUR" }',
        "Point": "Vector2 { X = 1.5, Y = -2 }",
        "BoxedStatus": "Shipped",
        "BoxedTime": "01:30:00",
        "Pair": '(1, "a")',
    }
    assert {name: fields[name]["text"] for name in expected} == expected
    assert (fields["Weekday"]["value"], fields["Weekday"]["text"]) == (0, "Sunday") and "Id._a" in fields
    for options in ([VALUES], []):
        text = run("object", heap.dump, sample["address"], *options).stdout
        assert text.count("\nId") == 1 and ("Sunday" in text) == bool(options)


def test_sql_names_the_nearest_field_and_still_compares_numbers(heap):
    def count(condition):
        sql = "SELECT COUNT(*) FROM objects JOIN types ON types.id = type_id WHERE name = 'Contents.Order'"
        return ["query", heap.dump, f"{sql} AND {condition}", VALUES]

    for condition in (
        "field(objects.id, 'Status') = 'Shipped'",
        "field(objects.id, 'Status') = 1",
        "field(objects.id, 'Total') >= 20",
    ):
        assert result(*count(condition))["rows"] == [[40]], condition
    assert "field 'Stauts'; the nearest is Status" in error(*count("field(objects.id, 'Stauts')"), status=2)["message"]


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("Status = shipped", lambda order: order["Status"] == "Shipped"),
        (
            "Status >= Status.Shipped and Total < 10.25",
            lambda order: order["Status"] != "Open" and order["Total"] < 10.25,
        ),
        ("Customer = null or Lines.Count > 3", lambda order: order["Name"] is None or order["Lines"] > 3),
        ("Customer.Name != Ann", lambda order: order["Name"] != "Ann"),
        ("Placed = 2024-03-02", lambda order: order["Placed"].startswith("2024-03-02")),
        ("Placed > '2024-03-04 12:00'", lambda order: order["Placed"] > "2024-03-04T12:00:00"),
        ('Key like "CART*0"', lambda order: order["Key"].startswith("cart") and order["Key"].endswith("0")),
        ("Key.Length = 6", lambda order: len(order["Key"]) == 6),
    ],
)
def test_conditions(heap, where, holds):
    expected = sum(map(holds, heap.orders))
    assert 0 < expected < len(heap.orders)
    assert orders(heap, "--where", where)["count"] == expected
    of_values = where.replace(" and ", " and value.").replace(" or ", " or value.")
    assert result("items", heap.dump, "Ledger.s_byKey", "--where", f"value.{of_values}", VALUES)["matching"] == expected


def test_groups(heap):
    by = ["objects", heap.dump, "--type", "Order", VALUES, "--group-by"]
    for operand, name in (("Status", "Status"), ("Customer.Name", "Name"), ("Lines.Count", "Lines")):
        assert groups(*by, operand) == Counter(order[name] for order in heap.orders)
    assert groups(*by, "prefix(Key)") == {"user/": 90, "cart:": 30}
    assert groups("items", heap.dump, "Ledger.s_byKey", VALUES, "--group-by", "prefix(key, 2)") == {"us": 90, "ca": 30}
    assert groups(*by, "holder").keys() <= {"Contents.Ledger.s_byKey", "Contents.Ledger.s_recent"}
    assert sum(groups(*by, "generation").values()) == 120


def test_holders_sizes_and_generations(heap):
    assert [orders(heap, "--held-by", field)["count"] for field in ("Ledger.s_byKey", "Ledger.s_recent")] == [120, 10]
    arrays = ["objects", heap.dump, "--type", "byte[]"]
    assert [row["size"] for row in result(*arrays, "--generation", "loh", "--min-size", "400KB")["objects"]] == [
        500_024
    ]
    assert result(*arrays, "--held-by", "Order.Scan")["count"] == 60


def test_a_set_retains_what_its_members_share(heap):
    listed = orders(heap)
    alone = sum(row["retained"] for row in listed["objects"])
    assert listed["retained"] >= alone + 60 * 1024
    assert sum(path["count"] for path in listed["paths"]) == 120


def test_pages_and_order(heap):
    whole = result("items", heap.dump, "Ledger.s_byKey", "--sort", "retained")["items"]
    sizes = [item["retained"] + item["key_retained"] for item in whole]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > sizes[-1]
    assert whole[0]["retained"] == result("object", heap.dump, whole[0]["address"])["retained"]
    assert result("items", heap.dump, "Ledger.s_byKey", "--sort", "retained", "--skip", 115)["items"] == whole[115:]
    assert orders(heap, "--skip", 7, "--top", 5)["objects"] == orders(heap)["objects"][7:12]


def test_no_value_without_asking(heap):
    for command in (
        ["items", "Ledger.s_byKey"],
        ["objects", "--type", "string"],
        ["objects", "--type", "Order"],
        ["search", "cart"],
    ):
        for form in ("text", "json", "csv", "html"):
            done = run(command[0], heap.dump, *command[1:], "--format", form)
            assert done.returncode == 0 and "cart:" not in done.stdout and "Shipped" not in done.stdout
    for options in (["--group-by", "Status"], ["--where", "Key = x"], ["--group-by", "prefix(Key)"]):
        assert VALUES in error("objects", heap.dump, "--type", "Order", *options, status=2)["message"]
    assert VALUES in error("items", heap.dump, "Ledger.s_byKey", "--group-by", "key", status=2)["message"]


def test_a_snapshot_answers_what_its_graph_can(heap):
    def addresses(answer):
        return sorted((item["key_address"] or "", item["address"]) for item in answer["result"]["items"])

    for field in ("Ledger.s_byKey", "Ledger.s_recent", "Shelf.s_queue", "Shelf.s_immutableSet"):
        answer = envelope("items", heap.snapshot, field)
        assert addresses(answer) == addresses(envelope("items", heap.dump, field)), field
    numbers = envelope("items", heap.snapshot, "Shelf.s_stack")
    assert not numbers["complete"] and "only_references" in warning_codes(numbers)
    by = ["objects", heap.snapshot, "--type", "Order", "--group-by"]
    assert groups(*by, "Key.Length") == Counter(len(order["Key"]) for order in heap.orders)
    assert "needs the dump" in error(*by, "Status", VALUES, status=2)["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "Status = Shiped"], "no value 'Shiped'; the nearest is Shipped"),
        (["--group-by", "Customer.name"], "Contents.Customer has no field 'name'; the nearest is Name"),
        (["--where", "Total > cheap"], "Total is a number"),
        (["--where", "Key = two words"], "put quotes around"),
        (["--held-by", "Ledger.s_bykeys"], "did you mean Contents.Ledger.s_byKey?"),
        (["--generation", "3"], "a generation is 0, 1, 2"),
        (["--thread", "1"], "no managed thread 1"),
    ],
)
def test_mistakes_are_named(heap, options, message):
    assert message in error("objects", heap.dump, "--type", "Order", *options, VALUES, status=2)["message"]


def test_an_object_that_is_no_collection(heap):
    refusal = error("items", heap.dump, orders(heap)["objects"][0]["address"], status=2)
    assert "is no collection" in refusal["message"] and refusal["hints"][0]["command"].startswith("heaproot object ")


def test_search(heap):
    found = result("search", heap.dump, "ledger.S_BY")
    assert [field["name"] for field in found["fields"]] == ["Contents.Ledger.s_byKey"] and found["strings"] is None
    assert {"name": "Contents.Order", "count": 120} in result("search", heap.dump, "order")["types"]
    strings = result("search", heap.dump, "CART:1*6", VALUES)["strings"]
    assert {row["value"] for row in strings} == {"cart:16", "cart:116"}


def test_a_running_process():
    with harness.start("Contents") as app:
        listed = result("items", f"pid:{app.pid}", "Shelf.s_statuses", VALUES)
        assert pairs(listed) == app.declared["collections"]["s_statuses"]
        assert result("items", f"pid:{app.pid}", "Shelf.s_single")["items"][0]["key"] == "Contents.Listener.OnTick"
