"""What commands answer on files: exit statuses, JSON fields with their types and codes, and other formats' fields."""

import csv
import json
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from golden import Inputs
from product import Dumps, run

from .facts import Facts, json_facts

# A record refers to these by name, so a command stays as it is once it has been released.
PAIR = "before.hrsnap after-sample.hrsnap"
TRACE = "traced.nettrace"
ANSWERS = {
    "info": "info shop-before.core.zst",
    "info of a snapshot": "info after-sample.hrsnap",
    "info without a heap": "info half.core",
    "types": "types zoo.dmp --top 5",
    "types with garbage": "types zoo.dmp --all",
    "dominators": "dominators zoo.dmp",
    "paths by type": "paths zoo.dmp --type * --top 1000",
    "paths by address": "paths zoo.dmp --address 0x7f8dddc89c58",
    "object": "object zoo.dmp 0x7f8dddc410e0 --show-values",
    "object of a string": "object zoo.dmp 0x3920008 --show-values",
    "diff": f"diff {PAIR}",
    "diff of a series": "diff leaks-0.hrsnap leaks-1.hrsnap leaks-2.hrsnap leaks-3.hrsnap",
    "diff with a trace": f"diff traced-before.hrsnap traced-after.hrsnap --trace {TRACE}",
    "check that passes": "check before.hrsnap before.hrsnap",
    "check that fails": f"check {PAIR} --budget limits.toml",
    "check with allowances": f"check {PAIR} --budget allowances.toml",
    "check with an obstacle": "check cut.core before.hrsnap",
    "check with a doubt": "check before.gcdump --no-live Absent",
    "triage": "triage after.core --show-values",
    "triage of a minidump": "triage zoo.dmp",
    "triage with a trace": f"triage traced-after.hrsnap --trace {TRACE}",
    "threads": "threads before.core",
    "query": "query before.hrsnap 'SELECT id, address FROM objects' --top 1",
    "convert": "convert before.core -o new.hrsnap --sample 100",
    "layout show": "layout show before.core",
    "trace gc": f"trace gc {TRACE}",
    "trace alloc": f"trace alloc {TRACE}",
    "trace stacks": f"trace stacks {TRACE}",
    "trace jit": f"trace jit {TRACE}",
    "trace events": f"trace events {TRACE} --provider Traced",
}
# Of these only the status and the codes are recorded.
TROUBLES = {
    "unknown flag": "types before.hrsnap --no-such-flag",
    "bad budget": f"check {PAIR} --budget misspelt.toml",
    "no object": "object before.hrsnap 0x10",
    "no file": "types absent.core",
    "no process": "types pid:2147483646",
    "no dump": "types limits.toml",
    "damaged snapshot": "types damaged.hrsnap",
    "newer snapshot": "types newer.hrsnap",
    "output is a folder": "types before.hrsnap -o .",
    "heap cut off": "types half.core",
    "other runtime": "types before.core --layout old-layout.json",
    "endless query": "query before.hrsnap 'SELECT SUM(a.size * b.size) FROM objects a, objects b' --timeout 10ms",
    "roots cut off": "types salvaged.core",
    "objects cut off": "types cut.dmp",
    "trace cut off": "trace alloc cut.nettrace",
    "wrong layout": "types before.core --layout wrong-layout.json",
    "wrong order": "diff after-sample.hrsnap before.hrsnap",
    "two programs": "diff before.hrsnap zoo.hrsnap",
    "no such type": "types before.hrsnap --type Absent",
    "interior address": "object zoo.dmp 0x7f8dddc0dcf1",
    "sample": "query after-sample.hrsnap 'SELECT 1'",
    "gcdump": "types before.gcdump",
}
FORMAT_NAMES = ["text", "txt", "json", "markdown", "md", "csv", "html", "htm", "junit", "xml", "sarif"]


def run_in(folder: Path, inputs: Inputs, command: str) -> subprocess.CompletedProcess:
    return run(*(inputs.find(word) or word for word in shlex.split(command)), cwd=folder, env={})


def reply_facts(name: str, done: subprocess.CompletedProcess, with_codes: bool = True) -> Facts:
    return {f"{name}: exit status": [str(done.returncode)]} | json_facts(name, json.loads(done.stdout), with_codes)


def trouble_facts(name: str, done: subprocess.CompletedProcess) -> Facts:
    return {key: seen for key, seen in reply_facts(name, done).items() if not key.startswith(f"{name}: result")}


def replies(inputs: Inputs) -> Facts:
    facts = {}
    with Dumps() as folder:
        snapshot = inputs.find("shop-v2.hrsnap").read_bytes()
        (folder / "damaged.hrsnap").write_bytes(snapshot[:-1] + bytes([snapshot[-1] ^ 1]))
        (folder / "newer.hrsnap").write_bytes(snapshot[:8] + b"\xff\xff\0\0" + snapshot[12:])
        for commands, describe in [(ANSWERS, reply_facts), (TROUBLES, trouble_facts)]:
            for name, command in commands.items():
                facts |= describe(name, run_in(folder, inputs, f"{command} --format json"))
    return facts


def formats(inputs: Inputs) -> Facts:
    facts = {}
    with Dumps() as folder:

        def output(name: str, format_name: str) -> str:
            return run_in(folder, inputs, f"{ANSWERS[name]} --format {format_name}").stdout

        for name in FORMAT_NAMES:
            done = run_in(folder, inputs, f"check shop-v2.hrsnap --no-live Quote --format {name}")
            facts[f"--format {name}: exit status"] = [str(done.returncode)]
        for name in ANSWERS:
            for index, column in enumerate(next(csv.reader(output(name, "csv").splitlines()), [])):
                facts[f"{name} as CSV: {column}"] = [f"position {index}"]
        for name in ["query", "trace events"]:
            facts |= json_facts(f"{name} as JSON lines", json.loads(output(name, "jsonl").partition("\n")[0]))
        for name in ["check that fails", "check with an obstacle"]:
            facts |= json_facts(f"{name} as SARIF", json.loads(output(name, "sarif")))
            for element in ElementTree.fromstring(output(name, "junit")).iter():
                facts |= {f"{name} as JUnit: {element.tag} {key}": [] for key in ["element", *element.attrib]}
    return facts
