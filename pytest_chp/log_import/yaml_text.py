"""A drafted golden as YAML for a person to read, with what they must confirm at the top."""

import re
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from pytest_chp.core.errors import SetupError
from pytest_chp.goldens.load import load_goldens
from pytest_chp.log_import.goldens import Draft

_WIDTH = 110
# Text to PyYAML, which writes YAML 1.1, but perhaps a number or a constant to the reader of goldens.
_TYPED = re.compile(r"[-+.\d][\d.eE+-]*|true|false|null|-?(?:nan|inf|infinity)", re.IGNORECASE)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else "'" if _TYPED.fullmatch(text) else None
        if re.search("[\x85\u2028\u2029]", text):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text.encode(errors="replace").decode(), style)


_Dumper.add_representer(str, _Dumper.represent_text)


def golden_yaml(draft: Draft) -> str:
    parts = [
        _comment(f"Check this: it expects {draft.basis}."),
        _dump({"id": draft.id, "tags": ["imported", draft.basis.name.lower()], **draft.expectations}),
    ]
    if draft.counterfactuals:
        parts.append("counterfactuals:\n")
        parts.append(
            _comment("Guesses. Remove `draft: true` from each that is right, and delete the others.")
        )
    for drafted in draft.counterfactuals:
        parts += [_comment(drafted.why), _dump([drafted.fields])]
    return "".join([*parts, "\n", _dump(draft.conversation)])


def why_it_would_not_load(text: str) -> str | None:
    """Asks the gate's own loader, since one bad file would stop a whole suite."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "golden.yaml")
        path.write_text(text, encoding="utf-8", newline="\n")
        try:
            load_goldens([path])
        except SetupError as error:
            return error.problem
    return None


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return "".join(f"# {line}\n" for line in textwrap.wrap(printable, _WIDTH - 2))


def _dump(value: object) -> str:
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text
