"""What a chat, a web page or a word processor leaves in a pasted file, which a parser's error hides."""

import re

_REMEDIES = {
    r"^\s*```": "Remove the Markdown code fence (```) from the start and the end of the file.",
    "[\u00a0\u202f]": "The line holds a no-break space, as text from a web page does: retype its spaces.",
    "[:,{\\[]\\s*[\u201c\u201d]": 'The line holds curly quotes: use straight ones (") round a key or a text.',
}


def pasting_remedy(line: str) -> str | None:
    return next((remedy for sign, remedy in _REMEDIES.items() if re.search(sign, line)), None)


def line_at(text: str, index: int) -> str:
    """The line with this 0-based index, or the last."""
    return text.split("\n", index + 1)[: index + 1][-1]
