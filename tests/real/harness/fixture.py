"""Drives the programs that follow fixtures/Shared/Protocol.cs."""

import json

from .process import Process
from .toolchain import RUNTIMES, environment, fixture_dll, run


class Fixture(Process):
    """`declared` is the JSON it printed, or None. `heap_bytes` is GC.GetTotalMemory after the latest round."""

    def _await_ready(self) -> None:
        self.declared = None
        line = self.read_line()
        if line.startswith(("{", "[")):
            self.declared = json.loads(line)
            line = self.read_line()
        self._accept(line, "ready")

    def round(self, count: int = 1) -> int:
        """Runs `count` rounds and returns `heap_bytes`."""
        for _ in range(count):
            self.write_line("round")
            self._accept(self.read_line(), "done")
        return self.heap_bytes

    def _accept(self, line: str, expected: str) -> None:
        word, _, size = line.partition(" ")
        if word != expected:
            raise self._failure(f"said {line!r} instead of {expected!r}")
        self.heap_bytes = int(size)


def start(name: str, *args, runtime: int = 10, gc: str = "workstation", env: dict[str, str] | None = None) -> Fixture:
    """Starts fixtures/`name` and waits until it is ready."""
    host = RUNTIMES[runtime]
    command = [host.dotnet, fixture_dll(name), *args]
    return Fixture(command, environment(runtime, gc) | (env or {}), host.folder / "createdump")


def leak_shapes() -> list[str]:
    """The names that start("Leaks", name, "leaky") accepts."""
    return run([RUNTIMES[10].dotnet, fixture_dll("Leaks"), "--list"], environment()).split()
