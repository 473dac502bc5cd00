"""The dotnet tool and Heaproot.Testing, from their packages alone and outside the checkout."""

import os
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

import harness
from product import HEAPROOT, SAMPLE

slow = pytest.mark.slow
# Kept from run to run, but for heaproot's own packages, whose version stays the same.
CACHE = harness.REPO / "build/nuget-cache"
PROJECTS = harness.REPO / "fixtures/LeakTests"


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    """scripts/check-install names the released packages."""
    for stale in CACHE.glob("heaproot*"):
        shutil.rmtree(stale)
    if released := os.environ.get("HEAPROOT_PACKAGES"):
        return Path(released)
    folder = tmp_path_factory.mktemp("feed")
    harness.run_script("package-nuget", folder, f"linux-x64={HEAPROOT}")
    return folder


def dotnet(*words, folder, **settings):
    env = harness.sdk_environment() | {"NUGET_PACKAGES": str(CACHE)} | settings
    command = [harness.sdk(), *map(str, words)]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=900)


def outcomes(project, feed, folder, *options, **settings):
    """For each test, None if it passed and otherwise its message."""
    copy = shutil.copytree(PROJECTS, folder / "tests") / project
    words = ["--logger", "trx;LogFileName=all.trx", f"-p:RestoreAdditionalProjectSources={feed}", *options]
    done = dotnet("test", *words, "--disable-build-servers", folder=copy, **settings)
    assert (copy / "TestResults/all.trx").exists(), done.stdout + done.stderr
    found = {}
    for test in ElementTree.parse(copy / "TestResults/all.trx").findall(".//{*}UnitTestResult"):
        name = test.get("testName").split(".")[-1].replace("dispose: ", "").replace(" ", "")
        found[name] = None if test.get("outcome") == "Passed" else test.find(".//{*}Message").text
    print(*(f"{name}: {message}" for name, message in found.items()), sep="\n")
    return found


def assert_only_the_leaking_rows_fail(found, *names):
    for name in names:
        assert found[f"{name}(True)"] is None
        message = found[f"{name}(False)"]
        assert "LeakException" in message and "PriceFeed.PriceChanged" in message.partition("Path: ")[2], message


def assert_carts(found):
    assert_only_the_leaking_rows_fail(found, "Repeating", "Dying", "Surviving")
    line = next(n for n, text in enumerate((PROJECTS / "Shop.cs").read_text().splitlines(), 1) if "leaks: cart" in text)
    for name in ("Repeating", "Dying", "Surviving"):
        assert f"Shop.cs:line {line}" in found[f"{name}(False)"]


def test_tool_is_installed_and_run_by_dnx(feed, dumps):
    done = dotnet("tool", "install", "heaproot", "--source", feed, "--tool-path", dumps / "bin", folder=dumps)
    assert done.returncode == 0, done.stdout + done.stderr
    assert b"PriceChanged" in subprocess.check_output([dumps / "bin/heaproot", "diff", *SAMPLE], cwd=dumps)
    done = dotnet("dnx", "heaproot", "--yes", "--source", feed, "--", "check", *SAMPLE, folder=dumps)
    assert done.returncode == 1 and "PriceChanged" in done.stdout, done.stdout + done.stderr


def test_xunit_in_parallel_and_where_only_a_permitted_child_may_attach(feed, dumps):
    yama = dumps / "yama.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", yama, harness.REPO / "tests/tools/yama.c"], check=True)
    found = outcomes("WithXunit", feed, dumps, LD_PRELOAD=str(yama), YAMA_LEAVE=str(dumps / "leave"))
    assert_carts(found)
    assert (dumps / "leave").exists()
    assert "LeakException" in found["SmallestLeak"] and "HardCases._log" in found["SmallestLeak"]
    assert [found[name] for name in ("Allowed", "CacheThatFillsLate", "OutputThatTheHostKeeps")] == [None] * 3
    for name in ("BesideALeakingThread", "BesideAThreadThatMakesThem"):
        assert "LeakInconclusiveException" in found[name] and "Run this test alone" in found[name]


@slow
@pytest.mark.parametrize(("project", "configuration"), [("WithNUnit", "Release"), ("WithMSTest", "Debug")])
def test_other_test_frameworks(project, configuration, feed, dumps):
    assert_carts(outcomes(project, feed, dumps, "--configuration", configuration))


@slow
def test_web_application_factory_and_headless_avalonia(feed, dumps):
    assert_only_the_leaking_rows_fail(outcomes("WithFrameworks", feed, dumps), "Requests", "Windows", "ClosedWindow")
