"""What a run demands and what it leaves out. A later run is held to the same."""

from msgspec import Struct

from pytest_chp.core.findings import Severity


class Demands(Struct, frozen=True, omit_defaults=True):
    """What one golden asks besides its answer: each in words, by a digest that masking leaves alone."""

    required: dict[str, str] = {}
    allowed: dict[str, str] = {}
    """What it lets pass, such as an optional action."""
    margin: float = 0.0
    """How far its answer may be off."""


class Rigor(Struct, frozen=True):
    """The settings that make the gate more or less strict, by their names in the config."""

    severity: dict[str, Severity] = {}
    """Those that the thresholds set."""
    floors: dict[str, float] = {}
    """Higher is stricter."""
    ceilings: dict[str, float] = {}
    skip: list[str] = []
    required: list[str] = []
    allowed: list[str] = []


class Scope(Struct, frozen=True):
    rigor: Rigor | None = None
    """None in an audit, and in a run of the first release."""
    other_tier: list[str] = []
    """The ids of the nightly goldens, in a run that leaves them out."""
    deselected: list[str] = []
    drafts: int = 0
    """Counterfactuals that are not run."""
    ignored_fields: dict[str, int] = {}
    """In how many goldens."""
    test_paths: list[str] = []
    """Named on the command line. Their ordinary tests do not run under the gate."""
    tests: int | None = None
    """How many those are, if they could be counted."""
