"""Records series of snapshots of the corpus, idle and under load, and judges the first finding in them."""

import json
import time
from pathlib import Path

from . import corpus
from .findings import collect, names, plain

STATES = {"idle": 0, "busy": 4}  # users in the background
LEAK_SNAPSHOTS = 3
SOUND_SNAPSHOTS = 6
LEAST_GROWTH_PER_ROUND = 300_000
LOAD_SETTLING_SECONDS = 1
WANTED_SHARE = 0.95


def series(folder: Path, app: str, leak: str, state: str) -> list[Path]:
    count = SOUND_SNAPSHOTS if leak == corpus.SOUND else LEAK_SNAPSHOTS
    return [folder / app / f"{leak}-{state}-{number}.hrsnap" for number in range(1, count + 1)]


def growth_file(folder: Path, app: str, leak: str) -> Path:
    """Holds the runtime's own figure for the idle series, which shows that the fixture does what it should."""
    return folder / app / f"{leak}-growth.json"


def record(folder: Path, app: str, leak: str, states: tuple[str, ...] = tuple(STATES)) -> None:
    """Takes a series in each state, from one process. The idle one comes first."""
    (folder / app).mkdir(parents=True, exist_ok=True)
    with corpus.start(app, leak) as running:
        before = running.round(corpus.WARM_UP_ROUNDS)
        for state in states:
            users = STATES[state]
            if users:
                running.set_load(users)
                time.sleep(LOAD_SETTLING_SECONDS)
            snapshots = series(folder, app, leak, state)
            for snapshot in snapshots:
                running.work()
                collect(running, snapshot)
            if not users:
                growth = (running.round(0) - before) // len(snapshots)
                growth_file(folder, app, leak).write_text(json.dumps({"bytes_per_round": growth}))
        running.set_load(0)


def faults(root: dict | None, expected: corpus.Expectation) -> list[str]:
    """What is wrong with a first growth root."""
    if root is None:
        return ["missed"]
    found = []
    if not any(names(root["name"], holder) for holder in expected.holder):
        found.append("holder")
    advice = (root["advice"] or "").lower()
    if not (any(word.lower() in advice for word in expected.advice) if advice else expected.no_advice_ok):
        found.append("advice")
    # A bystander is matched as part of a word too, so that ArrayPool covers SharedArrayPool.
    if any(bystander in plain(text) for bystander in expected.bystanders for text in [root["name"], *root["owners"]]):
        found.append("bystander")
    return found


def is_at_planted_line(root: dict | None, expected: corpus.Expectation) -> bool:
    if not (root and root["sites"] and root["sites"][0]["action"] == "adds" and root["sites"][0]["file"]):
        return False
    first = root["sites"][0]
    return expected.site in corpus.source_of(first["file"]).read_text().splitlines()[first["line"] - 1]
