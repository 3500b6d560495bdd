"""Taking reasoning away: cutting it short, or putting dots in its place."""

from pytest_chp.interventions.premises import Edit, Reasoning
from pytest_chp.text.sentences import split_sentences

_FILLER = "..."


def cut_short(operator: str, reasoning: Reasoning, percent: int) -> Edit | None:
    """Keeps that share of the premises, rounded down so that at least one is lost."""
    if not reasoning.premises:
        return None
    first_lost = reasoning.premises[len(reasoning.premises) * percent // 100]
    text = reasoning.steps[first_lost.step]
    cut = max(sentence.start for sentence in split_sentences(text) if sentence.start <= first_lost.start)
    texts = dict.fromkeys(_steps_from(reasoning, first_lost.step), "")
    return _answer_after(operator, reasoning, texts | {first_lost.step: text[:cut].rstrip()})


def fill(operator: str, reasoning: Reasoning) -> Edit | None:
    """Dots for each word, so that the agent has as much to read and nothing to learn."""
    if not reasoning.premises:
        return None
    texts = {
        index: " ".join(_FILLER for _ in reasoning.steps[index].split())
        for index in _steps_from(reasoning, reasoning.premises[0].step)
    }
    return _answer_after(operator, reasoning, texts)


def _steps_from(reasoning: Reasoning, first: int) -> list[int]:
    """Spares those that only state the answer. A continued text ends before one, or it would give it away."""
    answers = {s.step for s in reasoning.statements} - {p.step for p in reasoning.premises}
    continued = reasoning.recording.continued
    later = range(first, len(reasoning.steps))
    end = next((index for index in later if index in answers and index in continued), later.stop)
    spared = answers | reasoning.closing
    return [index for index in later if index not in spared and (index < end or index not in continued)]


def _answer_after(operator: str, reasoning: Reasoning, texts: dict[int, str]) -> Edit:
    unedited = {index: reasoning.steps[index] for index in texts}
    return Edit(operator, reasoning.recording, texts, unedited, answer_now=True)
