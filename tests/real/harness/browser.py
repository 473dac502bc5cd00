"""Headless Chromium and Firefox, for pages on disk and on 127.0.0.1."""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.remote.webelement import WebElement

from .toolchain import from_conda

ARGUMENTS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--window-size=1280,1000",
    # Chromium itself must not call home either.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def installed(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is missing; run scripts/install-packages test"
    return path


class Finder(webdriver.Remote):
    def one(self, selector: str) -> WebElement:
        return self.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector: str) -> list[WebElement]:
        return self.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        """Of the elements that can be seen."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((element) => element.checkVisibility()).map((element) => element.textContent.trim())",
            selector,
        )


class Firefox(webdriver.Firefox, Finder):
    def __init__(self) -> None:
        options = webdriver.FirefoxOptions()
        options.binary_location = "/usr/lib/firefox-esr/firefox-esr"
        options.add_argument("--headless")
        # Without names, it cannot call home.
        options.set_preference("network.dns.disabled", True)
        options.set_preference("network.proxy.type", 0)
        options.set_preference("network.captive-portal-service.enabled", False)
        options.set_preference("network.connectivity-service.enabled", False)
        super().__init__(
            service=FirefoxService(str(from_conda("geckodriver/bin/geckodriver")), log_path=os.devnull), options=options
        )
        self.set_window_size(1280, 1000)


class Browser(webdriver.Chrome, Finder):
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = installed("chromium")
        for argument in ARGUMENTS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(argument)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(service=Service(installed("chromedriver")), options=options)

    def show(self, page: Path | str, scripts: bool = True, scheme: str = "light") -> None:
        self.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )
        self.get(page if isinstance(page, str) else page.as_uri())

    def console(self) -> list[str]:
        """Messages since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]

    def requests(self) -> list[str]:
        """What pages asked for since the last call, other than themselves and their own server."""
        events = (json.loads(entry["message"])["message"] for entry in self.get_log("performance"))
        sent = (event["params"] for event in events if event["method"] == "Network.requestWillBeSent")
        pairs = ((request["documentURL"], request["request"]["url"]) for request in sent)
        return [
            url
            for page, url in pairs
            if (page.startswith("file:") and url != page)
            or (page.startswith("http:") and urlsplit(url).netloc != urlsplit(page).netloc)
        ]
