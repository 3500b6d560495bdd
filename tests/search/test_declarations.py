import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.goldens.load import load_goldens

AGE, IGNORES = "{age: {min: 0, max: 90}}", "{ignores: age}"


def load(tmp_path, ranges, relation):
    path = tmp_path / "g.yaml"
    facts = "{age: 10, name: Ann}"
    path.write_text(f"input: Q\nchoices: [a, b]\nfacts: {facts}\nranges: {ranges}\nrelations: [{relation}]\n")
    return load_goldens([path])[0].space


@pytest.mark.parametrize(
    ("ranges", "relation", "line", "said"),
    [
        ("{agee: [1, 2]}", IGNORES, 4, "Did you mean 'facts.age'"),
        ("{age: {min: 20, max: 90}}", IGNORES, 4, "own value"),
        ("{age: {min: 0, max: 90, step: 7}}", IGNORES, 4, "miss the golden's own"),
        ("{age: {min: 0}}", IGNORES, 4, "both 'min' and 'max'"),
        ("{age: [10]}", IGNORES, 4, "only one value"),
        ("{name: {min: 0, max: 1}}", IGNORES, 4, "neither a number nor a date"),
        (AGE, "", 4, "no 'relations'"),
        (AGE, "{ignores: name}", 5, "has no range"),
        (AGE, "{more: age}", 5, "is not a relation"),
        (AGE, "{more: age, never: {from: a, to: a}}", 5, "same decision"),
        (AGE, "{when: {age: {above: 90}}, expected: a}", 5, "can never hold"),
        (AGE, "{when: {age: {above: 5, below: 6}}, expected: a}", 5, "can never hold"),
        (AGE, "{when: {age: 200}, expected: a}", 5, "not in the range"),
        (AGE, "{when: age < 30, expected: a}", 5, "must be a mapping"),
    ],
)
def test_a_bad_declaration_is_refused_at_its_line(tmp_path, ranges, relation, line, said):
    with pytest.raises(SetupError) as raised:
        load(tmp_path, ranges, relation)
    assert f"g.yaml:{line}" in str(raised.value)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("condition", "values"),
    [("{above: 2, max: 4}", [3, 4]), ("{min: 1.5, below: 4}", [2, 3]), ("[7, 5]", [5, 7]), ("0", [0])],
)
def test_a_condition_selects_values(tmp_path, condition, values):
    space = load(tmp_path, AGE, f"{{when: {{age: {condition}}}, expected: a}}")
    assert [space.ranges[0].value(index) for index in space.relations[0].allowed[0]] == values
