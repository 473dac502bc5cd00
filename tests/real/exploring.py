"""Runs `heaproot explore`, and asks it as a browser would."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit

from product import HEAPROOT


@dataclass
class Explorer:
    url: str
    port: int
    token: str

    @staticmethod
    def at(url: str) -> "Explorer":
        parts = urlsplit(url)
        return Explorer(url, parts.port, parse_qs(parts.query)["token"][0])

    def path(self, **arguments: object) -> str:
        """An underscore in a name stands for a dash."""
        return "/?" + urlencode(
            {"token": self.token} | {name.replace("_", "-"): value for name, value in arguments.items()}
        )

    def link(self, **arguments: object) -> str:
        return f"http://127.0.0.1:{self.port}{self.path(**arguments)}"

    def request(self, path: str, method: str = "GET", **headers: str) -> tuple[int, str]:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, headers={"Accept-Encoding": "gzip, deflate, br"} | headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def whole_page(self, path: str) -> tuple[int, str]:
        """Once no work on it is left."""
        while 'class="working"' in (reply := self.request(path))[1]:
            time.sleep(0.02)
        return reply


@contextmanager
def explore(*arguments: object) -> Iterator[Explorer]:
    with subprocess.Popen(
        [HEAPROOT, "explore", *map(str, arguments), "--quiet"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield Explorer.at(server.stdout.readline().strip())
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(timeout=30) == 0
