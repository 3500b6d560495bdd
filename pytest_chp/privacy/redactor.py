"""The one object that hides things for a run: credentials, and personal data."""

import os
from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import replace

from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.privacy.found_values import Mask
from pytest_chp.privacy.records import RecordScrubber
from pytest_chp.privacy.secrets import Scrubber, secrets_in, secrets_in_arguments


class Redactor:
    """Hides credentials, the personal data that a check found, and whatever else reads as personal data."""

    def __init__(
        self,
        key_variable: str | None = None,
        environment: Mapping[str, str] = os.environ,
        arguments: Iterable[str] = (),
        variables: Iterable[str] = (),
    ) -> None:
        """The variables hold credentials, whatever their names. `arguments` are a command's, or URLs."""
        self._variables = [key_variable or "", *variables]
        self._environment = environment
        self._secrets = self._secrets_now() | secrets_in_arguments(arguments)
        self._mask = Mask()

    def text(self, text: str) -> str:
        """For free text, such as an error or what the agent printed."""
        return self.for_records().text(self._mask.text(text))

    def secrets(self) -> Scrubber:
        """Hides credentials only. An agent may add some to the environment, or take them out, at any time."""
        self._secrets |= self._secrets_now()
        return Scrubber(self._secrets)

    def mask_found(self, results: list[TaskResult]) -> list[TaskResult]:
        """The results without the personal data that checks found in them, or in any before them."""
        self._mask.add(value for result in results for value in result.personal)
        if not self._mask:
            return results
        return [self._mask.value(replace(result, personal=[])) for result in results]

    def for_records(self) -> RecordScrubber:
        return RecordScrubber(self.secrets())

    def scrub_run(self, gate: GateResult) -> GateResult:
        """All but its tasks, which were scrubbed as they left the runner."""
        scrubbed = msgspec.convert(self.for_records().plain(replace(gate, tasks=[])), GateResult)
        return replace(scrubbed, tasks=gate.tasks)

    def _secrets_now(self) -> set[str]:
        return {
            *(self._environment.get(name, "") for name in self._variables),
            *secrets_in(self._environment),
        }
