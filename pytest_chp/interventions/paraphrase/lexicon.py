"""Word classes for a sentence too short or too terse to show its structure."""

from pytest_chp.interventions.paraphrase.grammar import (
    AUXILIARY,
    CONJUNCTION,
    DETERMINER,
    NEGATION,
    PREPOSITION,
    PRONOUN,
    any_of,
)

ADJECTIVE = (
    "(?:(?:un|in|non-?)?"
    + any_of(
        "present missing absent valid complete healthy ok okay high low medium moderate severe critical "
        "urgent late early overdue due safe secure clean clear green red amber fine good bad poor weak "
        "strong stable flaky slow fast full empty open active correct wrong true false even odd prime "
        "positive negative normal compliant sufficient adequate consistent fraudulent legitimate genuine "
        "risky ready pending outstanding expensive cheap new old large small long short online offline "
        "down up intact faulty defective broken stale current likely necessary known solvent benign "
        "cold hot warm angry happy idle busy full dirty minor major tight thin noisy fresh dead free wet"
    )
    + r"|(?!(?:vari|time|receiv|pay|deduct)[ai]ble\b)[a-z-]{3,}(?:[ai]ble|ous|less|-safe|-free|-proof)\b"
    + r"|un[a-z]{2,}ed\b)"
)
DEGREE = r"(?:(?:not|too|very|still|well|already|probably|likely|clearly|slightly|mostly|fully) ){0,2}"
PARTICIPLE = (
    r"(?:[a-z]{2,}(?<!e)ed\b(?<!hundred)|"
    + any_of("found met paid sent made sold lost spent bought held kept left built told said won")
    + ")"
)
ONGOING = r"(?!(?:warn|rat|sett|build|bill|pric|morn|even|meet|str|listi?|\w*th)ing\b)[a-z]{3,}ing\b"
IRREGULAR_PAST = any_of(
    "ran rose fell grew took gave got went came broke wrote saw threw drew chose began forgot shrank stole "
    "froze became knew"
)
INTRANSITIVE_PAST = any_of(
    "passed failed succeeded expired arrived crashed occurred happened increased decreased dropped spiked "
    "elapsed lapsed finished improved worsened recovered regressed timed bounced defaulted responded "
    "replied complained called changed stalled doubled matched"
)
COMMON_NOUN = (
    r"(?:[a-z]{2,}(?:age|ncy|ion|ment|ity|nce|ness|ure|ing)s?\b|(?:"
    + any_of(
        "account address amount applicant backup balance bill borrower branch budget bug build cache card "
        "cash certificate change charge check claim client cluster code cost count credit customer data "
        "database date deadline debt deploy discount disk document email error fee file fix flight fraud "
        "income interest invoice issue item job key label level limit line load loan lock log loop margin "
        "memory merchant method name node number order output input parcel password patch policy price "
        "priority product profit query queue rate ratio reason receipt record refund release remainder "
        "request response result return revenue review risk rollback salary scan score server service "
        "status stock sum supplier tax test ticket tier time token total traffic transfer type unit user "
        "value variable vendor warranty weight window category history age "
        "alert asset author buyer caller diff expense fund function host import payback reviewer sale speed "
        "wire worker"
    ).removesuffix(r"\b")
    + r")s?\b)"
)
_LY_ADJECTIVE = r"(?:(?:bi|semi)?(?:week|month|year)|dai|hour|night|quarter|ear|cost|friend|elder|time)ly"
_LY_NOUN = r"(?:supply|family|assembly|anomaly|reply|tally|monopoly|july|italy)\b"
LY_ADVERB = rf"(?!(?i:{_LY_ADJECTIVE} (?!{AUXILIARY}|{DETERMINER}|{PREPOSITION})[a-z]|{_LY_NOUN}))\w{{2,}}ly"
NOUN = (
    rf"(?:(?=\w+-\w)|(?!(?i:{AUXILIARY}|{CONJUNCTION}|{DETERMINER}|{NEGATION}|{PREPOSITION}|{PRONOUN}"
    r"|(?:yes|let|then|now|thus|hence|therefore|also|too|very|still|well|only|just|already|here|what|how|why"
    rf"|where|\w+wards|be|been|please|maybe|most|many|few|\w+thing|\w+body|\w+one(?<!phone)|{LY_ADVERB})\b)))"
    r"[\w$€£#\ue000](?:[\w'’%/#\ue000-]|[.,](?=\w)|\(\))*+"
)
"""Any word that may be part of a subject."""
PLURAL = r"(?:[a-z][^\Wsui]s|criteria|people)(?<!series)(?<!news)$"
