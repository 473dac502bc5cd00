"""Zoo as a self-contained single-file app, which has the runtime and every assembly inside its executable."""

from pathlib import Path

from .fixture import Fixture
from .toolchain import REPO, RUNTIMES, environment, run


def publish_single_file(runtime: int = 10, platform: str = "linux-x64") -> Path:
    """Returns the executable. The SDK picks the patch, which is that of RUNTIMES for 6, 7 and 10 only."""
    return Path(run([REPO / "scripts/publish-single-file", runtime, platform]).strip())


def start_single_file(runtime: int = 10) -> Fixture:
    """Publishes and starts it.

    Dump it with "full", the only kind that .NET supports for such apps, and give ClrMD `dac=RUNTIMES[runtime].dac`.
    """
    env = environment(runtime)
    del env["DOTNET_ROOT"]
    return Fixture([publish_single_file(runtime)], env, RUNTIMES[runtime].folder / "createdump")
