"""Where the rules write down what they find."""

from dataclasses import dataclass, field, replace

from pytest_chp.core.packets import WHOLE, Violation


@dataclass(frozen=True, slots=True)
class Notes:
    """Messages name places and rules but quote no free text, so they cannot repeat personal data."""

    errors: list[Violation] = field(default_factory=list)
    warnings: list[Violation] = field(default_factory=list)
    holder: str | None = None
    """The JSON path of the string that holds the text packet being checked."""

    def error(self, rule: str, place: str, message: str) -> None:
        self.errors.append(self._placed(rule, place, message))

    def warn(self, rule: str, place: str, message: str) -> None:
        self.warnings.append(self._placed(rule, place, message))

    def inside(self, holder: str) -> "Notes":
        return replace(self, holder=holder)

    def _placed(self, rule: str, place: str, message: str) -> Violation:
        message = f"{message[0].upper()}{message[1:]}."
        if self.holder is None:
            return Violation(rule, place, message)
        return Violation(rule, self.holder, message if place == WHOLE else f"{message} ({place})")
