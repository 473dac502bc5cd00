"""Drives `heaproot mcp` through the official client from npm."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from harness import REPO
from product import HEAPROOT


class McpClient:
    def __init__(self, process: subprocess.Popen):
        self._process = process
        greeting = json.loads(process.stdout.readline())
        self.server_pid: int = greeting["pid"]
        self.server: dict = greeting["server"]
        self.tools: dict[str, dict] = {tool["name"]: tool for tool in greeting["tools"]}

    def outcome(self, tool: str, cancel_after_ms: int = 0, /, **arguments) -> dict:
        call = {"name": tool, "arguments": arguments, "cancelAfter": cancel_after_ms}
        print(json.dumps(call, default=str), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def call(self, tool: str, /, **arguments) -> dict:
        """The envelope."""
        outcome = self.outcome(tool, **arguments)
        envelope = outcome["structuredContent"]
        assert json.loads(outcome["content"][0]["text"]) == envelope and outcome["isError"] == (not envelope["ok"])
        return envelope


@contextmanager
def mcp_client(*options, handshake: bool = False) -> Iterator[McpClient]:
    command = ["node", REPO / "tests/tools/mcp_client/client.cjs", HEAPROOT, "mcp", *map(str, options)]
    env = os.environ | {"NODE_PATH": str(REPO / "build/mcp-client/node_modules"), "MCP_HANDSHAKE": "1" * handshake}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield McpClient(process)
    assert process.returncode == 0
