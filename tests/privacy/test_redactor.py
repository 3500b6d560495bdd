from pytest_chp.core.results import TaskResult
from pytest_chp.privacy.redactor import Redactor

NAME = "Mina Okafor"


def result(input, *personal):
    return TaskResult("a", "goldens.jsonl", 1, input, personal=list(personal))


def test_what_a_check_found_is_hidden_for_the_rest_of_its_run_and_in_no_other():
    redactor, first = Redactor(), result(f"Pay {NAME}.", NAME)
    assert redactor.mask_found([first]) == [result("Pay ***********.")]
    assert redactor.mask_found([result(f"Ask {NAME}.")]) == [result("Ask ***********.")]
    assert redactor.text(f"Printed {NAME}") == "Printed ***********"
    assert first == result(f"Pay {NAME}.", NAME)
    assert Redactor().text(NAME) == NAME


def test_a_credential_stays_hidden_whenever_it_was_in_the_environment():
    environment = {"DESK": "first-credential"}
    redactor = Redactor("DESK", environment)
    environment.clear()
    environment["SHOP_TOKEN"] = "second-credential"
    assert redactor.text("first-credential, second-credential") == "[redacted], [redacted]"
