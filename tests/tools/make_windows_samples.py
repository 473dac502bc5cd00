"""Remakes fixtures/dumps/zoo-win-*: a dump of fixtures/Zoo that Wine's dbghelp wrote, and what ClrMD found in it.

Code is left out of the dump to keep it small. A dump records its process's environment and paths, so that runs from
a neutral folder, and nothing is written unless the dump is free of this machine's names.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import harness
from harness.minidump import Minidump
from harness.platforms import runtime_of
from harness.toolchain import TOOLS, Runtime

NEUTRAL = Path("/tmp/zoo")
# It has no contract descriptor to check a table against.
PLATFORM, MAJOR = "win-x64", 8


def without_code(dump: Minidump) -> None:
    for module in dump.modules():
        image, needed = range(module.start, module.start + module.size), dump.needed_parts(module)
        for page in range(image.start, image.stop, 4096):
            if not any(page in part for part in needed):
                dump.pages.pop(page, None)


def without_names(content: bytes) -> bytes:
    """Wine tells every process the host's name and its own folder, which are masked. No other name may occur."""
    host = os.uname().nodename
    for encoding in ("utf-8", "utf-16le"):
        for name in (f"={host.upper()}", f"\\\\{host.upper()}", str(TOOLS), str(TOOLS).replace("/", "\\")):
            content = content.replace(name.encode(encoding), (name[0] + "x" * (len(name) - 1)).encode(encoding))
        folders = [str(Path.home()) + "/", str(harness.REPO)]
        # A name of two or three letters occurs in any binary by chance.
        for name in [*folders, *(folder.replace("/", "\\") for folder in folders), *([host] if len(host) > 5 else [])]:
            if name.lower().encode(encoding) in content.lower():
                raise SystemExit(f"the dump holds {name}, so it was not kept")
    return content


def compress(content: bytes, name: str) -> None:
    packed = subprocess.run(["zstd", "-19", "--long=27"], input=content, capture_output=True, check=True).stdout
    (harness.REPO / "fixtures/dumps" / name).write_bytes(packed)


def make(platform: str, major: int) -> None:
    folder = NEUTRAL / platform
    installed = runtime_of(platform, major)
    with harness.Wine(folder, platform) as wine:
        runtime = Runtime(installed.version, shutil.copytree(installed.root, folder / "dotnet"))
        with wine.start("Zoo", runtime=runtime) as app:
            dump = app.dump(folder / "zoo.dmp", "full")
        expected = {
            "planted": app.declared["planted"],
            "objects": wine.oracle.list_objects(dump, folder / "objects").read_text(),
            "fields": wine.oracle.list_fields(dump, folder / "fields").read_text(),
        }
    trimmed = Minidump(dump.read_bytes())
    without_code(trimmed)
    compress(without_names(trimmed.save(dump).read_bytes()), f"zoo-{platform}.dmp.zst")
    compress(json.dumps(expected).encode(), f"zoo-{platform}.json.zst")


if __name__ == "__main__":
    NEUTRAL.mkdir()
    try:
        make(PLATFORM, MAJOR)
    finally:
        shutil.rmtree(NEUTRAL)
