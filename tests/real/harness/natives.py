"""fixtures/Natives, which grows outside the managed heap."""

import json
import shutil
from pathlib import Path

from .findings import collect
from .fixture import Fixture
from .toolchain import REPO, RUNTIMES, environment, fixture_dll, from_conda, run

# The field that each case fills.
HOLDERS = {
    "raw": "s_raw",
    "pointers": "s_pointers",
    "numbers": "s_numbers",
    "safe-handles": "s_safeHandles",
    "linked": "NativeList",
    "zlib": "s_zlib",
    "brotli": "s_brotli",
    "certificates": "s_certificates",
    "keys": "s_keys",
    "skia": "s_skia",
    "sqlite": "s_sqlite",
    "memory-database": "s_memoryDatabase",
}
OLDER_GLIBC = "2.28"


class Natives(Fixture):
    def figures(self) -> dict:
        """malloc's own after the latest round: `used`, `free`, and for each case what it has `taken`."""
        return json.loads((self.folder / "malloc.json").read_text())

    def take(self, path: Path, method: str = "live") -> Path:
        return collect(self, path.with_suffix(".hrsnap")) if method == "live" else self.dump(path, method)

    def series(self, folder: Path, count: int = 2, method: str = "live") -> list[Path]:
        """With a round between each and the next."""
        inputs = [self.take(folder / "0", method)]
        for number in range(1, count):
            self.round()
            inputs.append(self.take(folder / str(number), method))
        return inputs


def start(*cases: str, runtime: int = 10, gc: str = "workstation", env: dict | None = None, dotnet=None) -> Natives:
    host = RUNTIMES[runtime]
    # The JIT's background thread would change malloc's figures after the program has read them.
    settings = {"NATIVES_REPORT": "malloc.json", "DOTNET_TieredCompilation": "0"} | (env or {})
    command = [dotnet or host.dotnet, fixture_dll("Natives"), *cases]
    return Natives(command, environment(runtime, gc) | settings, host.folder / "createdump")


def start_on_older_glibc(folder: Path, *cases: str) -> Natives:
    """With a copy of the host that has the other C library's loader, and the runtime beside it."""
    prefix = from_conda(f"glibc-{OLDER_GLIBC}")
    libraries = next(prefix.glob("*/sysroot/lib64"))
    shutil.copy(RUNTIMES[10].dotnet, folder / "dotnet")
    run(["patchelf", "--set-interpreter", libraries / "ld-linux-x86-64.so.2", folder / "dotnet"])
    for name in ("host", "shared"):
        (folder / name).symlink_to(RUNTIMES[10].root / name)
    return start(*cases, env={"LD_LIBRARY_PATH": f"{libraries}:{prefix / 'lib'}"}, dotnet=folder / "dotnet")


def readers_library(folder: Path) -> dict:
    """The environment in which the case dropped-readers finds its library."""
    source = REPO / "fixtures/Natives/native/readers.cpp"
    run(["g++", "-shared", "-fPIC", "-Wl,--build-id", "-o", folder / "libreaders.so", source])
    return {"LD_LIBRARY_PATH": str(folder)}
