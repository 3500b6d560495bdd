import json

from pytest_chp import check_packet
from pytest_chp.packets.consensus.vocabulary import tier_of


def test_every_sample_gives_its_expected_result(shared):
    folder = shared / "samples" / "consensus"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    assert cases
    for case in cases:
        source = folder / case["origin"] if "origin" in case else None
        check = check_packet(folder / case["file"], source=source)
        assert (check.format, check.valid) == ("consensus", case["valid"]), (case["file"], check)
        assert set(case["errors"]) <= {found.rule for found in check.violations}, case["file"]
        assert set(case["warnings"]) <= {found.rule for found in check.warnings}, case["file"]


def test_every_sample_model_has_its_tier(shared):
    models = json.loads((shared / "samples/consensus/model-tiers.json").read_text())["models"]
    assert [tier_of(each["model"]) for each in models] == [each["tier"] for each in models]
