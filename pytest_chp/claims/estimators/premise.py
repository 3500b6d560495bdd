"""The text that an entailment model reads as the evidence for a claim."""

from pytest_chp.claims.rulings import Inquiry, Passage

WHOLE_SOURCE_CHARS = 800
PREMISE_CHARS = 1100
EARLIER_CLAIMS = 3


def premise_of(inquiry: Inquiry) -> tuple[str, list[Passage]]:
    """The most relevant passages that fit, in reading order, and then the latest supported claims."""
    chosen: dict[str, Passage] = {}
    room = PREMISE_CHARS
    for passage in inquiry.passages:
        text = _in_context(passage).strip()[:PREMISE_CHARS]
        # The model would take a calculator's inputs for facts.
        if text and text not in chosen and len(text) <= room and passage.source.calculation is None:
            chosen[text] = passage
            room -= len(text)
    places = {source: place for place, source in enumerate(inquiry.sources)}
    texts = sorted(chosen, key=lambda text: (places.get(chosen[text].source, 0), chosen[text].start))
    texts += [claim for claim in inquiry.premises[-EARLIER_CLAIMS:] if claim and claim != inquiry.claim]
    premise = " ".join(text if text[-1] in '.!?"' else f"{text}." for text in texts)
    return premise, list(chosen.values())


def _in_context(passage: Passage) -> str:
    """A short paragraph goes in whole, since "it" in one sentence is named in another."""
    source = passage.source
    paragraph = source.data is None and "\n" not in source.text.strip() and passage.text in source.text
    return source.text if paragraph and len(source.text) <= WHOLE_SOURCE_CHARS else passage.text
