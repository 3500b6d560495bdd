import json
import re

import pytest

from tests.log_import.support import call, files, goldens, log, reply, user, write_logs


@pytest.mark.parametrize(
    ("record", "said", "gone"),
    [
        (
            {"first_name": "Odile", "last_name": "Varga"},
            "odile here, ODILE_VARGA_7, OdileVarga",
            "odile|varga",
        ),
        ({"name": "Jörg Müller", "email": "jm@post.test"}, "I am jorg_muller", "j.rg|m.ller|jm@|post.test"),
        ({"full_name": "İpek Şahin"}, "İpek, ipek_sahin", "pek|ahin"),
        ({"customer": {"name": "山田"}}, "私は山田です", "山田"),
        ({"user_id": "odile_varga_5512"}, "Odile Varga speaking", "odile|varga|5512"),
        ({"customer_id": 88123}, "I am number 88123.", "88123"),
        ({"phone": "+1 415 555 0134"}, "Call (415) 555-0134 or 4155550134", "555.?0134"),
        ({"dob": "1986-03-14"}, "March 14th, 1986, 14 Mar 1986, 3/14/1986", "03-14|March 14|14 Mar|3/14"),
        ({"address": {"line1": "12 Quince Lane", "zip": 90417}}, "12 quince lane, 90417", "quince|90417"),
        ({"card_number": "4111111111111111"}, "4111 1111 1111 1111, ending in 1111", "1111"),
        ({"odile@post.test": 1}, "My name is Tobias Brandt, of 9 Quince Road", "odile|tobias|brandt|quince"),
        ({"note": json.dumps({"last_name": "Varga"})}, "Varga. password: hunter2x", "varga|hunter2x"),
        ("Found {'last_name': 'Varga'}", "Varga", "varga"),
    ],
)
def test_no_spelling_of_a_personal_value_survives(project, chp, record, said, gone):
    run = log(user(said), call("get_record", record), reply(said), user("Go."), call("close", what=said))
    assert re.search(gone, json.dumps(run, ensure_ascii=False), re.IGNORECASE)
    assert chp("import", write_logs(project, run)).status == 0
    assert re.findall(gone, str(files(project)), re.IGNORECASE) == []
    messages = goldens(project)[0].task.messages
    assert messages[0]["content"] == messages[3]["content"]


def test_the_golden_still_hangs_together(project, chp):
    record = {"first_name": "Will", "last_name": "May", "zip": "10148", "total": 10148, "dob": "1990-05-02"}
    said = user("I will fly on May 20. I am Will May, will_may_31, born 2 May 1990.")
    run = log(said, call("get_user", record, user_id="will_may_31"), call("book", user_id="will_may_31"))
    chp("import", write_logs(project, run | {"id": "will_may_31"}))
    (golden,) = goldens(project)
    new, id = golden.tool_results[0].result, golden.expected_tools[0].args["user_id"]
    name = f"{new['first_name']} {new['last_name']}"
    assert re.fullmatch(r"[A-Z][a-z]{3} [A-Z][a-z]{2}", name)
    assert re.fullmatch(name.lower().replace(" ", "_") + r"_\d\d", id)
    assert golden.task.messages[0]["content"].startswith(
        f"I will fly on May 20. I am {name}, {id}, born {new['dob'][-2:]} "
    )
    assert golden.task.id.startswith(id)
    assert {key for key in record if new[key] == record[key]} == {"total"}


def test_images_and_hidden_reasoning_are_left_out(project, chp):
    image = [{"type": "text", "text": "See."}, {"type": "image_url", "image_url": {"url": "data:PHOTO"}}]
    thought = [{"role": "assistant", "content": "Sure?", "reasoning_content": "HIDDEN"}]
    chp("import", write_logs(project, log(user(image), thought, user("Yes."), call("refund"))))
    assert [m["content"] for m in goldens(project)[0].task.messages] == [
        "See.\n(image_url left out)",
        "Sure?",
        "Yes.",
    ]
    assert "HIDDEN" not in str(files(project))
