"""The leaks planted in real applications, against fixtures/Corpus/*/expected.json, and the sound applications."""

import pytest

from harness import corpus
from harness.corpus_series import STATES, WANTED_SHARE, faults, is_at_planted_line, record, series
from harness.findings import blamed, check, first_root
from product import Dumps

IDLE, BOTH = ("idle",), tuple(STATES)
CASES = [
    ("Storefront", "memory-cache", BOTH),  # a container inside a container
    ("Storefront", "ef-query-cache", IDLE),
    ("Storefront", "options-on-change", BOTH),  # many statics happen to reach the container
    ("Storefront", "ef-change-tracker", IDLE),  # a library's fields below the application's
    ("Storefront", "linked-token", IDLE),  # a bystander holds the same token
    ("Storefront", "pooled-array", IDLE),  # a stale slot of a pool
    ("Script", "script-variable", IDLE),
    ("Chat", "uneven-growth", IDLE),  # looks like turnover
    ("Chat", "presence", BOTH),  # a singleton's ConcurrentDictionary
    ("Billing", "replaced-host", IDLE),
    ("Billing", "autofac-root", IDLE),
    ("Notes", "observable-binding", IDLE),
]


def judge(folder, app, leak, states):
    """All that is wrong with the answers about one leak."""
    record(folder, app, leak, states)
    wrong, names = [], set()
    for state in states:
        root = first_root(series(folder, app, leak, state))
        names.add(root and root["name"])
        if found := faults(root, corpus.leaks(app)[leak]):
            wrong.append(f"{state}: {found} in {root and (root['name'], root['owners'], root['advice'])}")
        elif corpus.is_own_field(root["field"]) and not is_at_planted_line(root, corpus.leaks(app)[leak]):
            wrong.append(f"{state}: the first site is not the planted line: {root['sites'][:1]}")
    if len(names) > 1:
        wrong.append(f"the name depends on the load: {names}")
    return wrong


@pytest.mark.parametrize(("app", "leak", "states"), CASES, ids=[f"{app}-{leak}" for app, leak, _ in CASES])
def test_first_finding_has_the_right_holder_and_advice(app, leak, states, dumps):
    assert judge(dumps, app, leak, states) == []
    for state in states:
        assert check(series(dumps, app, leak, state))["verdict"] != "pass"


@pytest.mark.parametrize("app", corpus.APPS)
def test_sound_application_passes_a_soak(app, dumps):
    result = corpus.soak(app, dumps)["result"]
    assert result["verdict"] == "pass", blamed(result)


@pytest.mark.slow
def test_nearly_all_leaks_are_right_and_have_one_name_idle_and_busy():
    cases = [(app, leak) for app in corpus.APPS for leak in corpus.leaks(app)]
    misses = []
    for app, leak in cases:
        with Dumps() as folder:
            if wrong := judge(folder, app, leak, BOTH):
                misses.append(f"{app}/{leak}: {wrong}")
    assert len(cases) - len(misses) >= WANTED_SHARE * len(cases), "\n".join(misses)
