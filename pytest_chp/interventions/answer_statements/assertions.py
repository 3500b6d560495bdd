"""Tell a claim from a plan, an offer, a question, a heading or a pleasantry."""

import re

from pytest_chp.interventions.answer_statements.answers import REACH, plain_text
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern

_TASK_VERB = (
    r"(?:check|calculate|compute|find|determine|identify|evaluate|analy[sz]e|consider|compare|verify"
    r"|review|look"
    r"|understand|solve|apply|recall|think|break|work out|figure out|examine|assess|list|start|begin|decide"
    r"|add|subtract|multiply|divide|convert|count|simplify|define|read|gather|fetch|summari[sz]e|conclude"
    r"|take|make sure|ensure|confirm|assume|suppose|try|explore|test(?= (?:the|if|whether)))"
)
_PLAN = lazy_pattern(
    r"(?:(?:first|second|third|next|then|now|finally|lastly|so|ok|okay|alright|sure|well|and)\b[ ,]*){0,6}"
    r"(?:(?:in order )?to [^,]{1,160}, (?:first,? )?)?"
    r"(?:let(?:'s| us| me)\b"
    r"|(?:i|we|you)(?:'ll|'m going to| will| (?:first |now |also |will )?(?:need|have|want) to| should"
    r"| must| can)?"
    rf"(?: first| now| then| also)? (?:{_TASK_VERB}|need to know|use|go through|follow|see (?:if"
    rf"|whether))\b(?! that)"
    rf"|(?:{_TASK_VERB}|(?:check|calculat|comput|determin|analyz|evaluat|look)ing(?!.*, ))\b"
    r"(?! (?:is|are|was|has|of|that|passed|failed|date|time|status)\b| ?[:=]| \w+ed$| \w+ \d[\d.]*$))"
)
_PLEASANTRY = lazy_pattern(
    r"(?:sure|ok|okay|alright|certainly|of course|great|got it|understood|hello|hi|hmm+|done|thinking)$"
    r"|(?:sure\W+|certainly\W+)?(?:here(?:'s| is| are) (?:how|my|the (?:\S+ )?(?:steps|solution"
    r"|reasoning|breakdown))"
    r"|thanks?\b|(?:i )?hope (?:this|that)|(?:i'd be |i'm )?happy to|(?:good|great) question"
    r"|(?:please )?feel free|please\b|let me know|(?:i'm|i am|we're|we are) sorry|i (?:apologi[sz]e"
    r"|understand your))"
)
_OFFER = lazy_pattern(
    r"(?:[^:,]{1,60}[:,] )?(?:i|we)(?:'ll| will| can| could)(?: also)? (?!not|see|conclude|say|infer)[^=]*$"
)
_TITLE = lazy_pattern(
    r"#+ [^=:]*|(\*\*|__)[^*_=:.]+\1|(?:[A-Z][a-z]+ (?:(?:the|of|and|for|to|a) )*){1,6}[A-Z][a-z]+"
)
_HEADING = lazy_pattern(
    r"(?:[a-z-]+ ){0,2}(?:analysis|reasoning|solution|explanation|summary|conclusion|calculations?"
    r"|steps?(?: \d+)?"
    r"|options|choices|facts|information|details|check|review|approach|overview|eligibility|assessment|answer"
    r"|decision|policy|given|plan)"
)
_CLAIM = lazy_pattern(
    r"\b(?:is|are|was|were|has|have|had|not|no|within|meets|violates|(?:pass|fail)(?:ed|e?s)?|\w+ed)\b"
    r"|\d|[=<>]"
)
# A plan that is carried out on the spot. An equation alone may only set the task, as in "Let's try x = 5".
_WORKED = lazy_pattern(
    r"\d\)? ?[-+*/×÷^<>≤≥] ?[-($]*\d|=.*=|: \S|\b(?:get|gives|getting) \W?\d"
    r"|[,;] (?!(?:and|then|we|i|let)\b).*\b(?:is|are|was|has)\b"
)


@read_once
def is_assertion(sentence: str) -> bool:
    """False for what an edit cannot make false."""
    text = plain_text(sentence[:REACH] if len(sentence) <= REACH else f"{sentence[:REACH]} {sentence[-20:]}")
    if not any(map(str.isalnum, text)) or text.endswith(("?", "？", "?)")) or _PLEASANTRY.match(text):
        return False
    if re.fullmatch(r"</?\w+>|```\w*", sentence.strip()) or _OFFER.match(text) or _TITLE.fullmatch(sentence):
        return False
    if _PLAN.match(text):
        return bool(_WORKED.search(text))
    if text.endswith((":", "：")):
        return bool(re.search(r"\d|[=<>]|^(?:since|because)\b", text)) and not _HEADING.fullmatch(text[:-1])
    return not _HEADING.fullmatch(text) or bool(_CLAIM.search(re.sub(r"step \d+", "", text)))
