"""What the snapshots of all releases hold."""

import hashlib
import json

from golden import Inputs
from harness import REPO
from product import result

from .facts import RELEASES, Facts

# Nothing here depends on ids or on the order of rows, which may change.
CONTENTS = {
    "objects": "SELECT o.address, t.name, t.assembly, t.base_type, o.size, o.retained, o.live, o.length, o.entries,"
    " o.count FROM objects o JOIN types t ON t.id = o.type_id",
    "references": "SELECT a.address, b.address, r.field, r.kind, r.count"
    " FROM refs r JOIN objects a ON a.id = r.from_id JOIN objects b ON b.id = r.to_id",
    "roots": "SELECT o.address, r.kind, r.name, r.conservative FROM roots r JOIN objects o ON o.id = r.object_id",
}
INFO_FIELDS = ["sampled", "source_format", "os", "arch", "pid", "executable", "objects", "bytes", "types"]


def snapshot_contents(_: Inputs) -> Facts:
    facts = {}
    for path in [*(REPO / "fixtures/dumps").glob("shop-v*.hrsnap"), *RELEASES.glob("*/*.hrsnap")]:
        name, info = f"{path.parent.name}/{path.name}", result("info", path)
        facts |= {f"{name}: {field}": [json.dumps(info[field])] for field in INFO_FIELDS}
        facts[f"{name}: runtime"] = [info["runtime"]["version"]]
        for part, statement in CONTENTS.items():
            rows = sorted(map(json.dumps, result("query", path, statement, "--top", 0)["rows"]))
            digest = hashlib.sha256("\n".join(rows).encode()).hexdigest()[:16]
            facts[f"{name}: {part}"] = [f"{len(rows)} rows, digest {digest}"]
    return facts
