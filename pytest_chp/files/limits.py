"""How much a file that users write may ask of us."""

from pathlib import Path

from pytest_chp.core.errors import SetupError

MAX_FILE_BYTES = 256 * 2**20

MAX_GOLDENS = 200_000
"""In all the files of one run."""

MAX_DEPTH = 64
"""Lists and mappings inside one another."""

MAX_ALIASED_VALUES = 1_000_000
"""Values that the aliases of one YAML file may stand for."""

CHARACTERS_PER_VALUE = 200
"""An aliased text counts as one more value for each this many characters."""

MAX_TITLE_LINES = 20
"""Lines above the header of a CSV file."""


def too_deep(path: Path | None, line: int | None) -> SetupError:
    return SetupError(f"values are nested more than {MAX_DEPTH} deep", "Flatten the data.", path, line)
