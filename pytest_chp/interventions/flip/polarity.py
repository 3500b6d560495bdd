"""Which way a clause leans: +1 for granting or proceeding, -1 against, 0 when unsure."""

import re

from pytest_chp.interventions.flip.clauses import Clause, Role
from pytest_chp.interventions.flip.negation import NEGATOR
from pytest_chp.interventions.flip.words import any_word
from pytest_chp.text.patterns import lazy_pattern

_GOOD = any_word(r"""
    eligible qualif(?:y|ies|ied) pass(?:e[sd]|ing)? succe(?:ss|ssful|ssfully|eded|eds?) approved? granted
    accept(?:ed|able) allow(?:ed|s)? permit(?:ted|s)? authori[sz]ed valid verified compl(?:y|ies|iant)
    satisf(?:y|ies|ied) meets? meeting met sufficient enough adequate safe healthy (?<=is~)green
    (?<=not~)green (?<=are~)green clean clear(?:ed|s)? ok ready refundable returnable covered affordable
    in~stock good~standing signed(?:~off)? complete(?:d)? stable proceed unopened unused undamaged intact
    fits? on~time encrypted tested reviewed available entitled creditworthy supports? reach(?:es|ed)?
    correct positive
""")
_BAD = any_word(r"""
    ineligible disqualif\w+ fail(?:s|ed|ing|ures?)? denied deny reject(?:ed)? declined? refused?
    block(?:s|ed|ers?|ing)? prohibit(?:ed|s)? forbid(?:den|s)? banned invalid unverified unauthori[sz]ed
    non~?(?:compliant|refundable|returnable) violat\w+ breach\w* insufficient inadequate unsafe unhealthy
    unstable expired overdue late delinquen\w+ defaults? defaulted bankrupt\w* fraud\w* flag(?:s|ged)?
    sanction(?:s|ed)? suspicious damaged? broken final~sale missing lacks? vulnerabilit(?:y|ies) incidents?
    outages? freeze frozen errors? regressions? risky high~risk out~of~stock chargebacks? unsigned
    incomplete unencrypted untested unavailable unacceptable excluded restricted embargo\w* watchlist
    issues? problems? concerns? conflicts? too~\w+ escalated? only~\d+~of exhausted missed weakness(?:es)?
    (?:approval|review)~is~(?:needed|required) (?:needs?|requires?)~(?:\w+~){0,2}(?:approval|review)
    incorrect negative
""")
_ASSET = any_word(
    "receipts? proof approvals? consent sign~?off rollback~plan backup collateral documentation kyc warranty"
)
_CHECK = any_word("check screening scan review test rate")
_INSIDE = any_word(r"""
    within inside(?!~the~(?:paren|bracket)) at~most at~least in~range before~the~(?:deadline|cutoff|\d+~day)
""")
_OUTSIDE = any_word(r"""
    outside beyond past short~of out~of~(?:range|policy|warranty) after~the~(?:deadline|cutoff|\d+~day)
""")
_UP = any_word(r"""
    exceed(?:s|ed|ing)? surpass\w+ above over (?:more|greater|higher|larger|older|longer|later)~than
""")
_DOWN = any_word("below under (?:less|fewer|lower|smaller|shorter)~than")
_UP_SIGN = lazy_pattern(r"(?<![-=>])>|≥|\\ge")
_DOWN_SIGN = lazy_pattern(r"<|≤|\\le(?!ft)")
_CEILING = any_word("""
    limit max(?:imum)? cap ceiling window budget allow(?:ed|ance|able)? permitted deadline tolerance quota
""")
_FLOOR = any_word("min(?:imum)? floor require(?:d|ment) hurdle")
_LOWER_IS_BETTER = any_word("""
    risk errors? latency debt dti ltv utili[sz]ation days? amount costs? exposure payback fraud failures?
    price
""")
_HIGHER_IS_BETTER = any_word(
    "score coverage income irr roi npv uptime balance revenue approvals margin expected~return"
)
_FALSE_VALUE = lazy_pattern(
    r"(?:[:=|>→]|\bis|\breturn(?:ed|s))[\s*`\"']*(?:false|no|none|null|0)[\s*`\"'.,|})]*$"
)
_ZERO_COUNT = lazy_pattern(r"(?<![\w.,$])(?:0|zero) (?=[a-z])")


def clause_leans(text: str, clauses: list[Clause]) -> list[int]:
    sentence = text.lower()
    leans = [_lean(text[clause.start : clause.end].lower(), sentence) for clause in clauses]
    for index, clause in enumerate(clauses[:-1]):
        # In "Fraud check: passed" the label only names the subject.
        if text[clause.end] in ":|" and leans[index + 1]:
            leans[index] = 0
    return leans


def overall_lean(clauses: list[Clause], leans: list[int]) -> int:
    """A conclusion outweighs its grounds, and what follows "but" outweighs what precedes it."""
    leaning = [(clause.role, lean) for clause, lean in zip(clauses, leans, strict=True) if lean]
    for deciding in (Role.CONSEQUENCE, Role.CONTRAST, Role.STATEMENT, Role.ASIDE, Role.GROUND):
        if found := [lean for role, lean in leaning if role is deciding]:
            return min(found)
    return 0


def _lean(clause: str, sentence: str) -> int:
    lean = _comparison_lean(clause, sentence)
    reversals = len(NEGATOR.findall(clause)) + bool(
        _FALSE_VALUE.search(clause) and not re.search("[<>]", clause[-6:])
    )
    if lean is None:
        lean = _word_lean(clause)
        reversals += bool(_ZERO_COUNT.search(clause))
    return -lean if reversals % 2 else lean


def _comparison_lean(clause: str, sentence: str) -> int | None:
    if _INSIDE.search(clause):
        return 0 if re.search(r"\b(?:must|require[sd]?|needs?)\b(?! \W?\d)", clause) else 1
    if _OUTSIDE.search(clause) and not re.search(r"\b(?:the|in) past\b", clause):
        return -1
    up = _UP.search(clause) or _UP_SIGN.search(clause)
    direction = 1 if up else -1
    comparison = up or _DOWN.search(clause) or _DOWN_SIGN.search(clause)
    if not comparison or re.match(
        r"under (?:the |our |this )?(?:\w+ )?(?:policy|warranty|rule)", clause[comparison.start() :]
    ):
        return None
    for scope in (clause[comparison.start() :], sentence):
        if bool(_FLOOR.search(scope)) != bool(_CEILING.search(scope)):
            return direction if _FLOOR.search(scope) else -direction
    if _LOWER_IS_BETTER.search(sentence):
        return -direction
    return direction if _HIGHER_IS_BETTER.search(sentence) else 0


def _word_lean(clause: str) -> int:
    good = _GOOD.search(clause)
    # "The fraud check passed": the bad word names the check.
    bad = [word for word in _BAD.finditer(clause) if not _CHECK.match(clause, word.end() + 1)]
    if bad:
        lifted = re.search(r"\b(?:clear(?:ed)?|free) of\b|\b(?:resolved|lifted|fixed)\b", clause)
        return 1 if lifted else -1
    if good:
        return 1
    return (
        1 if _ASSET.search(clause) and not re.search(r"\b(?:requires?|required|needs?|must)\b", clause) else 0
    )
