"""How often the first finding of `diff` is right about the leaks planted in fixtures/Corpus, idle and under load.

Run scripts/build-corpus first, then this with PYTHONPATH=tests/real. HEAPROOT_BUILD selects the heaproot.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import corpus
from harness.corpus_series import (
    LEAST_GROWTH_PER_ROUND,
    STATES,
    WANTED_SHARE,
    faults,
    growth_file,
    is_at_planted_line,
    record,
    series,
)
from harness.findings import blamed, check, first_root


def judge_leak(snapshots: list[Path], expected: corpus.Expectation, verbose: bool) -> tuple[list[str], str]:
    root = first_root(snapshots)
    found = faults(root, expected)
    said = root["name"] if root else ""
    if verbose and found and root:
        said += f"\n    owners: {root['owners']}\n    advice: {root['advice']}\n    wanted: {expected}"
    return found, said


def judge_site(snapshots: list[Path], expected: corpus.Expectation) -> str:
    root = first_root(snapshots)
    owner = "own field" if root and corpus.is_own_field(root["field"]) else "library's field"
    if not (root and root["sites"]):
        return f"{owner}, none"
    return f"{owner}, {'planted line' if expected.site and is_at_planted_line(root, expected) else 'another line'}"


def judge_sound(snapshots: list[Path]) -> tuple[str, str]:
    result = check(snapshots)
    return result["verdict"], blamed(result)


def tally(cases: list[tuple[str, str]], folder: Path, reuse: bool, verbose: bool) -> bool:
    right: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    sites: Counter[str] = Counter()
    weak = []
    planted = 0
    print(f"{'case':<34} {'KB/round':>8}  {'state':<5} {'judgement':<24} first finding")
    for app, leak in cases:
        if not reuse:
            record(folder, app, leak)
        growth = json.loads(growth_file(folder, app, leak).read_text())["bytes_per_round"]
        if (growth >= LEAST_GROWTH_PER_ROUND) == (leak == corpus.SOUND):
            weak.append(f"{app}/{leak}")
        states_right = []
        for state in STATES:
            snapshots = series(folder, app, leak, state)
            if leak == corpus.SOUND:
                judgement, said = judge_sound(snapshots)
                verdicts[judgement] += 1
            else:
                found, said = judge_leak(snapshots, corpus.leaks(app)[leak], verbose)
                judgement = ",".join(found) or "right"
                wrong.update(found)
                states_right += [] if found else [state]
            print(f"{app + '/' + leak:<34} {growth // 1000:>8}  {state:<5} {judgement:<24} {said}", flush=True)
        if leak != corpus.SOUND:
            sites[judge_site(series(folder, app, leak, "idle"), corpus.leaks(app)[leak])] += 1
        planted += leak != corpus.SOUND
        right.update(states_right)
        right["both"] += len(states_right) == len(STATES)

    print(f"\nOf {planted} leaks, right: {right['idle']} idle, {right['busy']} busy, {right['both']} both")
    print(f"Faults in {planted * len(STATES)} findings: {dict(wrong)}")
    print(f"The first site, idle: {dict(sorted(sites.items()))}")
    print(f"The gate on the sound series: {dict(verdicts)}")
    if weak:
        print(f"By the runtime's own count, these fixtures do not behave as planted: {', '.join(weak)}")
    return right["both"] >= WANTED_SHARE * planted and not verdicts["leak"] and not weak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="*", help="only the cases whose APP/LEAK contains one of these")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the owners and advice of wrong findings")
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument("--keep", type=Path, metavar="DIR", help="store the snapshots here")
    storage.add_argument("--reuse", type=Path, metavar="DIR", help="judge stored snapshots, without running .NET")
    options = parser.parse_args()

    cases = [(app, leak) for app in corpus.APPS for leak in [*corpus.leaks(app), corpus.SOUND]]
    cases = [case for case in cases if any(part in "/".join(case) for part in options.filter or [""])]
    if not cases:
        parser.error("no case matches; the names are in fixtures/Corpus/*/expected.json")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or options.reuse or Path(scratch)
        return 0 if tally(cases, folder, options.reuse is not None, options.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
