"""heaproot.exe under Wine."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

import harness
from exploring import Explorer
from harness.platforms import copy_app, runtime_of
from harness.wine import windows_path
from product import SAMPLE, result, warning_codes
from test_leaks import ROUNDS, assert_names
from test_minidumps import ZOO
from test_roots import assert_planted_roots

pytestmark = pytest.mark.slow

GIVEN_EXE = os.environ.get("HEAPROOT_EXE")
EXE = Path(GIVEN_EXE or harness.REPO / "build/windows/heaproot.exe")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """The Wine that runs both 64-bit and 32-bit programs, for the former."""
    if not GIVEN_EXE:
        harness.run_script("build-windows")
    with harness.Wine(tmp_path_factory.mktemp("wine"), "win-x86") as both:
        yield both.for_platform("win-x64")
    shutil.rmtree(both.folder)


def answer(wine, *args, status=0, env=None):
    command = wine.command(EXE, args[0], "--format", "json", *args[1:])
    done = subprocess.run(command, env=env or wine.env, cwd=wine.folder, capture_output=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def exe_result(wine, *args):
    found = answer(wine, *args)
    assert found["ok"] and found["complete"], found["warnings"]
    return found["result"]


def without_paths(value):
    return json.loads(json.dumps(value).replace("Z:\\\\", "/").replace("\\\\", "/"))


@pytest.mark.parametrize(
    "args",
    [("diff", *SAMPLE), ("dominators", SAMPLE[1]), ("types", ZOO), ("paths", ZOO, "--type", "Zoo.*")],
    ids=lambda a: a[0],
)
def test_same_answers_as_on_linux(args, wine):
    assert without_paths(exe_result(wine, *args)) == without_paths(result(*args))


def test_sql_and_mcp(wine, dumps):
    sql = "SELECT COUNT(*), SUM(retained) FROM objects JOIN refs ON to_id = id"
    expected = result("query", ZOO, sql)
    assert exe_result(wine, "query", ZOO, sql) == expected
    exe_result(wine, "convert", ZOO, "-o", dumps / "堆.sqlite")
    assert [path.name for path in dumps.iterdir()] == ["堆.sqlite"]
    with closing(sqlite3.connect(dumps / "堆.sqlite")) as database:
        assert [list(row) for row in database.execute(sql)] == expected["rows"]

    call = {"name": "query", "arguments": {"input": windows_path(ZOO), "sql": sql}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}) + "\n"
    replies = subprocess.check_output(wine.command(EXE, "mcp"), input=2 * request.encode(), env=wine.env, timeout=300)
    assert [json.loads(reply)["result"]["structuredContent"]["result"] for reply in replies.splitlines()] == 2 * [
        expected
    ]


def test_items_an_index_and_work_from_disk(wine, dumps):
    with wine.start("Contents", runtime=10) as app:
        for field in ("s_statuses", "s_concurrentQueue"):
            listed = exe_result(wine, "items", f"pid:{app.windows_pid}", f"Shelf.{field}", "--show-values")["items"]
            assert [[item["key"], item["value"]] for item in listed] == app.declared["collections"][field]
        (handler,) = exe_result(wine, "items", f"pid:{app.windows_pid}", "Shelf.s_single")["items"]
        assert handler["key"] == "Contents.Listener.OnTick"
    with harness.start("BenchHeap", "interleaved", 40_000) as app:
        dump = app.dump(dumps / "large.core")
    from_disk = answer(wine, "dominators", dump, "--memory-limit", "40MB")
    assert from_disk["result"] == result("dominators", dump) and "spilled_to_disk" in warning_codes(from_disk)
    exe_result(wine, "convert", dump, "-o", dumps / "large.hrindex")
    assert exe_result(wine, "dominators", dumps / "large.hrindex") == from_disk["result"]


def test_the_explorer(wine):
    command = wine.command(EXE, "explore", windows_path(ZOO), "--quiet")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=wine.env) as server:
        try:
            explorer = Explorer.at(server.stdout.readline().strip())
            status, page = explorer.whole_page(explorer.path(view="objects", type="string"))
            assert status == 200 and "live objects of string" in page and explorer.request("/")[0] == 403
        finally:
            server.terminate()


def test_snapshots_open_on_the_other_system_under_any_name(wine, dumps):
    folder = dumps / "Déjà vu 堆 🌳"
    folder.mkdir()
    result("convert", ZOO, "-o", folder / "линукс.hrsnap")
    (folder / "窓.hrsnap").write_text("to be replaced")
    exe_result(wine, "convert", ZOO, "-o", folder / "窓.hrsnap")
    assert {path.name for path in folder.iterdir()} == {"линукс.hrsnap", "窓.hrsnap"}
    expected = result("types", ZOO)
    assert exe_result(wine, "types", folder / "линукс.hrsnap") == result("types", folder / "窓.hrsnap") == expected
    refusal = answer(wine, "types", folder / "無い", status=3)["error"]
    assert refusal["code"] == "not_found" and "🌳\\無い" in refusal["message"]
    assert "folder" in answer(wine, "types", folder, status=3)["error"]["message"]


@pytest.mark.parametrize(
    ("platform", "runtime", "gc"),
    [
        ("win-x64", 6, "server"),
        ("win-x64", 10, "workstation"),
        ("win-x64", 11, "server"),
        ("win-x86", 8, "workstation"),
    ],
)
def test_live_capture_has_the_planted_roots(platform, runtime, gc, wine, dumps):
    with wine.for_platform(platform).start("Zoo", runtime=runtime, gc=gc) as app:
        exe_result(wine, "collect", "-p", app.windows_pid, "-o", dumps / "zoo.hrsnap")
        app.round()
    assert_planted_roots(dumps / "zoo.hrsnap", app.declared)


def test_ps_collect_diff_and_watch(wine, dumps):
    with wine.start("Leaks", "event", "leaky", runtime=8) as app:
        (listed,) = [row for row in exe_result(wine, "ps")["processes"] if row["pid"] == app.windows_pid]
        assert listed["name"] == "Leaks" and "8.0.31" in listed.values()
        exe_result(wine, "collect", "-n", "leaks.exe", "-o", dumps / "before.hrsnap")
        app.round(ROUNDS)
        diff = exe_result(wine, "diff", dumps / "before.hrsnap", f"pid:{app.windows_pid}")
        roots = diff["growth_roots"]
        assert (diff["memory"]["basis"], diff["memory"]["malloc"]["allocator"]) == ("committed", "Windows heap")
        assert_names(roots[0], app.declared["leaks"][0])
        exe_result(wine, "watch", "-p", app.windows_pid, "--interval", "1s", "--count", 2, "-o", dumps / "watched")
        assert len(list((dumps / "watched").iterdir())) == 2
        late = answer(
            wine, "collect", "-p", app.windows_pid, "-o", dumps / "late.hrsnap", "--max-pause", "1ms", status=3
        )
        assert late["error"]["code"] == "limit_exceeded"
        app.round()
    assert answer(wine, "info", "pid:99996", status=3)["error"]["code"] == "no_such_process"


def is_suspended(app) -> bool:
    """Wine suspends a thread with SIGUSR1, which is blocked until the thread runs again."""
    masks = []
    for status in Path(f"/proc/{app.pid}/task").glob("*/status"):
        masks += [int(line.split()[1], 16) for line in status.read_text().splitlines() if line.startswith("SigBlk")]
    return all(mask >> 9 & 1 for mask in masks)


def test_process_runs_on_if_heaproot_is_killed_during_the_pause(wine, dumps):
    with wine.start("Leaks", "list", "leaky", runtime=8) as app:
        assert not is_suspended(app)
        command = wine.command(EXE, "collect", "-p", app.windows_pid, "-o", dumps / "never.hrsnap")
        with subprocess.Popen(command, env=wine.env) as collector:
            while not is_suspended(app):
                assert collector.poll() is None, "the pause was missed"
                time.sleep(0.001)
            collector.kill()
        app.round()
    assert list(dumps.iterdir()) == []


@pytest.mark.parametrize(("mode", "status"), [("fixed", 0), ("leaky", 1)])
def test_soak_with_checkpoints(mode, status, wine):
    program = copy_app("Leaks", "win-x64", wine.folder / "a folder")
    env = wine.environment(runtime_of("win-x64", 8))
    verdict = answer(wine, "soak", "--", program, "event", mode, 4, status=status, env=env)["result"]
    assert [violation["subject"] for violation in verdict["violations"]] == ["Leaks.PriceFeed.PriceChanged"] * status


def test_soak_runs_actions_and_ends_the_program(wine, dumps):
    launcher = copy_app("Shop", "win-x64", dumps)
    host = launcher.rename(launcher.with_name("dotnet.exe"))
    action = f'echo %HEAPROOT_ROUND% >>"{windows_path(dumps / "rounds")}"'
    options = ["--action", action, "--warmup", 2, "--rounds", 2, "-n", "Shop"]
    answer(wine, "soak", *options, "--", host, "Shop.dll", env=wine.environment(runtime_of("win-x64", 8)))
    assert (dumps / "rounds").read_text().split() == ["1", "2", "3", "4"]
    assert exe_result(wine, "ps")["processes"] == []
