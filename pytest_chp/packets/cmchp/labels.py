"""What each figure of a text is a figure of, so that one under the wrong name stands out."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pytest_chp.packets.cmchp.grounding import ungrouped
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, stem, word_set

Words = frozenset[str]

_GENERIC = word_set("num number count value n of the a an is are was were")
_WORD = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
# A piece of a date, a time, a version or an identifier is no figure.
_FIGURE = lazy_pattern(r"\d(?<![\w.]\d)(?<!\w[-/]\d)(?<!\d:\d)\d*+(?:\.\d+)?+(?![-/:.]\d)")
_BREAK = lazy_pattern(r"[,;\n(){}\[\]|]|[.!?]\s|\s(?:and|but|while|whereas)\s")
_FIELD = lazy_pattern(r"""(?<![\w-])([^\W\d][\w-]*+(?: [^\W\d][\w-]*+){0,2})["']? ?([=:]) ?["']?[-$€£#]?$""")
_NEXT_FIELD = lazy_pattern(r"""(?<![\w-])[\w-]++["']? ?[=:]""")
_NOUN = lazy_pattern(r"[a-zA-Z%]*+((?: [a-zA-Z]++){1,3})")
_REACH = 60
_MOST_RIVALS = 50


class Figure(NamedTuple):
    number: str
    label: Words
    """The field's name in `pid=7`, the noun in `7 open files`, or else the words that lead up to it."""
    near: Words
    """All the words of its clause."""
    is_field: bool


class Mismatch(NamedTuple):
    claimed: Figure
    stated: Figure
    """What the source gives under the claimed label."""
    is_exact: bool


def words_in(text: str) -> Words:
    words = (word.lower() for word in _WORD.findall(text))
    return frozenset(stem(word) for word in words if word not in _GENERIC and word not in FILLERS)


def figures_in(text: str) -> Iterator[Figure]:
    text = ungrouped(text)
    spans = [match.span() for match in _FIGURE.finditer(text)]
    for n, (start, end) in enumerate(spans):
        floor = spans[n - 1][1] if n else 0
        ceiling = spans[n + 1][0] if n + 1 < len(spans) else len(text)
        before = _BREAK.split(text[max(floor, start - _REACH) : start])[-1]
        after = _BREAK.split(text[end : min(ceiling, end + _REACH)], 1)[0]
        after = _NEXT_FIELD.split(after, 1)[0]
        field, noun = _FIELD.search(before), _NOUN.match(after)
        if field and (field[2] == "=" or not noun):
            name = field[1].split()[-1] if field[2] == "=" else field[1]
            yield Figure(text[start:end], words_in(name), words_in(f"{before} {after}"), True)
        else:
            label = (words_in(noun[1]) if noun else None) or words_in(before)
            yield Figure(text[start:end], label, words_in(f"{before} {after}"), False)


def claimed_figures(key: str, value: str) -> list[Figure]:
    """A fact's figures under their own labels, and a lone figure also under the fact's key."""
    figures, named = list(figures_in(value)), words_in(key)
    if len(figures) == 1:
        near = figures[0].near
        figures.insert(0, Figure(figures[0].number, named, near, not near))
    return [figure for figure in figures if figure.label]


class Labels:
    """The figures of a source, by number and by the words of their labels."""

    def __init__(self, texts: list[str]) -> None:
        self._uses: dict[str, list[Figure]] = defaultdict(list)
        self._named: dict[str, list[Figure]] = defaultdict(list)
        for figure in dict.fromkeys(figure for text in texts for figure in figures_in(text)):
            self._uses[figure.number].append(figure)
            for word in figure.label:
                self._named[word].append(figure)

    def confirms(self, claimed: Figure) -> bool:
        return any(claimed.label <= use.near for use in self._uses.get(claimed.number, ()))

    def mismatch(self, claimed: Figure) -> Mismatch | None:
        """The source gives the label another figure, and gives this figure only to other things."""
        uses = self._uses.get(claimed.number, [])
        labels = [use.label for use in uses if use.label]
        if (
            not labels
            or self.confirms(claimed)
            or any(map((claimed.label | claimed.near).issuperset, labels))
        ):
            return None
        named = self._named.get(min(claimed.label), [])[-_MOST_RIVALS:]
        rivals = [figure for figure in reversed(named) if claimed.label <= figure.label]
        if not rivals:
            return None
        field = next((rival for rival in rivals if rival.is_field and rival.label == claimed.label), None)
        # In prose, a figure may be an update in other words, so it takes a field to be sure.
        is_exact = claimed.is_field and field is not None and _is_another_fields(claimed, uses)
        return Mismatch(claimed, field or rivals[0], is_exact)


def _is_another_fields(claimed: Figure, uses: list[Figure]) -> bool:
    """A field of the source has the figure, and no prose has it beside a word of the claimed label."""
    prose = [use for use in uses if not use.is_field]
    return len(prose) < len(uses) and not any(claimed.label & use.near for use in prose)
