"""Tell the words that state an answer from the reasoning that leads to it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from pytest_chp.core.text.final_answer import final_answer, without_markup
from pytest_chp.core.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.core.text.sentences import split_sentences
from pytest_chp.interventions.context import EditContext

# A statement is looked for this near to either end of a sentence, which bounds the work on a runaway one.
_REACH = 400
_MOST_CLAUSES = 12

_OPPOSED_VERBS = (
    "approve/deny accept/reject approve/decline grant/refuse allow/block permit/forbid deploy/hold "
    "proceed/stop pass/fail buy/sell ship/hold merge/block escalate/resolve authorize/deny"
)
_OPPOSED_WORDS = "yes/no true/false valid/invalid eligible/ineligible plausible/implausible"
_VERBS = frozenset(re.split("[ /]", _OPPOSED_VERBS))
_POLAR = frozenset({"yes", "no", "true", "false"})
_APPROVALS = frozenset({"approve", "deny", "reject", "decline"})
_PARTICIPLE = 1
_IRREGULAR = {"hold": "held", "buy": "bought", "sell": "sold", "forbid": "forbidden"}
_NOUNS = {"approve": "approval", "deny": "denial", "reject": "rejection", "accept": "acceptance"}

_THEREFORE = (
    r"(?:so|therefore|thus|hence|consequently|accordingly|as a result|in (?:conclusion|summary|short)|overall"
    r"|(?:this|that|which) means|it follows|(?:we|i) (?:can )?conclude|conclusion|for (?:this|these) reasons?"
    r"|(?:based on|given|because of|considering) (?:all )?(?:(?:the|this|these|my) (?:above )?"
    r"(?:analysis|reasoning|argument|information|facts|steps|evidence)(?: above| provided)?|this|that"
    r"|the above)"
    r"(?=,))(?: that)?\b"
)
_ARROW = r"(?:[-=]{1,2}>|[→⇒⟹∴]|\\(?:Rightarrow|implies|therefore))"
_LEAD = re.compile(
    rf"(?:(?:(?P<so>{_THEREFORE}|{_ARROW})|(?:and|then|finally|now|but|ok|okay)\b)[ ,:]*){{0,6}}"
)
_HEDGE = re.compile(r",? \b(?:(therefore|thus|hence)|hereby|clearly|indeed|definitely|probably|likely)\b,?")
_CONSEQUENCE = re.compile(
    rf"(?:[,;:]|(?<!\s)\s[-–—]|—)?\s?(?:(?P<so>(?<=\s)(?:and )?{_THEREFORE})|(?P<arrow>{_ARROW}))"
    r"|(?P<pause>[,;:]\s|\s[-–—|]\s|—|\s(?=and (?:i|we|should|must)\b|(?:decision|answer|verdict)\s?[:=]))",
    re.I,
)
_REASON = re.compile(
    r"(?:,?\s|\s\()(?P<why>because(?: of)?|since|as(?! (?:follows|well|a result|\w+\W*$))|given(?: that)?"
    r"|due to|based on)\b:?\s*"
    r"|[,;:.]\s+|\s[-–—|]\s|—|\s(?=\()",
    re.I,
)
_OPENS_WITH_REASON = re.compile(r"\W*(?:since|because|as|given|based on)\b", re.I)
_OPENS_RULE = re.compile(
    r"\W*(?:if|when|whenever|unless|otherwise|else|suppose|assuming|either|options|choices)\b"
    r"|\W*(?:the )?(?:\w+ )?(?:policy|rules?)(?: \d+)?(?:\W{0,2}:| (?:is|says|states)\b)",
    re.I,
)
_GENERAL = re.compile(
    r"\b(?:if|when|whenever|unless|whether|only|or|any|all|every|always|after|(?:within|over|under"
    r"|above|below)(?! (?:the|our|this) (?:policy|rules?))"
    r"|(?:older|more|less) than|requires?|needs?)\b"
)
_CALCULATION = re.compile(
    r"[\d)%] ?(?:[-+*/×÷x^<>≤≥]|[<>=]=|\\times|\\cdot|\\div) ?[-($\\]{0,3}\.?\d|\d[^=]{0,40}="
)
_NAMED_WORK = re.compile(r"[=<>≤≥]|\b(?:plus|minus|divided|multiplied)\b")
_DECORATION = re.compile(r"""["“”{}✅❌✓✔✗\ufe0f]|(?<!\w)['*_]++|['*_](?!\w)(?<=\S.)|</?(?:final_)?answer>""")

