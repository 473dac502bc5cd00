"""States of the runtime and of the kernel in which the reader once disagreed with them."""

import os
import subprocess
import time

import pytest

import harness
from product import envelope, listing, result, run, type_table, warning_codes
from test_live import assert_runs_on, status


def majors(*in_every_run):
    return [major if major in in_every_run else pytest.param(major, marks=pytest.mark.slow) for major in harness.MAJORS]


def counts(answer):
    return {row["name"]: row["count"] for row in answer["result"]["types"]}


def dump_while_sweeping(runtime, gc, path):
    """Returns what the fixture declared. The moment is a race, which is run again if it was lost."""
    for _ in range(30):
        with harness.start("Corners", "sweep", runtime=runtime, gc=gc) as app:
            app.write_line("round")
            while status(app.pid, "State") != "T":
                time.sleep(0.01)
            app.dump(path)
        left = counts(envelope("types", path, "--all", "--type", "Corners.*")).get("Corners.Doomed", 0)
        if 0 < left < app.declared["doomed"]:
            return app.declared
    raise harness.HarnessError("the process never stopped within the sweep")


@pytest.mark.parametrize("runtime", majors(8, 11))
@pytest.mark.parametrize("gc", ["workstation", pytest.param("server", marks=pytest.mark.slow)])
def test_what_a_background_sweep_has_yet_to_free_is_garbage(runtime, gc, dumps):
    declared = dump_while_sweeping(runtime, gc, dumps / "sweep.core")
    answer = envelope("types", dumps / "sweep.core", "--type", "Corners.*")
    assert counts(answer) == {"Corners.Kept": declared["kept"], "Corners.Kept[]": 2}
    assert answer["complete"], answer["warnings"]


def test_inside_a_collection_the_known_and_the_unknown_are_two_figures(dumps):
    with harness.start("Busy", "allocate") as app:
        app.round()
        at_rest = result("dominators", f"pid:{app.pid}")
        for _ in range(40):
            answer = envelope("dominators", app.dump(dumps / "busy.core"))
            if (
                "gc_in_progress" in warning_codes(answer)
                and answer["result"]["unknown_bytes"] > at_rest["live_bytes"] / 4
            ):
                break
        else:
            raise harness.HarnessError("no dump fell inside a collection")
    assert at_rest["unknown_bytes"] == 0
    # It holds at most its residents, 100,000 recent objects of 112 bytes and their array, and a little more.
    assert answer["result"]["live_bytes"] < 24 * app.declared["residents"] + 12_000_000 + 2_000_000
    assert "unknown" in run("dominators", dumps / "busy.core").stdout


@pytest.mark.parametrize("runtime", majors(6, 8))
def test_types_beyond_row_65535_have_their_own_names(runtime, dumps):
    with harness.start("Corners", "many-types", runtime=runtime) as app:
        answer = envelope("types", app.dump(dumps / "many.core"), "--type", "Many.*")
    assert counts(answer) == dict.fromkeys(app.declared, 1)


def assert_only_referenced_wrappers_hold(dump, declared):
    assert type_table(dump, "--all")["Corners.Released"][0] == declared["released"]
    live = type_table(dump)
    assert live.get("Corners.Released", (0,))[0] <= 1  # A stale word may point at one.
    paths = result("paths", dump, "--type", "Corners.StillReferenced")["paths"]
    assert sum(path["count"] for path in paths) == declared["referenced"]
    assert {(path["root_kind"], path["conservative"]) for path in paths} == {("handle", False)}


@pytest.mark.parametrize("runtime", majors(6, 8, 10, 11))
def test_ref_counted_handle_is_strong_while_its_count_is_above_zero(runtime, dumps):
    with harness.start("Corners", "com-wrappers", runtime=runtime) as app:
        assert_only_referenced_wrappers_hold(app.dump(dumps / "com.core"), app.declared)
        assert_only_referenced_wrappers_hold(f"pid:{app.pid}", app.declared)
        # The GC agrees.
        app.round()
        left = type_table(f"pid:{app.pid}", "--all")
    assert "Corners.Released" not in left and left["Corners.StillReferenced"][0] == app.declared["referenced"]


@pytest.mark.parametrize("runtime", majors(8, 11))
def test_types_that_hot_reload_added_have_names(runtime, dumps):
    with harness.start("Corners", "hot-reload", runtime=runtime, env={"DOTNET_MODIFIABLE_ASSEMBLIES": "debug"}) as app:
        before = app.dump(dumps / "before.core")
        app.round()
        if runtime == 6:
            assert warning_codes(envelope("types", before)) == {"missing_metadata"}
            return
        root = result("diff", before, f"pid:{app.pid}")["growth_roots"][0]
    assert root["name"] == "Edited.History.Entries"
    assert {row["name"]: row["objects_delta"] for row in root["types"]}["Edited.History+Entry"] == 1000
    assert {"Text", "Inner"} <= {name for _, name, _ in listing("fields", before)}
    assert (
        result("paths", before, "--type", "Edited.Untouched")["paths"][0]["path"][0] == "static Edited.Untouched.Only"
    )


def test_single_file_app_gives_a_full_dump_when_asked_through_its_socket(dumps):
    with harness.start_single_file() as app:
        result("collect", "-p", app.pid, "--via", "ipc", "-o", dumps / "zoo.hrsnap")
        assert (
            type_table(dumps / "zoo.hrsnap", "--type", "Zoo.*") == type_table(f"pid:{app.pid}", "--type", "Zoo.*") != {}
        )


def with_waitid_failing(error_name, folder):
    """An environment in which waitid fails so whenever it is asked for threads."""
    source = f"#include <errno.h>\nint waitid() {{ errno = {error_name}; return -1; }}"
    library = folder / "old_kernel.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-x", "c", "-o", library, "-"], input=source, text=True, check=True)
    return os.environ | {"LD_PRELOAD": str(library)}


def test_kernel_before_4_7_whose_waitid_takes_no_threads(dumps):
    with harness.start("Zoo") as app:
        done = run("collect", "-p", app.pid, "-o", dumps / "zoo.hrsnap", env=with_waitid_failing("EINVAL", dumps))
        assert done.returncode == 0, done.stderr
        assert listing("roots", dumps / "zoo.hrsnap") == listing("roots", app.dump(dumps / "zoo.core"))

        refused = run("types", f"pid:{app.pid}", env=with_waitid_failing("EPERM", dumps))
        assert refused.returncode == 3 and "cannot wait for thread" in refused.stderr
        assert_runs_on(app)
