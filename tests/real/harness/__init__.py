"""Starts real .NET programs and dumps them.

with harness.start("Leaks", "event", "leaky", runtime=8) as app:
    before = app.dump(folder / "before.core")
    app.round()
    after = app.dump(folder / "after.core")
"""

from . import oracle
from .dumps import SMALL_ADDRESS_SPACE, kernel_dumps_available
from .fixture import Fixture, leak_shapes, start
from .native_aot import publish_native_aot, start_native_aot
from .other_linux import OtherLinux
from .powershell import start_powershell
from .single_file import publish_single_file, start_single_file
from .toolchain import (
    MAJORS,
    OTHER_PATCHES,
    REPO,
    RUNTIMES,
    HarnessError,
    dotnet_tool,
    environment,
    gc_modes,
    run_script,
    sdk,
    sdk_environment,
)
from .webshop import start_webshop
from .wine import Wine

__all__ = [
    "MAJORS",
    "OTHER_PATCHES",
    "REPO",
    "RUNTIMES",
    "SMALL_ADDRESS_SPACE",
    "Fixture",
    "HarnessError",
    "OtherLinux",
    "Wine",
    "dotnet_tool",
    "environment",
    "gc_modes",
    "kernel_dumps_available",
    "leak_shapes",
    "oracle",
    "publish_native_aot",
    "publish_single_file",
    "run_script",
    "sdk",
    "sdk_environment",
    "start",
    "start_native_aot",
    "start_powershell",
    "start_single_file",
    "start_webshop",
]