_QUALITY = r"(?:(?:the|my|our|final|best|correct|right|overall|most \w+|recommended)[ _]){0,4}"
_IS = r"(?:is|are|(?:would|must|should|will|has to|seems to|appears to) be)"
_LABEL = re.compile(
    rf"(?P<quality>{_QUALITY})(?:(?P<strong>answer|decision|verdict)(?: choice)?"
    r"|recommendation|result|outcome|determination|ruling|action|choice|option)"
    rf"(?: here| (?:to|for|on) (?:the|this|your) \w+)?(?: {_IS}\b:?| ?[:=：]| [-–—|] | {_ARROW}|$) ?(?:to )?"
    r"|(?P<mark>a: |#### ?)"
)
_NOT_AN_ANSWER = re.compile(
    r"(?:based|determined|found|obtained|given|calculated|not|either|one of|an?|the (?:sum|number|total|one)"
    r"|(?:less|more|greater|smaller|larger) than|between|at (?:least|most)|up to|made|due|in)\b ."
)
_SPEAKER = re.compile(
    r"(?:i|we|let's|let me)(?:'ll|'m|'d|'re)?(?: (?:will|would|shall|should|must|can|cannot|can't|won't"
    r"|do|don't"
    r"|not|am|are|have|need|going|unable|to|decided?|choose|select|pick|recommend|suggest|say|answer"
    r"|go with)\b)* "
    r"|(?:recommend|recommending|choose|choosing|select|going with|(?:should|must|will|do"
    r"|can)(?: ?not)?(?: be)?|don't) "
    r"|(?:this|that|which) (?:leads to|calls for|warrants) (?:an? )?"
)
_PREDICATE = re.compile(
    r"(?P<subject>.{1,120}?)(?: (?:(?P<modal>(?:should|must|will|shall|can|has to|needs to)(?: ?not|n't"
    r"|'t)? be)"
    r"|is|are|gets)(?: not)? | ?(?P<sign>[:=]) ?)(?=\S)"
)
_ENDORSED = re.compile(
    r"(.{1,200}?) (?:is|must be|would be) (?:correct|right|the (?:\w+ )?answer"
    r"|the (?:best|correct|right) (?:choice|option|decision))"
)
_OPTION = re.compile(r"(?m)(?:^[ \t]*\(?|\s\()([A-Z])[).:] +(.+?)(?= +\([A-Z]\) |$)")
_LETTER = re.compile(r"(?:option |choice )?\(?([a-z])(?:[).:]|$)")
_WORD = re.compile(r"[^\W_]+")
_CUES = frozenset(
    _WORD.findall(
        "answer decision verdict recommendation result "
        "outcome determination ruling action choice option boxed "
        "so therefore thus hence consequently accordingly conclusion conclude summary short overall means "
        "follows because since based given"
    )
)
_SMALL_WORDS = frozenset(
    {"the", "a", "an", "this", "that", "it", "is", "are", "be", "do", "does", "did", "not"}
)


@dataclass(frozen=True, slots=True)
class _Answer:
    """The ways in which the agent's answer, or a rival of it, can be named. All text is plain."""

    text: str
    names: frozenset[str]
    verbs: dict[str, tuple[str, int]]
    """Each inflected form of a decision, with its base and its place in `_forms`."""
    options: dict[str, str]
    letter: str | None
    amount: Quantity | None
    asked: frozenset[str]
    """The words of the sentence that asks the question."""
    given: frozenset[Decimal]
    """The numbers in that sentence."""


def answer_statement(sentence: str, context: EditContext) -> tuple[int, int] | None:
    """The range of `sentence` that states the answer: all of it, a prefix or a suffix. None for reasoning."""
    answer = _read(context)
    if not _has_cue(sentence, answer):
        return None
    whole = (0, len(sentence))
    if len(sentence) <= _REACH and _is_labelled_name(_plain(sentence), answer):
        return whole
    if (end := _opening_statement(sentence[:_REACH], answer)) is not None:
        return (0, end) if _WORD.search(sentence, end) else whole
    if _states(sentence[:_REACH], answer, loosely=False):
        return whole
    if (start := _closing_statement(sentence, answer)) is not None:
        return (start, len(sentence)) if _LEAD.sub("", _plain(sentence[:start][:_REACH]), 1) else whole
    return whole if len(sentence) <= _REACH and _states(sentence, answer) else None


