"""The simple statements that a sentence makes about its subject."""

import re
from functools import lru_cache

from pytest_chp.claims.exact.prose.terms import Terms, terms_of
from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern

_ATTRIBUTION = lazy_pattern(
    r"^(?:(?:according to|per|under|based on) (?:the|our) (?:\w+ )?(?:policy|document"
    r"|source|text|evidence|passage),"
    r"|(?:the|our) (?:\w+ )?(?:policy|document|source|text|evidence|passage) (?:says|states)(?: that|:)?"
    r"|however,|also,|note that|yes,) +",
    re.I,
)
_BRACKETS = lazy_pattern(r" ?\(([^()]*)\)")
_VERB = r"(?:is|are|was|were|has|have|had|can|must|costs|weighs|takes|includes|requires)\b"
_SUBJECT = lazy_pattern(rf"([^,;:]{{2,80}}?)(?:, (?:an?|the|which|who|also) [^,]+,)? (?={_VERB})")
_SECOND_PREDICATE = lazy_pattern(rf",? and (?={_VERB}|[a-z]+ed (?:in|on) )")
_SECOND_CLAUSE = lazy_pattern(r"; |, (?:and|but|while) (?=the |[A-Z])")
_CONDITION = lazy_pattern(
    r"\b(?:if|unless|when|for|except|otherwise|provided|only|until|that|said|says)\b", re.I
)
_REMARK = lazy_pattern(r"\b(?:only|except|excluding|unless|if|per|each|plus|before|after|for|not)\b", re.I)
_PERIOD = (
    r"(?:(?:Q[1-4] |FY ?)?(?:19|20)\d\d|Q[1-4]"
    r"|(?:January|February|March|April|May|June|July|August|September|October|November|December)(?: \d{4})?)"
)
# Each puts two ways to say one thing into the same words.
_REWORDINGS = [
    (lazy_pattern(pattern), replacement)
    for pattern, replacement in (
        (rf"^In ({_PERIOD}),? ([^,;]+(?:,\d[^,;]*?)*?)\.?$", r"\2 in \1."),
        (rf"^({_PERIOD}) ([a-z]+(?<!ed) (?:was|were) [^,;]+?)\.?$", r"\2 in \1."),
        (
            r"^There is an? (\S*\d\S*) ((?:[a-z]+ )?"
            r"(?:fee|charge|limit|discount|deposit|deductible|penalty|surcharge))\.?$",
            r"The \2 is \1.",
        ),
        (r"\b(?:has been(?= (?:approved|denied|rejected|declined|accepted|cancell?ed)\b))", "was"),
        (r"^(\d[\d,]* [a-z]+) were ([a-z]+ed) (?:in|by) the ([a-z]+)\.?$", r"The \3 \2 \1."),
        (r"\bpermitted\b", "allowed"),
        (r"\breceive(s?)\b", r"get\1"),
        (r"\b(?:rose|grew|increased) by\b|\b(?:rose|grew)(?= \W?\d)", "increased"),
        (r"\b(?:fell|dropped|decreased) by\b|\b(?:fell|dropped)(?= \W?\d)", "decreased"),
        (r"(?<!\w)costs(?= [$€£])", "is"),
    )
]


def normalised(sentence: str) -> str:
    """Without its attribution, and in the one wording that claims and evidence are both brought to."""
    sentence = _ATTRIBUTION.sub("", sentence.strip())
    for pattern, replacement in _REWORDINGS:
        sentence = pattern.sub(replacement, sentence)
    return sentence


@lru_cache(maxsize=4096)
def statements_of(sentence: str) -> tuple[Terms, ...]:
    """The sentence, then what is left without its asides, then each later clause with its subject."""
    sentence = normalised(sentence)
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
