"""What commands answer on running processes. Results vary from run to run, so only what every run has is recorded."""

import json
import resource
import subprocess
from pathlib import Path

import harness
from golden import Inputs
from harness.native import checkout_library
from product import Dumps, envelope, run

from .facts import Facts, json_facts
from .replies import reply_facts, trouble_facts

# What these hold is chance. The answers on files record the fields of their items.
VARYING = ("warnings[]", "hints[]", "result.growth_roots[]", "result.violations[].", "result.doubts[]")


def _lasting(facts: Facts) -> Facts:
    return {name: seen for name, seen in facts.items() if not name.partition(": ")[2].startswith(VARYING)}


def replies(_: Inputs) -> Facts:
    facts = {}
    with Dumps() as folder, harness.start("Leaks", "event", "leaky") as app:

        def ask(*arguments) -> subprocess.CompletedProcess:
            return run(*arguments, "--format", "json", cwd=folder)

        target = ["-p", app.pid]
        soak = ["soak", *target, "--warmup", 0, "--rounds", 1, "--no-live", "Leaks.*", "--action"]
        for name, arguments in {
            "collect": ["collect", *target, "-o", "new.hrsnap"],
            "watch": ["watch", *target, "--count", 2, "--interval", "10ms"],
            "soak": [*soak, f'test "$HEAPROOT_PID $HEAPROOT_ROUND" = "{app.pid} 1"'],
            "trace collect": ["trace", "collect", *target, "--duration", "100ms", "-o", "new.nettrace"],
            "trace counters": ["trace", "counters", *target, "--duration", "3s"],
        }.items():
            facts |= reply_facts(name, ask(*arguments), with_codes=False)

        # Other processes of this machine are listed too, and theirs may be null where ours are not.
        listing = json.loads(ask("ps").stdout)
        listing["result"]["processes"] = [row for row in listing["result"]["processes"] if row["pid"] == app.pid]
        facts |= json_facts("ps", listing)

        facts |= trouble_facts("no heap", ask("types", app.dump(folder / "small.core", "normal")))
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as native:
            facts |= trouble_facts("no .NET", ask("types", f"pid:{native.pid}"))
        facts |= _crash(folder)
    return _lasting(facts)


def _crash(folder: Path) -> Facts:
    """Only `crash`, which lies in a library of ours. Other positions depend on the symbols that this machine has."""
    dump, library = folder / "crash.core", checkout_library(folder / "libcheckout.so")
    on_crash = {"DOTNET_DbgEnableMiniDump": "1", "DOTNET_DbgMiniDumpType": "2", "DOTNET_DbgMiniDumpName": str(dump)}
    with harness.start("Crash", "read_inlined", library, env=harness.SMALL_ADDRESS_SPACE | on_crash) as app:
        resource.prlimit(app.pid, resource.RLIMIT_CORE, (0, 0))
        app.write_line("round")
        app.child.wait(timeout=300)
    facts = {}
    for command in ["info", "threads", "triage"]:
        facts |= json_facts(f"{command} of a crash", {"crash": envelope(command, dump)["result"]["crash"]})
    return facts
