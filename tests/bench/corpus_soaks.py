"""How often the default `soak` objects to the sound applications of fixtures/Corpus, at varied pace and load.

Run scripts/build-corpus first, then this with PYTHONPATH=tests/real. HEAPROOT_BUILD selects the heaproot.
"""

import argparse
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from harness import REPO, corpus
from harness.findings import blamed

VERDICTS = ["pass", "inconclusive", "leak"]
SOAKS_PER_INCONCLUSIVE = 25


def soak(seed: int, folder: Path, apps: list[str]) -> tuple[str, str]:
    """The application and the verdict. Consecutive seeds take the applications in turn."""
    app = apps[seed % len(apps)]
    draw = random.Random(seed)
    pace, users, pause_ms = draw.choice([1, 1, 2, 3]), draw.choice([0, 1, 4, 8]), draw.choice([5, 20, 100])
    kept = folder / f"{seed}-{app}"
    kept.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    answer = corpus.soak(app, kept, pace, users, pause_ms)
    result = answer["result"]
    setting = f"pace {pace}, {users} users pausing {pause_ms} ms"
    print(f"seed {seed}: {app}, {setting}: {result['verdict']} in {time.monotonic() - started:.0f} s", flush=True)
    if result["verdict"] != "pass":
        print(f"    {answer['summary']}\n    blamed: {blamed(result)}\n    snapshots: {kept}", flush=True)
    elif not any(kept.iterdir()):
        kept.rmdir()
    return app, result["verdict"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", nargs="?", type=int, default=1, help="the first seed (default: 1)")
    parser.add_argument("count", nargs="?", type=int, default=50, help="how many soaks (default: 50)")
    parser.add_argument(
        "--keep", type=Path, default=REPO / "build/corpus-soaks", metavar="DIR", help="for soaks that do not pass"
    )
    parser.add_argument("--app", choices=[*corpus.APPS, corpus.GALLERY], help="soak only this one")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("the count must be at least 1")

    by_app: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(options.first, options.first + options.count):
        app, verdict = soak(seed, options.keep, [options.app] if options.app else corpus.APPS)
        by_app[app][verdict] += 1
    total = sum(by_app.values(), Counter())
    print(f"\n{'application':<12}" + "".join(f"{verdict:>14}" for verdict in VERDICTS))
    for name, counts in [*sorted(by_app.items()), ("all", total)]:
        print(f"{name:<12}" + "".join(f"{counts[verdict]:>14}" for verdict in VERDICTS))
    return 0 if not total["leak"] and total["inconclusive"] <= options.count // SOAKS_PER_INCONCLUSIVE else 1


if __name__ == "__main__":
    sys.exit(main())
