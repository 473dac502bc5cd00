"""The fixtures and ClrMD on Linux with musl, which runs natively, and on arm64, under qemu-user."""

import shutil
import signal
import struct
import time
from pathlib import Path

from .fixture import Fixture
from .platforms import Platform, copy_app, runtime_of
from .toolchain import GC_SETTINGS, TOOLS, HarnessError, Runtime, run

_PAGE = 4096
_NOTE_SEGMENT = 4
_FILE_NOTE = 0x46494C45


class OtherLinux(Platform):
    @property
    def emulated(self) -> bool:
        return self.platform == "linux-arm64"

    def tool(self, name: str, *args) -> str:
        return run(self._command(name, args), self._environment(runtime_of(self.platform, 10)))

    def start(self, name: str, *args, runtime: int | str = 10, gc: str = "workstation") -> Fixture:
        host = runtime_of(self.platform, runtime)
        kind = EmulatedFixture if self.emulated else MuslFixture
        app = kind(self._command(name, args), self._environment(host) | GC_SETTINGS[gc], host.folder / "createdump")
        app.tool_environment = self._environment(host)
        return app

    def _command(self, name: str, args: tuple) -> list:
        launcher = copy_app(name, self.platform, self.folder / name)
        return [*([shutil.which("qemu-aarch64-static")] if self.emulated else []), launcher, *args]

    def _environment(self, runtime: Runtime) -> dict[str, str]:
        system = str(TOOLS / self.platform / "system")
        if not self.emulated:
            return {"DOTNET_ROOT": str(runtime.root), "LD_LIBRARY_PATH": system}
        # qemu cannot follow code that is mapped twice, and writes out address space that is only reserved.
        return {
            "DOTNET_ROOT": str(runtime.root),
            "QEMU_LD_PREFIX": system,
            "QEMU_CPU": "cortex-a72",
            "DOTNET_EnableWriteXorExecute": "0",
            "DOTNET_GCHeapHardLimit": "0x20000000",
        }


class MuslFixture(Fixture):
    tool_environment: dict[str, str]

    def dump(self, path: Path | str, method: str = "heap") -> Path:
        """`method` is "heap" or "full"."""
        kind = "--withheap" if method == "heap" else "--full"
        run([self.createdump, kind, "--name", path, self.pid], self.tool_environment)
        return Path(path)


class EmulatedFixture(Fixture):
    def dump(self, path: Path | str, method: str = "qemu") -> Path:
        """Ends the process. createdump needs ptrace, which qemu-user lacks, so this is the core that qemu writes."""
        mappings = Path(f"/proc/{self.pid}/maps").read_text()
        Path(f"/proc/{self.pid}/coredump_filter").write_text("0")  # qemu's own core is of no use.
        # The runtime's handler takes the first signal, and only steps aside.
        for _ in range(2):
            time.sleep(0.5)
            self.child.send_signal(signal.SIGABRT)
        self.child.wait(timeout=60)
        cores = list(self.folder.glob("qemu_*.core"))
        if not cores:
            raise HarnessError("qemu wrote no core; the hard limit on core files may rule it out")
        shutil.move(cores[0], path)
        _add_note(Path(path), _file_note(mappings))
        return Path(path)


def _file_note(mappings: str) -> bytes:
    """NT_FILE, which the kernel and createdump write and qemu does not. A guest's addresses are its host's."""
    files = [line.split(maxsplit=5) for line in mappings.splitlines() if " /" in line]
    content = struct.pack("<QQ", len(files), _PAGE)
    for addresses, _, offset, *_ in files:
        content += struct.pack("<QQQ", *(int(end, 16) for end in addresses.split("-")), int(offset, 16) // _PAGE)
    content += b"".join(file[5].encode() + b"\0" for file in files)
    return struct.pack("<III8s", 5, len(content), _FILE_NOTE, b"CORE") + content + bytes(-len(content) % 4)


def _add_note(core: Path, note: bytes) -> None:
    """Moves the notes to the end of the file, with one more."""
    with core.open("r+b") as file:
        (first_header,) = struct.unpack_from("<Q", file.read(64), 32)
        file.seek(first_header)
        kind, flags, offset, _, _, size = struct.unpack("<IIQQQQ", file.read(40))
        assert kind == _NOTE_SEGMENT
        file.seek(offset)
        notes = file.read(size) + note
        end = file.seek(0, 2)
        file.write(notes)
        file.seek(first_header)
        file.write(struct.pack("<IIQQQQ", kind, flags, end, 0, 0, len(notes)))
