"""Command lines for `heaproot soak` on the fixtures."""

import json
import os
import socket
from pathlib import Path

import harness
from harness.toolchain import fixture_dll
from product import run

STATUS = {"pass": 0, "leak": 1, "inconclusive": 3}


def gate(*args, **options) -> dict:
    """The envelope of check or soak, whose exit status must agree with its verdict."""
    done = run(args[0], "--format", "json", *args[1:], **options)
    answer = json.loads(done.stdout)
    assert answer["ok"], done.stdout
    assert done.returncode == STATUS[answer["result"]["verdict"]], done.stdout + done.stderr
    return answer


def environment(folder: Path, runtime: int = 10, gc: str = "workstation") -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)} | harness.environment(runtime, gc)


def program(name: str, *args, runtime: int = 10) -> list:
    return ["--", harness.RUNTIMES[runtime].dotnet, fixture_dll(name), *args]


def soak(folder: Path, *args, runtime: int = 10, gc: str = "workstation") -> dict:
    timeout = [] if "--timeout" in args else ["--timeout", 120]
    return gate("soak", *timeout, *args, cwd=folder, env=environment(folder, runtime, gc))


def soak_webshop(folder: Path, mode: str, *options, leak_one_in: int = 1) -> dict:
    """500 requests a round, each for a new product, under the server GC that ASP.NET Core has by default."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/products/${{HEAPROOT_ROUND}}[100-599]"
    action = f'curl --silent --fail --fail-early --noproxy "*" "{url}" >/dev/null'
    command = program("WebShop", mode, port, leak_one_in)
    return soak(folder, "--action", action, *options, *command, gc="server")["result"]
