"""Neutral wording that can be exchanged. Negations, comparisons, verdicts and units are never listed."""

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CLAUSE_END,
    CLAUSE_START,
    DETERMINER,
    FINITE_VERB,
    NOUN_SLOT,
    OBJECT,
    PRESENT_AUXILIARY,
    PRONOUN,
    VERB_SLOT,
    any_of,
)
from pytest_chp.interventions.paraphrase.swaps import Swap, SwapTable

_OPENING = rf"{CLAUSE_START}|, | [-–—] "
_SUBJECT = rf" (?:(?!that\b){DETERMINER}|{PRONOUN}|that is\b|[A-Z\ue000]|{AMOUNT})"
# "Since" is about time unless its clause is in the simple present.
_PRESENT_CLAUSE = (
    r" (?!\d{4}\b|then\b|last\b)(?:(?!\b(?:was|were|ha(?:s|ve) (?:been|\w+ed))\b)(?:[^,;]|,(?=\d))){1,80}? "
    r"(?:(?:is|are|does|do|exceeds|meets|costs|falls|needs)\b|[<>≤≥]|ha(?:s|ve) (?:an?|no|the|\d+)\b)[^;]*"
)
_MODIFIES_REASON = (
    r"(?:\b(?:not|is|was|be|just|only|simply|partly|merely|mainly|largely|or|but)|['’][st]|\w\wly) "
)
_THE = r"\b(?:the|this) "
_THAT = r" that\b"
_NOT_A_VERB = rf"(?!\b(?:this|that|each)\b){NOUN_SLOT}|^|\d "
_BE = r"\b(?:is|are|was|were|be|been|being|has|have|had|not) "
_SUBJECT_PRONOUN = r"\b(?:we|i|you|they) "

_POSITION = (
    r" (?:[*_]*(?:well )?(?:within|above|below|outside)[*_]* (?:the|our|its|\W?\d)|to the (?:left"
    r"|right) of\b)"
    r"(?!.*\b(?:and|but) (?:not |\w+ed\b|\w+ble\b))"
)
_BORROWS_VERB = r"\b(?:there|it|what|as) "
_POSSESSION = (
    r" (?:an?|the) (?:[a-z]+ )?(?:ball|present|book|receipt|licen[cs]e|permit|certificate)\b(?! \w+ed\b)"
)

_QUANTITY = any_of("total cost price amount sum income count profit number")
_STATED_QUANTITY = rf"\b{_QUANTITY}(?: of(?: [a-z]+){{1,2}})? "
_PLAIN_AMOUNT = rf" {AMOUNT}(?:[\d,.]*%?[*_]*)(?:\s*$|[.,;](?!\d)| ?[-+*/x×=])"

_CONNECTIVES = (
    Swap("so", "and therefore", ", ", rf"(?: now)?{_SUBJECT}"),
    Swap("so", "therefore", _OPENING, rf",|(?:{_SUBJECT}| (?:in total|after|no)\b)"),
    Swap("therefore", "thus"),
    Swap("thus", "therefore", after=r"(?! far\b| \w+ing\b)"),
    Swap("hence|consequently", "therefore", _OPENING, rf",|(?={_SUBJECT}).*\b{FINITE_VERB}"),
    Swap("as a result", "consequently", after=","),
    Swap("because of", "on account of"),
    Swap("because", "since", after=rf"(?! of\b){_PRESENT_CLAUSE}", not_before=_MODIFIES_REASON),
    Swap("because", "given that", _OPENING, _SUBJECT),
    Swap("because", "for the reason that", after=_SUBJECT, not_before=_MODIFIES_REASON),
    Swap("since", "because", _OPENING, _PRESENT_CLAUSE),
    Swap("given that", "seeing that", _OPENING, _SUBJECT),
    Swap("however", "that said", CLAUSE_START, ","),
    Swap("although|even though", "though", not_before=r"\bas "),
    Swap("additionally|also", "in addition", CLAUSE_START, ","),
    Swap("in addition", "additionally", after=","),
    Swap("finally", "lastly", CLAUSE_START, ","),
    Swap("first", "to begin with", CLAUSE_START, ","),
    Swap("next", "after that", CLAUSE_START, ","),
    Swap("then", "next", CLAUSE_START, r",? (?:we )?(?:add|subtract|multiply|divide|find|calculate|check)\b"),
    Swap("initially", "at first", CLAUSE_START, ","),
    Swap("similarly", "likewise", CLAUSE_START, ","),
    Swap("for example", "for instance", after=","),
    Swap("for instance", "for example", after=","),
    Swap("in total", "altogether", after=rf"{CLAUSE_END}| {PRONOUN}"),
    Swap("in this case", "in this instance"),
    Swap("in order to", "so as to", after=r" (?:get|find|make|be|determine|calculate|qualify)\b"),
    Swap("according to", "going by", CLAUSE_START, rf" {DETERMINER}"),
    Swap("based on", "on the basis of", CLAUSE_START),
    Swap("due to", "owing to", rf"{_OPENING}|\b(?:arises|denied|rejected|failed|blocked|delayed) "),
    Swap("as well as", "along with", ", ", rf" {DETERMINER}"),
    Swap("as follows", "the following", r"\b(?:is|are) ", ":"),
    Swap("at the start", "at the beginning"),
    Swap("at the beginning", "at the start"),
    Swap(
        "at the end of", "at the close of", after=r" the (?:day|week|month|year|event|match|game|semester)\b"
    ),
    Swap("vs.|vs", "versus", after=r" [a-z\d$]"),
    Swap("let's", "let us"),
)

