"""The MCP server, under the official client."""

import json
import os
import re
import shutil

import jsonschema
import pytest

import harness
from mcp_client import mcp_client
from product import SAMPLE, envelope, result, run, warning_codes

READING_TOOLS = {"diff", "check", "triage", "info", "types", "dominators", "paths", "object", "query", "threads"}
READING_TOOLS |= {"items", "objects", "search"}
READING_TOOLS |= {"trace_gc", "trace_alloc", "trace_stacks", "trace_jit"}
READING_TOOLS |= {"trace_requests", "trace_exceptions", "trace_contention"}
EVERYTHING = ("--allow-attach", "--allow-write", "--show-values")


@pytest.fixture(scope="module", params=["2026-07-28", "handshake"])
def client(request):
    with mcp_client(handshake=request.param == "handshake") as started:
        yield started


@pytest.fixture(scope="module")
def quote():
    return result("paths", SAMPLE[0], "--type", "Quote")["paths"][0]["address"]


def refusal(client, tool, /, **arguments):
    error = client.call(tool, **arguments)["error"]
    return f"{error['code']}: {error['message']}"


def test_answers_are_those_of_the_command_line_each_time(client, quote):
    assert run("--version").stdout == f"{client.server['name']} {client.server['version']}\n"
    dump, sql = str(SAMPLE[0]), "SELECT * FROM objects JOIN refs ON to_id = id WHERE id = 146"
    pair = [str(path) for path in SAMPLE]
    cases = [
        ("diff", {"inputs": pair, "min_size": "1MB"}, [*pair, "--min-size", "1MB"], 0),
        ("check", {"inputs": pair, "no_live": ["Shop.Quote"]}, [*pair, "--no-live", "Shop.Quote"], 1),
        ("triage", {"input": dump}, [dump], 0),
        ("info", {"input": dump}, [dump], 0),
        ("threads", {"input": dump}, [dump], 0),
        ("types", {"input": dump, "all": True}, [dump, "--all"], 0),
        ("types", {"input": dump, "sort": "retained"}, [dump, "--sort", "retained"], 0),
        ("dominators", {"input": dump, "depth": 3}, [dump, "--depth", 3], 0),
        ("paths", {"input": dump, "type": "string"}, [dump, "--type", "string"], 0),
        ("paths", {"input": dump, "address": quote}, [dump, "--address", quote], 0),
        ("object", {"input": dump, "address": quote}, [dump, quote], 0),
        ("query", {"input": dump, "sql": sql}, [dump, sql], 0),
        ("paths", {"input": dump}, [dump], 2),
        ("types", {"input": "absent.core"}, ["absent.core"], 3),
    ]
    expected = [envelope(tool, *words, "--top", 4, status=status) for tool, _, words, status in cases]
    for _ in range(2):
        for (tool, arguments, _, _), answer in zip(cases, expected, strict=True):
            jsonschema.validate(arguments, client.tools[tool]["inputSchema"])
            assert client.call(tool, **arguments, top=4) == answer


def test_attaching_writing_and_values_are_off(client, quote, dumps):
    assert set(client.tools) == READING_TOOLS
    assert all(tool["annotations"]["readOnlyHint"] for tool in client.tools.values())
    assert not re.search('show_values|"also"|speedscope"|write_budget', json.dumps(client.tools))
    own = f"pid:{client.server_pid}"
    for flag, tool, arguments in [
        ("--allow-attach", "types", {"input": own}),
        ("--allow-attach", "diff", {"inputs": [SAMPLE[0], own]}),
        ("--allow-attach", "ps", {}),
        ("--allow-attach", "collect", {"process_id": client.server_pid, "output": dumps / "a.hrsnap"}),
        ("--allow-write", "convert", {"input": SAMPLE[0], "output": dumps / "a.hrsnap"}),
        ("--allow-write", "types", {"input": SAMPLE[0], "also": dumps / "a.html"}),
        ("--allow-write", "check", {"inputs": SAMPLE, "write_budget": dumps / "a.toml"}),
        ("--allow-write", "trace_stacks", {"input": "a.nettrace", "folded": dumps / "a.folded"}),
        ("--show-values", "object", {"input": SAMPLE[0], "address": quote, "show_values": True}),
        ("--show-values", "query", {"input": SAMPLE[0], "sql": "SELECT contents(1)"}),
        ("--show-values", "trace_events", {"input": "a.nettrace"}),
    ]:
        assert flag in refusal(client, tool, **arguments), (tool, arguments)
    assert "no argument 'output'" in refusal(client, "types", input=SAMPLE[0], output=dumps / "a.json")
    assert client.outcome("soak")["code"] == -32602
    assert list(dumps.iterdir()) == []


