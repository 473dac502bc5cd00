"""The applications of fixtures/Corpus, each with its planted leaks and the answers that a developer should get.

with corpus.start("Storefront", "memory-cache") as app:
    app.set_load(4)
    app.work()
"""

import http.client
import json
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from product import run

from . import powershell
from .fixture import Fixture
from .toolchain import REPO, RUNTIMES, HarnessError, environment, fixture_dll, sdk

SOUND = "none"
# Enough to fill the bounded caches and pools, but not the fixed telemetry buffer.
WARM_UP_ROUNDS = 5

_SOURCES = REPO / "fixtures/Corpus"
_ASSEMBLIES = {
    "Storefront": "Larkspur.Storefront",
    "Chat": "Parley.Chat",
    "Fleet": "Waypost.Fleet",
    "Billing": "Tallyworks.Billing",
    "Notes": "Inkwell.Notes",
    "Review": "Lintel.Review",
}
APPS = [*_ASSEMBLIES, "Script"]
# fixtures/Gallery is driven in the same way. Its faults are outside the managed heap.
GALLERY = "Gallery"


@dataclass(frozen=True)
class Expectation:
    """One entry of an expected.json; fixtures/Corpus/README.md says how they are chosen."""

    holder: list[str]
    advice: list[str]
    no_advice_ok: bool
    bystanders: list[str]
    fix: str
    why: str = ""
    site: str = ""


def leaks(app: str) -> dict[str, Expectation]:
    entries = json.loads((_SOURCES / app / "expected.json").read_text())
    return {name: Expectation(**entry) for name, entry in entries.items()}


def source_of(recorded: str) -> Path:
    """The file of the corpus that a PDB names."""
    return _SOURCES / recorded.removeprefix("/src/").removeprefix("Corpus/")


def is_own_field(field: str | None) -> bool:
    return bool(field) and field.partition(".")[0] in {name.partition(".")[0] for name in _ASSEMBLIES.values()}


class Application(Fixture):
    """Driven through its loopback control port: see fixtures/Corpus/Driver/Driver.cs."""

    def work(self, rounds: int = 1) -> None:
        """Does rounds of work, and forces no collection."""
        for _ in range(rounds):
            self._get("round")

    def round(self, count: int = 1) -> int:
        self.work(count)
        self.heap_bytes = int(self._get("heap"))
        return self.heap_bytes

    def set_load(self, users: int, pause_ms: int = 20) -> None:
        """That many users keep making sound requests, each pausing between two. With 0, waits until they have left."""
        self._get(f"load/{users}/{pause_ms}")

    def action(self, rounds: int = 1) -> str:
        """A shell command that does rounds of work, for `heaproot soak --action`."""
        url = f"http://127.0.0.1:{self.declared['port']}/round"
        return "curl --silent --fail --fail-early --noproxy '*'" + f" {url}" * rounds

    def _get(self, path: str) -> bytes:
        with closing(http.client.HTTPConnection("127.0.0.1", self.declared["port"], timeout=300)) as connection:
            try:
                connection.request("GET", f"/{path}")
                response = connection.getresponse()
            except OSError as error:
                raise self._failure(f"did not answer /{path}: {error}") from error
            if response.status != 200:
                raise self._failure(f"answered /{path} with status {response.status}")
            return response.read()


def start(
    app: str, leak: str = SOUND, gc: str = "workstation", copy_to: Path | None = None, env: dict[str, str] | None = None
) -> Application:
    """Starts an application with that leak, and waits until it is ready. PowerShell keeps its GC mode and its place."""
    if app == "Script":
        script = _SOURCES / "Script/Watch-Inventory.ps1"
        return Application(powershell.command("-File", script, leak), powershell.ENVIRONMENT, powershell.CREATEDUMP)
    sdk()
    dll = fixture_dll(app) if app == GALLERY else REPO / "build/corpus/bin" / app / f"{_ASSEMBLIES[app]}.dll"
    if not dll.exists():
        raise HarnessError(f"{dll} is missing; run scripts/install-dotnet and scripts/build-corpus")
    if copy_to:
        dll = shutil.copytree(dll.parent, copy_to) / dll.name
    host = RUNTIMES[10]
    return Application([host.dotnet, dll, leak], environment(10, gc) | (env or {}), host.folder / "createdump")


def start_compiler(projects: int) -> Fixture:
    """Roslyn holding that many compilations of the fixtures' sources. A round adds one."""
    host = RUNTIMES[10]
    command = [host.dotnet, REPO / "build/corpus/bin/Compiler/Lintel.Compiler.dll", REPO / "fixtures", projects]
    return Fixture(command, environment(10), host.folder / "createdump")


def soak(app: str, folder: Path, pace: int = 1, users: int = 0, pause_ms: int = 20, gc: str = "workstation") -> dict:
    """The envelope of a default `heaproot soak` of the sound application, which keeps its snapshots unless it passes.

    There are `pace` rounds of work between two snapshots, and `users` in the background throughout.
    """
    with start(app, SOUND, gc) as running:
        running.set_load(users, pause_ms)
        done = run("soak", "-p", running.pid, "--action", running.action(pace), "--snapshots", folder, "--format=json")
    answer = json.loads(done.stdout)
    assert answer["ok"], done.stdout + done.stderr
    return answer
