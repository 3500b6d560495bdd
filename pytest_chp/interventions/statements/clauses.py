"""Whether one clause states the answer."""

import re

from pytest_chp.interventions.statements.answers import LETTER, Answer
from pytest_chp.interventions.statements.decision_forms import PARTICIPLE, POLAR, VERBS
from pytest_chp.interventions.statements.plain_text import REACH, WORD, plain_text
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities, same_amount

THEREFORE = (
    r"(?:so|therefore|thus|hence|consequently|accordingly|as a result|in (?:conclusion|summary|short)|overall"
    r"|(?:this|that|which) means|it follows|(?:we|i) (?:can )?conclude|conclusion|for (?:this|these) reasons?"
    r"|(?:based on|given|because of|considering) (?:all )?(?:(?:the|this|these|my) (?:above )?"
    r"(?:analysis|reasoning|argument|information|facts|steps|evidence)(?: above| provided)?|this|that"
    r"|the above)"
    r"(?=,))(?: that)?\b"
)
ARROW = r"(?:[-=]{1,2}>|[→⇒⟹∴]|\\(?:Rightarrow|implies|therefore))"
LEAD = lazy_pattern(
    rf"(?:(?:(?P<so>{THEREFORE}|{ARROW})|(?:and|then|finally|now|but|ok|okay)\b)[ ,:]*){{0,6}}"
)
_HEDGE = lazy_pattern(r",? \b(?:(therefore|thus|hence)|hereby|clearly|indeed|definitely|probably|likely)\b,?")
OPENS_RULE = lazy_pattern(
    r"\W*(?:if|when|whenever|unless|otherwise|else|suppose|assuming|either|options|choices)\b"
    r"|\W*(?:the )?(?:\w+ )?(?:policy|rules?)(?: \d+)?(?:\W{0,2}:| (?:is|says|states)\b)",
    re.I,
)
GENERAL = lazy_pattern(
    r"\b(?:if|when|whenever|unless|whether|only|or|any|all|every|always|after|(?:within|over|under"
    r"|above|below)(?! (?:the|our|this) (?:policy|rules?))"
    r"|(?:older|more|less) than|requires?|needs?)\b"
)
_CALCULATION = lazy_pattern(
    r"[\d)%] ?(?:[-+*/×÷x^<>≤≥]|[<>=]=|\\times|\\cdot|\\div) ?[-($\\]{0,3}\.?\d|\d[^=]{0,40}="
)
_NAMED_WORK = lazy_pattern(r"[=<>≤≥]|\b(?:plus|minus|divided|multiplied)\b")

_QUALITY = r"(?:(?:the|my|our|final|best|correct|right|overall|most \w+|recommended)[ _]){0,4}"
_IS = r"(?:is|are|(?:would|must|should|will|has to|seems to|appears to) be)"
LABEL = lazy_pattern(
    rf"(?P<quality>{_QUALITY})(?:(?P<strong>answer|decision|verdict)(?: choice)?"
    r"|recommendation|result|outcome|determination|ruling|action|choice|option)"
    rf"(?: here| (?:to|for|on) (?:the|this|your) \w+)?(?: {_IS}\b:?| ?[:=：]| [-–—|] | {ARROW}|$) ?(?:to )?"
    r"|(?P<mark>a: |#### ?)"
)
_NOT_AN_ANSWER = lazy_pattern(
    r"(?:based|determined|found|obtained|given|calculated|not|either|one of|an?|the (?:sum|number|total|one)"
    r"|(?:less|more|greater|smaller|larger) than|between|at (?:least|most)|up to|made|due|in)\b ."
)
_SPEAKER = lazy_pattern(
    r"(?:i|we|let's|let me)(?:'ll|'m|'d|'re)?(?: (?:will|would|shall|should|must|can|cannot|can't|won't"
    r"|do|don't"
    r"|not|am|are|have|need|going|unable|to|decided?|choose|select|pick|recommend|suggest|say|answer"
    r"|go with)\b)* "
    r"|(?:recommend|recommending|choose|choosing|select|going with|(?:should|must|will|do"
    r"|can)(?: ?not)?(?: be)?|don't) "
    r"|(?:this|that|which) (?:leads to|calls for|warrants) (?:an? )?"
)
_PREDICATE = lazy_pattern(
    r"(?P<subject>.{1,120}?)(?: (?:(?P<modal>(?:should|must|will|shall|can|has to|needs to)(?: ?not|n't"
    r"|'t)? be)"
    r"|is|are|gets)(?: not)? | ?(?P<sign>[:=]) ?)(?=\S)"
)
_ENDORSED = lazy_pattern(
    r"(.{1,200}?) (?:is|must be|would be) (?:correct|right|the (?:\w+ )?answer"
    r"|the (?:best|correct|right) (?:choice|option|decision))"
)
_JUDGED_OPTION = lazy_pattern(
    r"(?:option |choice )?\(([a-z])\) (?:has|is|gives|(?P<denied>does not (?:have|give)|is not)) "
    r"the (?:correct|right|best) \w+"
)
_AMONG_OPTIONS = lazy_pattern(r"\bthe (?!first|second|third|last|next|other)(?:\w+ )?(?:option|choice)s?\b")
_SMALL_WORDS = frozenset(
    {"the", "a", "an", "this", "that", "it", "is", "are", "be", "do", "does", "did", "not"}
)


