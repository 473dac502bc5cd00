"""Cuts and `--without`, routes, a user's rules, and what the gate does with growth that it cannot excuse or judge."""

import json
import os
import re
import threading

import pytest

import harness
from harness import corpus, powershell
from harness.findings import check, collect, first_root
from product import SAMPLE, Dumps, error, result, run
from soaking import soak

QUOTES = "Shop.QuoteService._byRequest"
# A root's figure ignores stale words on stacks, while `--without` keeps the few objects that those refer to.
HELD_BY_STACKS = 5000


@pytest.fixture(scope="module")
def shop():
    """As snapshots, which load faster than the compressed dumps."""
    with Dumps() as folder:
        snapshots = [folder / "before.hrsnap", folder / "after.hrsnap"]
        for dump, snapshot in zip(SAMPLE, snapshots, strict=True):
            result("convert", dump, "-o", snapshot)
        yield snapshots


def record(app, folder, count, rounds=1):
    """A snapshot after each `rounds`, and what the runtime says that the heap gained from the first to the last."""
    snapshots, sizes = [], []
    for number in range(count):
        sizes.append(app.round(rounds))
        snapshots.append(collect(app, folder / f"{number}.hrsnap"))
    return snapshots, sizes[-1] - sizes[0]


def without(fields):
    return [word for field in fields for word in ("--without", field)]


def test_cut_of_each_root_frees_what_it_says(shop):
    roots = result("diff", *shop)["growth_roots"]
    assert [root["cut"] for root in roots] == [["Shop.PriceFeed.PriceChanged"], [QUOTES]]
    live_bytes = result("dominators", shop[1])["live_bytes"]
    for root in roots:
        assert root["freed_bytes"] == root["series"][-1]
        left = result("dominators", shop[1], *without(root["cut"]))
        assert (left["without"], left["live_bytes"]) == (root["cut"], live_bytes - left["freed_bytes"])
        assert 0 <= root["freed_bytes"] - left["freed_bytes"] <= HELD_BY_STACKS
        paths = result("paths", shop[1], "--type", root["application_type"], *without(root["cut"]))
        assert (paths["live_objects"], paths["garbage_objects"]) == (0, 22_000)
        assert paths["freed_bytes"] == left["freed_bytes"]


@pytest.mark.parametrize(
    ("shape", "cut"),
    [
        ("two-owners", ["Leaks.TicketStore._byId", "Leaks.Timeline._inOrder"]),
        ("two-dictionaries", ["Leaks.LoginTracker._expired"]),
    ],
)
def test_cut_frees_what_the_runtime_says_the_leak_holds(shape, cut, dumps):
    """The corrected program does the same work and keeps none of it, so the two heaps differ by the leak."""
    with harness.start("Leaks", shape, "fixed") as app:
        sound_bytes = app.round(2)
    with harness.start("Leaks", shape, "leaky") as app:
        snapshots, _ = record(app, dumps, 2)
        leaked = app.heap_bytes - sound_bytes
    root = first_root(snapshots)
    assert sorted(root["cut"]) == cut
    assert root["freed_bytes"] == pytest.approx(leaked, rel=0.05)

    def freed(fields):
        return result("dominators", snapshots[-1], *without(fields))["freed_bytes"]

    assert 0 <= root["freed_bytes"] - freed(cut) <= HELD_BY_STACKS
    for field in cut if len(cut) > 1 else []:
        assert 0 < freed([field]) < leaked / 4


@pytest.mark.parametrize("command", [["dominators"], ["paths", "--type", "Quote"]], ids=lambda words: words[0])
def test_without_a_misspelt_field_suggests_the_nearest(command, shop):
    problem = error(*command, shop[1], "--without", "QuoteService._byReqest", status=2)
    assert problem["code"] == "usage" and f"did you mean {QUOTES}?" in problem["message"]


