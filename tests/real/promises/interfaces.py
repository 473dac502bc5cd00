"""What heaproot declares: commands and flags, SQL tables, MCP tools, and the calls of the C# file."""

import json
import re
import sqlite3
from contextlib import closing

from golden import Inputs
from harness import REPO
from product import Dumps, result, run

from .facts import Facts, json_facts

TABLES = ["objects", "types", "refs", "roots", "warnings"]
FUNCTION_CALLS = ["contents(id)", "field(id, '_stringLength')"]
MCP_PERMISSIONS = ["", "--allow-attach", "--allow-write", "--show-values", "--allow-attach --allow-write"]
MCP_VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]


def flags(_: Inputs) -> Facts:
    facts, pending = {}, [[]]
    while pending:
        command = pending.pop()
        text, name = run(*command, "--help").stdout, " ".join(["heaproot", *command])
        facts[name] = []
        for spellings, value, repeats in re.findall(r"(?m)^  (-[\w,-]+)( [A-Z][A-Z=|]*)?( \.\.\.)?", text):
            for flag in spellings.split(","):
                facts[f"{name} {flag}"] = ["takes a value" if value else "takes no value"]
                if repeats:
                    facts[f"{name} {flag} may be repeated"] = []
        for listed in re.findall(r"(?s)\nCommands:\n(.*?)\n\n", text + "\n"):
            pending += [[*command, word] for word in re.findall(r"(?m)^  (\w+)", listed)]
    return facts


def sql_schema(inputs: Inputs) -> Facts:
    """Positions count too, because programs read the rows of SELECT * by position."""
    facts, dump = {}, inputs.find("cut.core")
    for table in TABLES:
        answer = json.loads(run("query", dump, f"SELECT * FROM {table}", "--format", "json").stdout)["result"]
        for index, column in enumerate(answer["columns"]):
            facts[f"query: {table}.{column} position"] = [str(index)]
            facts |= json_facts("query", {f"{table}.{column}": [row[index] for row in answer["rows"]]})
    for call in FUNCTION_CALLS:
        statement = f"SELECT DISTINCT typeof({call}) FROM objects"
        rows = result("query", inputs.find("before.core"), statement, "--show-values")["rows"]
        facts |= {f"query: {call} gives {kind}": [] for (kind,) in rows}
    with Dumps() as folder:
        result("convert", inputs.find("shop-v2.hrsnap"), "-o", folder / "heap.sqlite")
        with closing(sqlite3.connect(folder / "heap.sqlite")) as database:
            for table in TABLES:
                for index, column, kind, *_ in database.execute(f"PRAGMA table_info({table})"):
                    facts[f".sqlite: {table}.{column}"] = [f"{kind} at position {index}"]
    return facts


def ask_mcp(method: str, parameters: dict, *options: str, version: str = MCP_VERSIONS[-1]) -> list[dict]:
    """The results of the greeting and of one request."""
    greeting = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": method, "params": parameters},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    return [json.loads(line)["result"] for line in run("mcp", *options, input=lines).stdout.splitlines()]


def mcp_tools(inputs: Inputs) -> Facts:
    facts = {}
    for version in MCP_VERSIONS:
        facts[f"protocol {version}"] = [ask_mcp("ping", {}, version=version)[0]["protocolVersion"]]
    for permissions in MCP_PERMISSIONS:
        for tool in ask_mcp("tools/list", {}, *permissions.split())[1]["tools"]:
            name, schema = tool["name"], tool["inputSchema"]
            facts[f"{name} requires"] = sorted(schema.get("required", []))
            for argument, form in schema["properties"].items():
                key = f"{name}({argument})"
                # Each is recorded under the first permissions that offer it.
                if key not in facts:
                    facts[key] = [permissions]
                    kinds = form["type"] if isinstance(form["type"], list) else [form["type"]]
                    facts |= {f"{key} accepts {kind}": [] for kind in kinds}
    snapshot = str(inputs.find("shop-v2.hrsnap"))
    for label, tool, arguments in [
        ("long reply", "types", {"input": snapshot, "top": 0}),
        ("refusal", "convert", {"input": snapshot, "output": "never.hrsnap"}),
    ]:
        reply = ask_mcp("tools/call", {"name": tool, "arguments": arguments}, "--max-reply", "4KB")[1]
        facts |= json_facts(label, reply)
    return facts


def csharp_calls(_: Inputs) -> Facts:
    source = (REPO / "checkpoint/HeapCheckpoint.cs").read_text()
    owner = ".".join(re.search(rf"(?m)^[\w ]*\b{word} (\w+)", source)[1] for word in ("namespace", "class"))
    return {f"{owner}: {call}": [] for call in re.findall(r"(?m)^\s*(public [^=(]*\(.*?\))", source)}
