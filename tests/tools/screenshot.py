"""Usage: screenshot.py PAGE PNG. Takes a picture of an HTML report, down to the end of its first icicle."""

import base64
import sys
from pathlib import Path

from harness.browser import Browser

WIDTH = 1120


def main(page: Path, png: Path) -> None:
    with Browser() as browser:
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.set_window_size(WIDTH, 1000)
        browser.show(page.resolve())
        icicle = browser.one(".tree .panel").rect
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": icicle["y"] + icicle["height"] + 6, "scale": 1}
        png.write_bytes(base64.b64decode(browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})["data"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
