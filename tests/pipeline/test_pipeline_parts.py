from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import permutations

import pytest

from evals.pipeline.agents import AGENTS
from evals.pipeline.context import SHORT_TERM_SIZE, Context, Kind
from evals.pipeline.pipeline import suppliers_of
from evals.pipeline.thinking import choice_in


def context_of(*texts, importance=0.5):
    context = Context()
    for text in texts:
        context.add(Kind.NOTE, text, "finance", importance)
    return context


def selected(context, query, limit):
    return [entry.text for entry in context.select(query, limit)]


@pytest.mark.parametrize("agents", list(permutations(AGENTS)))
def test_the_order_comes_from_the_products(agents):
    order = TopologicalSorter(suppliers_of(agents)).static_order()
    assert [agent.name for agent in order] == ["finance", "strategy", "compliance"]


def test_a_product_that_nobody_makes_is_named():
    with pytest.raises(ValueError, match="no agent produces forecast"):
        suppliers_of([replace(AGENTS[0], consumes=("forecast",))])


def test_the_score_has_its_four_weights():
    context = context_of("cash runway", importance=1)
    (entry,) = context.entries()
    assert context.score(entry, "cash runway") == pytest.approx(0.5 + 0.2 + 0.2)
    assert context.score(entry, "payroll") == pytest.approx(0.2 + 0.2)
    context.select("cash", 1)
    assert context.score(entry, "payroll") == pytest.approx(0.2 + 0.2 + 0.1 / 2)
    for number in range(SHORT_TERM_SIZE):
        context.add(Kind.EVENT, str(number), "finance", 0)
    assert context.score(entry, "payroll") == pytest.approx(0.2 / 2 + 0.2 + 0.1 / 2)


def test_a_near_duplicate_gives_way_to_something_new():
    context = context_of("cash is low in week nine", "payroll is due", "cash is very low in week nine")
    assert selected(context, "very low cash", 2) == ["cash is very low in week nine", "payroll is due"]


def test_only_the_important_and_the_used_reach_long_term_memory():
    context = context_of("used", "trivial")
    context.add(Kind.ENTITY, "important", "user", 0.9)
    assert selected(context, "used", 1) == selected(context, "used", 1) == ["used"]
    for number in range(SHORT_TERM_SIZE):
        context.add(Kind.EVENT, str(number), "finance", 0)
    assert [entry.text for entry in context.long_term] == ["used", "important"]
    assert "trivial" not in selected(context, "trivial", 99)


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("Decision: pay_early.", "pay_early"),
        ("I would PAY.", "pay"),
        ("Do not wait.", "abstain"),
        ("Pay or wait.", "abstain"),
        ("", "abstain"),
    ],
)
def test_a_commitment_is_one_undenied_choice(text, choice):
    assert choice_in(text, ["pay", "pay_early", "wait"]) == choice