def test_full_paths_start_at_the_gc_root_and_routes_at_the_singleton(dumps):
    with harness.start("Owners", "cache-in-container") as app:
        snapshots, _ = record(app, dumps, 2)
    root = first_root(snapshots)
    assert root["route"] == ["singleton InvoiceCache._cache", "[value]", "Invoice"]
    assert root["path"][0] == "static Owners.CacheInContainer.s_provider"

    def shown(*options):
        return re.sub(r"\s+", " ", run("diff", *snapshots, *options).stdout)

    route, path = (" -> ".join(root[key]) for key in ("route", "path"))
    short, full = shown(), shown("--full-paths")
    assert route in short and "s_provider" not in short
    assert path in full and "singleton" not in full


ADVICE = "Call Forget when José's request ends."
RULE = f"""\
[[holder]]
field = "QuoteService._byRequest"
name = "quote store"
entry = "quote"
advice = "{ADVICE}"
"""


def rules(folder, text, encoding="utf-8"):
    (folder / "rules.toml").write_text(text, encoding=encoding)
    return ["--rules", folder / "rules.toml"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("diff", "quote store, 2,000 -> 22,000 quotes"),
        ("check", "quote store, 2,000 -> 22,000 quotes"),
        ("triage", "quote store, 22,000 quotes"),
    ],
)
def test_rule_gives_its_noun_unit_and_advice(command, words, shop, dumps):
    inputs = shop[1:] if command == "triage" else shop
    text = run(command, *inputs, *rules(dumps, RULE)).stdout
    assert words in text and ADVICE in text
    assert "Subscribers do not unsubscribe" in text


def test_rules_may_be_in_utf_16(shop, dumps):
    roots = result("diff", *shop, *rules(dumps, RULE, "utf-16"))["growth_roots"]
    assert [root["shape"] for root in roots] == ["event", "custom"]
    assert (roots[1]["name"], roots[1]["advice"]) == (QUOTES, ADVICE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RULE.replace("entry =", "entyr ="), "line 4: unknown key 'entyr' in [[holder]]; did you mean entry?"),
        (RULE + '[[holder]]\nfield = "Cart._items"\n', "line 6: this [[holder]] lacks its advice"),
        (RULE * 1001, "line 5001: there are more than 1000 rules"),
    ],
    ids=["misspelt-key", "no-advice", "too-many"],
)
def test_faulty_rules_are_errors_that_name_the_line(text, message, shop, dumps):
    problem = error("diff", *shop, *rules(dumps, text), status=2)
    assert (problem["code"], problem["message"]) == ("usage", f"{dumps / 'rules.toml'}, {message}")


def test_advice_stays_text_in_every_format(shop, dumps):
    advice = "Mind \x1b[2J\a\r<script>alert(1)</script> [this](page.html) & stop"
    option = rules(dumps, RULE.replace(f'"{ADVICE}"', json.dumps(advice)))
    files = {name: dumps / f"report.{name}" for name in ("txt", "md", "html", "xml", "json")}
    also = [word for file in files.values() for word in ("--also", file)]
    assert run("check", *shop, *option, *also).returncode == 1
    written = {name: file.read_bytes().decode() for name, file in files.items()}
    assert advice in [found["advice"] for found in json.loads(written["json"])["result"]["violations"]]
    for name, text in written.items():
        assert "Mind" in text and not re.search("[\x1b\a\r]", text), name
    assert "<script>alert(1)</script>" in written["txt"]
    for name in ("md", "html", "xml"):
        assert "<script>alert" not in written[name], name
    assert not re.search(r"(?<!\\)\[this\]\(", written["md"])


