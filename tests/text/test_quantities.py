from decimal import Decimal

import pytest

from pytest_chp.text.quantities import find_quantities, same_amount


@pytest.mark.parametrize(
    ("written", "value", "unit"),
    [
        ("$1,200.50", "1200.5", "USD"),
        ("-$5k", "-5000", "USD"),
        ("$5 CAD", "5", "CAD"),
        ("1.2M", "1200000", None),
        ("5m", "5", "meter"),
        ("£5m", "5000000", "GBP"),
        ("3 million euros", "3000000", "EUR"),
        ("1.234,56 €", "1234.56", "EUR"),
        ("−7", "-7", None),
        (".5%", "0.5", "%"),
        ("30-day", "30", "day"),
        ("2 1/2 hours", "2.5", "hour"),
        ("1½", "1.5", None),
        ("three quarters", "0.75", None),
        ("two hundred and forty-one", "241", None),
        ("a dozen", "12", None),
        (r"\frac{3}{4}", "0.75", None),
        (r"\$1{,}000", "1000", "USD"),
        (r"2.5 \times 10^{3}", "2500", None),
        ("1e-3", "0.001", None),
    ],
)
def test_a_quantity_is_found_whole(written, value, unit):
    text = f"We saw {written} there."
    (found,) = find_quantities(text)
    assert text[found.start : found.end] == written
    assert (found.value, found.unit and found.unit.name) == (Decimal(value), unit)


@pytest.mark.parametrize(
    ("text", "values"),
    [("10-3", [10, 3]), ("1,2,3", [1, 2, 3]), ("v2 of A17", []), ("1.2.3", []), ("someone", []), ("1/0", [])],
)
def test_neighbours_are_told_apart(text, values):
    assert [quantity.value for quantity in find_quantities(text)] == values


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("3.14", "3.14159", True),
        ("3.1", "3.14159", None),
        ("3", "3.14159", False),
        ("15%", "15", True),
        ("50 cents", "$0.50", True),
        ("1 km", "1 kg", False),
        ("5 business days", "5 days", False),
    ],
)
def test_same_amount(a, b, same):
    assert same_amount(*find_quantities(a), *find_quantities(b)) is same