_VERBS = (
    Swap("means", "implies", r"\b(?:this|that|which) ", rf"{_THAT}|(?={_SUBJECT}).*\b{FINITE_VERB}"),
    Swap("shows", "indicates", after=_THAT, not_before=_NOT_A_VERB),
    Swap("indicates", "signals", after=rf"{_THAT}|{OBJECT}"),
    Swap("implies", "entails", r"\b(?:this|that|which) ", _THAT),
    Swap("states", "says", after=_THAT, not_before=rf"{_NOT_A_VERB}|\b(?:member|other|of|are) "),
    Swap("says", "states", after=rf"{_THAT}| \ue000|:"),
    Swap("mentions", "remarks", after=_THAT, not_before=_NOT_A_VERB),
    Swap("mention", "refer to", r"(?:\bnot|n['’]t|ly) ", r" (?:the|an?|any)\b"),
    Swap("refers to", "makes reference to", r"\b(?:question|text|passage|article|sentence) "),
    Swap("focuses on", "concentrates on"),
    Swap("focus on", "concentrate on", r"\b(?:not|to|we|they) "),
    Swap("involves", "entails", after=r" \w+ing\b"),
    Swap("seems", "appears", after=r" to (?:be|have)\b"),
    Swap("appears", "seems", after=r" to (?:be|have)\b"),
    Swap("is part of", "forms part of"),
    Swap("falls into", "belongs to", after=r" the [\w -]{1,30}(?:category|class|group|tier)\b"),
    Swap("consists of", "is made up of"),
    Swap("need to", "have to", _SUBJECT_PRONOUN),
    Swap("needs to", "has to", r"\b(?:he|she|it|still) "),
    Swap("we get", "we obtain", after=rf":| the following\b| {AMOUNT}"),
    Swap("to get", "to obtain", after=rf" {AMOUNT}| the (?:total|number|answer|result|amount)\b"),
    Swap("we can see", "we can observe", after=_THAT),
    Swap("calculate", "compute"),
    Swap("compute", "calculate", VERB_SLOT, r" the\b"),
    Swap("calculating", "computing", after=OBJECT),
    Swap("calculated", "computed", after=r" (?:as|by|from|the)\b"),
    Swap(
        "find", "work out", VERB_SLOT, r" (?:how (?:many|much)|the (?:total|number|amount|cost|value|sum))\b"
    ),
    Swap(
        "determine", "work out", r"\b(?:we|we can|need to) |^to ", r" (?:who|which|whether|if|how|what|the)\b"
    ),
    Swap("evaluate", "work out", r"let['’]s ", r" [A-Z]\b"),
    Swap("examine|analyze|analyse", "look at", VERB_SLOT, OBJECT),
    Swap("plugging in", "substituting", CLAUSE_START, r" (?:[A-Za-z]\b(?! \w+ \w)|\d|the values?\b)"),
    Swap("combining", "putting together", CLAUSE_START, r" \(| (?:these|the)\b"),
    Swap("remember|recall", "bear in mind", VERB_SLOT, _THAT, r"\b(?:i|not|they|can) "),
    Swap("can be written as", "can be expressed as"),
    Swap("we start", "we begin", after=r" (?:at|with|by|from)\b"),
    Swap("starts", "begins", after=r" (?:at|with|on)\b", not_before=_NOT_A_VERB),
    Swap("started", "began", after=r" (?:at|with|on)\b", not_before=rf"{_BE}|\b(?:get|got) "),
    Swap("reached", "arrived at", r"\b(?:has|have) ", r" the end\b"),
    Swap("swap", "exchange", r"\band \w+ ", r" (?:their|\w+s)\b", _NOT_A_VERB),
    Swap("trade|switch", "swap", r"\band \w+ ", r" (?:positions|partners|places|balls|books)\b"),
    Swap(
        "facing", "looking toward", ", ", r" (?:north|south|east|west|the (?:positive|negative) [xyz]-axis)"
    ),
    Swap("bought", "purchased", after=OBJECT),
    Swap("buys", "purchases", after=OBJECT),
    Swap("buy", "purchase", r"\b(?:to|can|will) ", OBJECT),
    Swap("purchased", "bought", after=rf"{OBJECT}| (?:on|in|from)\b"),
    Swap("received", "got", r"\b(?:he|she|they|we) ", rf" {AMOUNT}"),
    Swap("earns", "makes", after=r" [$€£]"),
    Swap("earned", "made", after=r" [$€£]"),
    Swap("contains", "holds", r"\b(?:box|bag|jar|pack|bottle|stack|list|basket) ", rf" {AMOUNT}"),
    Swap("occurred", "took place", r"\b(?:purchase|event|incident|transaction|accident|delivery) "),
    Swap("happened", "occurred", after=r"(?! to\b| upon\b| across\b)"),
    Swap("was made", "took place", r"\b(?:purchase|transaction) ", rf" (?:on\b|{AMOUNT})"),
    Swap("submitted", "sent in", r"\b(?:request|claim|application|form|documents?) (?:was|were|has been) "),
    Swap("provided", "supplied", r"\b(?:customer|applicant|vendor|user) (?:has )?", r" (?:an?|the)\b"),
    Swap(
        "requested", "asked for", r"\b(?:customer|applicant|client|user) (?:has )?", rf" (?:an?\b|{AMOUNT})"
    ),
    Swap("is", "lies", after=_POSITION, not_before=_BORROWS_VERB),
    Swap("are", "lie", after=_POSITION, not_before=_BORROWS_VERB),
    Swap("will be", "is going to be", rf"{_STATED_QUANTITY}|\b(?:he|she|it) "),
    Swap("we will", "we are going to", after=r" (?:need|have|get|be)\b"),
    Swap("we first", "first we", CLAUSE_START),
    Swap("be", "stand for", r"\blet [a-z] ", r" the\b"),
    Swap("take", "move", CLAUSE_START, r" \d+ steps? (?:forward|backward|left|right)"),
    Swap("take", "walk", CLAUSE_START, rf" \d+ steps?(?:{CLAUSE_END}| [-(])"),
    Swap("turn", "turn to the", CLAUSE_START, r" (?:left|right)\b"),
    Swap("has", "possesses", after=_POSSESSION, not_before=r"\b(?:that|which) "),
    Swap("suggests", "hints", after=_THAT, before=r"\b(?:this|which) "),
    Swap("consider", "look at", _OPENING, r" (?:[A-Z]|the following):"),
    Swap("emphasizes", "stresses"),
    Swap("emphasize", "stress", after=OBJECT),
    Swap("stand for", "represent", r"\blet [a-z] "),
    Swap("said", "stated", after=r" (?:\w+ly )?that\b"),
    Swap("explores", "investigates", after=r" (?:how|whether|why)\b"),
    Swap("deals with", "is concerned with", r"\b(?:which|it|theory|question) "),
    Swap("aligns with", "is in line with", not_before=r"\b(?:\w+ly|best|also) "),
    Swap("raises", "gives rise to", after=r" (?:concerns|questions)\b"),
    Swap("gives us", "yields", after=rf":| {AMOUNT}"),
    Swap("comes to", "amounts to", after=rf" {AMOUNT}"),
)

