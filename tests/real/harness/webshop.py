"""The ASP.NET Core fixture, and a client for it."""

import http.client
from contextlib import closing

from .fixture import Fixture
from .toolchain import RUNTIMES, environment, fixture_dll


class WebShop(Fixture):
    _served = 0

    def serve(self, requests: int) -> int:
        """Makes that many requests, each for a new product, then collects and returns `heap_bytes`."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.declared["port"], timeout=60)) as connection:
            for _ in range(requests):
                self._served += 1
                connection.request("GET", f"/products/{self._served}")
                response = connection.getresponse()
                response.read()
                if response.status != 200:
                    raise self._failure(f"answered with status {response.status}")
        return self.round()


def start_webshop(mode: str = "leaky", gc: str = "workstation") -> WebShop:
    """`mode` is "leaky" or "fixed". Serve 1,000 requests before the first dump, to fill the bounded cache."""
    host = RUNTIMES[10]
    return WebShop([host.dotnet, fixture_dll("WebShop"), mode], environment(10, gc), host.folder / "createdump")
