"""The exact checks: the only ones that may prove a claim false, and so block."""

from pytest_chp.claims.proofs.figures import figure_rulings
from pytest_chp.claims.proofs.flags import flag_ruling
from pytest_chp.claims.proofs.states import state_rulings
from pytest_chp.claims.proofs.subjects import Claimed
from pytest_chp.claims.rulings import Ruling
from pytest_chp.core.claims import Support


def record_ruling(claimed: Claimed) -> Ruling | None:
    """The worst of the rulings on the claim's values and states. Support takes all of them."""
    rulings = [*figure_rulings(claimed), *state_rulings(claimed), *filter(None, [flag_ruling(claimed)])]
    ruled = [ruling for ruling in rulings if ruling]
    for label in (Support.CONTRADICTED, Support.UNSUPPORTED):
        if wrong := [ruling for ruling in ruled if ruling.label is label]:
            return max(wrong, key=lambda ruling: ruling.exact)
    if not ruled or None in rulings:
        return None
    passages = [passage for ruling in ruled for passage in ruling.passages]
    inferred = any(ruling.inferred for ruling in ruled)
    return Ruling(Support.SUPPORTED, ruled[0].reason, passages, inferred=inferred, exact=True)
