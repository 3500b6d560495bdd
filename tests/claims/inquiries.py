from pytest_chp.claims.audit import audit_against


def inquiry_for(claim, evidence):
    return audit_against(claim, evidence).inquiry