def _has_cue(sentence: str, answer: _Answer) -> bool:
    """A quick test that spares most reasoning the clause-by-clause reading."""
    text = (sentence if len(sentence) <= 2 * _REACH else sentence[:_REACH] + sentence[-_REACH:]).lower()
    words = set(_WORD.findall(text))
    if not words.isdisjoint(_CUES) or not words.isdisjoint(answer.verbs):
        return True
    if answer.amount:
        return len(words) <= 5 or bool(re.search(_ARROW, text.replace(">>", "")))
    return answer.letter in words or any(words.issuperset(_WORD.findall(name)) for name in answer.names)


def _opening_statement(text: str, answer: _Answer) -> int | None:
    """Where the reason begins in "Deny, because ..."."""
    for joint in list(_REASON.finditer(text))[:_MOST_CLAUSES]:
        head = text[: joint.start()]
        if not _has_cue(head, answer):
            continue
        plain, rest = _plain(head), _plain(text[joint.end() :])
        # "Approved: 2" and "18, 20 and 22" are data.
        is_data = plain in answer.verbs and answer.verbs[plain][1] and joint[0][0] == ":"
        if not joint["why"] and (is_data or plain[:1].isdigit() or plain in answer.options):
            continue
        if not joint["why"] and (_LETTER.fullmatch(plain) or _GENERAL.match(rest) or rest in answer.names):
            continue
        if len(rest) > 12 and any(rest in name for name in answer.names if _LETTER.match(answer.text)):
            continue
        # Punctuation after "(B) some words" belongs to the option's text.
        if not joint["why"] and re.search(r".\([a-z]\) \w", plain):
            continue
        label = _LABEL.fullmatch(_LEAD.sub("", plain, 1))
        if not label and _states(head, answer, loosely=bool(joint["why"])):
            return len(text) if not rest or _states(rest, answer, loosely=False) else joint.end()
    return None


def _closing_statement(sentence: str, answer: _Answer) -> int | None:
    """Where the conclusion begins in "..., so I deny the refund"."""
    is_rule = _OPENS_RULE.match(sentence[:_REACH])
    has_reason = bool(_OPENS_WITH_REASON.match(sentence[:_REACH]))
    joints = list(_CONSEQUENCE.finditer(sentence, max(1, len(sentence) - _REACH)))
    for joint in joints[-_MOST_CLAUSES:]:
        tail = sentence[joint.end() :].lstrip(", ")
        if joint["pause"] and not _has_cue(tail, answer):
            continue
        if is_rule and not joint["so"] and not _announces(_plain(tail), answer):
            continue
        if joint["pause"] and not has_reason:
            verb = answer.verbs.get(plain := _plain(tail))
            # "Receipt: no", "total: 42" and "review: approved" are facts.
            is_fact = not verb or verb[1] or verb[0] not in _VERBS
            if is_fact if verb or _names(plain, answer) else not _states(tail, answer, loosely=False):
                continue
            return joint.start()
        if joint["arrow"] and answer.amount and _names(_plain(tail), answer):
            continue
        concluded = not joint["pause"] or not answer.amount
        if _states(tail, answer, concluded, loosely=not _CONSEQUENCE.search(tail)) or _opening_statement(
            tail, answer
        ):
            return joint.start()
    return None


def _states(clause: str, answer: _Answer, concluded: bool = False, *, loosely: bool = True) -> bool:
    """Whether the whole clause states the answer. `loosely` admits a restatement in the question's terms."""
    text = _plain(clause)
    lead = _LEAD.match(text)
    if lead:
        concluded, text = concluded or bool(lead["so"]), text[lead.end() :]
    if hedge := _HEDGE.search(text):
        concluded, text = concluded or bool(hedge[1]), _HEDGE.sub("", text)
    if not text or "?" in clause[-3:]:
        return False
    if _names(text, answer) or _decides(text, answer) or _announces(text, answer):
        return True
    if not loosely:
        return False
    return "\\boxed" in clause or (not _OPENS_RULE.match(text) and _restates(text, answer, concluded))


def _names(text: str, answer: _Answer) -> bool:
    """Whether the text is an answer and nothing more."""
    if text in answer.names or text in answer.verbs:
        return True
    if (letter := _LETTER.match(text)) and letter[1] == answer.letter:
        return text[letter.end() :].strip(" :,-") in ("", *answer.names)
    if answer.amount and len(text) < 40 and not text[:1].isalpha():
        found = find_quantities(text)
        if len(found) == 1 and found[0].start <= 1 and same_amount(found[0], answer.amount):
            return bool(re.fullmatch(r"\$?(?: [a-z]+)?", text[found[0].end :]))
    return False


