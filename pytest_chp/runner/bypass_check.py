"""Telling from a program's source which variable it should take its model's URL from."""

import re
from contextlib import suppress

from pytest_chp.config.settings import CommandSpec
from pytest_chp.models.sdks import SDKS

_MOST_CHARACTERS = 10**6


def variables_to_heed(program: CommandSpec) -> list[str]:
    """Those of the clients that occur in the files which its command names."""
    source = "\n".join(_text_named_by(word, program) for word in program.arguments)
    return [sdk.url_variables[0] for sdk in SDKS.values() if re.search(sdk.signs, source)]


def _text_named_by(word: str, program: CommandSpec) -> str:
    """A word may name a file, or a module as in `uvicorn desk.app:api`."""
    for name in (word, word.partition(":")[0].replace(".", "/") + ".py"):
        path = program.folder / name
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open(encoding="utf-8") as file:
                    return file.read(_MOST_CHARACTERS)
    return ""
