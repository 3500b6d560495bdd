"""Whether some texts contradict a claim, for checks that have no trace to audit."""

from pytest_chp.claims.audit import Auditor
from pytest_chp.claims.estimate_limits import tempered
from pytest_chp.claims.estimators.classifier import estimate
from pytest_chp.claims.rulings import Ruling
from pytest_chp.claims.sources import source_of
from pytest_chp.core.claims import Support


class Contradictions:
    def __init__(self) -> None:
        self._auditor = Auditor()

    def read(self, name: str, text: str, tool: str | None = None) -> None:
        self._auditor.read(source_of(name, text, tool))

    def of_claim(self, claim: str) -> Ruling | None:
        """Takes the whole text for one claim, and makes no estimate."""
        ruling = self._auditor.audit_one(claim).ruling
        return ruling if ruling and ruling.label is Support.CONTRADICTED else None

    def in_prose(self, text: str, *, may_estimate: bool) -> Ruling | None:
        """An exact one, if there is any."""
        found = None
        for audited in self._auditor.audit("value", text):
            ruling = audited.ruling
            if ruling is None and may_estimate and found is None:
                ruling = tempered(estimate(audited.inquiry), audited, None)
            if ruling and ruling.label is Support.CONTRADICTED:
                found = ruling
                if ruling.exact:
                    break
        return found
