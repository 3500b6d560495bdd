"""Put another option in the place of the chosen one, where a step names it."""

import re

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip.edits import Edit, cased_like
from pytest_chp.interventions.flip.negation import NEGATOR
from pytest_chp.interventions.flip.states import shift_date
from pytest_chp.text.patterns import lazy_pattern

_OPTION = lazy_pattern(r"^\(?([A-Z])[).] (.{1,200})$", re.M)
_LETTER = lazy_pattern(r"\(?([A-Z])(?:\)|\.?$)")
_NOT_A_THING = lazy_pattern(r"yes|no|true|false|ambiguous|none.*|all .*|.{1,2}", re.I)
_NAMES_IT = lazy_pattern(r"(?:\b(?:is|are|was|be|has|with|refers? to)|[:=]) (?:the |an? )?\W{0,2}$", re.I)
_SINGLES_OUT = lazy_pattern(r"\W{0,2} (?:is|are|was|must be|finished) (?:the|first|second|third|last)\b")
_GOES_ON = lazy_pattern(r"\b(?:so|therefore|thus|hence|because|since|as|which|and)\b")


def is_exclusive(text: str, mentions: list[Edit]) -> bool:
    """Whether a rival in this place denies the sentence. "Cats purr" does not deny that dogs do."""
    return any(
        (_NAMES_IT.search(text, 0, mention.start) or _SINGLES_OUT.match(text, mention.end))
        and not _GOES_ON.search(text, mention.end)
        for mention in mentions
    )


def name_rival(text: str, context: EditContext) -> list[Edit]:
    """Empty if the step lists several options, rules one out or gives its letter."""
    if not (letter := _LETTER.match(context.answer)):
        return []
    options = {key: option.strip(" .") for key, option in _OPTION.findall(context.question)}
    chosen = options.pop(letter[1], "")
    rivals = [option for option in options.values() if not _NOT_A_THING.fullmatch(option)]
    lowered = text.lower()
    if not chosen or not rivals or _NOT_A_THING.fullmatch(chosen) or chosen.lower() not in lowered:
        return []
    if NEGATOR.search(text) or f"({letter[1]})" in text or any(rival.lower() in lowered for rival in rivals):
        return []
    if re.search(r"\b(?:rather than|instead of)\b", lowered):
        return []
    if len(shift_date(text)) > 1:
        return []  # The date's other spelling would be left as it was.
    mentions = re.finditer(rf"(?<!\w){re.escape(chosen)}(?!\w)", text, re.I)
    rival = rivals[0]
    return [
        Edit(
            *mention.span(),
            cased_like(mention[0], rival if mention[0][0] == chosen[0] else rival[0].lower() + rival[1:]),
        )
        for mention in mentions
    ]
