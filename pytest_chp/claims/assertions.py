"""Tell a statement of fact from a plan, a question, a pleasantry, a supposition or a bare decision."""

import re

from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern

_LINK = (
    r"(?:(?:so|then|now|next|first(?:ly)?|second(?:ly)?|third|finally|lastly|also|and|but|however|therefore"
    r"|thus|hence|ok(?:ay)?|alright|well|unfortunately|additionally|alternatively|meanwhile|instead"
    r"|in (?:that|this) case|as a result|thought)\b[,:]? ){0,3}"
)
_PLAN = (
    r"let(?:'s| us| me)\b|(?:plan|next step|action(?: input)?|to ?do|goal):"
    r"|(?:i|we)(?:'ll|'d| will| shall| would| should| must| might| may| need| want| have to|"
    r"(?: first| also| now| still| just) (?:need|have to|want)|(?:'m| am|'re| are) (?:going|about) to"
    r"| can(?! (?:see|confirm))(?:not|'t)?| could|(?:'m| am) (?:unable|not able)| recommend| suggest)\b"
    r"|(?:to|in order to|before) (?:[^,]{1,120}), (?:i|we|please|you(?:'ll| will)? (?:need|can|must)|let)\b"
    r"|(?:need to|going to|checking|looking|searching|calling|fetching)\b"
)
_REQUEST = (
    r"(?:please|kindly)\b(?! (?:note|be aware))"
    r"|(?:check|verify|find|calculate|compute|determine|compare|consider|look|ask|tell|provide|confirm|use|try"
    r"|apply|add|subtract|multiply|divide|recall|identify|decide|choose|select|reply|contact|see|read|get)"
    r" (?:the|a|an|if|whether|that|this|it|them|up|at|for|how|what|which|each|all|your|our|my|me|us)\b[^=]*$"
)
_PLEASANTRY = (
    r"(?:thanks?\b(?! to )|hello|hi\b|hey\b|dear\b|good (?:morning|afternoon|evening|luck|bye)"
    r"|goodbye|sorry|welcome"
    r"|you(?:'re| are) (?:very |most )?welcome|no (?:problem|worries)|of course|have an? \w+ (?:\w+ )?\w+\W*$"
    r"|(?:that|this) (?:completes|concludes|is all|should do)\b|here(?:'s| is| are)\b\D*$"
    r"|safe travels|take care|enjoy|feel free|(?:do not|don't) hesitate|(?:best|kind|warm) regards|hope\b"
    r"|(?:my|our) (?:apologies|pleasure)|(?:happy|glad) to|(?:i|we) (?:\w+ly )?(?:apologi[sz]e|appreciate"
    r"|hope|understand|wish|regret)|(?:i'm|i am|we're|we are) (?:\w+ )?(?:sorry|glad|happy|here)\b)"
)
_SUPPOSITION = (
    r"(?:if|unless|suppose|supposing|assume|assuming|imagine|what if|whether|once|should you|in case|maybe"
    r"|perhaps|otherwise|either|were (?:it|the|you)|had (?:it|the|you))\b"
    r"|let \w{1,12} (?:be|=|denote|represent)"
    r"|you (?:can|could|may|might)(?: also)? (?:want|wish|contact|reach|try|consider|choose)\b"
)
_ANSWER = (
    r"(?:(?:the|my|our) )?(?:(?:final|correct|best|right) )?(?:answer|decision|verdict|recommendation)"
    r"(?: is\b|:| would be| should be)(?!.*\b(?:because|since|as)\b).{0,60}$|a: \S+$"
)
_NO_CLAIM = lazy_pattern(rf"\W{{0,4}}{_LINK}(?:{_PLAN}|{_REQUEST}|{_PLEASANTRY}|{_SUPPOSITION}|{_ANSWER})")
_OFFER = lazy_pattern(r"\b(?:let (?:me|us) know|feel free|if you(?:'d| would)? (?:like|wish|want|prefer))\b")
_TURN = lazy_pattern(
    r"\b(?:because|since) (?=the |it |you|this |there )|, (?:but|as) (?=the |it |you|this |there )"
)
_SUPPOSING = lazy_pattern(r"\b(?:if|whether|unless|suppose|assum\w+|maybe|perhaps)\b", re.I)
_QUESTION = lazy_pattern(r"[?？؟]\W{0,4}$")
_WORD = lazy_pattern(r"[\u3040-\u9fff]|[^\W_]+")
_FIELD = lazy_pattern(r"[^:]{1,60}: \S")
_WORKING = lazy_pattern(r"\d.*[=<>≤≥].*\d")
_BARE_TEST = lazy_pattern(r"[\d.,]+ ?(?:[<>≤≥]=?|[=!]=) ?[\d.,]+")
"""As code writes a condition that it is about to evaluate."""
_FEWEST_WORDS = 3
_LONGEST = 2000


def assertion_start(sentence: str) -> int | None:
    """Where the claim begins: at 0, or after the plan or apology in "I will deny it because ..."."""
    if _is_assertion(sentence):
        return 0
    turn = _TURN.search(sentence, 0, _LONGEST)
    if turn and not _SUPPOSING.search(sentence, 0, turn.start()) and _is_assertion(sentence[turn.end() :]):
        return turn.end()
    return None


def _is_assertion(sentence: str) -> bool:
    text = without_markup(sentence[:_LONGEST]).replace("’", "'").lower()
    if _QUESTION.search(sentence[-8:]) or _NO_CLAIM.match(text) or _BARE_TEST.fullmatch(text):
        return False
    if not any(map(str.isdigit, text)) and (text.endswith(":") or _OFFER.search(text)):
        return False
    if text.endswith(":"):
        return len(_WORD.findall(text)) > 2 * _FEWEST_WORDS and not text.startswith("here ")
    return len(_WORD.findall(text)) >= _FEWEST_WORDS or bool(_FIELD.match(text) or _WORKING.search(text))
