"""Word lists written as plain text."""

import re


def word_pairs(listing: str) -> dict[str, str]:
    """From `left:right` entries, in which `~` stands for a space."""
    entries = (entry.replace("~", " ").partition(":") for entry in listing.split())
    return {left: right for left, _, right in entries}


def any_word(listing: str) -> re.Pattern[str]:
    """Matches lower-case text. Underscores part words, so `fraud_flag` reads as it would in prose."""
    alternatives = "|".join(listing.split()).replace("~", "[ _-]")
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])")
