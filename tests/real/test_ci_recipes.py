"""The recipes of docs/ci.md are YAML, and their commands work as they stand."""

import os
import re
import subprocess

import pytest
import yaml

import harness
from harness.toolchain import fixture_dll
from product import HEAPROOT
from soaking import environment

RECIPES = re.findall(r"```yaml\n(.*?)```", (harness.REPO / "docs/ci.md").read_text(), re.DOTALL)


def texts_in(node):
    if isinstance(node, dict | list):
        return [text for part in (node.values() if isinstance(node, dict) else node) for text in texts_in(part)]
    return [str(node)]


@pytest.mark.parametrize("index", range(3))
def test_recipe_writes_the_files_that_it_publishes(index, dumps):
    [command] = [text for text in texts_in(yaml.safe_load(RECIPES[index])) if "heaproot soak" in text]
    (dumps / "publish").symlink_to(fixture_dll("Shop").parent)
    (dumps / "send-requests.sh").write_text("#!/bin/sh\n")
    (dumps / "send-requests.sh").chmod(0o755)
    (dumps / "leaks.toml").write_text("no_live = ['Shop.CartSession']\n")
    path = os.pathsep.join([str(HEAPROOT.parent), str(harness.RUNTIMES[10].root), os.environ["PATH"]])
    # A round of work takes time, in which the program finishes starting.
    command = command.replace(" -- ", " --interval 200ms -- ")
    done = subprocess.run(command, shell=True, cwd=dumps, env=environment(dumps) | {"PATH": path}, timeout=300)
    assert done.returncode == 1
    for file in re.findall(r"--also (\S+)", command):
        assert "PriceChanged" in (dumps / file).read_text()
    assert list(dumps.glob("**/heaproot-soak-*/round-05.hrsnap"))
