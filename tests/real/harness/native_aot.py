"""Fixtures compiled with NativeAOT."""

from functools import cache
from pathlib import Path

from .dumps import SMALL_ADDRESS_SPACE
from .fixture import Fixture
from .toolchain import GC_SETTINGS, RUNTIMES, run_script


@cache
def publish_native_aot(name: str, runtime: int = 10) -> Path:
    """Returns the program, which has its .dbg file beside it."""
    return Path(run_script("publish-native-aot", name, runtime).strip())


def start_native_aot(program: Path, *args, gc: str = "workstation", kind: type[Fixture] = Fixture) -> Fixture:
    """It declares nothing. Dump it with "full", "gcore" or "kernel"."""
    settings = {"DOTNET_gcServer": "0"} | GC_SETTINGS[gc] | SMALL_ADDRESS_SPACE
    return kind([program, *args], settings, RUNTIMES[10].folder / "createdump")
