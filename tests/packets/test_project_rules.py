import pytest

HANDS_ON = """
def decide(task, run):
    run.packet({"chunk_id": "c", "content": task.input, "source_agent": "a",
                "token_cost": 5, "source_turn": 1})
    return "done"
"""


@pytest.mark.parametrize(
    ("rules", "codes"),
    [({}, {"packet_warning"}), ({"pii_strict": ["email"]}, {"pii_leak"}), ({"pii_off": "email"}, set())],
)
def test_pii_types_can_be_strict_or_off(project, rules, codes):
    project.agent(HANDS_ON, packets=rules)
    project.goldens({"id": "a", "input": "Write to kim@shop.example today."})
    assert set(project.run().codes()) - {"unverifiable"} == codes


@pytest.mark.parametrize(
    "rules", [{"pii_off": ["emial"]}, {"accuracy_floor": 101}, {"model_tiers": {"m": "big"}}]
)
def test_a_wrong_rule_is_a_config_error(project, rules):
    project.agent(HANDS_ON, packets=rules)
    project.goldens({"input": "Go."})
    outcome = project.run()
    assert outcome.status == 4
    assert "chp.yaml:" in outcome.output
