"""Asks ClrMD, through fixtures/Oracle. Each question gets a process of its own, as ClrMD can crash on a dump."""

from pathlib import Path

from .toolchain import RUNTIMES, environment, fixture_dll, run


def command(*args) -> list[str]:
    """The command line, to be run in environment()."""
    return [str(word) for word in (RUNTIMES[10].dotnet, fixture_dll("Oracle"), *args)]


def list_objects(dump: Path, out: Path, dac: Path | None = None) -> Path:
    """Writes `address TAB size TAB type TAB references` for each object, in address order."""
    _ask("list", dump, out, dac=dac)
    return out


def list_fields(dump: Path, out: Path, dac: Path | None = None) -> Path:
    """Writes `address TAB field TAB target` for each non-null reference field of a non-array object."""
    _ask("fields", dump, out, dac=dac)
    return out


def count_types(dump: Path, dac: Path | None = None) -> dict[str, tuple[int, int]]:
    """Count and bytes by type name, garbage included. Types that share a name are added up."""
    totals = {}
    for line in _ask("count", dump, dac=dac).splitlines():
        count, size, name = line.split("\t")
        earlier_count, earlier_size = totals.get(name, (0, 0))
        totals[name] = (earlier_count + int(count), earlier_size + int(size))
    return totals


def list_frames(dump: Path, dac: Path | None = None) -> str:
    """`thread TAB address TAB method` for each frame, from the innermost."""
    return _ask("stacks", dump, dac=dac)


def _ask(*args, dac: Path | None) -> str:
    return run(command(*args, *([dac] if dac else [])), environment())
