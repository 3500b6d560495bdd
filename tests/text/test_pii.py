import hashlib
import json
import uuid

import pytest

from pytest_chp.privacy.pii import TEXT_TYPES, PiiType, find_pii, pii_type_of_key, redact

FOUND = [
    ("ssn", "Hers is |219-09-9999|."),
    ("ssn", '{"user_ssn": "|219099999|"}'),
    ("ssn", "İİ first line\\n|219\u201109\u20119999|"),
    ("credit_card", "Use |5555 5555 5555 4444| 12/29"),
    ("credit_card", "In 2024 |3714-496353-98431| expired"),
    ("dob", "DOB: |July 4th, 1976|."),
    ("dob", '{\\"dob\\": \\"|1976-07-04|\\"}'),
    ("passport", "My passport is |C03005988|"),
    ("drivers_license", "driver\u2019s license number |S530-4607|"),
    ("bank_account", "Account #|44556677|"),
    ("bank_account", "To |BE68 5390 0754 7034| from me"),
    ("routing_number", "Routing: |011000015|"),
    ("mrn", "medical record number |77-1203|"),
    ("api_key", "Authorization: Bearer |made0up1made2up3made4up.part.two|."),
    ("password", '{"password": "|two words|", "a": 1}'),
    ("password", "DB_PWD=|kettle| next"),
    ("email", "Ask '|josé.o'neil+a@mail.example.com|'."),
    ("phone_us", "Dial |+1 (415) 555-0111|."),
    ("phone_us", "Dial |1-415-555-0111| or not"),
    ("phone_us", "Dial |+14155550111|"),
    ("phone_us", "mobile |4155550111|"),
    ("phone_intl", "Dial |+49 30 901820|."),
    ("ipv4", "From |198.51.100.4|:443"),
    ("ipv6", "source:|2001:db8::9|"),
    ("ipv6", "From [|2001:DB8::8a2e:370|]:443"),
]


@pytest.mark.parametrize(("kind", "marked"), FOUND)
def test_a_value_is_found_and_removed_whole(kind, marked):
    before, value, after = marked.split("|")
    text = before + value + after
    (match,) = find_pii(text)
    assert (match.type, text[match.start : match.end]) == (kind, value)
    assert value not in repr(match)
    assert redact(text) == f"{before}[{kind.upper()}]{after}"
    assert find_pii(redact(text)) == []
    assert find_pii(text, TEXT_TYPES - {kind}) == []


def test_the_table_covers_all_fifteen_types():
    assert {kind for kind, _ in FOUND} == TEXT_TYPES
    assert len(TEXT_TYPES) == 15


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Order #5555555555554444 and order 112-4155550-1112223",
        "tracking number: 415-555-0111",
        "It costs $1,234,567.89, up +23456789.50, p=0.5555555555554444",
        "2024-05-15T15:00:00+05:30 1715785200000 at 09:15:00",
        '"version": "4.8.0.76", v1.2.3.4, opencv==4.8.0.76, 1.3.6.1.4.1',
        "Flights DL 1234, DL2345 and DL 405 on 2024-05-15",
        "90 mg/dL in 12000 patients",
        "Bring a passport. Order 7654321",
        "The medical record of 2024-05-15",
        "Card 5555 5555 5555 4445, code BE69 5390 0754 7034",
        "items[1::2], std::vector, 00:1a:2b:3c:4d:5e, ::1",
        '{"password": null, "pwd": "", "next_page_token": "made0up1made2up3made4up"}',
    ],
)
def test_lookalikes_are_left_alone(text):
    assert find_pii(text) == []
    assert redact(text) == text


def test_hashes_and_uuids_are_left_alone():
    digests = [hashlib.sha256(bytes(size)).hexdigest() for size in range(3000)]
    assert find_pii(" ".join(f"{d} {d[:32]} {uuid.UUID(d[:32])}" for d in digests)) == []


def test_overlapping_values_are_removed_as_one():
    text = "pwd=bo@example.com! then 198.51.100.4"
    assert redact(text) == "pwd=[PASSWORD] then [IPV4]"
    assert redact(text, [PiiType.EMAIL]) == "pwd=[EMAIL]! then 198.51.100.4"
    assert redact(text, []) == text


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("name", "first_name lastName SURNAME passenger-name"),
        ("address", "address1 billing_address addressLine2 zip"),
        ("dob", "dob dateOfBirth user.birth_date"),
        ("email", "email emailAddress contact_emails"),
        ("ipv4", "ip_address clientIP"),
        ("api_key", "X-API-Key access_token"),
        (None, "name tool_name order_id flight_number max_tokens has_passport email_sent mac_address ship"),
    ],
)
def test_a_key_names_its_type(kind, keys):
    assert {key: pii_type_of_key(key) for key in keys.split()} == dict.fromkeys(keys.split(), kind)


def test_the_formats_samples(shared):
    for case in json.loads((shared / "samples/manifest/pii.json").read_text())["texts"]:
        assert {match.type for match in find_pii(case["text"])} == set(case["types"]), case["text"]


def test_an_ssn_is_one_whatever_word_comes_before():
    assert [match.type for match in find_pii("sku 123-45-6789")] == ["ssn"]