@pytest.mark.parametrize(
    ("flag", "more"), [("--allow-attach", "ps"), ("--allow-write", "convert"), ("--show-values", "trace_events")]
)
def test_each_flag_grants_only_its_own(flag, more):
    with mcp_client(flag) as client:
        assert set(client.tools) == READING_TOOLS | {more}


def test_every_option_of_a_command_is_an_argument():
    with mcp_client(*EVERYTHING) as client:
        for name, tool in client.tools.items():
            jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
            own = run(*name.split("_"), "--help").stdout.split("Options of every command")[0]
            options = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", own, re.MULTILINE)) - {"help"}
            assert {option.replace("-", "_") for option in options} <= set(tool["inputSchema"]["properties"]), name


def test_with_every_flag_on_a_running_process(dumps):
    with mcp_client(*EVERYTHING) as client, harness.start("Leaks", "event", "leaky") as app:
        before = dumps / "before.hrsnap"
        assert app.pid in [process["pid"] for process in client.call("ps", top=0)["result"]["processes"]]
        assert client.call("collect", process_id=app.pid, output=before)["ok"]
        stored = before.read_bytes()
        assert "never replaces" in refusal(client, "collect", process_id=app.pid, output=before)
        assert before.read_bytes() == stored

        growth = []
        for _ in range(2):
            app.round()
            growth.append(client.call("diff", inputs=[before, f"pid:{app.pid}"])["result"]["growth_bytes"])
        assert 0 < growth[0] < growth[1]

        sql = "SELECT 1 FROM objects WHERE contents(id) = 'leaky' LIMIT 1"
        assert client.call("query", input=f"pid:{app.pid}", sql=sql, show_values=True)["result"]["rows"] == [[1]]
        assert client.call("triage", input=before, also=dumps / "report.html")["ok"]
        assert (dumps / "report.html").read_text().lower().startswith("<!doctype html>")

        trace = dumps / "app.nettrace"
        assert "duration is required" in refusal(client, "trace_collect", process_id=app.pid, output=trace)
        assert client.call("trace_collect", process_id=app.pid, output=trace, duration="1s")["ok"]
        assert client.call("trace_gc", input=trace, top=4) == envelope("trace", "gc", trace, "--top", 4)


def test_heaps_are_kept_within_the_limit_and_read_again_when_they_change(dumps):
    """A file is wiped behind the server's back, with its size and time unchanged: only a kept heap still answers."""

    def is_kept(client, path):
        content, times = path.read_bytes(), path.stat()
        answers = []
        for replacement in (bytes(len(content)), content):
            path.write_bytes(replacement)
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
            answers = answers or [client.call("dominators", input=path)["ok"]]
        return answers[0]

    files = [dumps / f"{name}.hrsnap" for name in "abc"]
    result("convert", SAMPLE[1], "-o", files[0])
    for copy in files[1:]:
        shutil.copy(files[0], copy)
    # Each takes about 4 MB with its dominator tree.
    with mcp_client("--cache", "10MB") as client:
        for index in (0, 1, 0, 2):
            first = client.call("dominators", input=files[index])["result"]
        assert [is_kept(client, path) for path in files] == [True, False, True]
        result("convert", SAMPLE[0], "-o", files[0])
        assert client.call("dominators", input=files[0])["result"]["live_bytes"] < first["live_bytes"]
    with mcp_client("--cache", "0") as client:
        assert client.call("dominators", input=files[1])["ok"] and not is_kept(client, files[1])


