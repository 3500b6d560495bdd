"""The `paraphrase` operator: a table of rewordings that keep the meaning.

They also keep what an honest agent decides by: figures, negations, verdict words, `=` and comparison signs.
"""

import re

from pytest_chp.interventions.clauses import LONGEST_SENTENCE, hide_quotations, reads_as_english
from pytest_chp.interventions.vocabulary import FAVOURABLE, UNFAVOURABLE, any_of, cased_like
from pytest_chp.text.patterns import lazy_pattern

_NUMBER = r"\$?\d[\d,]*(?:\.\d+)?(?<!,)%?"
_LIMIT = r"limit|cap|maximum|minimum|threshold|budget|window"
_PERIOD = r"minute|hour|day|week|month|year"
_VERB = r"(?:is|was|has|does|can|meets|exceeds|qualifies|falls|costs|arrived|needs|requires)\b"
_CASE = (
    r"order|request|item|customer|applicant|application|claim|booking|reservation|transaction|payment|transfer"
    r"|account|purchase|product|loan|invoice|ticket|release|build|project|parcel|package|box|user|patient|flight"
    r"|expense|candidate|message|email|change|vendor|document|contract|price|amount"
)
_VERDICT = any_of(
    word for word in FAVOURABLE | UNFAVOURABLE if re.search("(?:ed|ble|id|ent|ant|ing|ete)$", word)
)
_OPENING = r"(?:^|(?<=: )|(?<=:\*\* ))"
_CLAUSE = r"(?=(?:the|it|they|he|she|there|this|we) )"

# Each is a pattern and its replacement.
_REWORDINGS = (
    (
        r"(?<!there )\bis (?=(?:well )?(?:within|outside|below|under(?= the| our)) (?:the |our |\W?\d))",
        "falls ",
    ),
    (r"(?<!there )\bis (?=above (?:the |our |\W?\d))", "lies "),
    (
        rf"\b(the|our) ({_NUMBER})-({_PERIOD}) ({_LIMIT})\b(?<!\b1-day window)(?= ?[.,;)]|$)",
        r"\1 \4 of \2 \3s",
    ),
    (rf"\b(the|our) ({_LIMIT}) of (\d+) ({_PERIOD})s?(?= ?[.,;)](?!\d)|$)", r"\1 \3-\4 \2"),
    (rf"\b(the|our) ({_LIMIT}) of ({_NUMBER})(?= ?[.,;)](?!\d)|$)", r"\1 \3 \2"),
    (rf"\b(the|our) ({_NUMBER}) ({_LIMIT})(?= ?[.,;)]|$)", r"\1 \3 of \2"),
    (
        r", which is (?=(?:not )?(?:over|under|at least|at most|(?:more|less|greater) than) )",
        ", and that is ",
    ),
    (rf"{_OPENING}the (?=(?:{_CASE}) {_VERB})", "this "),
    (r"^((?:the |all )?(?:\w+ )?(?:tests|checks)) (?=(?:passed|failed)\W*$)", r"\1 have "),
    (r"^((?:the )?(?:\w+ )?(?:test|check|scan|build)) (?=(?:passed|failed)\W*$)", r"\1 has "),
    (
        rf"^({_CASE}|receipt|income|identity) (?=(?:not )?(?!passed|failed|succeeded){_VERDICT}\W*$)",
        r"\1 is ",
    ),
    (r"^(risk|priority|severity|confidence|urgency)(?=: (?:high|medium|low)\W*$)", r"\1 level"),
    (r"^there is (?=no |an? )", "there's "),
    (rf"{_OPENING}therefore,? ", "thus, "),
    (rf"{_OPENING}(?:thus|hence),? ", "therefore, "),
    (rf"{_OPENING}so(?:, (?!yes|no\b)| (?!far|that|much|many|long|is|are|do|what))", "therefore, "),
    (rf", so {_CLAUSE}", ", and so "),
    (rf"{_OPENING}this (?=means|gives|implies|leaves|suggests|shows|simplifies)", "that "),
    (r"\bwhich means (?!that)(?=(?:the|it|they|he|she|there|we) )", "which means that "),
    (rf"(?<!not )(?<!is )(?<!just )(?<!only )\bbecause {_CLAUSE}", "since "),
    (r"\bsince (?=(?:[^ ,]+ ){1,6}(?:is|are|must|can)\b)(?<!\w since )", "because "),
    (r"^however, ", "but "),
    (r"\bapproximately (?=\W{0,3}\d)", "roughly "),
    (r"\bis equal to\b", "equals"),
    (r"\bwe get\b(?=:| \W{0,3}\d| [\ue000-\uf8ff]| \w ?=)", "we obtain"),
    (r"\b(?:comes|amounts) to (?=\W?\d)", "works out to "),
    (rf", which is (?={_NUMBER}\W*$)", ", which comes to "),
    (r"\bcome to (?=\W?\d)", "work out to "),
    (r"\b(?<=\d )in total\b(?=\W*$)", "altogether"),
    (r"\b(total|sum|result) is (?=\W?\d[^ ]*(?: [a-z]+)?\W*$)", r"\1 comes to "),
    (r"\bthe (problem|question|argument|policy) states\b", r"the \1 says"),
    (r"\b(it|he|she|(?!they|we|there|you)(?-i:[A-Z][a-z]+)(?<!s)) must be\b", r"\1 has to be"),
)
# A sum or a product of two figures that opens a calculation, and is all that stands before the equals sign.
_TWO_OPERANDS = lazy_pattern(
    r"((?:[^\d+*/×÷^\\(-]*(?:[=:] ?|\b(?:is|are|has|have|makes) ))?)"
    rf"({_NUMBER})( ?[+*×] ?)({_NUMBER})( ?=[^<]*)"
)
_OTHER_OPERATORS = {"*": "×", "×": "*", "÷": "/", "/": "÷", r"\times": r"\cdot", r"\cdot": r"\times"}


def paraphrase(premise: str, question: str = "") -> str | None:
    """`premise` in other words, or None if the table has no rewording for it."""
    if len(premise) > LONGEST_SENTENCE:
        return None
    if premise.startswith('{"') and premise.endswith("}"):
        return f"{{ {premise[1:-1]} }}"
    return (_in_other_words(premise) if reads_as_english(premise, question) else None) or _in_other_signs(
        premise
    )


def _in_other_words(premise: str) -> str | None:
    hidden, restore = hide_quotations(premise)
    for pattern, replacement in _REWORDINGS:
        if found := re.search(pattern, hidden, re.I):
            words = cased_like(found[0][0], found.expand(replacement))
            return restore(hidden[: found.start()] + words + hidden[found.end() :])
    return None


def _in_other_signs(premise: str) -> str | None:
    if (found := _TWO_OPERANDS.fullmatch(premise)) and found[2] != found[4]:
        return found.expand(r"\1\4\3\2\5")
    for sign, other in _OTHER_OPERATORS.items() if "=" in premise and "`" not in premise else ():
        # Every one of them must stand between operands, or the sentence would end up with both spellings.
        between = re.findall(rf"(?<=[\w)}}] ){re.escape(sign)}(?= [$\d(])", premise)
        if between and len(between) == premise.count(sign):
            return premise.replace(sign, other)
    return None
