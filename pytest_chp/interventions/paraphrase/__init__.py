"""Reword a sentence and keep its meaning."""

from pytest_chp.interventions.paraphrase.rewrite import paraphrase

__all__ = ["paraphrase"]
