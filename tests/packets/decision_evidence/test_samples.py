import json

import pytest

from pytest_chp import check_packet, reduce_test_run


@pytest.mark.parametrize(("group", "least"), [("expanded", 24), ("extra", 16)])
def test_every_sample_gives_its_expected_result_and_is_rebuilt_byte_for_byte(shared, group, least):
    folders = sorted((shared / "samples" / "decision-evidence" / group).iterdir())
    assert len(folders) >= least
    for folder in folders:
        expected = json.loads((folder / "expected.json").read_bytes())
        packet, input_file = (folder / "packet.json").read_bytes(), folder / "source-input.json"
        source = input_file.read_bytes() if input_file.exists() else None
        check = check_packet(packet, source)
        found = {"valid": check.valid, **check.details}
        for key in ("valid", "classification", "sufficiency"):
            assert found[key] == expected[key], folder.name
        assert {v.rule for v in check.violations} >= set(expected.get("violation_codes", ())), folder.name
        if "warnings" in expected:
            assert [w.rule for w in check.warnings] == expected["warnings"], folder.name
        if "produce" in expected:
            assert reduce_test_run(source, **expected["produce"]) == packet, folder.name
