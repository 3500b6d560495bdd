"""Find the part of a sentence that states the answer."""

import re

from pytest_chp.interventions.answer_statements.answers import (
    DECISION_VERBS,
    LETTER,
    POLAR,
    REACH,
    Answer,
    plain_text,
    read_answer,
)
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.words import FILLERS, stem, words_of

_THEREFORE = (
    r"(?:so|therefore|thus|hence|consequently|accordingly|as a result|in (?:conclusion|summary|short)|overall"
    r"|(?:this|that|which) means|it follows|(?:we|i) (?:can )?conclude|conclusion|for (?:this|these) reasons?"
    r"|(?:based on|given) (?:all )?(?:the|this|that|these|my)(?: [a-z]+){0,2}(?=,))(?: that)?\b"
)
_ARROW = r"(?:[-=]{1,2}>|[→⇒⟹∴]|\\(?:Rightarrow|implies|therefore))"
_LEAD = lazy_pattern(
    rf"(?:(?:(?P<so>{_THEREFORE}|{_ARROW})|(?:and|then|finally|now|but|ok|okay)\b)[ ,:]*){{0,6}}"
)
_ADVERB = lazy_pattern(
    r",? \b(?:(therefore|thus|hence)|hereby|clearly|indeed|definitely|probably|likely)\b,?"
)
_BEFORE_A_CONCLUSION = lazy_pattern(
    rf"(?:[,;:]|(?<!\s)\s[-–—]|—)?\s?(?:(?P<so>(?<=\s)(?:and )?{_THEREFORE})|(?P<arrow>{_ARROW}))"
    r"|(?P<pause>[,;:]\s|\s[-–—|]\s|—|\s(?=and (?:i|we|should|must)\b|(?:decision|answer|verdict)\s?[:=]))",
    re.I,
)
_BEFORE_A_REASON = lazy_pattern(
    r"(?:,?\s|\s\()(?P<why>because(?: of)?|since|as(?! (?:follows|well|a result|\w+\W*$))|given(?: that)?"
    r"|due to|based on)\b:?\s*|[,;:.]\s+|\s[-–—|]\s|—|\s(?=\()",
    re.I,
)
_RULE = lazy_pattern(
    r"\W*(?:if|when|unless|otherwise|suppose|assuming|either|options|choices|(?:the )?(?:policy|rule))\b",
    re.I,
)
_GENERAL = lazy_pattern(
    r"\b(?:if|when|unless|whether|only|or|any|all|every|always|after|(?:older|more|less) than|requires?"
    r"|needs?"
    r"|(?:within|over|under|above|below)(?! (?:the|our|this) (?:policy|rules?)))\b"
)
_WORKING = lazy_pattern(
    r"[\d)%] ?(?:[-+*/×÷x^<>≤≥]|[<>=]=|\\times|\\cdot|\\div) ?[-($\\]{0,3}\.?\d|\d[^=]{0,40}=|=.*=|\+"
)
_LABEL = lazy_pattern(
    r"(?:.{0,60}? that |(?:i|we) (?:think|believe|guess) )?(?P<quality>(?:(?:the|my|our|final|best|correct"
    r"|right|overall"
    r"|most \w+|recommended)[ _]){0,4})(?:(?P<strong>answer|decision|verdict)(?: choice)?|recommendation"
    r"|result|outcome"
    r"|action|choice|option)(?: here| (?:to|for|on) (?:the|this|your) \w+)?"
    rf"(?: (?:is|would be|must be|should be|seems to be)\b:?| ?[:=：]| [-–—|] | {_ARROW}|$) ?(?:to )?|a: "
    r"|#### ?"
)
_NOT_AN_ANSWER = lazy_pattern(
    r"(?:based|determined|found|given|not|either|one of|an?|between|\w+ than|at \w+st|due|in)\b ."
)
_SPEAKER = lazy_pattern(
    r"(?:i|we|let's|let me)(?:'ll|'m|'d|'re)?(?: (?:will|would|should|must|can|cannot|can't|won't|do|don't"
    r"|not|am|are"
    r"|have|need|going|unable|to|decided?|choose|select|pick|recommend|suggest|say|answer|go with)\b)* "
    r"|(?:recommend(?:ing)?|choos(?:e|ing)|select|going with|(?:should|must|will|do|can)(?: ?not)?(?: be)?"
    r"|don't) "
    r"|(?:this|that|which) (?:leads to|calls for|warrants) (?:an? )?"
)
_PREDICATE = lazy_pattern(
    r"(?P<subject>[^,;:>]{1,120}?) (?:(?P<modal>(?:should|must|will|can|has to)(?: ?not|n't|'t)? be )|(?:is"
    r"|are) (?:not )?)"
)
_JUDGED = lazy_pattern(
    r"(?P<name>.{1,200}?) (?:is|must be|has|(?P<denied>is not|does not have)) "
    r"(?:correct|right|the (?:answer|(?:best|correct|right) \w+))"
)
_MOST_CLAUSES = 12


