"""Roots, field names and entry counts against what the Zoo planted, since ClrMD is wrong about some roots."""

from collections import defaultdict

import pytest

import harness
from product import listing, result, type_table

MODES = [(major, gc) for major in harness.MAJORS for gc in ("workstation", "server")]
MODES += [(7, "segments"), (10, "server-segments")] + [(version, "server") for version in harness.OTHER_PATCHES]


def is_subsequence(names, path):
    rest = " ".join(path)
    for name in names:
        _, found, rest = rest.partition(name)
        if not found:
            return False
    return True


@pytest.mark.parametrize(("runtime", "gc"), MODES)
def test_each_planted_object_has_its_root(runtime, gc, dumps):
    with harness.start("Zoo", runtime=runtime, gc=gc) as app:
        dump = app.dump(dumps / "zoo.core")
    assert_planted_roots(dump, app.declared)


def assert_planted_roots(dump, declared):
    paths = defaultdict(list)
    for group in result("paths", dump, "--type", "*", "--top", 0)["paths"]:
        paths[group["type"]].append(group)
    everything = type_table(dump, "--all")

    for planted in declared["planted"]:
        groups = paths[planted["type"]]
        assert everything[planted["type"]][0] == planted["count"], planted
        if planted["root_kind"] == "none":
            # A stale word on a stack may point at any object. No precise root may, and such words are few.
            assert all(group["conservative"] for group in groups), (planted, groups)
            assert sum(group["count"] for group in groups) < max(planted["count"], 2), (planted, groups)
            continue
        assert sum(group["count"] for group in groups) == planted["count"], planted
        for group in groups:
            assert group["conservative"] == (planted["root_kind"] == "stack"), (planted, group)
            if planted["note"] == "collectible" and planted["root"].startswith("Plugin."):
                # A collectible static lives only while its type does, so it is a step and not a root.
                assert any(step.endswith("static " + planted["root"]) for step in group["path"]), (planted, group)
                continue
            assert group["root_kind"] == planted["root_kind"], (planted, group)
            assert planted["root"] is None or group["path"][0].endswith("static " + planted["root"]), (planted, group)
            assert is_subsequence(planted["path"], group["path"]), (planted, group)


@pytest.mark.parametrize("runtime", harness.MAJORS)
def test_collections_have_their_entry_counts(runtime, dumps):
    with harness.start("Leaks", "list", "fixed", runtime=runtime) as empty:
        before = empty.dump(dumps / "other.core")
    with harness.start("Zoo", runtime=runtime) as app:
        after = app.dump(dumps / "zoo.core")
    roots = {root["field"]: root for root in result("diff", before, after, "--min-size", 1)["growth_roots"]}
    expected = {planted["root"]: planted["entries"] for planted in app.declared["planted"] if planted["entries"]}
    assert len(expected) > 20
    assert {field: roots[field]["entries_after"] for field in expected} == expected


def test_handles_are_told_apart_and_weak_ones_are_no_roots(dumps):
    with harness.start("Zoo") as app:
        dump = app.dump(dumps / "zoo.core")
    type_at = {address: name for address, _, name, _ in listing("objects", dump)}
    held = defaultdict(list)
    for _, _, label, target in listing("roots", dump):
        held[type_at[target]].append(label)
    assert held["Zoo.Markers.StrongMarker"] == ["strong handle"] * 200
    assert held["Zoo.PinnedByHandle[]"] == ["pinned handle"] * 3
    assert held["Zoo.Markers.WeakAndStaticMarker"] == ["static Zoo.Handles.s_alsoWeak"]
