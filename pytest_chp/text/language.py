"""Tell whether English rules may be applied to a text."""

from collections.abc import Container
from functools import lru_cache

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, stem, word_set, words_of

_ENGLISH = word_set(
    "the is are were has have had of and to that this it its for with not be been by than does from we they"
    " he she you your our at or but which would should can there"
)
_OTHER = word_set(
    "el la los las es en una del que por para pero tiene hay se le les est sont et des du une pas dans donc"
    " oui der die das ist sind nicht und ein eine kein keine den dem wird wurde hat von mit zu nein ich wir"
    " sie auf im um uma foi os il di che sono della het een niet zijn dus van de och inte er og ikke jest nie"
    " yang tidak adalah bir"
)
_ALSO_ENGLISH = word_set("die hat den van hay um er os de en et est se la im di del des para")
"""Or common in English text, as in "et al." or "de facto". One of them alone proves nothing."""
_ONLY_ENGLISH = word_set(
    "the this that these those with been were has and not it its you your our they their she his would should"
    " must there which from because does did who what when where how why yes please thanks sorry"
    " unfortunately"
)
_FUNCTION_WORDS = FILLERS | _ENGLISH | _ONLY_ENGLISH | word_set("in on as so no if")
_LEAST_FUNCTION_SHARE = 0.2
_OPENS_A_NAME = word_set("el la los las le les il del de di du van von")
_WORD = lazy_pattern(r"(?<![\w'’@./-])[^\W\d_]+(?![\w@])")
_LAST_LATIN = "\u024f"
_MOST_READ = 2000


def is_english(text: str) -> bool:
    """True when unsure: a terse step such as "tests passed" has no function word to go by."""
    return _is_english(text[:_MOST_READ])


def is_surely_english(text: str, known: Container[str] = ()) -> bool:
    """False when unsure. The evidence is English function words, or no word but those and `known` stems."""
    written = _WORD.findall(text[:_MOST_READ])
    if not is_english(text) or any(max(word) > _LAST_LATIN and len(word) > 1 for word in written):
        return False
    words = [word for word in words_of(text[:_MOST_READ]) if word[0].isalpha()]
    function_words = [word for word in words if word in _FUNCTION_WORDS]
    if all(word in _FUNCTION_WORDS or stem(word) in known for word in words):
        return True
    # Words such as "is" and "to" are also Dutch or Polish, so one of them proves nothing.
    telling = _ONLY_ENGLISH.intersection(words) or len({w for w in function_words if len(w) > 1}) > 1
    return bool(telling) and len(function_words) >= _LEAST_FUNCTION_SHARE * sum(map(str.islower, written))


@lru_cache(maxsize=512)
def _is_english(text: str) -> bool:
    words = _WORD.findall(text)
    signs = [word.lower() for n, word in enumerate(words) if _is_sign(word, words[1:2] if n == 0 else None)]
    if len(signs) == 1 and signs[0] in _ALSO_ENGLISH and words[0] != signs[0].title():
        return True
    return len(signs) <= sum(word.lower() in _ENGLISH for word in words)


def _is_sign(word: str, after_opening: list[str] | None) -> bool:
    """Codes (LAS, EST), names (Las Vegas, José) and a lone Greek letter belong to no language."""
    if max(word) > _LAST_LATIN:
        return not (len(word) == 1 and "α" <= word.lower() <= "ω")
    if word.islower():
        return word in _OTHER or not word.isascii()
    if after_opening is None or not word.istitle() or word.lower() not in _OTHER:
        return False
    return not (word.lower() in _OPENS_A_NAME and any(map(str.istitle, after_opening)))
