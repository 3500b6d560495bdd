"""Regular expressions that cost nothing until they are needed."""

import re
from typing import cast


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A run reaches few of the text rules.

    Call its methods: `re.search(it, text)` refuses it, and a match's `re` is not it.
    """
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = (pattern, flags)

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(*self._source), name)
        setattr(self, name, attribute)
        return attribute