_NOUNS_AND_MODIFIERS = (
    Swap("is", "stands at", r"\b(?:score|ratio|rate|coverage|balance|level|latency) ", _PLAIN_AMOUNT),
    Swap("stands at", "is", after=rf" {AMOUNT}"),
    Swap("is", "comes to", _STATED_QUANTITY, _PLAIN_AMOUNT, r"\b(?:the|phone|order|account|id) number "),
    Swap("a total of", "altogether", r"\b(?:has|have|had|are|were) ", rf" {AMOUNT}"),
    Swap("total number of", "total count of"),
    Swap("number of", "count of", r"\bthe ", r" [a-z]+s\b"),
    Swap("empty stack", "the stack is empty", r": ", CLAUSE_END),
    Swap("for a", "to receive a", r"\b(?:is|are|not) (?:in)?eligible ", r" (?:full |partial )?refund\b"),
    Swap("the following order|the following ordering", "this ordering", after=":"),
    Swap("category", "class", r"\bthe [a-z]+ ", CLAUSE_END),
    Swap("statement", "assertion", _THE, r" is (?:true|false|correct|incorrect)\b"),
    Swap("starting point", "point of departure", r"\b(?:the|our|your) "),
    Swap("final", "resulting", r"\bthe ", r" (?:stack|equation|expression|list)\b"),
    Swap("kind of", "type of", r"\b(?:a|this|the|what|any) "),
    Swap("type of", "kind of", r"\b(?:a|this|what|any) "),
    Swap("main", "principal", _THE, r" (?:reason|purpose|goal|cause|point|idea|factor|concern|issue)\b"),
    Swap("purpose", "aim", _THE, r" of\b"),
    Swap("specifically", "expressly", after=r" (?:mention|state|say|address)"),
    Swap("explicitly", "expressly", after=r" (?:mention|state|say|allow|prohibit|exclude)"),
    Swap("typically|generally", "usually", after=r"(?! speaking| accepted)"),
    Swap("usually", "typically"),
    Swap("primarily", "mainly"),
    Swap("mainly", "primarily"),
    Swap("often", "frequently", not_before=r"\b(?:so|as) "),
    Swap("currently", "presently"),
    Swap("approximately", "roughly"),
    Swap("roughly", "approximately", after=rf" {AMOUNT}"),
    Swap("obviously", "evidently"),
    Swap("entire", "whole", _THE),
    Swap("every", "each", r"\d \w+ ", r" (?:day|week|month|year|morning|night)\b"),
    Swap("each", "every", r"\d \w+ ", r" (?:day|week|month|year|morning|night)\b"),
    Swap("which is", "and that is", ", ", r" (?:within|above|below|under|over|(?:less|more|greater) than)\b"),
)