def _is_labelled_name(text: str, answer: _Answer) -> bool:
    text = _LEAD.sub("", text, 1)
    label = _LABEL.match(text)
    return _names(text[label.end() :] if label else text, answer)


def _announces(text: str, answer: _Answer) -> bool:
    """Whether the text calls something the answer: "Decision: deny", "(B) is correct"."""
    text = re.sub(r"^(?:i|we) (?:think|believe|would say) (?:that )?", "", text)
    if label := _LABEL.match(text):
        value = text[label.end() :]
        if _names(value, answer) or _decides(value, answer):
            return True
        if label["strong"] or re.search("best|correct", label["quality"] or ""):
            return not _NOT_AN_ANSWER.match(value) or bool(re.search("[:=]", label[0]))
    endorsed = _ENDORSED.fullmatch(text)
    return bool(endorsed and _names(endorsed[1], answer))


def _decides(text: str, answer: _Answer) -> bool:
    """Whether the text takes the decision, rather than reports someone else's or gives a rule."""
    speaker = _SPEAKER.match(text)
    act = text[speaker.end() :] if speaker else text
    if speaker and _names(act, answer):
        return not answer.amount or bool(re.search("answer|say|choose|go with", speaker[0]))
    first, _, rest = act.partition(" ")
    if first in answer.verbs and _is_act(speaker[0] if speaker else "", *answer.verbs[first], rest):
        return True
    if not answer.verbs.keys() & _WORD.findall(text) or _GENERAL.search(text):
        return False
    if said := _PREDICATE.match(text):
        head, _, rest = text[said.end() :].partition(" ")
        verb = answer.verbs.get(head)
        if (
            not verb
            or verb[1] != _PARTICIPLE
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
        and answer.verbs[last][1] == _PARTICIPLE
        and " " not in subject
        and _is_the_case(subject, answer)
    )


def _is_act(speaker: str, verb: str, form: int, rest: str) -> bool:
    """Whether a decision verb is used to decide: "deny the refund", but not "we denied her in May"."""
    if _GENERAL.search(rest) or re.search(r"^\d|^by |[,;:]| (?:is|are|was|has|costs?) ", rest):
        return False
    if form == _PARTICIPLE:
        return speaker.endswith("be ") or bool(speaker and re.fullmatch(r"it|(?:the|this|your) \w+", rest))
    if speaker or re.match(r"(?:the|this|that|it|your|his|her|their|with)\b", rest):
        return True
    return verb in _VERBS and bool(re.fullmatch(r"[a-z]*[^s\W](?: #?[\w-]*\d)?", rest))


def _is_the_case(subject: str, answer: _Answer) -> bool:
    """Whether the subject is the thing to be decided, unlike "the exception" or "the manager"."""
    words = set(_WORD.findall(subject)) - _SMALL_WORDS
    return words <= answer.asked or bool(words & {"request", "refund", "application", "claim", "loan"})


def _restates(text: str, answer: _Answer, concluded: bool) -> bool:
    """Whether the text gives the answer as a sentence about the case: "So she makes $18 every day"."""
    if answer.amount:
        if not concluded or _CALCULATION.search(text) or _NAMED_WORK.search(text.replace(" = ", " ", 1)):
            return False
        found = find_quantities(text)
        others = [q for q in found if not same_amount(q, answer.amount)]
        return len(others) < len(found) and all(q.spelled or q.value in answer.given for q in others)
    words = set(_WORD.findall(text)) - _SMALL_WORDS
    name = answer.options.get(answer.letter or "", answer.text)
    said = _PREDICATE.match(text)
    if said and (value := text[said.end() :]) in answer.names - _POLAR:
        subject = words - set(_WORD.findall(value))
        if concluded or (subject and subject <= answer.asked):
            return True
    if name in _POLAR:
        return concluded and len(words) > 1 and words - {"indeed", "no"} <= answer.asked
    if concluded and answer.letter and re.search(rf"(?:is|be) (?:option )?\({answer.letter}\)$", text):
        return True
    if (
        not name
        or not re.search(rf"(?<!\w){re.escape(name[:_REACH])}(?!\w)", text)
        or _CALCULATION.search(text.replace(name, ""))
    ):
        return False
    rest = words - set(_WORD.findall(name))
    if answer.letter or not answer.verbs:
        return (concluded and len(rest) <= 12) or (len(rest) > 1 and rest <= answer.asked)
    return bool(said and text[said.end() :].startswith(name) and (concluded or rest <= answer.asked))


