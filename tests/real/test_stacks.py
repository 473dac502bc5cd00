"""Managed stacks, against ClrMD's and against the lines that fixtures/Hangs marks."""

import contextlib
import shutil
import time

import pytest

import harness
from harness import corpus, oracle
from harness.dumps import SMALL_ADDRESS_SPACE
from harness.stacks import compare, line_of, marked_lines
from harness.toolchain import RUNTIMES, HarnessError, environment, fixture_dll
from product import envelope, result, run, warning_codes

AT = marked_lines("Hangs", "at")
PLACES = {
    "lambda": "lambda in Hangs.Frames.StartAll",
    "async": "async Hangs.Frames.SaveAsync",
    "iterator": "iterator Hangs.Frames.Pages",
    "local": "Hangs.Frames.Rest",
    "generic": "Hangs.Frames+Generic.Hold",
    "static-constructor": "Hangs.Frames+Slow..cctor",
    "stackalloc": "Hangs.Frames.OnStack",
    "in-catch": "Hangs.Frames.InCatch",
    "qsort": "Hangs.Frames.ThroughNativeCode",
    "callback": "Hangs.Frames.Compare",
    "loop": "Hangs.Frames.Collect",
    "transfer": "Hangs.Bank.Transfer",
}
BLOCKED = ("frames", "deadlock3")


def frames_of(threads: dict) -> list[dict]:
    return [frame for stack in threads["stacks"] for frame in stack["frames"]]


def assert_marked_places(threads: dict) -> None:
    found = {(frame["method"], line_of(frame)) for frame in frames_of(threads)}
    assert {(method, AT[mark]) for mark, method in PLACES.items()} - found == set()
    assert ("dynamic method MadeAtRunTime", None) in found
    assert [stack["threads"] for stack in threads["stacks"] if not stack["complete"]] == []


def assert_same_frames(threads: dict, oracle_frames: str) -> None:
    agreement = compare(threads, oracle_frames)
    assert agreement.expected > 250
    assert (agreement.missed, agreement.invented) == ([], [])


@pytest.mark.parametrize("runtime", harness.MAJORS)
def test_every_kind_of_frame(runtime, dumps):
    with harness.start("Hangs", *BLOCKED, "fault", runtime=runtime) as app:
        live = result("threads", f"pid:{app.pid}")
        dump = app.dump(dumps / "app.core")
    threads = result("threads", dump)
    assert_same_frames(threads, oracle.list_frames(dump))
    assert_marked_places(threads)
    assert_marked_places(live)
    assert live["deadlocks"] == threads["deadlocks"] != []
    assert ("Hangs.Frames.InFinally", AT["in-finally"]) in {(one["method"], line_of(one)) for one in frames_of(threads)}


@pytest.mark.parametrize("method", ["full", "gcore"])
def test_other_kinds_of_dump(method, dumps):
    with harness.start("Hangs", *BLOCKED, env=SMALL_ADDRESS_SPACE) as app:
        assert_marked_places(result("threads", app.dump(dumps / "app.core", method)))


def test_without_precompiled_code_and_tiers(dumps):
    with harness.start("Hangs", *BLOCKED, env={"DOTNET_ReadyToRun": "0", "DOTNET_TieredCompilation": "0"}) as app:
        dump = app.dump(dumps / "app.core")
    assert_same_frames(result("threads", dump), oracle.list_frames(dump))


def test_a_snapshot_keeps_stacks_and_locks(dumps):
    with harness.start("Hangs", *BLOCKED) as app:
        dump = app.dump(dumps / "app.core")
    expected = result("threads", dump)
    for options in ([], ["--sample", 500]):
        result("convert", dump, "-o", dumps / "app.hrsnap", *options)
        kept = result("threads", dumps / "app.hrsnap")
        assert [kept[key] for key in ("stacks", "locks")] == [expected[key] for key in ("stacks", "locks")]
        assert result("triage", dumps / "app.hrsnap")["findings"][0]["code"] == "deadlock"


def test_a_heap_dump_needs_no_files_for_its_methods(dumps):
    """The application and the runtime are copies, which are gone when the dump is read."""
    host = RUNTIMES[10]
    shutil.copytree(fixture_dll("Hangs").parent, dumps / "app")
    shutil.copytree(host.folder, dumps / "root/shared/Microsoft.NETCore.App" / host.folder.name)
    shutil.copytree(host.root / "host", dumps / "root/host")
    shutil.copy(host.dotnet, dumps / "root")
    command = [dumps / "root/dotnet", dumps / "app/Hangs.dll", *BLOCKED]
    with harness.Fixture(command, environment(), host.folder / "createdump") as app:
        dump = app.dump(dumps / "app.core")
    frames = oracle.list_frames(dump)
    shutil.rmtree(dumps / "root")
    (dumps / "app").rename(dumps / "moved")

    without = envelope("threads", dump)["result"]
    assert_same_frames(without, frames)
    assert {frame["line"] for frame in frames_of(without)} == {None}
    assert_marked_places(result("threads", dump, "--binaries", dumps / "moved"))


