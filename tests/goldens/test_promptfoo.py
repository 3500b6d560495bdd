import json

import pytest

from pytest_chp.core.errors import SetupError

CONFIG = """
description: Capitals
prompts: ["What is the capital of {{ country }}?"]
providers: [openai:gpt-4o-mini]
defaultTest:
  vars: {tone: brief}
  assert:
    - {type: not-contains, value: sorry}
tests:
  - description: France
    vars: {country: France, capital: Paris}
    assert:
      - {type: contains, value: "{{capital}}"}
      - {type: llm-rubric, value: Is polite}
  - vars: {country: [Peru, Chile]}
    options: {suffix: " Be quick."}
"""


def test_a_config_file(load):
    france, peru, chile = load("yaml", CONFIG)
    assert (france.task.id, france.task.input) == ("France", "What is the capital of France?")
    assert france.task.facts == {"tone": "brief"}
    assert (france.assertions.contains, france.rubric) == (("Paris",), "Is polite")
    assert [each.assertions.not_contains for each in (france, peru, chile)] == [("sorry",)] * 3
    assert chile.task.input == "What is the capital of Chile? Be quick."
    assert (france.line, france.ignored) == (10, ("providers",))


def test_a_csv_file(load):
    first, second, third = load(
        "csv",
        "text,language,__expected1,__expected2,__description,__metadata:topic\n"
        'Hello,French,Bonjour,"contains-all: Bon, jour",greeting,small talk\n'
        "Bye,German,grade: Says goodbye,is-json,greeting,\n"
        "Known,English,well-known,,,\n",
    )
    assert (first.task.input, first.task.facts) == ("Hello", {"language": "French"})
    assert (first.expected, first.assertions.contains) == (("Bonjour",), ("Bon", "jour"))
    assert (second.task.id, second.rubric) == ("greeting-2", "Says goodbye")
    assert second.assertions.json_schema
    assert third.expected == ("well-known",)


def test_a_variable_that_holds_the_answer_never_reaches_the_agent(load):
    (golden,) = load("csv", "question,expected_answer,__expected\n2+2?,4,{{expected_answer}}\n")
    assert (golden.expected, golden.task.facts) == (("4",), {})
    with pytest.raises(SetupError, match="expected_answer"):
        load("csv", "question,expected_answer,__expected\n2+2?,4,contains: is\n")


@pytest.mark.parametrize(
    ("assertion", "named"),
    [
        ("{type: javascript, value: output.length > 3}", "'javascript'"),
        ("{type: similar, value: Paris, threshold: 0.8}", "'similar'"),
        ("{type: not-is-json}", "'not-is-json'"),
        ("{type: contains, value: a, transform: output.trim()}", "transform"),
        ("{type: contains, value: 'file://answer.txt'}", "file://answer.txt"),
        ("{type: contains, value: '{{missing}}'}", "missing"),
        ("{type: regex, value: '('}", "regular expression"),
        ("{type: contains}", "no 'value'"),
    ],
)
def test_what_cannot_be_enforced_is_refused_by_name(load, assertion, named):
    with pytest.raises(SetupError, match=f"goldens.yaml:3: .*{named}"):
        load("yaml", f"- vars: {{question: Why}}\n  assert:\n    - {assertion}\n")


@pytest.mark.parametrize(
    "cell", ["fn: output > 1", "similar(0.8): Paris", "rouge-n: Paris", "file://check.py"]
)
def test_nor_is_it_taken_for_an_answer_in_csv(load, cell):
    with pytest.raises(SetupError, match=r"goldens\.csv:2: promptfoo's"):
        load("csv", f"question,__expected\nWhy,{cell}\n")


def test_tests_in_another_file_are_not_skipped(load):
    with pytest.raises(SetupError, match=r"more\.csv"):
        load("yaml", "prompts: [a]\nproviders: [b]\ntests: file://more.csv\n")


MEANINGS = [
    ("equals", "Paris", "Paris", "Lyon"),
    ("not-equals", "Paris", "In Paris", "Paris"),
    ("icontains", "paris (fr)", "PARIS (FR)", "Paris fr"),
    ("not-icontains", "sorry", "Fine", "Well,\nSORRY"),
    ("contains-any", ["a.b", "c"], "a.b", "axb"),
    ("icontains-all", ["a", "b"], "B A", "A"),
    ("not-contains-all", ["a", "b"], "a", "b a"),
    ("not-contains-any", ["a", "b"], "c", "b"),
    ("starts-with", "Yes", "Yes, it is", "No.\nYes"),
    ("regex", r"\d{3}", "a 123", "a 12"),
    ("not-regex", r"\d{3}", "a 12", "a\n123"),
    ("is-json", {"required": ["a"]}, '{"a": 1}', '{"b": 1}'),
]


def test_each_assertion_keeps_its_meaning(project):
    skip = ["logic_flip", "paraphrase", "swaps", "claims"]
    project.agent("def decide(task, run):\n    return task.facts['says']", skip=skip)
    tests = [
        {"description": f"{kind} {verdict}", "vars": {"question": "Which city?", "says": reply}}
        | {"assert": [{"type": kind, "value": value}]}
        for kind, value, *replies in MEANINGS
        for verdict, reply in zip(("PASS", "BLOCK"), replies, strict=True)
    ]
    project.write("evals/goldens/tests.json", json.dumps(tests))
    tasks = project.run("--tb=no").gate["tasks"]
    assert [f"{task['id'].split()[0]} {task['verdict']}" for task in tasks] == [
        t["description"] for t in tests
    ]
