"""Where scripts/install-dotnet and scripts/build-fixtures put things, and the environments to run them in."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[3]
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("HEAPROOT_TOOLS") or _CACHE / "heaproot/tools")
SDK = TOOLS / "dotnet-sdk/dotnet"
LEFT_OUT = "needs "


class HarnessError(RuntimeError):
    """A fixture or a tool failed, so nothing has been learnt about heaproot."""


def required(path: Path, what: str) -> Path:
    """Without it the test is left out, except in CI."""
    if path.exists():
        return path
    if os.environ.get("CI"):
        raise HarnessError(f"CI {LEFT_OUT}{what}, and {path} is missing")
    pytest.skip(LEFT_OUT + what, allow_module_level=True)


def from_conda(path: str) -> Path:
    return required(TOOLS / path, "micromamba on the PATH, for a program from conda-forge")


def sdk() -> Path:
    return required(SDK, "the .NET 10 SDK on the PATH")


@dataclass(frozen=True)
class Runtime:
    version: str
    installed_at: Path

    @property
    def root(self) -> Path:
        sdk()
        return self.installed_at

    @property
    def dotnet(self) -> Path:
        return self.root / "dotnet"

    @property
    def folder(self) -> Path:
        """Holds libcoreclr.so, the DAC, createdump and the framework's assemblies."""
        return self.root / "shared/Microsoft.NETCore.App" / self.version

    @property
    def dac(self) -> Path:
        return self.folder / "libmscordaccore.so"


MAJORS = [6, 7, 8, 9, 10, 11]
RUNTIMES = {
    6: Runtime("6.0.36", TOOLS / "runtime-6.0.36/lib/dotnet"),
    7: Runtime("7.0.20", TOOLS / "runtime-7.0.20/lib/dotnet"),
    8: Runtime("8.0.31", TOOLS / "runtime-8.0.31/lib/dotnet"),
    9: Runtime("9.0.4", TOOLS / "runtime-9.0.4/lib/dotnet"),
    10: Runtime("10.0.12", TOOLS / "runtime-10.0.12/lib/dotnet"),
    11: Runtime("11.0.0", TOOLS / "runtime-11.0.0/lib/dotnet"),
}

# By version rather than by major: other patches.
OTHER_PATCHES = ["8.0.0", "8.0.34", "9.0.23", "10.0.0", "10.0.15"]
RUNTIMES |= {v: Runtime(v, TOOLS / f"runtime-{v}/lib/dotnet") for v in OTHER_PATCHES}

GC_SETTINGS = {
    "workstation": {},
    "server": {"DOTNET_gcServer": "1"},
    "segments": {"DOTNET_GCName": "libclrgc.so"},
    "server-segments": {"DOTNET_gcServer": "1", "DOTNET_GCName": "libclrgc.so"},
}


def gc_modes(major: int) -> list[str]:
    """The GC modes of a runtime. .NET 6 has no regions, so its two modes already use segments."""
    return ["workstation", "server"] if major == 6 else list(GC_SETTINGS)


def environment(major: int = 10, gc: str = "workstation") -> dict[str, str]:
    """A whole environment: nothing is inherited, since a dump would record it."""
    sdk()
    if gc not in gc_modes(major):
        raise ValueError(f".NET {major} has no GC mode {gc!r}")
    return {
        "DOTNET_ROOT": str(RUNTIMES[major].root),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        **GC_SETTINGS[gc],
    }


def sdk_environment() -> dict[str, str]:
    """For `dotnet test` and the like."""
    quiet = {"DOTNET_NOLOGO": "1", "MSBUILDDISABLENODEREUSE": "1", "AVALONIA_TELEMETRY_OPTOUT": "1"}
    return os.environ | environment() | quiet | {"DOTNET_ROOT": str(sdk().parent)}


def fixture_dll(name: str) -> Path:
    sdk()
    path = REPO / "build/fixtures/bin" / name / f"{name}.dll"
    if not path.exists():
        raise HarnessError(f"{path} is missing; run scripts/install-dotnet and scripts/build-fixtures")
    return path


def dotnet_tool(name: str) -> Path:
    """dotnet-dump or dotnet-gcdump, to be run in environment()."""
    return TOOLS / "dotnet-tools" / name


def run(command: list, env: dict[str, str] | None = None, timeout: float = 600) -> str:
    """Runs a tool to its end and returns its stdout. A failure raises, with all that the tool printed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=timeout
    )
    if done.returncode != 0:
        raise HarnessError(f"{' '.join(words)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def run_script(name: str, *args) -> str:
    """Runs one of scripts/, which may have much to install or build."""
    sdk()
    return run([REPO / "scripts" / name, *args], timeout=3600)