def answer_statement(sentence: str, context: EditContext) -> tuple[int, int] | None:
    """The range of `sentence` that states the answer: all of it, a prefix or a suffix. None for reasoning."""
    answer, whole = read_answer(context), (0, len(sentence))
    if (end := _opening_statement(sentence[:REACH], answer)) is not None:
        return (0, end) if end < min(len(sentence), REACH) else whole
    if _states(sentence[:REACH], answer, loosely=False):
        return whole
    if (start := _closing_statement(sentence, answer)) is not None:
        return (start, len(sentence)) if _LEAD.sub("", plain_text(sentence[:start][:REACH]), 1) else whole
    return whole if len(sentence) <= REACH and _states(sentence, answer) else None


def _opening_statement(text: str, answer: Answer) -> int | None:
    """Where the reason begins in "Deny, because ..."."""
    for joint in list(_BEFORE_A_REASON.finditer(text))[:_MOST_CLAUSES]:
        head, rest = plain_text(text[: joint.start()]), plain_text(text[joint.end() :])
        # "Approved: 2" and "18, 20 and 22" are data, and what follows "(B) some words" is the option's text.
        is_data = re.match(r"\d|.*\([a-z]\) \w|\(?[a-z]\)?$", head) or re.fullmatch(
            r"\w+ed:", head + joint[0][0]
        )
        if not joint["why"] and (is_data or _GENERAL.match(rest) or rest in answer.names):
            continue
        is_label = _LABEL.fullmatch(_LEAD.sub("", head, 1))
        if not is_label and _states(text[: joint.start()], answer, loosely=bool(joint["why"])):
            # In "No - she does not qualify", what follows is the answer again and not a reason.
            repeats = not words_of(rest) or _states(rest, answer, concluded=True, loosely=not joint["why"])
            return len(text) if repeats else joint.end()
    return None


def _closing_statement(sentence: str, answer: Answer) -> int | None:
    """Where the conclusion begins in "..., so I deny the refund"."""
    has_reason = re.match(r"\W*(?:since|because|as|given|based on)\b", sentence[:REACH], re.I)
    for joint in list(_BEFORE_A_CONCLUSION.finditer(sentence, max(1, len(sentence) - REACH)))[
        -_MOST_CLAUSES:
    ]:
        tail = sentence[joint.end() :].lstrip(", ")
        plain = plain_text(tail)
        if _RULE.match(sentence) and not joint["so"] and not _announces(plain, answer):
            continue
        if joint["pause"] and not has_reason:
            # "Receipt: no", "total: 42" and "review: approved" are facts.
            is_fact = _is_name(plain, answer) and plain not in DECISION_VERBS
            if not is_fact and _states(tail, answer, loosely=False):
                return joint.start()
        elif not (joint["arrow"] and answer.amount and _is_name(plain, answer)):
            concluded, is_last = not (joint["pause"] and answer.amount), not _BEFORE_A_CONCLUSION.search(tail)
            if _states(tail, answer, concluded, loosely=is_last) or _opening_statement(tail, answer):
                return joint.start()
    return None


def _states(clause: str, answer: Answer, concluded: bool = False, *, loosely: bool = True) -> bool:
    """Whether the whole clause states the answer. `loosely` admits a restatement in the question's terms."""
    text = plain_text(clause)
    if lead := _LEAD.match(text):
        concluded, text = concluded or bool(lead["so"]), text[lead.end() :]
    if adverb := _ADVERB.search(text):
        concluded, text = concluded or bool(adverb[1]), _ADVERB.sub("", text)
    if not text or "?" in clause[-3:]:
        return False
    if _is_name(text, answer) or _decides(text, answer) or _announces(text, answer):
        return True
    return loosely and ("\\boxed" in clause or (not _RULE.match(text) and _restates(text, answer, concluded)))


def _is_name(text: str, answer: Answer) -> bool:
    """Whether the text is an answer and nothing more."""
    if text in answer.names or stem(text) in answer.decisions:
        return True
    if (letter := LETTER.match(text)) and letter[1] == answer.letter:
        return text[letter.end() :].strip(" :,-") in ("", *answer.names)
    found = find_quantities(text) if answer.amount and len(text) < 40 and not text[:1].isalpha() else []
    if answer.amount and len(found) == 1 and found[0].start <= 1 and same_amount(found[0], answer.amount):
        return bool(re.fullmatch(r"\$?(?: [a-z]+)?", text[found[0].end :]))
    return False