def test_uneven_growth_fails_a_limit_on_growth_even_in_one_round(dumps):
    with harness.start("Owners", "uneven-growth") as app:
        snapshots, growth = record(app, dumps, 2)
    answer = check(snapshots, "--max-growth", growth // 2)
    assert answer["verdict"] == "leak"
    assert answer["checks"][0]["measured"] == pytest.approx(growth, rel=0.05)


def test_filling_buffer_is_not_sustained_growth_but_fails_a_limit_on_growth(dumps):
    with corpus.start("Storefront") as app:
        # A round adds 40 spans. With fewer, the work in flight at a snapshot can outweigh them.
        snapshots, _ = record(app, dumps, 3, rounds=8)
    diff = result("diff", *snapshots, "--min-size", "1", "--top", 1000)
    # The default processor's buffer of 2,048 is listed too, if a snapshot falls between two of its exports.
    (buffer,) = [root for root in diff["look_alikes"] if root["shape"] == "fixed_buffer" and root["capacity"] == 1024]
    assert buffer["entries_before"] < buffer["entries_after"] < 1024
    default = check(snapshots)
    assert buffer["name"] not in [found["root"] for found in default["violations"] + default["doubts"]]

    # The limit has room for all the other growth and half of the buffer's.
    excused = sum(
        root["bytes_delta"] for root in diff["look_alikes"] if root["shape"] not in ("fixed_buffer", "turnover")
    )
    counted = diff["live_bytes_delta"] - excused
    answer = check(snapshots, "--max-growth", counted - buffer["bytes_delta"] // 2)
    assert (answer["verdict"], answer["checks"][0]["measured"]) == ("leak", counted)


@pytest.mark.parametrize(
    ("options", "verdict", "rounds"),
    [([], "pass", 6), (["--max-rounds", 4], "pass", 4), (["--max-rounds", 3], "inconclusive", 3)],
    ids=["default", "one-more", "no-more"],
)
def test_soak_adds_rounds_after_a_late_jump_up_to_its_limit(options, verdict, rounds, dumps):
    """The program grows only in the last of the three planned rounds, when the action asks for that."""
    for name in ("asked", "grown"):
        os.mkfifo(dumps / name)
    with harness.start("Owners", "stale-pool-slot") as app:
        app.round()

        def grow_when_asked():
            (dumps / "asked").read_text()
            app.round()
            (dumps / "grown").write_text("")

        threading.Thread(target=grow_when_asked, daemon=True).start()
        action = "test $HEAPROOT_ROUND != 3 || { : >asked; cat grown; }"
        answer = soak(dumps, "-p", app.pid, "--action", action, "--warmup", 0, "--rounds", 3, *options)["result"]
    assert (answer["verdict"], answer["obstacles"]) == (verdict, [])
    assert len(answer["series"][0]["inputs"]) == rounds + 1


def test_dominators_gives_each_field_of_one_type_its_own_row(shop):
    def rows(tree):
        return [row for node in tree for row in [node, *rows(node["children"])]]

    (quotes,) = [row for row in rows(result("dominators", shop[1])["dominators"]) if row["name"] == "Shop.Quote"]
    assert [(row["via"], row["name"], row["count"], row["retained"]) for row in quotes["children"]] == [
        ("Shop.Quote.Terms", "System.String", 22_000, 8_624_000),
        ("Shop.Quote.Recipient", "System.String", 22_000, 1_760_000),
        ("Shop.Quote.Reference", "System.String", 22_000, 836_000),
    ]


DELEGATE_IN_A_LIST = """
$callbacks = [Collections.Generic.List[Action]]::new()
$one = [Delegate]::CreateDelegate([Action], [IO.MemoryStream]::new(), 'Flush')
$callbacks.Add([Delegate]::Combine([Delegate[]](@($one) * 600)))
[GC]::Collect()
[Console]::WriteLine('ready')
[void][Console]::In.ReadLine()
"""


def test_triage_calls_only_an_event_an_event(shop, dumps):
    def messages(heap):
        findings = result("triage", heap)["findings"]
        return [found["message"] for found in findings if found["code"] == "many_subscribers"]

    assert messages(shop[1]) == ["The event Shop.PriceFeed.PriceChanged has 22,000 subscribers."]
    command = powershell.command("-Command", DELEGATE_IN_A_LIST)
    with powershell.PowerShell(command, powershell.ENVIRONMENT, powershell.CREATEDUMP) as app:
        snapshot = collect(app, dumps / "script.hrsnap")
    (message,) = messages(snapshot)
    assert re.fullmatch(r"A delegate held by .+ has 600 subscribers\.", message)
