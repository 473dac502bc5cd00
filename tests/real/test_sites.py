"""The lines that fill a leak, against those that fixtures/Sites marks."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.stacks import line_of, marked_lines
from harness.toolchain import REPO, RUNTIMES, environment, fixture_dll
from product import SAMPLE, Dumps, envelope, result, run

ADDS = marked_lines("Sites", "adds")
REMOVES = marked_lines("Sites", "removes")


@pytest.fixture(scope="module")
def grown():
    """A folder with two dumps, their snapshots, and in `moved` the application, which ran somewhere else."""
    with Dumps() as folder:
        shutil.copytree(fixture_dll("Sites").parent, folder / "app")
        host = RUNTIMES[10]
        with harness.Fixture([host.dotnet, folder / "app/Sites.dll"], environment(), host.folder / "createdump") as app:
            for name in ("1", "2"):
                app.round()
                result("convert", app.dump(folder / f"{name}.core"), "-o", folder / f"{name}.hrsnap")
        in_place = roots_of(folder, "hrsnap")
        (folder / "app").rename(folder / "moved")
        yield folder, in_place


def roots_of(folder: Path, kind: str, *options) -> dict[str, dict]:
    roots = result("diff", folder / f"1.{kind}", folder / f"2.{kind}", *options)["growth_roots"]
    return {root["field"].rpartition(".")[2]: root for root in roots if root["field"]}


@pytest.mark.parametrize("field", ADDS)
def test_first_site_and_what_removes(field, grown):
    root = grown[1][field]
    assert [(site["action"], line_of(site)) for site in root["sites"][:1]] == [("adds", ADDS[field])], root["sites"]
    removes = [line_of(site) for site in root["sites"] if site["action"] == "removes"]
    is_kept = ADDS[field][0] == "Kept.cs"
    assert root["nothing_removes"] == is_kept
    assert REMOVES[field] in removes if field in REMOVES else not (is_kept and removes)


@pytest.mark.parametrize("kind", ["core", "hrsnap"])
def test_binaries_stand_in_for_files_that_are_gone(kind, grown):
    folder, in_place = grown
    root = roots_of(folder, kind)["s_direct"]
    assert (root["sites"], root["nothing_removes"], root["unread_assemblies"]) == ([], False, ["Sites"])
    assert "--binaries" in run("diff", folder / f"1.{kind}", folder / f"2.{kind}").stdout
    assert roots_of(folder, kind, "--binaries", folder / "moved")["s_direct"]["sites"] == in_place["s_direct"]["sites"]


def with_changed_copy(grown, dumps, name: str, change) -> dict:
    shutil.copytree(grown[0] / "moved", dumps / "app")
    change(dumps / "app" / name)
    return roots_of(grown[0], "hrsnap", "--binaries", dumps / "app")["s_direct"]


@pytest.mark.parametrize(
    "change",
    [
        Path.unlink,
        lambda pdb: shutil.copy(REPO / "build/corpus/bin/Billing/Tallyworks.Billing.pdb", pdb),
        lambda pdb: pdb.write_bytes(pdb.read_bytes()[:300]),
    ],
    ids=["missing", "another build", "cut off"],
)
def test_without_its_pdb_a_site_has_the_method(change, grown, dumps):
    first = with_changed_copy(grown, dumps, "Sites.pdb", change)["sites"][0]
    assert (first["method"], first["file"], first["line"]) == ("Sites.Kept.Grow", None, None)


def test_another_build_is_not_read(grown, dumps):
    root = with_changed_copy(grown, dumps, "Sites.dll", lambda dll: shutil.copy(fixture_dll("Hangs"), dll))
    assert (root["sites"], root["unread_assemblies"]) == ([], ["Sites"])


def test_damaged_il_loses_its_method_and_the_claim_that_nothing_removes(grown, dumps):
    def damage(dll):
        # The tiny body of `Same`: its size, ldarg.0 and ret. No instruction is 0xA6.
        assert dll.read_bytes().count(b"\x0a\x02\x2a") == 1
        dll.write_bytes(dll.read_bytes().replace(b"\x0a\x02\x2a", b"\x0a\xa6\x2a"))

    root = with_changed_copy(grown, dumps, "Sites.dll", damage)
    assert (line_of(root["sites"][0]), root["nothing_removes"]) == (ADDS["s_direct"], False)


def test_text_says_that_it_is_read_from_the_code(grown):
    text = run("diff", grown[0] / "1.core", grown[0] / "2.core", "--binaries", grown[0] / "moved", "--top", 0).stdout
    assert f"From the code: added in Sites.Kept.Grow (Kept.cs:{ADDS['s_direct'][1]}); nothing removes from it." in text


def test_a_suspect_has_sites(dumps):
    with harness.start("Leaks", "list", "leaky") as app:
        app.round(40)
        findings = result("triage", f"pid:{app.pid}")["findings"]
    suspect = next(finding for finding in findings if finding["code"] == "leak_suspect")
    assert [site["action"] for site in suspect["sites"]][:1] == ["adds"]


def test_sarif_stands_at_the_line_in_the_repository(grown, dumps):
    (dumps / ".git").mkdir()
    shutil.copytree(REPO / "fixtures/Sites", dumps / "services/Sites")
    (dumps / "ci").mkdir()
    (dumps / "ci/budget.toml").write_text('[[root]]\npath = "Kept.s_direct"\nmax_growth = "10 KB"\n')
    inputs = [grown[0] / "1.hrsnap", grown[0] / "2.hrsnap", "--binaries", grown[0] / "moved"]
    done = run("check", *inputs, "--budget", "budget.toml", "--format", "sarif", cwd=dumps / "ci")
    results = json.loads(done.stdout)["runs"][0]["results"]
    (found,) = [one for one in results if "Kept.s_direct" in one["message"]["text"]]
    assert found["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "services/Sites/Kept.cs"},
        "region": {"startLine": ADDS["s_direct"][1]},
    }
    assert found["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "budget.toml"


def test_dumps_from_another_machine_claim_nothing():
    assert not any(root["nothing_removes"] for root in envelope("diff", *SAMPLE)["result"]["growth_roots"])


def test_paths_give_the_line_without_a_second_heap(grown):
    folder, in_place = grown
    options = [folder / "2.hrsnap", "--sites", "--binaries", folder / "moved"]
    field, root = next((name, root) for name, root in in_place.items() if root["shape"] == "list")
    paths = result("paths", *options, "--type", root["application_type"], "--top", 0)["paths"]
    (path,) = (one for one in paths if any(step.endswith(root["field"]) for step in one["path"]))
    assert line_of(path["sites"][0]) == ADDS[field]