def _announces(text: str, answer: Answer) -> bool:
    """Whether the text calls something the answer: "Decision: deny", "(B) is correct"."""
    if label := _LABEL.match(text):
        value = text[label.end() :]
        if _is_name(value, answer) or _decides(value, answer):
            return True
        if label["strong"] or re.search("best|correct", label["quality"] or ""):
            return not _NOT_AN_ANSWER.match(value) or bool(re.search("[:=]", label[0]))
    if not (judged := _JUDGED.fullmatch(text)):
        return False
    # To rule out one option of two is to choose the other.
    is_one_of_two = len(answer.options) == 2 and LETTER.fullmatch(judged["name"])
    return bool(is_one_of_two) or (not judged["denied"] and _is_name(judged["name"], answer))


def _decides(text: str, answer: Answer) -> bool:
    """Whether the text takes the decision, rather than reports someone else's or gives a rule."""
    speaker = found[0] if (found := _SPEAKER.match(text)) else ""
    act = text[len(speaker) :]
    if speaker and _is_name(act, answer):
        return not answer.amount or bool(re.search("answer|say|choose|go with", speaker))
    if not answer.decisions or _GENERAL.search(text):
        return False
    verb, _, rest = act.partition(" ")
    if stem(verb) in answer.decisions and not re.search(r"^\d|^by |[,;:]| (?:is|are|was|has|costs?) ", rest):
        return _decides_actively(speaker, verb, rest)
    return _decides_passively(text, answer)


def _decides_actively(speaker: str, verb: str, rest: str) -> bool:
    has_object = bool(re.match(r"(?:the|this|that|it|your|his|her|their|with)\b", rest))
    if _is_participle(verb):
        return speaker.endswith("be ") or bool(speaker and has_object and len(rest.split()) <= 2)
    is_an_order = verb in DECISION_VERBS and bool(re.fullmatch(r"[a-z]*[^s\W](?: #?\S*\d)?", rest))
    return bool(speaker) or has_object or is_an_order


def _decides_passively(text: str, answer: Answer) -> bool:
    said = _PREDICATE.match(text) or re.match(r"(?P<subject>\w+) (?P<modal>)", text)
    verb, _, rest = text[said.end() :].partition(" ") if said else ("", "", "")
    if (
        not said
        or stem(verb) not in answer.decisions
        or not _is_participle(verb)
        or re.search(r"\b(?:so|and)\b", said["subject"])
    ):
        return False
    if said["modal"]:
        # "Late orders must be denied" is a rule.
        return not rest.startswith("by ") and not re.fullmatch(
            r"(?!the|this)(?:\w+ )?\w+[^s\W]s\b.*", said["subject"]
        )
    subject = set(words_of(said["subject"])) - FILLERS
    return not rest and (
        subject <= answer.asked or bool(subject & {"request", "refund", "application", "claim", "loan"})
    )


def _is_participle(verb: str) -> bool:
    return verb.endswith(("ed", "held", "sold", "bought")) and verb not in DECISION_VERBS


def _restates(text: str, answer: Answer, concluded: bool) -> bool:
    """Whether the text gives the answer as a sentence about the case: "So she makes $18 every day"."""
    words = set(words_of(text)) - FILLERS - {"not"}
    if answer.amount:
        return concluded and _restates_the_amount(text, words, answer, answer.amount)
    name = answer.options.get(answer.letter or "", answer.text)
    if name in POLAR:
        return concluded and len(words) > 1 and words - {"no"} <= answer.asked
    if answer.letter and f"({answer.letter})" in text:
        return concluded or bool(re.search(rf"\b(?:option|choice) is \({answer.letter}\)|\bleaves\b", text))
    return _restates_the_name(text, words, name, answer, concluded)


def _restates_the_amount(text: str, words: set[str], answer: Answer, amount: Quantity) -> bool:
    closing = re.search(r" is (?:\w ?= ?)?([^=]+)$", text)
    echoes_the_question = len(words & answer.asked) >= max(5, 2 * len(words - answer.asked))
    if closing and echoes_the_question and _is_name(closing[1], answer):
        return True
    found = [] if _WORKING.search(text) else find_quantities(text)
    others = [text[q.start : q.end] for q in found if not same_amount(q, amount)]
    return len(others) < len(found) and all(answer.asked.issuperset(words_of(other)) for other in others)


def _restates_the_name(text: str, words: set[str], name: str, answer: Answer, concluded: bool) -> bool:
    said = _PREDICATE.match(text)
    if said and (value := text[said.end() :]) in answer.names - POLAR:
        name = value
    elif answer.decisions or not name or not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
        return False
    rest = words - set(words_of(name))
    is_pick = bool(answer.letter and re.search(r"\bthe (?:options|choices)\b", text))
    return not re.search(r"=|\d ?[-+*/×] ?\d", text.replace(name, "")) and (
        is_pick or (concluded and len(rest) <= 12) or (bool(rest) and rest <= answer.asked)
    )
