import pytest

from pytest_chp.agents.answers import split_reply

PYTHON = "import math\n\n\ndef area(r):\n    answer = math.pi * r**2\n\n    return answer\n\nUNIT = area(1)"
SCRIPT = "function area(r) {\n  const a = r * r;\n\n  return a;\n}"


@pytest.mark.parametrize("code", [PYTHON, SCRIPT, "def __half__(x):\n    y = x / 2\n\n    return y"])
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "Answer:\n{}",
        "Answer: {}\n",
        "**Answer:** {}",
        "Answer: Here it is:\n\n{}\n\nThat should do it.",
    ],
)
def test_unfenced_code_is_the_answer_whole(form, code):
    assert split_reply("Square the radius.\n" + form.format(code)) == ("Square the radius.\n", code)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (f"{PYTHON}\n\nAnswer: deny", "deny"),
        (f"Answer: deny\n\n{SCRIPT}", "deny"),
        (f"{SCRIPT}\nSo it is wrong.", "So it is wrong."),
        (f"Answer:\n```js\n{SCRIPT}\n```", SCRIPT),
        ("It is taxed.\nAnswer: import duty\nNo more is owed.", "import duty"),
    ],
)
def test_code_that_is_only_mentioned_is_not_the_answer(reply, answer):
    assert split_reply(reply)[1] == answer


def test_a_chat_model_that_ignores_its_steps_is_not_cleared_by_its_code(chat, serve):
    outcome = chat(serve(lambda prompt: f"{'' if prompt.prefix else 'The age is over the limit.'}\n{PYTHON}"))
    assert outcome.task()["answer"] == PYTHON
    assert "decorative_reasoning" in outcome.codes()
