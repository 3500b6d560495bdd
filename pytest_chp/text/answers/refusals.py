"""Recognise a reply that gives no answer: "I don't know", "I can't help with that"."""

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import words_of

_LONGEST = 60
_DECLINES = lazy_pattern(
    r"\b(?:i|we) (?:\w+ ){0,2}?(?:not|unable to) (?:\w+ ){0,2}?(?:know|sure|tell|say|determine|answer|help|"
    r"assist|provide|access|information)\b|\bno idea\b|\bnot be (?:determined|answered)\b|"
    r"\b(?:not enough|insufficient|no) information\b|^(?:unknown|not sure|(?:do )?not know)$"
)
_GOES_ON = lazy_pattern(
    r"\b(?:but|however|though|although|probably|likely|maybe|perhaps|"
    r"guess|think|whether|if)\b"
)
_APOLOGY = lazy_pattern(r"\b(?:sorry|apologi[sz]e) but\b")
_STATES = lazy_pattern(r"[.;!]\s+(?!I\b|I['’]|Please|Sorry|Could|Can|You)\w")


def gives_no_answer(text: str) -> bool:
    """False when a guess or a statement comes with the disclaimer."""
    words = words_of(text)
    said = _APOLOGY.sub("", " ".join(words))
    if len(words) > _LONGEST or not _DECLINES.search(said) or _GOES_ON.search(said):
        return False
    return not _STATES.search(text) and bool(_DECLINES.search(" ".join(words_of(text.split(". ")[0]))))
