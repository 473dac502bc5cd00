"""Whose code each assembly of a real program is, by the evidence that each kind of input has."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.powershell import start_powershell
from harness.toolchain import fixture_dll
from mcp_client import mcp_client
from product import SAMPLE, envelope, result, run
from soaking import soak

STORED = [SAMPLE[0], *(SAMPLE[0].with_name(f"shop-v{version}.hrsnap") for version in (1, 2, 3))]
CART = "SELECT origin, in_application FROM types WHERE name = 'Shop.CartSession'"


def assemblies(*args) -> dict[str, tuple[str, str]]:
    return {row["name"]: (row["origin"], row["evidence"]) for row in result("info", *args)["assemblies"]}


def own(found: dict) -> dict[str, str]:
    return {name: evidence for name, (origin, evidence) in found.items() if origin == "application"}


def cart_origin(*args) -> str:
    return run("query", args[0], CART, *args[1:], "--format", "csv").stdout.splitlines()[1]


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_app_option_overrules_the_evidence(stored):
    assert own(assemblies(stored)) == {"Shop": "entry_assembly"}
    assert "the entry assembly" in run("info", stored).stdout
    assert cart_origin(stored) == "application,1"
    assert cart_origin(stored, "--app", "!Shop") == "library,0"
    assert cart_origin(stored, "--app", "!Shop", "--app", "shop.cart*") == "application,1"
    (warning,) = envelope("types", stored, "--app", "Shpo")["warnings"]
    assert warning["code"] == "unmatched_app_pattern" and warning["message"].endswith("the nearest is Shop")


def test_app_option_is_part_of_the_servers_cache_key():
    with mcp_client() as client:
        answers = [client.call("query", input=STORED[3], sql=CART, app=app)["result"] for app in ([], ["!Shop"], [])]
    assert ["library" in json.dumps(answer) for answer in answers] == [False, True, False]


def test_plugins_are_the_applications_and_emitted_code_is_not(dumps):
    with harness.start("Zoo") as app:
        found = assemblies(f"pid:{app.pid}")
        result("collect", "-p", app.pid, "-o", dumps / "zoo.hrsnap")
    assert own(found) == {"Zoo": "entry_assembly", "Plugin": "none"}
    assert ("library", "emitted") in found.values()
    assert found["System.Runtime"] == ("framework", "shared_framework")
    assert assemblies(dumps / "zoo.hrsnap") == found


def test_deps_file_is_found_beside_the_program_or_under_binaries(dumps):
    host = harness.RUNTIMES[10]
    deployed = shutil.copytree(fixture_dll("Zoo").parent, dumps / "deployed")
    deps = json.loads((deployed / "Zoo.deps.json").read_text())
    command = [host.dotnet, deployed / "Zoo.dll"]
    with harness.Fixture(command, harness.environment(), host.folder / "createdump") as app:
        dump = app.dump(dumps / "zoo.core")
    deps["targets"][deps["runtimeTarget"]["name"]]["Plugin/1.0"] = {"runtime": {"lib/Plugin.dll": {}}}
    deps["libraries"]["Plugin/1.0"] = {"type": "package"}
    (deployed / "Zoo.deps.json").write_text(json.dumps(deps))
    assert assemblies(dump)["Plugin"] == ("library", "deps_package")
    moved = deployed.rename(dumps / "moved")
    assert assemblies(dump)["Plugin"] == ("application", "none")
    assert assemblies(dump, "--binaries", moved)["Plugin"] == ("library", "deps_package")


def test_under_dotnet_test_the_tests_are_the_application(dumps):
    command = [harness.sdk(), "test", fixture_dll("CheckpointTests"), "--filter", "Abandoned"]
    soak(dumps, "--no-live", "Cart", "--snapshots", dumps / "kept", "--", *command)
    snapshots = sorted(Path(dumps / "kept").rglob("*.hrsnap"))
    assert len(snapshots) > 1
    for snapshot in snapshots:
        found = assemblies(snapshot)
        assert own(found) == {"CheckpointTests": "hosted_assembly"}
        assert (found["testhost"], found["xunit.core"]) == (("library", "host"), ("library", "deps_package"))


def test_powershell_is_a_library():
    with start_powershell() as shell:
        found = assemblies(f"pid:{shell.pid}")
    assert own(found) == {}
    assert found["System.Management.Automation"] == ("library", "microsoft_key")
    assert found["Newtonsoft.Json"] == ("library", "other_key")
    assert found["System.Private.CoreLib"] == ("framework", "microsoft_key")


def test_single_file_app_is_told_from_its_framework():
    with harness.start_single_file() as app:
        found = assemblies(f"pid:{app.pid}")
    assert own(found) == {"Zoo": "entry_assembly", "Plugin": "none"}
    assert found["System.Collections"] == ("framework", "microsoft_key")
