"""When two rules say the same. A wrong merge loses a rule, so any word that may matter keeps them apart."""

import re

from pytest_chp.text.words import stem, word_set

_TOKEN = re.compile(r"`[^`]+`|\w+(?:[.,/-]\w+)*|[^\w\s.,;:!?'\"“”]|!=")
_NEGATION = re.compile(r"\b(?:do not|don['’]t|must not|never)\b", re.IGNORECASE)
_PADDING = word_set("a an the please always you your must be sure make to that do kindly remember")
_SYNONYMS = {"verify": "check", "every": "each", "invoke": "call", "reply": "answer", "respond": "answer"}


def gist(content: str) -> tuple[str, ...]:
    """Equal for near duplicates: the words in order, without case, punctuation, padding or endings."""
    tokens = _TOKEN.findall(_NEGATION.sub("not", content))
    return tuple(_key(token) for token in tokens if token.lower() not in _PADDING) or (content,)


def _key(token: str) -> str:
    if not token.isalpha():
        return token.strip("`")
    word = token.lower()
    return stem(_SYNONYMS.get(word, word))
