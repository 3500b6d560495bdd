import pytest

from pytest_chp.text.answers.final_answer import StatedAnswer, final_answer

REASONING = "The order is 45 days old.\nThe limit is 30 days.\n"


@pytest.mark.parametrize(
    ("closing", "text"),
    [
        ("Answer: deny", "deny"),
        ("**Final answer:** deny", "deny"),
        ("**Final Answer: deny**", "deny"),
        ("- **Decision**: `deny`.\r\n", "deny"),
        ("3. Verdict - deny", "deny"),
        ("### Final Answer\n\n**deny**", "deny"),
        ("Answer:\n- deny", "deny"),
        ("A: 18", "18"),
        ("#### 18", "18"),
        ("Final answer:\n\\[\n\\boxed{\\text{18}}\n\\]", "18"),
        ("Thus we get $\\boxed{\\frac{1}{2}}$.", "\\frac{1}{2}"),
        ("So the answer is -2.5.", "-2.5"),
        ("The best answer is: (C) a red ball.", "(C) a red ball"),
        ("<answer>\ndeny\n</answer>", "deny"),
        ("Answer: deny. Let me know if you need more!", "deny"),
        ("Answer: deny\n\nI hope the answer is helpful.", "deny"),
        ('Answer:\n```json\n{"a": 1}\n```', '{"a": 1}'),
        ("Conclusion: deny", "deny"),
    ],
)
def test_the_closing_statement_is_read(closing, text):
    assert final_answer(REASONING + closing) == StatedAnswer(text, len(REASONING))


@pytest.mark.parametrize("first", ["Answer: 5\nWait, I misread.\n", "At first the answer is 5. "])
@pytest.mark.parametrize("last", ["Answer: 6", "So the answer is 6."])
def test_the_last_statement_wins(first, last):
    assert final_answer(first + last) == StatedAnswer("6", len(first))


@pytest.mark.parametrize(
    "reply",
    [
        "",
        REASONING,
        "Answer:",
        "Check if the answer is even.",
        "Result: 4\nNow double it.",
        "A: red\nB: blue",
    ],
)
def test_nothing_is_read_without_a_statement(reply):
    assert final_answer(reply) is None
