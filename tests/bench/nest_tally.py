"""How often `diff` ranks first the one growing field in the random structures of fixtures/Nests, and `check` fails.

Run scripts/build-fixtures first, then this with PYTHONPATH=tests/real. HEAPROOT_BUILD selects the heaproot.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from harness import nests


def tally(outcomes: Iterable[nests.Outcome]) -> bool:
    started = time.monotonic()
    judged = []
    for outcome in outcomes:
        judged.append(outcome)
        if outcome.passed or not outcome.ranked_first:
            print(outcome, flush=True)
    seconds = (time.monotonic() - started) / len(judged)
    print(f"\nOf {len(judged)} cases, the field is first in {sum(outcome.ranked_first for outcome in judged)}")
    print(f"The gate: {dict(Counter(outcome.verdict for outcome in judged))}")
    print(f"{seconds:.2f} s a case")
    return nests.meets_bar(judged)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", nargs="?", type=int, default=1, help="the first seed (default: 1)")
    parser.add_argument("count", nargs="?", type=int, default=1000, help="how many seeds (default: 1000)")
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument("--keep", type=Path, metavar="DIR", help="store the snapshots here, a folder for each seed")
    storage.add_argument("--reuse", type=Path, metavar="DIR", help="judge stored snapshots, without running .NET")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    if not seeds:
        parser.error("the count must be at least 1")
    if options.reuse:
        if missing := [seed for seed in seeds if not (options.reuse / str(seed) / "case.json").exists()]:
            parser.error(f"{options.reuse} lacks seed {missing[0]}; give the first seed and count that were kept")
        return 0 if tally(nests.judge(seed, options.reuse) for seed in seeds) else 1
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if tally(nests.outcomes(seeds, options.keep or Path(scratch), options.keep is not None)) else 1


if __name__ == "__main__":
    sys.exit(main())
