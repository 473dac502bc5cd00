"""One growing field, nested at random in containers and wrappers, among second owners and stale references."""

import pytest

from harness import nests


@pytest.mark.parametrize("count", [40, pytest.param(1000, marks=pytest.mark.slow)])
def test_the_growing_field_is_first_and_the_gate_never_passes(count, dumps):
    judged = list(nests.outcomes(range(1, count + 1), dumps))
    misses = [str(outcome) for outcome in judged if outcome.passed or not outcome.ranked_first]
    assert nests.meets_bar(judged), "\n".join(misses)
