"""Every command's answers on the committed inputs, byte for byte. scripts/update-golden accepts a change."""

import difflib

import pytest

from golden import CASES, Inputs, golden_file, transcript
from golden.transcript import stored_files
from product import Dumps

MOST_LINES_SHOWN = 80


@pytest.fixture(scope="module")
def inputs():
    with Dumps() as folder:
        yield Inputs(folder)


@pytest.mark.parametrize("case", CASES)
def test_answer(case, inputs):
    expected, actual = golden_file(case).read_bytes().decode(), transcript(CASES[case], inputs)
    if actual != expected:
        lines = difflib.unified_diff(expected.split("\n"), actual.split("\n"), "golden", "actual", lineterm="")
        pytest.fail("\n".join(list(lines)[:MOST_LINES_SHOWN]), pytrace=False)


def test_every_file_has_a_case():
    assert stored_files() == set(map(golden_file, CASES))
