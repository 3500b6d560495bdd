"""Reword a sentence and keep its meaning."""

__all__ = ["paraphrase"]


def paraphrase(premise: str) -> str | None:
    """`premise` in other words, or None if no safe rewording is known.

    Numbers and their order, negations, names, quotations and code are kept.
    """
    # Compiling the rules takes tens of milliseconds, which a run with no probe should not pay.
    from pytest_chp.interventions.paraphrase.rewrite import reword_step

    return reword_step(premise)
