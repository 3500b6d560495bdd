"""The form in which the rules read a sentence."""

from functools import lru_cache

from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern

# A statement is looked for this near to either end of a sentence, which bounds the work on a runaway one.
REACH = 400

WORD = lazy_pattern(r"[^\W_]+")
_DECORATION = lazy_pattern(
    r"""["“”{}✅❌✓✔✗\ufe0f]|(?<!\w)['*_]++|['*_](?!\w)(?<=\S.)|</?(?:final_)?answer>"""
)


@lru_cache(maxsize=64)
def plain_text(text: str) -> str:
    text = _DECORATION.sub("", without_markup(text).lower().replace("’", "'"))
    return " ".join(text.split()).rstrip(".!。,;| ").lstrip("| ")
