import re

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import BEHAVIOUR_CODES, Code, Finding
from pytest_chp.gate.severity import weigh
from pytest_chp.report.wording import code_in_words
from tests.support.docs import page


def test_every_code_has_one_row_with_its_default_severity():
    lines = page("docs/findings.md#finding-codes").splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    defaults = weigh([Finding(code, "answer", "", "") for code in Code], Thresholds())
    assert sorted((code, severity) for code, severity, _, _ in rows) == sorted(
        (finding.code, finding.severity) for finding in defaults
    )
    assert all(all(row) for row in rows)


def test_the_behaviour_findings_are_listed():
    listed = page("docs/findings.md#finding-codes").split("**behaviour findings**")[1]
    assert set(re.findall(r"`(\w+)`", listed)) == BEHAVIOUR_CODES


def test_every_code_is_described_in_the_reports():
    assert [code for code in Code if not code_in_words(code)] == []
