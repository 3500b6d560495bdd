import pytest

from pytest_chp.text.language import is_english

ENGLISH = [
    "IAH to LAS: Flight HAT112, departing at 22:00 EST",
    "Las Vegas, then Los Angeles.",
    "José Müller paid.",
    "Smith et al. agree.",
    "The café is open.",
    "Cells die quickly.",
    "α = 0.05",
    "tests passed",
    "",
]
OTHER = [
    "La puerta está abierta.",
    "Die Tür ist offen.",
    "Der Kunde wartet.",
    "Das stimmt nicht.",
    "La commande est arrivée.",
    "O pedido não chegou.",
    "Het pakket is niet bezorgd.",
    "Заказ доставлен.",
    "订单已送达",
]


@pytest.mark.parametrize("text", ENGLISH + OTHER)
def test_codes_and_names_do_not_hide_the_language(text):
    assert is_english(text) == (text in ENGLISH)