# What a task is about: "the order" and "this order" are then the same thing.
_CASE = any_of(
    "order customer applicant application request item refund claim build release deployment transaction "
    "loan "
    "vendor project account purchase borrower invoice contract product proposal patient candidate question "
    "argument sentence passage policy transfer change"
)
_DETERMINERS = (
    Swap(
        "the",
        "this",
        CLAUSE_START,
        rf" {_CASE} (?:{FINITE_VERB}|arrived|states|also|\w+s (?:the|an?) )(?! ?:| as follows)",
    ),
    Swap("all of the", "all the"),
    Swap("all the", "all of the", after=r" \w+s\b"),
    Swap("all", "all of the", CLAUSE_START, r" (?:\d+ )?(?:tests|checks|conditions|criteria|requirements)\b"),
    Swap("both", "both of the", CLAUSE_START, r" (?:tests|checks|conditions|criteria|requirements)\b"),
    Swap("there are", "we have", CLAUSE_START, rf" {AMOUNT}[\d,.]* \w+ (?:left|in total|remaining)\b"),
    Swap("it's", "it is", after=rf" (?:an?|the|not|within|above|below)\b(?! been| {AUXILIARY})"),
    Swap(
        "that",
        "which",
        r"\b(?:an?|the) (?:item|word|order|number|product|movie|option) ",
        f" {PRESENT_AUXILIARY}",
    ),
)

SWAPS = (*_CONNECTIVES, *_VERBS, *_NOUNS_AND_MODIFIERS, *_DETERMINERS)
SYNONYMS = SwapTable(SWAPS)
