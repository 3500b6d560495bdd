"""The simple statements that a sentence makes about its subject."""

import re
from functools import lru_cache

from pytest_chp.claims.exact.prose.terms import Terms, terms_of
from pytest_chp.core.text.dates import find_dates

_ATTRIBUTION = re.compile(
    r"^(?:(?:according to|per|under|based on) (?:the|our) (?:\w+ )?(?:policy|document"
    r"|source|text|evidence|passage),"
    r"|(?:the|our) (?:\w+ )?(?:policy|document|source|text|evidence|passage) (?:says|states)(?: that|:)?"
    r"|however,|also,|note that|yes,) +",
    re.I,
)
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
_VERB = r"(?:is|are|was|were|has|have|had|can|must|costs|weighs|takes|includes|requires)\b"
_SUBJECT = re.compile(rf"([^,;:]{{2,80}}?)(?:, (?:an?|the|which|who|also) [^,]+,)? (?={_VERB})")
_SECOND_PREDICATE = re.compile(rf",? and (?={_VERB}|[a-z]+ed (?:in|on) )")
_SECOND_CLAUSE = re.compile(r"; |, (?:and|but|while) (?=the |[A-Z])")
_CONDITION = re.compile(
    r"\b(?:if|unless|when|for|except|otherwise|provided|only|until|that|said|says)\b", re.I
)
_REMARK = re.compile(r"\b(?:only|except|excluding|unless|if|per|each|plus|before|after|for|not)\b", re.I)


def unattributed(sentence: str) -> str:
    return _ATTRIBUTION.sub("", sentence.strip())


@lru_cache(maxsize=4096)
def statements_of(sentence: str) -> tuple[Terms, ...]:
    """The sentence, then what is left without its asides, then each later clause with its subject."""
    sentence = unattributed(sentence)
    bare = _BRACKETS.sub(lambda aside: aside[0] if _REMARK.search(aside[1]) else "", sentence)
    texts = [sentence, bare]
    if not _CONDITION.search(bare):
        texts += _SECOND_CLAUSE.split(bare)[1:]
    if subject := _SUBJECT.match(bare):
        first, *others = _SECOND_PREDICATE.split(bare[subject.end() :])
        texts.append(f"{subject[1]} {bare[subject.end() :]}")
        if not _CONDITION.search(first) and not re.search(r"\b(?:who|which|not)\b", first):
            texts += [f"{subject[1]} {other}" for other in others]
        aside = _BRACKETS.search(sentence)
        if aside and aside[1].startswith("born ") and len(dates := find_dates(aside[1])) == 1:
            texts.append(f"{sentence[: aside.start()]} was born on {aside[1][dates[0].start : dates[0].end]}")
    return tuple(terms_of(text) for text in dict.fromkeys(texts))
