"""The examples in the docs. A block after `<!-- file: PATH -->` is that file of a user's project.

Wherever a page is named, `docs/page.md#anchor` means that section of it, subsections included.
"""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
_EXAMPLE = re.compile(r"<!-- file: (\S+) -->\n```\w*\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Heading(NamedTuple):
    anchor: str
    level: int
    line: int


def headings(text):
    tokens = MarkdownIt().parse(text)
    return [
        Heading(_anchor(tokens[index + 1].content), int(token.tag[1]), token.map[0])
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


def _anchor(title):
    """As GitHub spells it."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def page(path):
    file, _, anchor = str(path).partition("#")
    text = (ROOT / file).read_text(encoding="utf-8")
    return _section(text, anchor) if anchor else text


def _section(text, anchor):
    found = headings(text)
    start = {heading.anchor: heading for heading in found}[anchor]
    end = next((each.line for each in found if each.line > start.line and each.level <= start.level), None)
    return "\n".join(text.split("\n")[start.line : end])


def examples(path):
    """Each file's name and text."""
    return _EXAMPLE.findall(page(path))


def write_examples(path, folder):
    found = examples(path)
    assert found, f"{path} has no marked example"
    assert len(dict(found)) == len(found), f"{path} has two examples of one name: select a section"
    for name, text in found:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
