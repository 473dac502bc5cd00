"""`soak` on real programs: its verdicts, and what it leaves behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT, error
from soaking import environment, gate, program, soak, soak_webshop

# Those that do not grow by the same in each round, or that are not to be blamed.
QUICK_SHAPES = {"event", "plateau", "array-pool", "list-of-longs", "memory-stream", "main-local"}
SHAPES = [pytest.param(name, marks=[] if name in QUICK_SHAPES else pytest.mark.slow) for name in harness.leak_shapes()]
# The shell leaves a process in a session of its own, which ignores a polite end.
STRAY = 'setsid sh -c \'trap "" TERM; echo $$ >stray; sleep 600\' & echo $$ >program; exec "$@"'


def test_web_service_passes_although_its_cache_fills(dumps):
    result = soak_webshop(dumps, "fixed")
    assert (result["verdict"], len(result["series"][0]["live_bytes"])) == ("pass", 6)
    assert list(dumps.glob("heaproot-*")) == []


def test_web_service_that_leaks_fails_and_leaves_its_snapshots(dumps):
    result = soak_webshop(dumps, "leaky")
    assert [violation["subject"] for violation in result["violations"]] == ["WebShop.VisitTracker._visits"]
    assert gate("check", *result["snapshots"], cwd=dumps)["result"]["violations"] == result["violations"]


def test_a_small_leak_is_believed_only_after_twice_the_rounds(dumps):
    result = soak_webshop(dumps, "leaky", "--rounds", 3, leak_one_in=10)
    assert result["verdict"] == "leak" and len(result["snapshots"]) >= 1 + 2 * 3


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_fails_and_its_fixed_twin_passes(shape, dumps):
    assert soak(dumps, *program("Leaks", shape, "fixed", 5))["result"]["verdict"] == "pass"
    # The stream's array has just doubled after the warm-up, and does not again.
    leaky = soak(dumps, "--warmup", 3 if shape == "memory-stream" else 1, *program("Leaks", shape, "leaky", 7))[
        "result"
    ]
    if shape in ("plateau", "array-pool"):
        assert leaky["verdict"] == "pass"
        return
    assert leaky["violations"][0]["subject"] == leaky["growth_roots"][0]["name"]
    draft = gate("check", *leaky["snapshots"], "--write-budget", "draft.toml", cwd=dumps)
    assert draft["result"]["verdict"] == "pass"
    other_run = soak(dumps, "--budget", "draft.toml", *program("Leaks", shape, "leaky", 4, runtime=8), runtime=8)
    assert other_run["result"]["verdict"] == "pass", (dumps / "draft.toml").read_text()


def test_checkpoints_in_xunit_tests_under_dotnet_test(dumps):
    command = ["--", harness.sdk(), "test", fixture_dll("CheckpointTests")]
    result = soak(dumps, "--no-live", "Cart", "--max-sustained-growth", "4KB", *command)["result"]
    assert {series["name"] for series in result["series"]} == {
        "DisposedCartsAreReleased",
        "AbandonedCartsPileUp",
        "EachRowHasItsOwnBaseline",
        "EachRowHasItsOwnBaseline #2",
    }
    found = {(violation["series"], violation["rule"], violation["root"]) for violation in result["violations"]}
    found = {one for one in found if not one[0].startswith("EachRow")}  # They may see the carts of the test before.
    # On a busy machine the test host fills its own caches over several checkpoints, and that is growth too.
    found = {(series, rule, root) for series, rule, root in found if rule == "no_live" or "CheckpointTests" in root}
    field = "CheckpointTests.PriceFeed.PriceChanged"
    assert found == {("AbandonedCartsPileUp", rule, field) for rule in ("no_live", "max_sustained_growth")}


def test_checkpoint_does_nothing_when_the_program_runs_alone(dumps):
    subprocess.run(
        list(map(str, program("Leaks", "list", "fixed", 3)[1:])), env=environment(dumps), timeout=60, check=True
    )


def test_attached_process_runs_on(dumps):
    with harness.start("Leaks", "list", "fixed") as app:
        action = 'echo "$HEAPROOT_PID $HEAPROOT_ROUND" >>runs'
        result = soak(dumps, "-p", app.pid, "--action", action, "--warmup", 1, "--rounds", 2, "--keep-snapshots")[
            "result"
        ]
        assert (result["verdict"], len(list(dumps.glob("heaproot-soak-*/*.hrsnap")))) == ("pass", 3)
        assert (dumps / "runs").read_text().splitlines() == [f"{app.pid} {number}" for number in (1, 2, 3)]
        app.round()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--action", "test $HEAPROOT_ROUND -lt 4"], "action_failed"),
        (["--action", "test $HEAPROOT_ROUND -lt 4 || { kill -9 $HEAPROOT_PID; sleep 600; }"], "target_ended"),
        (["--action", "test $HEAPROOT_ROUND -lt 4 || sleep 600", "--timeout", 3], "timed_out"),
    ],
)
def test_trouble_is_inconclusive_and_keeps_the_snapshots(options, code, dumps):
    result = soak(dumps, *options, *program("Leaks", "list", "fixed"))["result"]
    assert (result["verdict"], [obstacle["code"] for obstacle in result["obstacles"]]) == ("inconclusive", [code])
    assert [(dumps / file).exists() for file in result["snapshots"]] == [True, True]


def test_programs_that_give_nothing_to_judge(dumps):
    for command, code in [("true", "no_checkpoints"), ("false", "target_failed")]:
        assert soak(dumps, "--", command)["result"]["obstacles"][0]["code"] == code
    assert soak(dumps, *program("Leaks", "list", "fixed", 1))["result"]["obstacles"][0]["code"] == "no_checkpoints"
    assert soak(dumps, "--action", "true", "--", "true")["result"]["obstacles"][0]["code"] == "target_ended"
    assert "--action" in error("soak", "-p", os.getpid(), status=2)["message"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_all_that_was_started_ends_with_heaproot(ending, dumps):
    launcher = ["--", "sh", "-c", STRAY, "sh", *program("Leaks", "list", "fixed")[1:]]
    command = [HEAPROOT, "soak", "--action", "echo $$ >action; exec sleep 600", *launcher]
    files = [dumps / name for name in ("program", "stray", "action")]
    with subprocess.Popen(command, cwd=dumps, env=environment(dumps), stdout=subprocess.PIPE, text=True) as soaking:
        try:
            wait_for(lambda: all(file.exists() and file.read_text() for file in files))
        finally:
            soaking.send_signal(ending)
        if ending == signal.SIGTERM:
            assert (soaking.wait(), soaking.stdout.readline()) == (3, "Inconclusive: the soak was interrupted.\n")
    wait_for(lambda: not any(Path("/proc", file.read_text().strip()).exists() for file in files))
