"""Tell whether English words can be put into a sentence."""

import re

from pytest_chp.interventions.paraphrase.grammar import any_of
from pytest_chp.interventions.paraphrase.sentence import Sentence

_ENGLISH = re.compile(
    any_of("the is are were has have had of and to that this it for with not be by from we they he she at or")
)
_OTHER_LANGUAGES = re.compile(
    any_of(
        "der das ist sind und nicht ein eine wird hat für von mit zu nein le les est sont une pas donc des "
        "du et il oui el los las es son una por que tiene del uma foi sono della di che het een niet zijn "
        "dus van de la och inte er og ikke jest nie yang tidak adalah bir ve"
    )
)


def is_foreign(sentence: Sentence) -> bool:
    """True on evidence of another language. Bare notation is not foreign."""
    # A lone Greek letter is a variable.
    other = sum(
        bool(_OTHER_LANGUAGES.match(word)) or not (word.isascii() or (len(word) == 1 and "α" <= word <= "ω"))
        for word in sentence.words
    )
    return other > 0 and other > sum(bool(_ENGLISH.match(word)) for word in sentence.words)
