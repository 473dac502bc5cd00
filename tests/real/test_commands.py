"""The command line, on the committed sample."""

import csv
import io
import json
import os
import pty
import re
import shlex
import subprocess

import pytest

from harness import REPO
from product import HEAPROOT, SAMPLE, Dumps, envelope, error, result, run

COMMANDS = [
    "diff",
    "info",
    "types",
    "dominators",
    "paths",
    "object",
    "ps",
    "collect",
    "watch",
    "convert",
    "query",
    "mcp",
]


@pytest.fixture(scope="module")
def shop():
    with Dumps() as folder:
        for packed in SAMPLE:
            subprocess.run(["zstd", "--quiet", "--decompress", packed, "-o", folder / packed.stem], check=True)
        yield [folder / packed.stem for packed in SAMPLE]


@pytest.fixture(scope="module")
def quote(shop):
    return result("paths", shop[1], "--type", "Quote")["paths"][0]["address"]


def test_diff_names_both_leaks(shop):
    roots = result("diff", *shop)["growth_roots"]
    assert [(root["name"], root["entries_before"], root["entries_after"]) for root in roots] == [
        ("Shop.PriceFeed.PriceChanged", 2000, 22000),
        ("Shop.QuoteService._byRequest", 2000, 22000),
    ]
    backwards = result("diff", *reversed(shop))
    assert [-root["bytes_delta"] for root in backwards["shrinkage"]] == [root["bytes_delta"] for root in roots]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(
            f"docs/{name}.md"
            for name in [
                "investigation",
                "blame",
                "gate",
                "triage",
                "sql",
                "commands",
                "how-it-works",
                "json",
                "support",
                "cuts",
                "looking-inside",
            ]
        ),
    ],
)
def test_docs_show_real_output(page):
    sessions = [block for block in (REPO / page).read_text().split("```") if block.startswith("console\n$ heaproot")]
    assert sessions
    for session in sessions:
        command, _, shown = session.removeprefix("console\n$ heaproot").partition("\n")
        assert run(*shlex.split(command), cwd=SAMPLE[0].parent).stdout == shown


def test_every_format_of_every_command(shop, quote):
    for arguments in [
        ["diff", *shop],
        ["info", shop[1]],
        ["types", shop[1]],
        ["dominators", shop[1]],
        ["paths", shop[1], "--type", "string"],
        ["paths", shop[1], "--address", quote],
        ["object", shop[1], quote],
    ]:
        answer = envelope(*arguments)
        assert list(answer) == ["ok", "command", "summary", "complete", "result", "warnings", "hints"]
        assert answer == envelope(*arguments, "--threads", 1)
        rows = list(csv.reader(io.StringIO(run(*arguments, "--format", "csv").stdout)))
        assert len(rows) > 1 and {len(row) for row in rows} == {len(rows[0])}
        assert run(*arguments, "--format", "markdown").stdout.startswith(f"## heaproot {arguments[0]}\n")
        for hint in answer["hints"]:
            assert envelope(*shlex.split(hint["command"])[1:])["warnings"] == []


def test_types_add_up_when_cut_short(shop):
    table = result("types", shop[1], "--top", 3)
    assert len(table["types"]) == 3
    assert sum(row["bytes"] for row in table["types"]) + table["omitted"]["bytes"] == table["bytes"]
    assert table["bytes"] == result("dominators", shop[1])["live_bytes"]
    assert table["bytes"] + table["garbage"]["bytes"] == result("types", shop[1], "--all")["bytes"]


def test_mistyped_type_gets_the_nearest_name(shop):
    answer = envelope("paths", shop[1], "--type", "CartSesion")
    assert answer["result"]["paths"] == [] and "Shop.CartSession" in answer["warnings"][0]["message"]


def test_values_are_shown_only_on_request(shop, quote):
    shown = result("object", shop[1], quote, "--show-values")
    texts = [field["value"] for field in shown["fields"] if field["type"] == "System.String"]
    assert texts and all(text.isprintable() and len(text) > 3 for text in texts)
    for output in ("text", "json", "markdown", "csv", "html"):
        hidden = run("object", shop[1], quote, "--format", output).stdout
        assert "Quote" in hidden or output == "csv"
        assert not any(text in hidden for text in texts)


def test_object_by_any_spelling_of_its_address(shop, quote):
    address = int(quote, 16)
    expected = result("object", shop[1], quote)
    assert expected["referrers"][0]["via"] == "[element].value"
    assert expected["retained"] == expected["size"] + sum(child["retained"] for child in expected["references"])
    for spelling in [f"{address:016X}", f"{address >> 32:08x}`{address & 0xFFFFFFFF:08x}", hex(address + 9)]:
        assert result("object", shop[1], spelling) == expected
    assert error("object", shop[1], "0x10", status=2)["code"] == "no_such_object"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["difff"], "did you mean diff"),
        (["diff", SAMPLE[0]], "two dumps"),
        (["types"], "input"),
        (["types", SAMPLE[0], "--top", "-1"], "whole number"),
        (["types", SAMPLE[0], "--nonsense"], "--nonsense"),
        (["types", SAMPLE[0], "--binaries", "no-such-folder"], "folder"),
        (["paths", SAMPLE[0]], "--type or --address"),
        (["dominators", SAMPLE[0], "--min-size", "lots"], "not a size"),
    ],
)
def test_wrong_usage(arguments, words):
    refusal = error(*arguments, status=2)
    assert refusal["code"] == "usage" and words in refusal["message"] and refusal["hints"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    done = run(command, "--help")
    assert done.returncode == 0 and re.search(rf"Examples:\n  heaproot {command}\s", done.stdout)


def test_output_file_takes_its_format_from_its_name(shop, dumps):
    done = run("diff", *shop, "-o", dumps / "out.json")
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads((dumps / "out.json").read_text()) == envelope("diff", *shop)


def test_colour_only_on_a_terminal(shop):
    def on_terminal(env):
        controller, terminal = pty.openpty()
        with open(controller, "rb", buffering=0) as screen:
            subprocess.run([HEAPROOT, "diff", *shop], stdout=terminal, env=env, check=True)
            shown = screen.read(4096)
            os.close(terminal)
        return shown

    assert b"\033[" in on_terminal({"TERM": "xterm"})
    assert b"\033[" not in on_terminal({"TERM": "xterm", "NO_COLOR": "1"})
    assert "\033[" not in run("diff", *shop).stdout
