"""The gate on native memory, threads and assemblies."""

import functools
import json

import pytest

import harness
from harness import corpus, natives
from harness.findings import blamed, check
from product import Dumps, envelope, error, run

OLD_SNAPSHOT = harness.REPO / "fixtures/dumps/shop-v2.hrsnap"


@pytest.fixture(scope="module")
def series():
    """Four snapshots of a case, taken once."""
    with Dumps() as folder:

        @functools.cache
        def take(case: str) -> list:
            (folder / case).mkdir(exist_ok=True)
            with natives.start(case, env={"DOTNET_GCgen0size": "10000000"}) as app:
                return app.series(folder / case, 4)

        yield take


LEAKS = [
    ("linked", "max_sustained_native_growth", "Held.s_linked"),
    ("dropped", "max_sustained_native_growth", "blocks of 32,000 bytes"),
    ("undisposed", "max_sustained_native_growth", "ZLibStreamHandle"),
    ("threads", "max_sustained_thread_growth", "Unheld+Poller"),
    ("serializers", "max_sustained_assembly_growth", "XmlSerializer"),
]


@pytest.mark.parametrize("inputs", [2, 4])
@pytest.mark.parametrize(("case", "rule", "words"), LEAKS)
def test_the_default_fails_growth_outside_the_managed_heap(case, rule, words, inputs, series):
    answer = check(series(case)[-inputs:])
    violation = next(row for row in answer["violations"] if row["rule"] == rule)
    assert answer["verdict"] == "leak" and words in violation["message"] and violation["advice"]


@pytest.mark.parametrize(("case", "words"), [("sound", "within the budget"), ("garbage", "GC's reserve, by")])
def test_a_sound_program_passes_and_its_reserve_is_stated(case, words, series):
    answer = envelope("check", *series(case))
    assert len(answer["result"]["checks"]) == 4 and words in answer["summary"]


def test_a_page_cache_that_fills_passes_and_a_database_in_memory_does_not(series):
    filling = check(series("page-cache"))
    assert filling["verdict"] == "pass" and filling["growth_roots"][0]["native_bytes_delta"] > 500_000
    assert "s_memoryDatabase" in blamed(check(series("memory-database")))


def test_what_malloc_keeps_is_stated_and_counts_against_no_limit(series):
    answer = envelope("check", *series("fragments"), "--max-native-growth", "5MB", "--max-growth", "1MB")
    assert "freed memory that malloc keeps" in answer["summary"]
    assert answer["result"]["memory"]["malloc"]["free_bytes_delta"] > 30_000_000


@pytest.mark.parametrize(
    ("case", "key", "too_little", "enough"),
    [
        ("dropped", "max_native_growth", "28MB", "30MB"),
        ("linked", "max_native_growth_per_round", "4.5MB", "5MB"),
        ("threads", "max_thread_growth", "115", "125"),
        ("threads", "max_thread_growth_per_round", "38", "42"),
        ("serializers", "max_assembly_growth", "239", "240"),
        ("serializers", "max_assembly_growth_per_round", "79", "80"),
    ],
)
def test_each_key_and_flag_limits_its_own_figure(case, key, too_little, enough, series, dumps):
    (dumps / "budget.toml").write_text(f"{key} = {too_little}")
    assert [row["rule"] for row in check(series(case), "--budget", dumps / "budget.toml")["violations"]] == [key]
    assert check(series(case), "--" + key.replace("_", "-"), enough)["verdict"] == "pass"


def test_a_count_is_no_size():
    assert "takes N" in error("check", OLD_SNAPSHOT, OLD_SNAPSHOT, "--max-thread-growth", "5MB", status=2)["message"]


def test_older_keys_judge_the_managed_heap_and_say_what_they_leave(series):
    answer = envelope("check", *series("linked"), "--max-growth", "100KB")
    assert "Not judged" in answer["summary"] and "Held.s_linked" in answer["summary"]
    assert [row["rule"] for row in answer["result"]["unjudged"]] == ["max_sustained_native_growth"]


def test_an_input_without_native_memory_passes_only_what_it_knows():
    assert "Only the managed heap was judged" in envelope("check", OLD_SNAPSHOT, OLD_SNAPSHOT)["summary"]
    answer = check([OLD_SNAPSHOT, OLD_SNAPSHOT], "--max-native-growth", "1MB")
    assert answer["verdict"] == "inconclusive" and "was not measured" in answer["doubts"][0]["message"]


def test_an_allowance_covers_the_native_memory_on_its_path(series, dumps):
    assert check(series("linked"), "--allow", "Held.s_linked=known")["verdict"] == "pass"
    budget = dumps / "budget.toml"
    budget.write_text("[[allow]]\npath = 'Held.s_linked'\nreason = 'known'\nmax_native_growth = '1 MB'")
    assert [row["rule"] for row in check(series("linked"), "--budget", budget)["violations"]] == [
        "allow.max_native_growth"
    ]


@pytest.mark.parametrize("case", [case for case, _, _ in LEAKS])
def test_a_draft_admits_its_own_run_and_no_other_leak(case, series, dumps):
    answer = check(series(case), "--write-budget", dumps / "draft.toml")
    assert answer["verdict"] == "pass", blamed(answer)
    other = "serializers" if case == "threads" else "threads"
    assert check(series(other), "--budget", dumps / "draft.toml")["verdict"] == "leak"


@pytest.mark.parametrize(("case", "verdict"), [("none", "pass"), pytest.param("zlib", "leak", marks=pytest.mark.slow)])
def test_soak_of_a_service_with_tls_compression_and_sqlite(case, verdict, dumps):
    with corpus.start(corpus.GALLERY, case) as app:
        done = run("soak", "-p", app.pid, "--action", app.action(), "--snapshots", dumps, "--format=json")
    answer = json.loads(done.stdout)
    assert answer["result"]["verdict"] == verdict, answer["summary"]
    assert answer["result"]["memory"]["malloc"]["blocks_read"]
