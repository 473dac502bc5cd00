"""The ways to dump a Process."""

import resource
import shutil
import signal
from functools import partial
from pathlib import Path

from .toolchain import HarnessError, dotnet_tool, environment, run

# gcore and the kernel write out address space that is only reserved, and the GC reserves 256 GB unless it is given
# a limit. Start a process with this in its environment before dumping it in either way.
SMALL_ADDRESS_SPACE = {"DOTNET_GCHeapHardLimit": "0x8000000"}


def kernel_dumps_available() -> bool:
    """Whether the kernel writes a core file into the dying process's own folder."""
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    allowed = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
    return allowed and pattern.startswith("core") and "/" not in pattern


def _createdump(kind: str, process, path: Path) -> None:
    run([process.createdump, kind, "--name", path, process.pid], env={})


def _dotnet_dump(kind: str, process, path: Path) -> None:
    # It looks for the target's diagnostics socket in TMPDIR.
    env = environment() | {"TMPDIR": str(process.folder), "HOME": str(process.folder)}
    run([dotnet_tool("dotnet-dump"), "collect", "--type", kind, "--process-id", process.pid, "--output", path], env)


def _gcore(process, path: Path) -> None:
    # gdb would otherwise ask the servers named in DEBUGINFOD_URLS for symbols.
    run(["gcore", "-o", path, process.pid], env={"PATH": "/usr/bin:/bin", "DEBUGINFOD_URLS": ""})
    Path(f"{path}.{process.pid}").rename(path)


def _kernel(process, path: Path) -> None:
    if not kernel_dumps_available():
        raise HarnessError("core_pattern or the hard limit on core files rules out a kernel dump here")
    # The runtime has no handler for this signal, so the process dies just as it stands.
    process.child.send_signal(signal.SIGSYS)
    process.child.wait(timeout=300)
    for core in process.folder.glob("core*"):
        shutil.move(core, path)


METHODS = {
    "heap": partial(_createdump, "--withheap"),
    "full": partial(_createdump, "--full"),
    "normal": partial(_createdump, "--normal"),
    "dotnet-dump-heap": partial(_dotnet_dump, "Heap"),
    "dotnet-dump-full": partial(_dotnet_dump, "Full"),
    "gcore": _gcore,
    "kernel": _kernel,
}
