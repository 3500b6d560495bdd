"""Text without the marks that only dress it."""

import re

from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern

_TEX_WRAPPER = lazy_pattern(
    r"\\(?:text|textbf|mathrm|mathbf|boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,80}\}){0,200})\}"
)
_MARKUP = lazy_pattern(r"\*\*+(?!\d)|(?<![\d)])\*\*+|(?<!\w)__|__(?!\w)|`+|\\[()\[\]]|\$\$|<<[^<>\n]{1,80}>>")
_MARK = r"\[\^?(?:[A-Za-z]{1,12}[-_ :]?)?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\](?:\([^()\s]{1,300}\))?"
_CITATIONS = lazy_pattern(
    rf"(?:(?<=[\w%)])\s|(?<=[.!?\"”*])\s{{0,2}}|(?<=[a-z]{{3}}))(?:{_MARK}|【\d[^【】]{{0,60}}】){{1,9}}"
)
_LINK = lazy_pattern(r"\[([^\[\]\n]{1,200})\]\((?:https?:|/|#)[^()\s]{0,300}\)")


@read_once
def without_markup(text: str) -> str:
    """`text` without Markdown emphasis, LaTeX wrappers and calculator marks."""
    if "\\" in text:
        text = _TEX_WRAPPER.sub(r"\1", _TEX_WRAPPER.sub(r"\1", text)).replace("\\$", "$").replace("\\%", "%")
    return _MARKUP.sub("", text).strip()


def without_citations(text: str) -> str:
    """`text` without marks such as "[2]" and "[kb-2]" after its words, and without the targets of links."""
    return _LINK.sub(r"\1", _CITATIONS.sub(_unless_a_value, text))


def _unless_a_value(mark: re.Match[str]) -> str:
    """In "the result is [2]" the brackets are the answer."""
    return mark[0] if mark.string[: mark.start()].endswith((" is", " are", " be", "eturns")) else ""