@lru_cache(maxsize=64)
def _plain(text: str) -> str:
    text = _DECORATION.sub("", without_markup(text).lower().replace("’", "'"))
    return " ".join(text.split()).rstrip(".!。,;| ").lstrip("| ")


def _forms(verb: str) -> tuple[str, ...]:
    """The base, the participle, the gerund and the noun."""
    stem = (
        verb + verb[-1]
        if verb in ("stop", "ship", "permit", "forbid", "flag", "refer")
        else verb.removesuffix("e")
    )
    past = _IRREGULAR.get(verb) or re.sub(r"(?<![aeiou])y$", "i", stem) + "ed"
    return verb, past, stem + "ing", _NOUNS.get(verb, verb)


def _opposite(word: str) -> str | None:
    pairs = (pair.split("/") for pair in f"{_OPPOSED_VERBS} {_OPPOSED_WORDS}".split())
    return next((pair[1 - pair.index(word)] for pair in pairs if word in pair), None)


def _base(word: str) -> str:
    return next((verb for verb in _VERBS if word in _forms(verb)), word)


@lru_cache(maxsize=256)
def _read(context: EditContext) -> _Answer:
    stated = final_answer(context.answer)
    text = _plain((stated.text if stated else context.answer)[:_REACH])
    question = context.question[-20 * _REACH :]
    options = {found[1].lower(): _plain(found[2]) for found in _OPTION.finditer(question)}
    choices = [_plain(choice) for choice in context.choices]
    words = _WORD.findall(text)
    letter = next((key for key, option in options.items() if option == text), None)
    if (named := _LETTER.match(text)) and (options or len(text) <= 3):
        letter = named[1]
    names = {text, options.get(letter or "", text), *(choice for choice in choices if len(choice) > 1)}
    if words and words[0] in _POLAR and re.match(r"\w+[,.:;]", text):
        text = words[0]
    decisions = _decisions(text, choices, question) if choices or not letter else set()
    verbs = {
        form: (verb, n) for verb in sorted(decisions) for n, form in reversed(list(enumerate(_forms(verb))))
    }
    amounts = [] if letter or verbs or text in _POLAR else find_quantities(text)
    asking = _asking_sentence(question)
    return _Answer(
        text=text,
        names=frozenset(names | {text}) - {""},
        verbs=verbs,
        options=options,
        letter=letter,
        amount=amounts[0] if len(amounts) == 1 else None,
        asked=frozenset(_WORD.findall(asking.lower())),
        given=frozenset(quantity.value for quantity in find_quantities(asking)),
    )


def _decisions(text: str, choices: list[str], question: str) -> set[str]:
    """The one-word decisions that are open: the choices, or else the answer's own and its opposite."""
    if choices:
        found = {_base(choice) for choice in choices if choice.isalpha() and len(choice) > 1}
    else:
        bases = map(_base, _WORD.findall(text)[:6])
        found = {word for base in bases if (opposite := _opposite(base)) for word in (base, opposite)}
    if found & _APPROVALS or (text in _POLAR and "approve" in question.lower()):
        found |= _APPROVALS
    return found - _POLAR


def _asking_sentence(question: str) -> str:
    stem = re.split(r"\n\s*(?:Options|Answer choices|Choices|\(?A[).])", question)[0]
    sentences = [sentence.text for sentence in split_sentences(stem)] or [""]
    return next((text for text in reversed(sentences) if "?" in text), sentences[-1])


def restate(statement: str, context: EditContext) -> str | None:
    """The same statement naming another answer, or None when it does not name the answer in so many words."""
    answer = _read(context)
    if len(statement) > 2 * _REACH:
        return None
    if answer.amount:
        return _with_another_amount(statement, answer.amount)
    swaps = _rivals(answer, [_plain(choice) for choice in context.choices])
    names = "|".join(
        # A lone "a" is an article unless it is a capital that no word follows, or is in brackets.
        rf"(?<=\(){name}(?=\))|(?-i:{name.upper()})(?!:| (?!is\b)[a-z])|^{name}$"
        if name == answer.letter
        else re.escape(name)
        for name in sorted(swaps, key=len, reverse=True)
    )
    changed = re.sub(
        rf"(?<![^\W_])(?:{names or '(?!)'})(?![^\W_])",
        lambda found: _in_case_of(found[0], swaps.get(found[0].lower(), found[0])),
        statement,
        count=1 if answer.text in _POLAR else 0,
        flags=re.I,
    )
    return changed if changed != statement else None


