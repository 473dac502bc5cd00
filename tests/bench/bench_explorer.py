"""How long the explorer takes to answer a click on the interleaved shop."""

import html
import re
import time
from pathlib import Path

from bench_heaps import MAIN_HEAPS
from timing import print_table

from exploring import Explorer, explore


def link_in(page: str, label: str) -> str:
    return html.unescape(re.search(rf'href="([^"]+)">{label}<', page)[1])


class Clicks:
    """Each URL is asked for the first time, so no answer comes from those that the server keeps."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.rows: list[list[str]] = []

    def click(self, name: str, path: str) -> str:
        start = time.perf_counter()
        status, page = self.explorer.request(path)
        first = time.perf_counter() - start
        is_whole = 'class="working"' not in page
        if not is_whole:
            page = self.explorer.whole_page(path)[1]
        answer = "progress" if status == 202 else f"{first * 1000:.0f} ms"
        self.rows.append([name, answer, "" if is_whole else f"{(time.perf_counter() - start) * 1000:,.0f} ms"])
        if "No answer" in page:
            raise SystemExit(f"{path} has no answer")
        return page


def click_through(*dumps: Path) -> None:
    start = time.perf_counter()
    with explore(*dumps, "--show-values") as explorer:
        print(f"Loading took {time.perf_counter() - start:.1f} s.\n")
        clicks = Clicks(explorer)
        findings = clicks.click("The findings", explorer.path())
        clicks.click("The first finding's instances", link_in(findings, "Instances"))
        types = clicks.click("Types", link_in(findings, "Types"))
        lines = clicks.click("The instances of the most common type", link_in(types, "BenchHeap.OrderLine"))
        clicks.click("Their next page", link_in(lines, "Next"))
        last = clicks.click("Their last page", link_in(lines, "Last"))
        line = clicks.click("One of them, with its referrers", link_in(last, "0x[0-9a-f]+"))
        clicks.click("Its paths", link_in(line, "Paths"))
        clicks.click("The paths to a type", explorer.path(view="paths", type="BenchHeap.Order"))
        tree = clicks.click("The dominator tree", link_in(findings, "What retains what"))
        clicks.click("A row of it, opened", link_in(tree, "Open"))
        items = clicks.click("The items of the largest dictionary", link_in(tree, "Items"))
        clicks.click("Their last page", link_in(items, "Last"))
        clicks.click("Threads", link_in(findings, "Threads"))
        clicks.click("A search of names and strings", explorer.path(view="search", text="order"))
        clicks.click("The instances of the most common type, by holder", link_in(lines, "By holder"))
        clicks.click(
            "The same, by a field's value", explorer.path(view="objects", type="OrderLine", group_by="Quantity")
        )
        clicks.click("What if the first finding were cleared?", link_in(findings, "What if it were cleared."))
    print_table(["Click", "Answer", "With the part that follows"], clicks.rows)


def explorer(folder: Path) -> None:
    click_through(*MAIN_HEAPS["interleaved shop"].dump_pair(folder))