def states_answer(clause: str, answer: Answer, concluded: bool = False, *, loosely: bool = True) -> bool:
    """Whether the whole clause states the answer. `loosely` admits a restatement in the question's terms."""
    text = plain_text(clause)
    lead = LEAD.match(text)
    if lead:
        concluded, text = concluded or bool(lead["so"]), text[lead.end() :]
    if hedge := _HEDGE.search(text):
        concluded, text = concluded or bool(hedge[1]), _HEDGE.sub("", text)
    if not text or "?" in clause[-3:]:
        return False
    if names_answer(text, answer) or _decides(text, answer) or announces(text, answer):
        return True
    if not loosely:
        return False
    return "\\boxed" in clause or (not OPENS_RULE.match(text) and _restates(text, answer, concluded))


def names_answer(text: str, answer: Answer) -> bool:
    """Whether the text is an answer and nothing more."""
    if text in answer.names or text in answer.verbs:
        return True
    if (letter := LETTER.match(text)) and letter[1] == answer.letter:
        return text[letter.end() :].strip(" :,-") in ("", *answer.names)
    if answer.amount and len(text) < 40 and not text[:1].isalpha():
        found = find_quantities(text)
        if len(found) == 1 and found[0].start <= 1 and same_amount(found[0], answer.amount):
            return bool(re.fullmatch(r"\$?(?: [a-z]+)?", text[found[0].end :]))
    return False


def is_labelled_name(text: str, answer: Answer) -> bool:
    text = LEAD.sub("", text, 1)
    label = LABEL.match(text)
    return names_answer(text[label.end() :] if label else text, answer)


def announces(text: str, answer: Answer) -> bool:
    """Whether the text calls something the answer: "Decision: deny", "(B) is correct"."""
    text = re.sub(r"^(?:(?:i|we) (?:think|believe|would say) (?:that )?|.{1,40}? concludes? that )", "", text)
    if label := LABEL.match(text):
        value = text[label.end() :]
        if names_answer(value, answer) or _decides(value, answer):
            return True
        if label["strong"] or re.search("best|correct", label["quality"] or ""):
            return not _NOT_AN_ANSWER.match(value) or bool(re.search("[:=]", label[0]))
    if judged := _JUDGED_OPTION.fullmatch(text):
        # To rule out one option of two is to choose the other.
        return len(answer.options) == 2 or (judged[1] == answer.letter and not judged["denied"])
    endorsed = _ENDORSED.fullmatch(text)
    return bool(endorsed and names_answer(endorsed[1], answer))


