"""The marks by which a reply cites its documents, and whether they point at the right one."""

import re
from dataclasses import dataclass
from functools import cached_property

from pytest_chp.claims.index import terms_of
from pytest_chp.claims.records import Record
from pytest_chp.claims.rulings import Source
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import blanked, id_key

_NOUN = r"(?i:sources?|docs?|documents?|passages?|refs?|references?|context|chunk|id)"
_LABEL = r"[^\W_][\w.:/#-]{0,60}+"
_LIST = rf"{_LABEL}(?:(?:[,;] ?| and |, and ){_LABEL}){{0,9}}"
_MARK = lazy_pattern(
    rf"(?:\[\^?|【)(?:{_NOUN}:? )?(?P<bracketed>{_LIST})(?:†[^】]*)?[\]】](?:\([^()\s]*\))?"
    rf"|\({_NOUN}:? (?P<named>{_LIST})\)"
    r"|\b(?i:passages?|documents?|sources?) #?(?P<spoken>\d\d?(?:(?:, | and |, and | & )\d\d?)*)\b(?![.,]\d)"
)
_HEADER = lazy_pattern(
    rf"(?m)(?:^|(?<=[.:] ))[#* -]*(?:\[(?:{_NOUN}:? )?({_LABEL})\]|{_NOUN} ([\w-]*\d[\w-]*)[:\]])"
    rf"|<\w+ (?:id|index)=[\"']?({_LABEL})"
)
_SAYS_IT, _LACKS_IT = 0.8, 0.5
_FEWEST_TERMS = 3


@dataclass(frozen=True)
class _Document:
    label: str
    text: str

    @cached_property
    def terms(self) -> set[str]:
        return terms_of(self.text)


class Library:
    """What a reply may cite: whole documents, labelled parts of a prompt, and records with an id."""

    def __init__(self) -> None:
        self._by_label: dict[str, list[_Document]] = {}
        self._in_order: list[_Document] = []
        self._marks_read: set[str] = set()

    def add(self, source: Source, records: list[Record]) -> None:
        headers = list(_HEADER.finditer(source.text))
        ends = [header.start() for header in headers[1:]] + [len(source.text)]
        if source.label is not None:
            self._shelve(_Document(source.label, source.text))
            self._marks_read.update(mark[0] for mark in _MARK.finditer(source.text))
        elif source.data is None:
            for header, end in zip(headers, ends, strict=False):
                self._shelve(_Document(header[header.lastindex or 0], source.text[header.end() : end]))
        for record in records:
            if record.names and record.prose:
                self._shelve(_Document(record.names[0], record.prose))

    def _shelve(self, document: _Document) -> None:
        self._by_label.setdefault(id_key(document.label), []).append(document)
        if document.label.isdigit() or document not in self._in_order[-1:]:
            self._in_order.append(document)

    def split(self, text: str) -> tuple[str, list[str]]:
        """The text with its marks blanked, and the labels that they cite."""
        ranges, cited = [], []
        for mark in _MARK.finditer(text):
            labels = re.split(r"[,;] ?(?:and )?| and | & ", mark[mark.lastgroup or 0])
            is_index = text[mark.start() - 1 : mark.start()].isalnum() and not self._in_order
            if all(map(self._is_label, labels)) and not is_index:
                ranges.append(mark.span())
                # A document's own footnote, copied with its sentence, cites nothing of ours.
                cited += [] if mark[0] in self._marks_read else labels
        return blanked(text, ranges).strip(), cited

    def fault(self, claim: str, labels: list[str]) -> str | None:
        if not (labels and self._in_order):
            return None
        if missing := [label for label in labels if not self._find(label)]:
            known = ", ".join(list(dict.fromkeys(document.label or "?" for document in self._in_order))[:8])
            return f"cites {missing[0]}, and there is no such document (the agent read: {known})"
        terms = terms_of(claim)
        cited = set[str]().union(*(document.terms for label in labels for document in self._find(label)))
        best = max(self._in_order, key=lambda document: len(terms & document.terms))
        figures = {term for term in terms if term[0].isdigit()}
        is_elsewhere = (
            len(terms & best.terms) >= max(_SAYS_IT * len(terms), _FEWEST_TERMS) and figures <= best.terms
        )
        if is_elsewhere and (len(terms & cited) <= _LACKS_IT * len(terms) or not figures <= cited):
            return f"cites {', '.join(labels)}, but it is {best.label} that says so"
        return None

    def _is_label(self, label: str) -> bool:
        """One that is known or is spelt like one, unlike "[sic]" or "[Name]"."""
        if label.isdigit() or id_key(label) in self._by_label:
            return len(label) < 3 or id_key(label) in self._by_label
        return any(map(str.isdigit, label)) and (
            not self._in_order or _shape(label) in {_shape(document.label) for document in self._in_order}
        )

    def _find(self, label: str) -> list[_Document]:
        """A bare number may be an id, the end of one, or a position."""
        found = self._by_label.get(id_key(label), [])
        if found or not label.isdigit():
            return found
        numbered = [d for d in self._in_order if re.search(rf"(?<!\d)0*{label}$", d.label)]
        by_position = self._in_order[int(label) - 1 : int(label)]
        return numbered + [document for document in by_position if not document.label.isdigit()]


def _shape(label: str) -> str:
    return re.sub(r"\d+", "", id_key(label))
