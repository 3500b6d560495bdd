from pathlib import Path

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import Code, Finding
from pytest_chp.gate.severity import weigh


def test_every_code_has_one_row_with_its_default_severity():
    lines = (Path(__file__).parents[1] / "docs/findings.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    defaults = weigh([Finding(code, "answer", "", "") for code in Code], Thresholds())
    assert sorted((code, severity) for code, severity, _, _ in rows) == sorted(
        (finding.code, finding.severity) for finding in defaults
    )
    assert all(all(row) for row in rows)
