"""fixtures/Desk, and concurrent load for it."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from .fixture import Fixture


def send(app: Fixture, lines: list[str], clients: int = 8) -> None:
    """Each line is a method and a path. They are dealt out to the clients in turn."""

    def one_client(own: list[str]) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", app.declared["port"], timeout=60)) as connection:
            for line in own:
                connection.request(*line.split())
                reply = connection.getresponse()
                reply.read()
                assert reply.status == (404 if "missing" in line else 200), line

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(one_client, [lines[first::clients] for first in range(clients)]))
