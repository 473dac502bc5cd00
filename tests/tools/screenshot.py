"""Usage: screenshot.py PAGE PNG EXPLORER_PNG.

Takes a picture of an HTML report, down to the end of its first icicle, and one of the explorer on the sample dumps.
"""

import base64
import contextlib
import sys
from pathlib import Path

from exploring import explore
from harness.browser import Browser
from product import SAMPLE

WIDTH = 1120


def save(browser: Browser, last: str, png: Path) -> None:
    end = browser.one(last).rect
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": end["y"] + end["height"] + 6, "scale": 1}
    png.write_bytes(base64.b64decode(browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})["data"]))


def main(page: Path, png: Path, explorer_png: Path) -> None:
    with Browser() as browser:
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.set_window_size(WIDTH, 1400)
        browser.show(page.resolve())
        save(browser, ".tree .panel", png)
        with contextlib.chdir(SAMPLE[0].parent), explore(*(dump.name for dump in SAMPLE), "--show-values") as explorer:
            browser.show(explorer.link(view="items", address="QuoteService._byRequest"))
        save(browser, "tbody tr:nth-child(7)", explorer_png)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