@pytest.mark.parametrize("runtime", [8, 10])
def test_running_threads(runtime, dumps):
    """Each is stopped anywhere: in a prolog, an epilog, a stub or a helper of the runtime."""
    loops = {f"Hangs.Frames.{name}" for name in ("Spin", "Allocate", "Format", "Throw")}
    found = 0
    with harness.start("Hangs", "running", runtime=runtime) as app:
        for _ in range(25):
            for stack in envelope("threads", f"pid:{app.pid}")["result"]["stacks"]:
                own = {frame["method"] for frame in stack["frames"] if frame["assembly"] == "Hangs"}
                assert len(own & loops) <= 1 and (not own & loops or own <= loops), stack
                found += bool(own & loops)
        frames = dump_with_frames(app, dumps / "app.core")
    assert found >= 90
    assert compare(result("threads", dumps / "app.core"), frames).invented == []


def dump_with_frames(app, path) -> str:
    """ClrMD's frames. Now and then it crashes on a dump of threads that were running, so then another is taken."""
    for _ in range(3):
        with contextlib.suppress(HarnessError):
            return oracle.list_frames(app.dump(path))
    return oracle.list_frames(app.dump(path))


@pytest.mark.parametrize(
    ("app", "users"),
    [
        pytest.param(app, users, marks=[] if (app, users) in [("Storefront", 16), ("Script", 0)] else pytest.mark.slow)
        for app in corpus.APPS
        for users in (0, 16)
    ],
)
def test_real_programs(app, users, dumps):
    with corpus.start(app) as running:
        running.work()
        running.set_load(users, 1)
        time.sleep(1 if users else 0)
        frames = dump_with_frames(running, dumps / "app.core")
    agreement = compare(result("threads", dumps / "app.core"), frames)
    triage = envelope("triage", dumps / "app.core")["result"]
    assert agreement.share_found >= 0.99, agreement.missed
    assert agreement.invented == []
    hangs = {"deadlock", "lock_convoy", "thread_pool_starvation", "finalizer_backlog"}
    assert [finding["message"] for finding in triage["findings"] if finding["code"] in hangs] == []


def test_a_local_is_named_by_its_method(dumps):
    with harness.start("Hangs", "frames") as app:
        before = app.dump(dumps / "before.core")
        app.round(2)
        after = app.dump(dumps / "after.core")
    root = result("diff", before, after)["growth_roots"][0]
    assert root["path"][0] == "stack (conservative) in Hangs.Frames.Collect"
    assert root["name"].endswith(" in Hangs.Frames.Collect")
    assert "List<Byte[]> in Hangs.Frames.Collect" in run("dominators", after).stdout
    assert result("paths", after, "--type", "Byte[]")["paths"][0]["path"][0] == root["path"][0]
    for pasted in ("stack (conservative)", root["path"][0]):
        assert result("check", before, after, "--max-growth", "1MB", "--allow", f"{pasted}=known")["verdict"] == "pass"
    assert run("check", before, after, "--max-growth", "1MB").returncode == 1


def test_threads_that_pile_up_are_named_by_their_method(dumps):
    with harness.start("Hangs", "crowd") as app:
        dump = app.dump(dumps / "app.core")
    threads = result("threads", dump)
    deep = [
        stack for stack in threads["stacks"] if "Hangs.Frames.Recurse" in {one["method"] for one in stack["frames"]}
    ]
    # They have 20 depths, and the method is compiled anew while they start.
    assert sum(stack["count"] for stack in deep) == 2000 and 20 <= len(deep) < 200
    finding = next(one for one in result("triage", dump)["findings"] if one["code"] == "many_threads")
    assert "Hangs.Frames.Recurse" in finding["evidence"][0]


def test_a_damaged_stack_loses_only_its_own_frames(dumps):
    with harness.start("Hangs", *BLOCKED) as app:
        dump = app.dump(dumps / "app.core")
    before = result("threads", dump)
    rows = [line.split("\t") for line in oracle.list_frames(dump).splitlines()]
    thread, address, _ = next(row for row in rows if "Frames.WithLocalFunction" in row[2])
    dump.write_bytes(dump.read_bytes().replace(int(address, 16).to_bytes(8, "little"), b"\x41" * 8))

    after = envelope("threads", dump)
    (damaged,) = [stack for stack in after["result"]["stacks"] if stack not in before["stacks"]]
    assert (damaged["threads"], damaged["complete"]) == ([int(thread)], False)
    assert damaged["frames"][-1]["method"] == "Hangs.Frames.Rest"
    assert "partial_stacks" in warning_codes(after)
