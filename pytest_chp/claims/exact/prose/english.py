"""English rules accuse only English text."""

from pytest_chp.core.text.clauses import word_set, words_of

# Not "a", "in", "is", "was", "of" or "no", which other languages use too.
_ENGLISH = word_set(
    "the and are were has have not with this that from by for within must can cannot be does costs"
)
_SHARED = word_set("is was of")
_FOREIGN = word_set(
    "el los las del es una que por con le les des est une et dans der die das und ist nicht ein eine het een "
    "niet van zijn il di che não uma um och är er på"
)


def is_english(text: str) -> bool:
    words = words_of(text)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    english = sum(word in _ENGLISH for word in words)
    return english > foreign or (not foreign and not _SHARED.isdisjoint(words))
