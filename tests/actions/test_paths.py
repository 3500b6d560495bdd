import copy
import json
from collections import namedtuple
from dataclasses import dataclass
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.core.paths import paths_in, split_path, values_at, with_value

Seat = namedtuple("Seat", "row letter")
TRIP = {"legs": [{"price": 1}, {"price": 2}], "a.b": 3, "note": '{"paid": true}', 4: "four", "none": None}


@dataclass(frozen=True)
class Booking:
    day: date
    seat: Seat


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("legs.0.price", [1]),
        ("$.legs[1].price", [2]),
        ("legs[-1].price", [2]),
        ("legs.*.price", [1, 2]),
        ('["a.b"]', [3]),
        ("note.paid", [True]),
        ("4", ["four"]),
        ("none", [None]),
        ("legs.2.price", []),
        ("legs.price", []),
        ("none.deeper", []),
        ("4.upper", []),
        ("legs.0.price.real", []),
    ],
)
def test_what_a_path_matches(path, found):
    parts = split_path(path)
    assert values_at(TRIP, parts) == found
    assert values_at(with_value(TRIP, parts, "new"), parts) == ["new"] * len(found)


def test_objects_keep_their_types_and_json_text_stays_text():
    booking = Booking(date(2024, 5, 1), Seat(3, "A"))
    changed = with_value(with_value(booking, ("day",), "2024-06-02"), ("seat", "row"), 9)
    assert changed == Booking(date(2024, 6, 2), Seat(9, "A"))
    assert booking == Booking(date(2024, 5, 1), Seat(3, "A"))
    assert json.loads(with_value(TRIP, ("note", "paid"), False)["note"]) == {"paid": False}


KEYS = st.text("ab. 1", min_size=1, max_size=3)
DATA = st.recursive(st.integers(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8)


@given(DATA)
def test_every_listed_path_sets_one_value_in_a_copy(data):
    original = copy.deepcopy(data)
    for path in paths_in(data, "$"):
        parts = split_path(path)
        assert values_at(with_value(data, parts, "new"), parts) == ["new"]
    assert data == original
