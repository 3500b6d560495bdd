"""What the rules found."""

from pytest_chp.core.packets import PacketCheck, Violation

NAME = "manifest"


class Log:
    """In order, and each once: a record's manifest and a given one may find the same."""

    def __init__(self) -> None:
        self.errors: dict[Violation, None] = {}
        self.warnings: dict[Violation, None] = {}

    def error(self, rule: str, path: str, message: str, *, is_pii: bool = False) -> None:
        self.errors[Violation(rule, path, message, is_pii)] = None

    def warn(self, rule: str, path: str, message: str, *, is_pii: bool = False) -> None:
        self.warnings[Violation(rule, path, message, is_pii)] = None

    def result(self, **details: object) -> PacketCheck:
        return PacketCheck(NAME, list(self.errors), list(self.warnings), details)
