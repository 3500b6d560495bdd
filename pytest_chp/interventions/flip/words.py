"""Word lists written as plain text, and whether the English ones apply to a sentence."""

import re


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def word_pairs(listing: str) -> dict[str, str]:
    """From `left:right` entries, in which `~` stands for a space."""
    entries = (entry.replace("~", " ").partition(":") for entry in listing.split())
    return {left: right for left, _, right in entries}


def any_word(listing: str) -> re.Pattern[str]:
    """Matches lower-case text. Underscores part words, so `fraud_flag` reads as it would in prose."""
    alternatives = "|".join(listing.split()).replace("~", "[ _-]")
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])")


_ENGLISH = word_set("the is are of and to that it not has have with for this be by than were does from")
_FOREIGN = word_set("""
    el la los las es está del que por una pero tiene hay se le les est sont et des du une pas dans der die
    das ist nicht und ein eine kein keine den dem wird sind não é em um uma os il di che è sono het een niet
""")
_LETTERS = re.compile(r"[^\W\d_]+")


def is_english(sentence: str) -> bool:
    """True when unsure: terse steps such as "tests passed" have no function word to go by."""
    words = _LETTERS.findall(sentence.lower())
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return foreign <= sum(word in _ENGLISH for word in words) or foreign * 6 < len(words)
