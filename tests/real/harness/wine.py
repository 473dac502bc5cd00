"""Runs Windows programs under Wine: the fixtures, ClrMD, and heaproot.exe."""

import subprocess
from pathlib import Path
from typing import Self

from .fixture import Fixture
from .platforms import Platform, copy_app, runtime_of
from .toolchain import GC_SETTINGS, TOOLS, Runtime, run


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Wine(Platform):
    """A Wine of its own in `folder`, which ends with its `with` block, along with all that runs in it."""

    def __init__(self, folder: Path, platform: str = "win-x64"):
        super().__init__(folder, platform)
        self._programs = Path("/usr/lib/wine") if platform == "win-x64" else TOOLS / platform / "system/usr/lib/wine"
        self.env = {
            "HOME": str(folder),
            "TMPDIR": str(folder),  # Where Debian's Wine looks for its server.
            "USER": "user",
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # Otherwise it offers to download Gecko, starts a debugger on a crash, and adds to the desktop's menus.
            "WINEDLLOVERRIDES": "mshtml=;winedbg.exe=;winemenubuilder.exe=",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        }

    def __enter__(self) -> Self:
        (self.folder / "prefix").mkdir(parents=True, exist_ok=True)
        self._server = subprocess.Popen([self._programs / "wineserver64", "--foreground", "--persistent"], env=self.env)
        # Wine's services start with the first program, and would hold its pipes open.
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        without_mono = self.env | {"WINEDLLOVERRIDES": "mscoree=;" + self.env["WINEDLLOVERRIDES"]}
        try:
            subprocess.run(self.command("winecfg", "-v", "win10"), env=without_mono, check=True, timeout=600, **quiet)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        subprocess.run([self._programs / "wineserver64", "--kill"], env=self.env, check=False, timeout=60)
        self._server.wait(timeout=60)

    def for_platform(self, platform: str) -> "Wine":
        """The same running Wine, starting that platform's fixtures. Only that of win-x86 can run both."""
        other = Wine(self.folder, platform)
        other._programs = self._programs
        return other

    def command(self, program: Path | str, *args) -> list[str]:
        """For a 64-bit program. Paths among `args` become Windows paths."""
        words = [windows_path(word) if isinstance(word, Path) else str(word) for word in args]
        return [str(self._programs / "wine64"), str(program), *words]

    def environment(self, runtime: Runtime) -> dict[str, str]:
        return self.env | {"DOTNET_ROOT": windows_path(runtime.root)}

    def tool(self, name: str, *args) -> str:
        # A 32-bit thread may die when Wine 8 suspends it, which these two features do in the background.
        calm = {"DOTNET_TieredCompilation": "0", "DOTNET_gcConcurrent": "0"}
        env = self.environment(runtime_of(self.platform, 10)) | calm
        return run(self._fixture_command(name, args), env, timeout=120)

    def start(self, name: str, *args, runtime=10, gc: str = "workstation", env: dict | None = None) -> "WineFixture":
        """`runtime` is a major version, a whole one, or a Runtime."""
        host = runtime if isinstance(runtime, Runtime) else runtime_of(self.platform, runtime)
        return self.start_command(self._fixture_command(name, args), host, gc, env)

    def start_command(self, command: list, host: Runtime, gc="workstation", env: dict | None = None) -> "WineFixture":
        id_file = self.folder / "id"
        settings = {key: value.replace("libclrgc.so", "clrgc.dll") for key, value in GC_SETTINGS[gc].items()}
        settings |= {"FIXTURE_ID_FILE": windows_path(id_file)} | (env or {})
        app = WineFixture(command, self.environment(host) | settings, host.folder / "createdump.exe")
        app.wine, app.windows_pid = self, int(id_file.read_text())
        return app

    def _fixture_command(self, name: str, args: tuple) -> list[str]:
        return self.launch_command(copy_app(name, self.platform, self.folder / self.platform / name), *args)

    def launch_command(self, launcher: Path, *args) -> list[str]:
        """For a program of this platform."""
        command = self.command(launcher, *args)
        return command if self.platform == "win-x64" else [str(self._programs / "wine"), *command[1:]]


class WineFixture(Fixture):
    wine: Wine
    windows_pid: int

    def dump(self, path: Path | str, method: str = "quick") -> Path:
        """`method` is one of fixtures/Dumper's."""
        self.wine.tool("Dumper", method, self.windows_pid, Path(path))
        return Path(path)
