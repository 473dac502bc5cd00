"""How often the default gate is right about a real ASP.NET Core service, and how small a leak it catches."""

from collections import Counter

from product import Dumps
from soaking import soak_webshop


def tally(mode: str, runs: int, leak_one_in: int = 1) -> None:
    verdicts: Counter[str] = Counter()
    measured = []
    for _ in range(runs):
        with Dumps() as folder:
            result = soak_webshop(folder, mode, leak_one_in=leak_one_in)
        blamed = [violation["subject"] for violation in result["violations"] + result["doubts"]]
        verdicts[" ".join([result["verdict"], *map(str, blamed)])] += 1
        measured.append(result["checks"][0]["measured"])
    what = mode if mode == "fixed" else f"leaking 1 request in {leak_one_in}"
    print(f"{what}: {dict(verdicts)}; the worst root grew {min(measured)} to {max(measured)} B a round", flush=True)


def soak_tally() -> None:
    tally("fixed", 20)
    tally("leaky", 20)
    for share in (10, 20, 40):
        tally("leaky", 5, share)
