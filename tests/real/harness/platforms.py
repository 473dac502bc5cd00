"""Runtimes of other platforms, which scripts/install-platform installs on first use."""

import shutil
from functools import cache
from pathlib import Path
from typing import Self

from .toolchain import TOOLS, Runtime, fixture_dll, run_script

_PATCHES = {6: "6.0.36", 7: "7.0.20", 8: "8.0.31", 9: "9.0.20", 10: "10.0.12", 11: "11.0.0"}
VERSIONS = {
    "win-x64": _PATCHES,
    "win-x86": _PATCHES,
    "linux-arm64": _PATCHES,
    "linux-musl-x64": {8: "8.0.34", 10: "10.0.12", 11: "11.0.0"},
}

# What the SDK overwrites with the name of the app's assembly.
_PLACEHOLDER = b"c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2"


@cache
def runtime_of(platform: str, major: int | str) -> Runtime:
    """`major` may also be a whole version."""
    version = VERSIONS[platform].get(major, major)
    run_script("install-platform", platform, version)
    return Runtime(version, TOOLS / platform / version)


def copy_app(name: str, platform: str, folder: Path) -> Path:
    """Copies a fixture to `folder`, adds the platform's launcher as the SDK would, and returns that."""
    shutil.copytree(fixture_dll(name).parent, folder, dirs_exist_ok=True)
    launcher = folder / (name + ".exe" if platform.startswith("win") else name)
    assembly = f"{name}.dll".encode().ljust(len(_PLACEHOLDER), b"\0")
    launcher.write_bytes((TOOLS / platform / "apphost").read_bytes().replace(_PLACEHOLDER, assembly))
    launcher.chmod(0o755)
    return launcher


class Platform:
    """Runs the fixtures of one platform, from copies in `folder`. Subclasses add `start`."""

    def __init__(self, folder: Path, platform: str):
        runtime_of(platform, 10)
        self.folder = folder
        self.platform = platform
        self.oracle = _Oracle(self)

    def tool(self, name: str, *args) -> str:
        """Runs fixtures/`name` to its end on .NET 10."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_) -> None:
        """Ends whatever the platform keeps running."""


class _Oracle:
    """The questions of oracle.py, put to ClrMD on the dump's own platform."""

    def __init__(self, platform: Platform):
        self._platform = platform

    def list_objects(self, dump: Path, out: Path, dac: Path | None = None) -> Path:
        self._platform.tool("Oracle", "list", dump, out, *([dac] if dac else []))
        return out

    def list_fields(self, dump: Path, out: Path, dac: Path | None = None) -> Path:
        self._platform.tool("Oracle", "fields", dump, out, *([dac] if dac else []))
        return out

    def list_frames(self, dump: Path, dac: Path | None = None) -> str:
        return self._platform.tool("Oracle", "stacks", dump, *([dac] if dac else []))