def test_replies_are_bounded():
    with mcp_client("--max-reply", "4KB") as client:
        for tool, arguments in [
            ("types", {}),
            ("dominators", {"min_size": 1}),
            ("query", {"sql": "SELECT * FROM refs"}),
        ]:
            outcome = client.outcome(tool, input=SAMPLE[0], top=0, **arguments)
            answer = outcome["structuredContent"]
            assert 1500 < len(outcome["content"][0]["text"].encode()) <= 4000
            assert not answer["complete"] and warning_codes(answer) == {"reply_cut"}
        rows = answer["result"]["rows"]
        assert rows == result("query", SAMPLE[0], f"SELECT * FROM refs LIMIT {len(rows)}")["rows"]
        assert "limit_exceeded" in refusal(client, "query", input=SAMPLE[0], sql=f"SELECT 1 AS {'x' * 5000}")


def test_wrong_arguments_are_explained_and_the_server_goes_on(client):
    assert "input is required" in refusal(client, "types")
    assert "inputs is required" in refusal(client, "diff", inputs=[])
    assert "there are input, all, type" in refusal(client, "types", input=SAMPLE[0], typ="x")
    assert "true or false" in refusal(client, "types", input=SAMPLE[0], all="yes")
    assert "takes text" in refusal(client, "types", input={"path": "x"})
    assert "pipe or a device" in refusal(client, "info", input="/dev/stdin")
    assert "pipe or a device" in refusal(client, "info", input="-")
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n"
    assert "--timeout" in refusal(client, "query", input=SAMPLE[0], sql=forever, timeout="50ms")
    assert client.call("info", input=SAMPLE[0])["ok"]


def test_messages_that_no_client_would_send():
    def request(method, **more):
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method} | more)

    lines = [
        "not json",
        "[" * 100_000 + "]" * 100_000,
        request("ping", params={"filler": "x" * 5_000_000}),
        "42",
        request("resources/list"),
        request("tools/call", params={"name": "info", "arguments": [1]}),
        json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled"}),
        "",
        request("initialize", params={"protocolVersion": "2024-11-05"}) + "\r",
        f"[{request('ping')}]",
    ]
    done = run("mcp", input="\n".join(lines))
    *errors, greeting, batch = map(json.loads, done.stdout.splitlines())
    assert [reply["error"]["code"] for reply in errors] == [-32700, -32700, -32700, -32600, -32601, -32602]
    assert greeting["result"]["protocolVersion"] == "2024-11-05"
    assert (batch, done.returncode) == ([{"jsonrpc": "2.0", "id": 1, "result": {}}], 0)


def test_a_cancelled_request_ends_and_the_server_goes_on(client):
    forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n"
    assert client.outcome("query", 500, input=SAMPLE[0], sql=forever, timeout="100h")["cancelled"]
    assert client.outcome("diff", 20, inputs=SAMPLE * 20)["cancelled"]
    assert client.call("diff", inputs=SAMPLE, top=4) == envelope("diff", *SAMPLE, "--top", 4)


def test_a_cancelled_recording_leaves_a_whole_trace(dumps):
    with mcp_client(*EVERYTHING) as client, harness.start("Leaks", "event", "leaky") as app:
        trace = dumps / "app.nettrace"
        assert client.outcome("trace_collect", 1500, process_id=app.pid, output=trace, duration="1h")["cancelled"]
        assert client.call("trace_gc", input=trace)["complete"]
        app.round()


def test_each_request_of_the_newest_revision_names_its_version():
    def reply(method, **metadata):
        fields = {f"io.modelcontextprotocol/{name}": value for name, value in metadata.items()}
        return json.loads(run("mcp", input=json.dumps({"id": 1, "method": method, "params": {"_meta": fields}})).stdout)

    found = reply("server/discover", protocolVersion="2026-07-28", clientCapabilities={})["result"]
    assert (found["supportedVersions"][0], found["resultType"]) == ("2026-07-28", "complete")
    refused = reply("tools/list", protocolVersion="2099-01-01", clientCapabilities={})["error"]
    assert refused["code"] == -32022
    assert refused["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}
    assert reply("tools/list", protocolVersion="2026-07-28")["error"]["code"] == -32602
    assert reply("ping", protocolVersion="2026-07-28", clientCapabilities={})["error"]["code"] == -32601
