"""A child .NET process that talks in lines, can be dumped, and never outlives its `with` block."""

import os
import resource
import select
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from . import dumps
from .toolchain import HarnessError

_ANSWER_SECONDS = 300


def _allow_core_files() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))


class Process:
    def __init__(self, command: list, env: dict[str, str], createdump: Path):
        self.createdump = createdump
        # Its working, home and temporary folder, so that its sockets and core file go away with it.
        self.folder = Path(tempfile.mkdtemp(prefix="heaproot-"))
        self._pending = b""
        try:
            with open(self.folder / "stderr", "wb") as stderr:
                self.child = subprocess.Popen(
                    [str(word) for word in command],
                    env={"HOME": str(self.folder), "TMPDIR": str(self.folder), **env},
                    cwd=self.folder,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    bufsize=0,
                    process_group=0,
                    preexec_fn=_allow_core_files,
                )
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        try:
            self._await_ready()
        except BaseException:
            self.close()
            raise

    def _await_ready(self) -> None:
        """Subclasses read their program's greeting here."""

    @property
    def pid(self) -> int:
        return self.child.pid

    def write_line(self, line: str) -> None:
        self.child.stdin.write(line.encode() + b"\n")

    def read_line(self) -> str:
        deadline = time.monotonic() + _ANSWER_SECONDS
        while b"\n" not in self._pending:
            if not select.select([self.child.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                raise self._failure(f"gave no answer in {_ANSWER_SECONDS} s")
            chunk = os.read(self.child.stdout.fileno(), 65536)
            if not chunk:
                raise self._failure("ended early")
            self._pending += chunk
        line, _, self._pending = self._pending.partition(b"\n")
        return line.decode()

    def dump(self, path: Path | str, method: str = "heap") -> Path:
        """Dumps by one of dumps.METHODS. The process runs on afterwards, except after "kernel"."""
        path = Path(path).resolve()
        path.unlink(missing_ok=True)
        dumps.METHODS[method](self, path)
        if not path.exists():
            raise HarnessError(f"{method} reported success but did not write {path}")
        return path

    def close(self) -> None:
        # The whole group, because a runtime that fails to launch createdump leaves its fork behind.
        if self.child.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.child.wait()
        self.child.stdin.close()
        self.child.stdout.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def _failure(self, what: str) -> HarnessError:
        stderr = (self.folder / "stderr").read_text(errors="replace")
        return HarnessError(f"{' '.join(self.child.args)} {what}\n{stderr}")