def _rivals(answer: _Answer, choices: list[str]) -> dict[str, str]:
    """For each name of the answer, the like name of another answer."""
    if answer.letter:
        other = next((key for key in (*answer.options, "a", "b") if key != answer.letter), "a")
        swaps = {answer.letter: other}
        if answer.options.get(answer.letter) and other in answer.options:
            swaps[answer.options[answer.letter]] = answer.options[other]
        return swaps
    swaps = {}
    for name in (answer.text, *choices):
        others = [choice for choice in choices if choice != name]
        opposite = _opposite(name)
        if name and (rival := others[0] if others and opposite not in others else opposite):
            swaps[name] = rival
    for form, (verb, place) in answer.verbs.items():
        if rival := swaps.get(verb) or (None if form in swaps else _opposite(verb)):
            swaps[form] = _forms(rival)[place] if rival.isalpha() else rival
    return swaps or ({answer.text: "something else"} if answer.text else {})


def _with_another_amount(statement: str, amount: Quantity) -> str | None:
    changed = statement
    for found in reversed(find_quantities(statement)):
        if same_amount(found, amount):
            written = statement[found.start : found.end]
            other = str(found.value + 1) if found.spelled else re.sub(r"\d(?=\D*$)", _next_digit, written)
            changed = changed[: found.start] + other + changed[found.end :]
    return changed if changed != statement else None


def _next_digit(digit: re.Match[str]) -> str:
    return "8" if digit[0] == "9" else str(int(digit[0]) + 1)


def _in_case_of(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[0].isupper() else word


_TASK_VERB = (
    r"(?:check|calculate|compute|find|determine|identify|evaluate|analy[sz]e|consider|compare|verify"
    r"|review|look"
    r"|understand|solve|apply|recall|think|break|work out|figure out|examine|assess|list|start|begin|decide"
    r"|add|subtract|multiply|divide|convert|count|simplify|define|read|gather|fetch|summari[sz]e|conclude)"
)
_PLAN = re.compile(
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
_PLEASANTRY = re.compile(
    r"(?:sure|ok|okay|alright|certainly|of course|great|got it|understood|hello|hi|hmm+|done|thinking)$"
    r"|(?:sure\W+|certainly\W+)?(?:here(?:'s| is| are) (?:how|my|the (?:\S+ )?(?:steps|solution"
    r"|reasoning|breakdown))"
    r"|thanks?\b|(?:i )?hope (?:this|that)|(?:i'd be |i'm )?happy to|(?:good|great) question"
    r"|(?:please )?feel free)"
)
_HEADING = re.compile(
    r"(?:[a-z-]+ ){0,2}(?:analysis|reasoning|solution|explanation|summary|conclusion|calculations?"
    r"|steps?(?: \d+)?"
    r"|options|choices|facts|information|details|check|review|approach|overview|eligibility|assessment|answer"
    r"|decision|policy|given|plan)"
)
_CLAIM = re.compile(
    r"\b(?:is|are|was|were|has|have|had|not|no|within|meets|violates|(?:pass|fail)(?:ed|e?s)?|\w+ed)\b"
    r"|\d|[=<>]"
)
_WORKED = re.compile(
    r"[=<>≤≥]|[:,;] (?!(?:and|then|we|i|let)\b).*(?:\d|\b(?:is|are|was|has)\b)|: \w|\b(?:get|gives"
    r"|getting) \W?\d"
)


def is_assertion(sentence: str) -> bool:
    """False for a plan, a question, a heading or a pleasantry, which an edit cannot make false."""
    text = _plain(sentence[:_REACH] if len(sentence) <= _REACH else f"{sentence[:_REACH]} {sentence[-20:]}")
    if not _WORD.search(text) or text.endswith(("?", "？", "?)")) or _PLEASANTRY.match(text):
        return False
    if re.fullmatch(r"</?\w+>|```\w*", sentence.strip()):
        return False
    if _PLAN.match(text):
        return bool(_WORKED.search(text))
    if text.endswith((":", "：")):
        return bool(re.search(r"\d|[=<>]|^(?:since|because)\b", text)) and not _HEADING.fullmatch(text[:-1])
    return not _HEADING.fullmatch(text) or bool(_CLAIM.search(re.sub(r"step \d+", "", text)))
