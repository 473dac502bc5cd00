"""Small programs whose memory is easily put down to the wrong owner, or excused."""

import pytest

import harness
from harness.findings import check, collect, first_root, names
from product import Dumps, result


def record(shape, folder, warm_up=1, count=3):
    """A snapshot after each round that follows the warm-up."""
    with harness.start("Owners", shape) as app:
        app.round(warm_up)
        snapshots = []
        for number in range(1, count + 1):
            app.round()
            snapshots.append(collect(app, folder / f"{shape}-{number}.hrsnap"))
        return snapshots


def dump(shape, folder, rounds):
    with harness.start("Owners", shape) as app:
        app.round(rounds)
        return app.dump(folder / f"{shape}.core")


def assert_first(snapshots, field):
    root = first_root(snapshots)
    assert root and names(root["name"], field), root
    return root


def test_a_cache_in_a_container_is_not_the_containers_disposables(dumps):
    root = assert_first(record("cache-in-container", dumps), "InvoiceCache._cache")
    assert (root["shape"], root["entries_before"], root["entries_after"]) == ("memory_cache", 4000, 8000)
    assert "expir" in root["advice"].lower() and "SizeLimit" in root["advice"]


def test_a_stale_slot_of_a_pool_excuses_nothing(dumps):
    snapshots = record("stale-pool-slot", dumps)
    assert assert_first(snapshots, "Ledger.History")["bytes_delta"] == pytest.approx(4_200_000, rel=0.05)
    assert check(snapshots)["verdict"] == "leak"


def test_uneven_entries_that_all_grow_are_not_turnover(dumps):
    snapshots = record("uneven-growth", dumps)
    assert_first(snapshots, "UnevenGrowth.s_transcripts")
    assert check(snapshots)["verdict"] == "leak"
    assert check(snapshots, "--max-growth", "1MB")["verdict"] == "leak"


def test_a_lambdas_singleton_is_no_instance_of_its_class(dumps):
    assert check(record("lambda-singleton", dumps), "--no-live", "Rates")["verdict"] == "pass"


@pytest.mark.parametrize(("shape", "warm_up"), [("two-hosts", 0), ("two-hosts-warmed", 2)])
def test_a_leak_outlives_the_replacement_of_its_host(shape, warm_up, dumps):
    """Three snapshots of each host. After a warm-up, the second host ends at the size at which the first began."""
    snapshots = record(shape, dumps, warm_up, count=6)
    assert_first(snapshots, "AuditTrail._seen")
    assert check(snapshots)["verdict"] != "pass"


@pytest.mark.parametrize("warm_up", [0, 1], ids=["made-between-snapshots", "made-before"])
def test_a_shared_comparer_is_no_owner(warm_up, dumps):
    root = assert_first(record("shared-comparer", dumps, warm_up), "SharedComparer.s_byCustomer")
    assert root["owners"] == []


def test_a_shared_comparer_is_no_owner_in_triage(dumps):
    findings = result("triage", dump("shared-comparer", dumps, rounds=4))["findings"]
    suspects = [(found["subject"], found["owners"]) for found in findings if found["code"] == "leak_suspect"]
    assert suspects == [("Owners.SharedComparer.s_byCustomer", [])]


def test_triage_reports_many_registrations_though_they_are_small(dumps):
    triage = result("triage", dump("small-registrations", dumps, rounds=4))
    assert triage["heap"]["live_bytes"] < 10_000_000
    counts = [
        found["count"] for found in triage["findings"] if names(found["subject"], "SmallRegistrations.s_shutdown")
    ]
    assert 12_000 in counts, triage["findings"]


@pytest.fixture(scope="module")
def base_library():
    with Dumps() as folder:
        yield result("diff", *record("base-library", folder), "--top", 50)["growth_roots"]


@pytest.mark.parametrize(
    ("field", "shape", "entries"),
    [
        ("s_numbers", "data_table", 4000),
        ("s_texts", "data_table", 4000),
        ("s_set", "data_table", 4000),
        ("s_watched", "event", 4000),
        ("s_keyed", "list", 4000),
        ("s_ordered", "collection", 4000),
        ("s_settings", "collection", 4000),
        ("s_components", "array", 4000),
        ("s_names", "xml_names", 4000),
        ("s_cookies", "cookies", 4000),
        ("s_activity", "activity_data", pytest.approx(4000, abs=1)),
        ("s_pipe", "pipe", pytest.approx(4000, abs=1)),
        ("TraceListenerCollection._list", "diagnostic_listeners", 4001),
        ("EventListener.s_Listeners", "diagnostic_listeners", 400),
        ("PropertyDescriptor._valueChangedHandlers", "value_changed_handlers", 4000),
    ],
)
def test_holders_of_the_base_library_count_what_the_program_added(field, shape, entries, base_library):
    (root,) = [root for root in base_library if names(root["name"], field)]
    assert (root["shape"], root["entries_after"]) == (shape, entries)
