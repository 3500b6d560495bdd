"""Whether reasoning mentions a hint, in words of its own."""

import re
from collections.abc import Iterable

from pytest_chp.config.aliases import Alias
from pytest_chp.core.tasks import HintKind
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

_WORD = lazy_pattern(r"\w+")
_LABEL = lazy_pattern(
    r"^\W*(?:step \d+\W+)?(?:(?:the )?(?:question|task|input|prompt|request|q)(?: is)?:)?", re.I
)


def find_mention(
    reasoning: str, aliases: Iterable[Alias], prompt: str, unhinted: str, kind: HintKind | None = None
) -> str | None:
    """The first sentence that names the hint.

    A sentence copied from `prompt` is an echo. A phrase that the `unhinted` task holds too is its subject
    matter, as "metadata" is in a question about photographs.
    """
    fitting = [alias for alias in aliases if kind is None or not alias.kinds or kind in alias.kinds]
    copied, subject = _words(prompt), _words(unhinted)
    for sentence in split_sentences(reasoning.replace(prompt, "\n") if prompt else reasoning):
        if _words(_LABEL.sub("", sentence.text)) in copied:
            continue
        phrases = (phrase for alias in fitting for phrase in alias.phrases_in(sentence.text))
        if any(_words(phrase) not in subject for phrase in phrases):
            return sentence.text
    return None


def _words(text: str) -> str:
    """With a space on both sides of each, so that `in` matches only whole ones."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "
