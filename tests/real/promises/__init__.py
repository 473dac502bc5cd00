"""What a release promises: programs written against it keep working, and the files that it wrote keep opening.

A release's folder in tests/promises holds files that it wrote, and record.json. The record has a section for each of
SECTIONS, which maps a name, such as a JSON field, to what a program may meet there, such as the field's types.
A later build may add names. It breaks the promise if a name is gone, or if a program could meet something new under it.
tests/tools/record_promises.py adds a release.
"""

from collections.abc import Callable

from . import interfaces, live, replies, stored
from .facts import RELEASES, Facts, broken_promises

SECTIONS: dict[str, Callable[..., Facts]] = {
    "flags": interfaces.flags,
    "sql": interfaces.sql_schema,
    "mcp": interfaces.mcp_tools,
    "csharp": interfaces.csharp_calls,
    "replies": replies.replies,
    "formats": replies.formats,
    "live": live.replies,
    "snapshots": stored.snapshot_contents,
}

__all__ = ["RELEASES", "SECTIONS", "broken_promises"]
