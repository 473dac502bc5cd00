"""`check` on snapshots of the sample shop, whose two leaks are known: 20,000 sessions and 20,000 quotes."""

import csv
import io
import json

import jsonschema
import junitparser
import pytest

import harness
from harness.toolchain import TOOLS
from product import PUBLIC_FILES, SAMPLE, Dumps, error, result, run, warning_codes
from soaking import gate

EVENT = "Shop.PriceFeed.PriceChanged"
QUOTES = "Shop.QuoteService._byRequest"


@pytest.fixture(scope="module")
def pair():
    with Dumps() as folder:
        files = [folder / "before.hrsnap", folder / "after.hrsnap"]
        for dump, file in zip(SAMPLE, files, strict=True):
            result("convert", dump, "-o", file)
        yield files


def check(*args) -> dict:
    return gate("check", *args)["result"]


def test_default_names_both_leaks_and_passes_no_change(pair):
    found = check(*pair)
    assert [violation["subject"] for violation in found["violations"]] == [EVENT, QUOTES]
    assert found["violations"][0]["path"] == [f"static {EVENT}", "[handler]", "Shop.CartSession"]
    assert found["growth_roots"][0]["name"] == EVENT
    assert check(pair[1], pair[1])["verdict"] == "pass"


def test_each_limit_holds_to_the_byte(pair, dumps):
    diff = result("diff", *pair, "--min-size", 1)
    total = diff["live_bytes_delta"] - sum(root["bytes_delta"] for root in diff["look_alikes"])
    roots = {root["name"]: root["bytes_delta"] for root in diff["growth_roots"]}
    before, after = ({row["name"]: row["bytes"] for row in result("types", file)["types"]} for file in pair)
    growth = {name: size - before.get(name, 0) for name, size in after.items()}
    for budget, measured in [
        ("max_growth = {}", total),
        ("max_growth_per_round = {}", total),
        ("max_root_growth = {}", roots[EVENT]),
        ("[[root]]\npath = 'QuoteService._byRequest'\nmax_growth = {}", roots[QUOTES]),
        ("[[type]]\nname = 'byte[]'\nmax_growth = {}", growth["System.Byte[]"]),
        ("[[type]]\nname = 'Quote'\nmax_instances = {}", 22_000),
        ("[[namespace]]\nname = 'Shop'\nmax_growth = {}", sum(growth[name] for name in growth if name[:5] == "Shop.")),
    ]:
        file = dumps / "budget.toml"
        file.write_text(budget.format(measured))
        assert check(*pair, "--budget", file)["verdict"] == "pass", budget
        file.write_text(budget.format(measured - 1))
        [violation] = check(*pair, "--budget", file)["violations"]
        assert (violation["measured"], violation["budget"]) == (measured, measured - 1)
        assert violation["line"] == budget.count("\n") + 1 and violation["path"]


def test_no_live_shows_the_path_and_refuses_a_typo(pair):
    [violation] = check(pair[1], "--no-live", "CartSession")["violations"]
    assert (violation["measured"], violation["path"][0]) == (22_000, f"static {EVENT}")
    # Defined, and without instances. An instance of a subclass counts.
    assert check(*pair, "--no-live", "System.Threading.Mutex", "--no-live", "Queue<Quote>")["verdict"] == "pass"
    assert check(*pair, "--no-live", "System.MulticastDelegate")["verdict"] == "leak"
    for typed, expected in [
        ("Shop.CartSesion", "did you mean Shop.CartSession"),
        ("Shopp.CartSession", "did you mean Shop.CartSession"),
        ("List<Qoute>", "Shop.Quote"),
        ("IDisposable", "is an interface"),
    ]:
        assert expected in error("check", *pair, "--no-live", typed, status=2)["message"]
    assert "Shop" in error("check", *pair, "--max-namespace-growth", "Shopp=1MB", status=2)["message"]


def test_snapshot_of_version_1_cannot_rule_out_a_typo():
    old = harness.REPO / "fixtures/dumps/shop-v1.hrsnap"
    assert check(old, "--no-live", "Shop.CartSesion")["verdict"] == "inconclusive"
    assert check(old, "--no-live", "Shop.CartSession")["verdict"] == "leak"


def test_allowances_excuse_their_path_alone_and_unused_ones_are_reported(pair):
    allow = ["--allow", "PriceFeed.PriceChanged=being fixed", "--allow", "Gone._field=old"]
    answer = gate("check", *pair, *allow)
    assert [violation["subject"] for violation in answer["result"]["violations"]] == [QUOTES]
    assert [entry["used"] for entry in answer["result"]["allowances"]] == [True, False]
    assert warning_codes(answer) == {"unused_allowance"}
    assert check(*pair, *allow, "--no-live", "CartSession", "--max-growth", "13MB")["verdict"] == "pass"
    assert check(*pair, *allow, "--max-growth", "12MB")["verdict"] == "leak"


