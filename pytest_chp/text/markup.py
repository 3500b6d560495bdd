"""Text without the marks that only dress it."""

from pytest_chp.text.patterns import lazy_pattern

_TEX_WRAPPER = lazy_pattern(
    r"\\(?:text|textbf|mathrm|mathbf|boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,80}\}){0,200})\}"
)
_MARKUP = lazy_pattern(r"\*\*+(?!\d)|(?<![\d)])\*\*+|(?<!\w)__|__(?!\w)|`+|\\[()\[\]]|\$\$|<<[^<>\n]{1,80}>>")


def without_markup(text: str) -> str:
    """`text` without Markdown emphasis, LaTeX wrappers and calculator marks."""
    if "\\" in text:
        text = _TEX_WRAPPER.sub(r"\1", _TEX_WRAPPER.sub(r"\1", text)).replace("\\$", "$").replace("\\%", "%")
    return _MARKUP.sub("", text).strip()
