import asyncio
import json

import pytest
from msgspec import convert

from pytest_chp import ContextSelector, check_packet, open_ledger
from pytest_chp.packets.manifest.schema import Envelope


def cases(shared):
    folder = shared / "samples/manifest"
    return [(folder / c["file"], c) for c in json.loads((folder / "expected.json").read_text())["cases"]]


def test_each_sample_gives_its_expected_result(shared):
    for path, case in cases(shared):
        check = check_packet(path.read_bytes())
        assert (check.format, check.valid) == ("manifest", case["valid"]), path.name
        assert set(case["errors"]) <= {each.rule for each in check.violations}, path.name
        assert set(case["warnings"]) <= {each.rule for each in check.warnings}, path.name


@pytest.mark.parametrize("stored", [None, "sqlite", "postgres"])
def test_the_selector_delivers_what_each_sample_expects(shared, tmp_path, request, stored):
    for path, case in [each for each in cases(shared) if "produce" in each[1]]:
        record = json.loads(path.read_text())
        if stored == "postgres":
            ledger = open_ledger(request.getfixturevalue("postgres_server").new_database())
        else:
            ledger = open_ledger(tmp_path / path.stem if stored else None)
        for row in record.get("ledger", []):
            ledger.record(row["session_id"], row["from_agent"], row["to_agent"], [convert(row, Envelope)])
        selector = ContextSelector(record["manifest"], ledger=ledger, pii=case["produce"]["pii_filter"])
        given = {"pool": record["pool"], "session_id": record.get("session_id", "s")}
        selection = asyncio.run(selector.aselect(**given)) if stored else selector.select(**given)
        assert [each["chunk_id"] for each in selection.delivered] == case["produce"]["chunk_ids"], path.name
