"""The format's one way to match: a lower-cased term is a substring of the lower-cased content."""

from collections.abc import Iterable


def terms_in(content: str, terms: Iterable[str]) -> list[str]:
    """Blank terms are an error of the manifest, and match nothing here."""
    lowered = content.lower()
    return [term for term in terms if term.lower() in lowered and term.strip()]


def terms_in_each(contents: list[str], terms: list[str]) -> list[list[str]]:
    # One pass over the whole spares a pass over each content for the terms that are nowhere.
    present = terms_in("\n".join(contents), terms)
    return [terms_in(content, present) if present else [] for content in contents]
