"""The form in which promises are recorded, and the rule by which they are compared."""

from harness import REPO

RELEASES = REPO / "tests/promises"

Facts = dict[str, list[str]]

JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}
# Programs branch on the values of these fields.
CODE_FIELDS = {"code", "rule", "verdict", "outcome", "root_kind", "shape", "severity", "command"}


def broken_promises(recorded: Facts, current: Facts) -> list[str]:
    broken = []
    for name, promised in recorded.items():
        if name not in current:
            broken.append(f"{name} is gone")
        # A field that was only ever null there has no type to keep.
        elif promised != ["null"] and not set(current[name]) <= set(promised):
            broken.append(f"{name} was {promised} and is {current[name]}")
    return broken


def json_facts(prefix: str, document: dict, with_codes: bool = True) -> Facts:
    """The types under each path, such as `result.types[].name`, and a name for each code that occurs."""
    found: dict[str, set[str]] = {}
    pending = [(key, value) for key, value in document.items()]
    while pending:
        path, value = pending.pop()
        found.setdefault(path, set()).add(JSON_TYPES[type(value)])
        if isinstance(value, list):
            pending += [(f"{path}[]", item) for item in value]
        elif isinstance(value, dict) and not path.endswith(".payload"):  # Its fields are the traced program's.
            parent = path.replace(".children[].children[]", ".children[]")
            pending += [(f"{parent}.{key}", item) for key, item in value.items()]
        elif with_codes and isinstance(value, str) and _is_code(path):
            found[f"{path} = {value}"] = set()
    return {f"{prefix}: {path}": sorted(types) for path, types in found.items()}


def _is_code(path: str) -> bool:
    return path.rpartition(".")[2] in CODE_FIELDS and "hints[]" not in path
