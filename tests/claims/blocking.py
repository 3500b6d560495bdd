import json

from pytest_chp import audit_claim


def is_blocked(claim, evidence):
    result = audit_claim(claim, [evidence if isinstance(evidence, str) else json.dumps(evidence)])
    return result.exact and result.label == "CONTRADICTED"
