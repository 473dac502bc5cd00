"""The links of the manual lead somewhere, and the README leads to every page."""

import re
from pathlib import Path

import pytest

from harness import REPO

README = REPO / "README.md"
PAGES = sorted((REPO / "docs").glob("*.md"))


def without_code_blocks(text: str) -> str:
    return re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE)


def relative_links(text: str) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(text))
    return [target for target in re.findall(r"\]\(([^)\s]+)", prose) if not re.match(r"[a-z]+:", target)]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings: in lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.+)$", without_code_blocks(page.read_text()), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in relative_links(page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `.hrsnap` format\n"
        "[sound](#the-hrsnap-format) [`sound`](page.md) [remote](https://example.org) `[code](no.md)`\n"
        "```\n# Comment\n[code](no.md)\n```\n"
        "![no file](no.svg) [no\nheading](page.md#comment)\n"
    )
    assert broken_links(page) == ["no.svg", "page.md#comment"]


def test_every_page_is_in_the_table_of_the_readme():
    table = "\n".join(line for line in README.read_text().splitlines() if line.startswith("|"))
    assert {REPO / link.partition("#")[0] for link in relative_links(table)} == set(PAGES)
