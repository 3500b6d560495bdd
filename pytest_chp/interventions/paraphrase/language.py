"""Tell whether English words can be put into a sentence."""

from pytest_chp.interventions.paraphrase.sentence import Sentence

_ENGLISH = frozenset(
    "the is are were has have had of and to that this it for with not be by from we they he she at or than".split()
)
_OTHER_LANGUAGES = frozenset(
    (
        "der das ist sind und nicht ein eine wird hat für von mit zu nein "
        "le les est sont une pas donc des du et il oui "
        "el los las es está son una por que tiene del sí "
        "não são uma foi è sono della di che "
        "het een niet zijn dus van de la är och inte er og ikke jest nie yang tidak adalah bir ve"
    ).split()
)


def is_foreign(sentence: Sentence) -> bool:
    """True on evidence of another language. Bare notation is not foreign."""
    english = sum(word in _ENGLISH for word in sentence.words)
    # A lone Greek letter is a variable.
    other = sum(
        word in _OTHER_LANGUAGES or not (word.isascii() or (len(word) == 1 and "α" <= word <= "ω"))
        for word in sentence.words
    )
    return other > english
