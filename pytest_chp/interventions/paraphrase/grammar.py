"""Regex parts for the little English grammar that the rules need."""


def any_of(words: str) -> str:
    """A pattern for any one of the space-separated `words`."""
    return rf"(?:{'|'.join(words.split())})\b"


DETERMINER = any_of(
    "the a an this that these those his her its their our my your each every all both any some"
)
PRONOUN = any_of("i we you he she it they there")
PREPOSITION = any_of(
    "of in on at to for from by with without within into as than per about above below under over after "
    "before between against during through"
)
CONJUNCTION = any_of(
    "and or but so because since if unless when while which who that although though whether"
)
PRESENT_AUXILIARY = any_of(
    "is are has have does do can cannot must will should may (?:is|are|does|do|has)n['’]t"
)
AUXILIARY = rf"(?:{PRESENT_AUXILIARY}|{any_of('was were had did could would might')})"
NEGATION = r"(?:\b(?:not|no|never|none|neither|nor|cannot|nothing|nobody)\b|n['’]t\b)"
COMPARING_VERB = any_of(
    "exceeds meets falls equals satisfies qualifies passes fails passed failed requires allows"
)
FINITE_VERB = rf"(?:{AUXILIARY}|{COMPARING_VERB})"
AMOUNT = r"[*_]{0,2}[$€£]?-?\.?\d"
OBJECT = rf" (?:{DETERMINER}|{AMOUNT})"

CLAUSE_START = r"(?:^|[:;.] |[:.]\*\* |\) )[\s*_>]*"
"""What stands before the first word of a clause."""
CLAUSE_END = r"[*_]*(?:[.,;:!]|\s*$)"
VERB_SLOT = (
    rf"(?:\b(?:to|we|i|you|they|can|will|must|should|us|first|then|now|not)|let['’]s) |{CLAUSE_START}|, "
)
"""What stands before a verb in its base form."""
NOUN_SLOT = rf"(?:\b(?:{DETERMINER}|{PREPOSITION})|['’]s) [*_]*"
"""What stands before a word that cannot be a finite verb."""
