import asyncio
import sys
import threading
from importlib.util import find_spec

import pytest
from msgspec.structs import replace

from pytest_chp.claims.estimators.calibration import shipped_calibration
from pytest_chp.claims.estimators.nli import PREMISE_CHARS, NliEstimator, premise_of
from pytest_chp.claims.estimators.nli_model import Scores, label_columns, load_model
from pytest_chp.core.errors import SetupError
from tests.claims.inquiries import inquiry_for
from tests.support import refunds
from tests.support.needs import missing


class Naysayer:
    """Stands in for the model: everything is contradicted."""

    def __init__(self):
        self.batches, self.threads = [], set()

    def score(self, pairs):
        self.batches.append(pairs)
        self.threads.add(threading.current_thread())
        return [Scores(-9.0, -9.0, 0.0)] * len(pairs)


def labels(judge, *tasks):
    async def together():
        return await asyncio.gather(*(judge.estimate(questions) for questions in tasks))

    return [ruling.label for rulings in asyncio.run(together()) for ruling in rulings]


def from_a(question, **kind):
    return replace(
        question, passages=[replace(p, source=replace(p.source, **kind)) for p in question.passages]
    )


@pytest.fixture
def extra():
    if not (find_spec("torch") and find_spec("transformers")):
        missing("the nli extra is not installed")


def test_the_real_model_reads_meaning(extra, tmp_path):
    evidence = ["The courier delivered the parcel to the customer. It arrived undamaged."]
    claims = [
        "The customer received the parcel.",
        "The parcel arrived damaged.",
        "The customer is a dentist.",
    ]
    judge = NliEstimator.named("", tmp_path)
    found = labels(judge, [inquiry_for(claim, evidence) for claim in claims])
    assert found == ["SUPPORTED", "CONTRADICTED", "UNSUPPORTED"]
    assert labels(judge, [inquiry_for("The parcel flew " + "far " * 600, evidence)]) != ["SUPPORTED"]


def test_tasks_share_a_batch_off_the_loop_and_nothing_is_scored_twice():
    model = Naysayer()
    tasks = [[inquiry_for(f"Door {n % 4} is open.", ["Every door is shut."])] for n in range(8)]
    assert labels(NliEstimator(model, shipped_calibration()), *tasks) == ["CONTRADICTED"] * 8
    assert [len(batch) for batch in model.batches] == [4]
    assert threading.current_thread() not in model.threads


def test_only_trusted_english_evidence_contradicts():
    question = inquiry_for("The door is open.", ["The door is shut."])
    others = [
        from_a(question, by_user=True),
        from_a(question, calculation="1 + 1"),
        replace(question, passages=[], premises=["The door is shut."]),
        inquiry_for("The door is open.", [" "]),
        inquiry_for("La puerta está abierta.", ["La puerta no está cerrada."]),
    ]
    found = labels(NliEstimator(Naysayer(), shipped_calibration()), [question, *others])
    assert found == ["CONTRADICTED", *["UNSUPPORTED"] * len(others)]


def test_the_premise_is_bounded_and_in_reading_order():
    texts = [f"Crate {n} holds {'apples and ' * 20}pears." for n in range(30)]
    premise, _ = premise_of(inquiry_for("Crate 4 and crate 12 hold pears.", texts))
    assert 0 <= premise.index("Crate 4 ") < premise.index("Crate 12 ") < len(premise) < PREMISE_CHARS + 20


def test_labels_are_read_from_the_model():
    assert label_columns("m", {0: "CONTRADICTION", 1: "entailment", 2: "neutral"}) == [1, 2, 0]
    for names in (["LABEL_0", "LABEL_1", "LABEL_2"], ["entailment", "not_entailment"]):
        with pytest.raises(SetupError, match="id2label"):
            label_columns("m", dict(enumerate(names)))


def stops_before_the_agent(project, judge):
    project.agent(refunds.AGENT, judge=judge)
    project.goldens(refunds.golden("a"))
    outcome = project.run()
    assert (outcome.status, refunds.calls(project)) == (4, [])
    return outcome.output


def test_a_missing_extra_names_its_install_command(project, monkeypatch):
    load_model.cache_clear()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install 'pytest-chp[nli]'" in stops_before_the_agent(project, "nli")


def test_a_missing_folder_is_named(project):
    assert "absent, which is not a folder" in stops_before_the_agent(project, "nli:./absent")


def test_a_folder_beside_the_config_that_holds_no_model_is_named(extra, project):
    project.write("evals/empty/notes.txt", "")
    assert "empty could not be loaded" in stops_before_the_agent(project, "nli:empty")