def test_drafted_budget_admits_the_run_and_no_more(pair, dumps):
    file = dumps / "budget.toml"
    assert check(*pair, "--write-budget", file)["verdict"] == "pass"
    draft = file.read_text()
    assert [entry["path"] for entry in check(*pair, "--budget", file)["allowances"]] == [EVENT, QUOTES]
    assert "exists" in error("check", *pair, "--write-budget", file, status=2)["message"]
    assert file.read_text() == draft
    file.write_text(draft.replace('"32 MB"', "15 MB"), encoding="utf-16", newline="\r\n")
    [violation] = check(*pair, "--budget", file)["violations"]
    assert (violation["rule"], violation["subject"]) == ("allow.max_growth_per_round", EVENT)


def test_unusable_inputs_are_inconclusive_in_every_format(pair, dumps):
    with harness.start("Leaks", "list", "fixed") as app:
        whole = app.dump(dumps / "whole.core")
        mini = app.dump(dumps / "mini.core", "normal")
    cut = dumps / "cut.core"
    cut.write_bytes(whole.read_bytes()[:-20_000])
    for bad, code in [(mini, "no_heap"), (cut, "truncated"), (dumps / "absent", "not_found")]:
        found = check(whole, bad, "--max-growth", "1GB", "--write-budget", dumps / "draft.toml")
        assert (found["verdict"], found["obstacles"][0]["code"]) == ("inconclusive", code)
        assert not (dumps / "draft.toml").exists()
    assert run("check", whole, cut, "--also", dumps / "a.xml", "--also", dumps / "a.sarif").returncode == 3
    assert junit_suite(dumps / "a.xml").errors == 1
    assert sarif_run(dumps / "a.sarif")["results"][0]["ruleId"] == "inconclusive"


def test_sample_is_inconclusive_only_where_its_error_bound_matters(pair, dumps):
    small = [dumps / f"{index}.hrsnap" for index in range(2)]
    for file, sample in zip(pair, small, strict=True):
        result("convert", file, "-o", sample, "--sample", 2000)
    assert check(*small)["verdict"] == "leak"
    assert check(*small, "--max-growth", "29MB", "--max-instances", "Quote=22,000")["verdict"] == "pass"


@pytest.mark.skipif(not PUBLIC_FILES.exists(), reason="needs the public files")
def test_a_dump_without_dotnet_never_passes():
    core = PUBLIC_FILES / "dumps/linux-x64-gcore-no-clr.core"
    assert check(core, core)["obstacles"][0]["code"] == "no_clr"


def test_wrong_order_is_a_warning(pair):
    assert "wrong_order" in warning_codes(gate("check", pair[1], pair[0]))


def junit_suite(file):
    [suite] = junitparser.JUnitXml.fromfile(str(file))
    counts = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert counts == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return suite


def sarif_run(file):
    log = json.loads(file.read_text())
    jsonschema.validate(log, json.loads((TOOLS / "sarif-2.1.0.json").read_text(encoding="utf-8-sig")))
    return log["runs"][0]


def test_reports_are_valid_and_keep_type_names_as_text(pair, dumps):
    name = "Dictionary<int, Quote>"
    (dumps / "my budget.toml").write_text(f"max_growth = '1GB'\nno_live = ['{name}']\n")
    outputs = [word for end in ("xml", "sarif", "md", "csv") for word in ("--also", f"gate.{end}")]
    done = run("check", *pair, "--budget", "my budget.toml", *outputs, cwd=dumps)
    assert done.returncode == 1 and done.stdout.startswith(f"Leak: {name} has 1 instance alive")

    cases = {case.name: case.result for case in junit_suite(dumps / "gate.xml")}
    [failure] = cases.pop(f"no_live {name}")
    assert QUOTES in failure.text and cases == {"inputs are complete": [], "max_growth": []}

    [found] = sarif_run(dumps / "gate.sarif")["results"]
    place = found["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20budget.toml", 2)
    assert name in found["message"]["text"] and found["level"] == "error"

    markdown = (dumps / "gate.md").read_text()
    assert markdown.startswith("## heaproot check: Leak\n\nDictionary\\<int, Quote\\>") and f"`{name}`" in markdown
    rows = list(csv.DictReader(io.StringIO((dumps / "gate.csv").read_text())))
    assert [(row["outcome"], row["subject"]) for row in rows] == [("pass", ""), ("leak", name)]
    assert "json" in error("diff", *pair, "--also", "x.sarif", status=2)["message"]
