"""One field of a record: the words that name it, its unit, and whether it holds a value."""

from dataclasses import dataclass
from functools import cached_property

from pytest_chp.claims.origins import Origins, rounding_margin
from pytest_chp.claims.rulings import Passage
from pytest_chp.text.memo import read_once
from pytest_chp.text.units import UNITS, Unit
from pytest_chp.text.values import Kind, Value, find_values
from pytest_chp.text.words import key_stems, stem, words_of

_SYNONYMS = {
    stem(word): stem(key)
    for key, words in (
        ("price", "cost"),
        ("age", "old"),
        ("weight", "weighs"),
        ("created", "made placed booked"),
    )
    for word in words.split()
}


@read_once
def meant(text: str) -> frozenset[str]:
    """The stems of a text or a key, with one stem for "costs" and `price`."""
    return frozenset(_SYNONYMS.get(each, each) for each in key_stems(text))


STATUS = meant("status state")
_UNSAID = meant("at per count num date time pct percent id") | STATUS
_MONEY = meant("price amount total balance fee fare salary income rent")
_LONGEST_ZONE = 8
_SCALES = (1, 100, 0.01, 1e3, 1e6)


@dataclass(frozen=True)
class Field:
    key: str
    """With the keys of the nameless objects that hold it, as in `prices.economy`."""
    text: str
    passage: Passage

    @cached_property
    def stems(self) -> frozenset[str]:
        return meant(self.key)

    @cached_property
    def key_words(self) -> frozenset[str]:
        """What a claim must say to name it: "age" for `age_days`."""
        return meant(self.key.rpartition(".")[2]) - _UNSAID - {*map(stem, self._unit_words)}

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """Those of a field that is one value, or a date with its time. A text that has a figure has none."""
        found = find_values(self.text)
        rest = len(self.text) - sum(len(value.text) for value in found)
        return (
            found
            if rest <= _LONGEST_ZONE * any(v.kind is Kind.TIME for v in found) and len(found) <= 2
            else ()
        )

    @cached_property
    def unit(self) -> Unit | None:
        written = [value.unit for value in self.values if value.unit]
        return next(iter(written + [UNITS[word] for word in self._unit_words]), None)

    @property
    def _unit_words(self) -> list[str]:
        """As in `weight_kg` and `days_since_purchase`, and unlike `year_end_cash`."""
        words = words_of(self.key)
        return [word for word in words if word in UNITS and (word == words[-1] or word.endswith("s"))]

    @property
    def is_id(self) -> bool:
        return [value.kind for value in self.values] == [Kind.ID]

    @property
    def describes(self) -> bool:
        """It says what the record is like, as a colour does, and holds no figure or flag of its own."""
        return "." in self.key or self.is_id or not (self.values or self.text in ("true", "false"))

    def is_of_type(self, value: Value) -> bool:
        if all(each.kind is not value.kind for each in self.values):
            return False
        if self.unit and value.unit:
            return self.unit.dimension == value.unit.dimension
        return not (value.unit and self.stems & _MONEY) or value.is_money or value.unit.dimension == "ratio"

    def holds(self, value: Value) -> bool:
        """Generous, since a field may count cents, a fraction or thousands, and a sentence may round."""
        if value.quantity is None:
            recorded = Origins()
            recorded.add_text(self.text)
            return recorded.has(value)
        scales = [float(self.unit.factor / value.unit.factor)] if self.unit and value.unit else _SCALES
        margin = 2 * rounding_margin(value.quantity) - 1e-6
        amounts = [float(each.amount) for each in self.values if each.quantity]
        return any(
            abs(amount * scale - float(value.amount)) <= margin for amount in amounts for scale in scales
        )
