"""PowerShell, as a large real program that was not written for these tests."""

from .process import Process
from .toolchain import TOOLS, from_conda

# It ships with a runtime of its own, createdump and DAC included.
_FOLDER = TOOLS / "powershell/powershell"

CREATEDUMP = _FOLDER / "createdump"
ENVIRONMENT = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    # No background collection, which a dump could otherwise catch half done.
    "DOTNET_gcConcurrent": "0",
}

_SCRIPT = """
$commands = Get-Command
$table = 1..1000 | ForEach-Object { [pscustomobject]@{ Id = $_; Name = "item $_" } } | ConvertTo-Json
[GC]::Collect()
[Console]::WriteLine('ready')
[void][Console]::In.ReadLine()
"""


def command(*words) -> list:
    return [from_conda("powershell/powershell/pwsh"), "-NoLogo", "-NoProfile", "-NonInteractive", *words]


class PowerShell(Process):
    def _await_ready(self) -> None:
        line = self.read_line()
        if not line.endswith("ready"):
            raise self._failure(f"said {line!r} instead of 'ready'")


def start_powershell() -> PowerShell:
    """Starts PowerShell, has it do some work, and leaves it idle."""
    return PowerShell(command("-Command", _SCRIPT), ENVIRONMENT, CREATEDUMP)
