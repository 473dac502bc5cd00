"""Records the random cases of fixtures/Nests, and judges heaproot's answers about them."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .findings import check, collect, first_root, names
from .fixture import Fixture, start
from .toolchain import HarnessError

ROUNDS = 3
WANTED_SHARE = 0.99
# Of the planned growth, the runtime must count this much. Bystanders that turn over move its figure a little.
_LEAST_SHARE_GROWN = 0.7
# The runtime keeps every generic type that a case made, which would slow the later ones.
_SEEDS_PER_PROCESS = 50


@dataclass(frozen=True)
class Outcome:
    seed: int
    field: str
    structure: str
    first: str
    verdict: str

    @property
    def ranked_first(self) -> bool:
        # In "A.b in C.d" and "A.b (C)", the finding is A.b and the rest says where or what it is.
        return names(self.first.partition(" in ")[0], self.field)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __str__(self) -> str:
        return f"seed {self.seed}: {self.structure}\n    first: {self.first or 'nothing'}\n    check: {self.verdict}"


def _snapshots(case: Path) -> list[Path]:
    return [case / f"{number}.hrsnap" for number in range(ROUNDS + 1)]


def _record(app: Fixture, seed: int, case: Path) -> None:
    case.mkdir(parents=True, exist_ok=True)
    app.write_line(str(seed))
    declared = json.loads(app.read_line())
    for number, snapshot in enumerate(_snapshots(case)):
        if number:
            app.round()
        collect(app, snapshot)
    grown = app.heap_bytes - declared["heap_bytes"]
    if grown < _LEAST_SHARE_GROWN * ROUNDS * declared["bytes_per_round"]:
        raise HarnessError(f"seed {seed} grew by only {grown} bytes: {declared}")
    (case / "case.json").write_text(json.dumps(declared))


def judge(seed: int, folder: Path) -> Outcome:
    """Judges a case that was recorded in that folder."""
    case = folder / str(seed)
    declared = json.loads((case / "case.json").read_text())
    root = first_root(_snapshots(case))
    verdict = check(_snapshots(case))["verdict"]
    return Outcome(seed, declared["field"], declared["structure"], root["name"] if root else "", verdict)


def outcomes(seeds: range, folder: Path, keep: bool = False) -> Iterator[Outcome]:
    """Records and judges each seed in turn."""
    for first in range(0, len(seeds), _SEEDS_PER_PROCESS):
        with start("Nests") as app:
            for seed in seeds[first : first + _SEEDS_PER_PROCESS]:
                _record(app, seed, folder / str(seed))
                yield judge(seed, folder)
                if not keep:
                    shutil.rmtree(folder / str(seed))


def meets_bar(judged: list[Outcome]) -> bool:
    first = sum(outcome.ranked_first for outcome in judged)
    return first >= WANTED_SHARE * len(judged) and not any(outcome.passed for outcome in judged)