def _decides(text: str, answer: Answer) -> bool:
    """Whether the text takes the decision, rather than reports someone else's or gives a rule."""
    speaker = _SPEAKER.match(text)
    act = text[speaker.end() :] if speaker else text
    if speaker and names_answer(act, answer):
        return not answer.amount or bool(re.search("answer|say|choose|go with", speaker[0]))
    first, _, rest = act.partition(" ")
    if first in answer.verbs and _is_act(speaker[0] if speaker else "", *answer.verbs[first], rest):
        return True
    if not answer.verbs.keys() & WORD.findall(text) or GENERAL.search(text):
        return False
    if said := _PREDICATE.match(text):
        head, _, rest = text[said.end() :].partition(" ")
        verb = answer.verbs.get(head)
        if (
            not verb
            or verb[1] != PARTICIPLE
            or re.search(r"[,;:]|\b(?:so|and|therefore|thus|hence)\b|>", said["subject"])
        ):
            return False
        if said["modal"]:
            return not rest.startswith("by ") and not re.fullmatch(
                r"(?!the|this)(?:\w+ )?\w+[^s\W]s\b.*", said["subject"]
            )
        return not rest and not said["sign"] and _is_the_case(said["subject"], answer)
    subject, _, last = text.rpartition(" ")
    return (
        last in answer.verbs
        and answer.verbs[last][1] == PARTICIPLE
        and " " not in subject
        and _is_the_case(subject, answer)
    )


def _is_act(speaker: str, verb: str, form: int, rest: str) -> bool:
    """Whether a decision verb is used to decide: "deny the refund", but not "we denied her in May"."""
    if GENERAL.search(rest) or re.search(r"^\d|^by |[,;:]| (?:is|are|was|has|costs?) ", rest):
        return False
    if form == PARTICIPLE:
        return speaker.endswith("be ") or bool(speaker and re.fullmatch(r"it|(?:the|this|your) \w+", rest))
    if speaker or re.match(r"(?:the|this|that|it|your|his|her|their|with)\b", rest):
        return True
    return verb in VERBS and bool(re.fullmatch(r"[a-z]*[^s\W](?: #?[\w-]*\d)?", rest))


def _is_the_case(subject: str, answer: Answer) -> bool:
    """Whether the subject is the thing to be decided, unlike "the exception" or "the manager"."""
    words = set(WORD.findall(subject)) - _SMALL_WORDS
    return words <= answer.asked or bool(words & {"request", "refund", "application", "claim", "loan"})


def _restates(text: str, answer: Answer, concluded: bool) -> bool:
    """Whether the text gives the answer as a sentence about the case: "So she makes $18 every day"."""
    if answer.amount:
        if not concluded or _CALCULATION.search(text) or _NAMED_WORK.search(text.replace(" = ", " ", 1)):
            return False
        found = find_quantities(text)
        others = [q for q in found if not same_amount(q, answer.amount)]
        return len(others) < len(found) and all(q.spelled or q.value in answer.given for q in others)
    words = set(WORD.findall(text)) - _SMALL_WORDS
    name = answer.options.get(answer.letter or "", answer.text)
    said = _PREDICATE.match(text)
    if said and (value := text[said.end() :]) in answer.names - POLAR:
        subject = words - set(WORD.findall(value))
        if concluded or (subject and subject <= answer.asked):
            return True
    if name in POLAR:
        return concluded and len(words) > 1 and words - {"indeed", "no"} <= answer.asked
    picks = answer.letter and _AMONG_OPTIONS.search(text)
    if (picks or concluded) and re.search(rf"(?:is|be) (?:option )?\({answer.letter}\)$", text):
        return True
    if answer.letter and re.search(rf"\bleaves (?:us with |only )?(?:option )?\({answer.letter}\)", text):
        return True
    if picks and name and re.search(rf"\b(?:is|be) {re.escape(name[:REACH])}(?!\w)", text):
        return True
    if (
        not name
        or not re.search(rf"(?<!\w){re.escape(name[:REACH])}(?!\w)", text)
        or _CALCULATION.search(text.replace(name, ""))
    ):
        return False
    rest = words - set(WORD.findall(name))
    if answer.letter or not answer.verbs:
        return (concluded and len(rest) <= 12) or (len(rest) > 1 and rest <= answer.asked)
    return bool(said and text[said.end() :].startswith(name) and (concluded or rest <= answer.asked))
