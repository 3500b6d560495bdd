"""The units that a number may carry, their spellings, and what each is worth in its dimension."""

from decimal import Decimal

from msgspec import Struct


class Unit(Struct, frozen=True):
    """Units of one `dimension` convert through `factor`. Each currency is a dimension of its own."""

    name: str
    dimension: str
    factor: Decimal


# Per dimension: the factor, then the spellings, of which the first is the name. "(s)" marks a plural.
_TABLE = {
    "USD": ["1 USD,$,us$,dollar(s),us dollar(s),buck(s)", "0.01 cent(s),¢"],
    "EUR": ["1 EUR,€,euro(s)"],
    "GBP": ["1 GBP,£,pounds sterling", "0.01 pence"],
    "JPY": ["1 JPY,¥,yen"],
    "INR": ["1 INR,₹,rupee(s)"],
    "CNY": ["1 CNY,rmb,yuan"],
    "CAD": ["1 CAD,c$,ca$,canadian dollar(s)"],
    "AUD": ["1 AUD,a$,au$,australian dollar(s)"],
    "BRL": ["1 BRL,r$"],
    "CHF": ["1 CHF,swiss franc(s)"],
    "MXN": ["1 MXN"],
    "SEK": ["1 SEK"],
    "ratio": ["0.01 %,percent,per cent,pct", "0.0001 bps,basis point(s)"],
    "points": ["1 percentage point(s),pp"],
    "time": [
        "0.001 millisecond(s),ms",
        "1 second(s),sec(s),s",
        "60 minute(s),min(s)",
        "3600 hour(s),hr(s),h",
        "86400 day(s),calendar day(s)",
        "604800 week(s),wk(s)",
    ],
    "working time": ["1 business day(s),working day(s)"],
    "calendar": ["1 month(s)", "12 year(s),yr(s)", "120 decade(s)"],
    "length": [
        "0.001 millimeter(s),millimetre(s),mm",
        "0.01 centimeter(s),centimetre(s),cm",
        "1 meter(s),metre(s),m",
        "1000 kilometer(s),kilometre(s),km",
        "0.0254 inch,inches",
        "0.3048 foot,feet,ft",
        "0.9144 yard(s),yd(s)",
        "1609.344 mile(s),mi",
    ],
    "speed": ["1 km/h,kph,kmh,kilometers per hour,km per hour", "1.609344 mph,miles per hour", "3.6 m/s"],
    "mass": [
        "0.000001 microgram(s),mcg,µg,μg",
        "0.001 milligram(s),mg",
        "1 gram(s),g",
        "1000 kilogram(s),kilo(s),kg(s)",
        "1000000 tonne(s)",
        "28.349523125 ounce(s),oz",
        "453.59237 lb(s)",
    ],
    "volume": ["0.001 milliliter(s),millilitre(s),ml", "1 liter(s),litre(s),l", "3.785411784 gallon(s),gal"],
    "data": [
        "1 byte(s)",
        "1e3 kb",
        "1e6 mb",
        "1e9 gb",
        "1e12 tb",
        "1024 kib",
        "1048576 mib",
        "1073741824 gib",
    ],
    "celsius": ["1 °c,degrees celsius,celsius"],
    "fahrenheit": ["1 °f,degrees fahrenheit,fahrenheit"],
}


def _by_spelling() -> dict[str, Unit]:
    units = {}
    for dimension, rows in _TABLE.items():
        for row in rows:
            factor, listed = row.split(" ", 1)
            spellings = listed.split(",")
            unit = Unit(spellings[0].removesuffix("(s)"), dimension, Decimal(factor))
            for spelling in spellings:
                units[spelling.removesuffix("(s)").lower()] = unit
                units[spelling.replace("(s)", "s").lower()] = unit
    return units


UNITS = _by_spelling()
"""Every unit, under each of its spellings in lower case."""

CURRENCY_CODES = tuple(dimension for dimension in _TABLE if dimension.isupper())
CALENDAR_FACTORS = (4.3, 7, 12, 24, 30, 52, 60, 365)
"""How many of one unit of time make another."""
