"""The examples in the docs. A block after `<!-- file: PATH -->` is that file of a user's project."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_EXAMPLE = re.compile(r"<!-- file: (\S+) -->\n```\w*\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def page(path):
    return (ROOT / path).read_text(encoding="utf-8")


def write_examples(path, folder):
    examples = _EXAMPLE.findall(page(path))
    assert examples, f"{path} has no marked example"
    for name, text in examples:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
