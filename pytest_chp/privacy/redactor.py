"""The one object that hides things for a run: credentials, and personal data."""

import os
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from pytest_chp.core.findings import Finding
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.privacy.found_values import Mask
from pytest_chp.privacy.secrets import Scrubber, secrets_in
from pytest_chp.privacy.stored_runs import RecordScrubber


class Redactor:
    """Credentials are hidden everywhere, and so is the personal data that a check found.

    Findings, the store and a shard's file also lose whatever else reads as personal data.
    """

    def __init__(self, key_variable: str | None = None, environment: Mapping[str, str] = os.environ) -> None:
        """`key_variable` holds a credential, whatever its name."""
        self._key_variable = key_variable
        self._environment = environment
        self._secrets = self._secrets_now()
        self._found: set[str] = set()
        self._mask = Mask(())

    def text(self, text: str) -> str:
        """For free text, such as an error or what the agent printed."""
        return self._mask.text(self.secrets().text(text))

    def secrets(self) -> Scrubber:
        """Hides credentials only. An agent may add some to the environment, or take them out, at any time."""
        self._secrets |= self._secrets_now()
        return Scrubber(self._secrets)

    def mask_found(self, results: list[TaskResult]) -> list[TaskResult]:
        """The results without the personal data that checks found in them, or in any before them."""
        if new := {value for result in results for value in result.personal} - self._found:
            self._found |= new
            self._mask = Mask(self._found)
        if not self._found:
            return results
        return [self._mask.value(replace(result, personal=[])) for result in results]

    def for_storage(self) -> RecordScrubber:
        return RecordScrubber(self.secrets())

    def scrub_findings(self, gate: GateResult) -> GateResult:
        """With its findings worded as the store will word them, so that its reports and a replay agree."""
        scrubber = self.for_storage()
        findings = msgspec.convert(scrubber.plain(gate.findings), list[Finding])
        # The whole task is read, since a key in its trace may give away a name that a finding quotes.
        tasks = [
            replace(task, findings=msgspec.convert(scrubber.plain(task)["findings"], list[Finding]))
            if task.findings
            else task
            for task in gate.tasks
        ]
        return replace(gate, findings=findings, tasks=tasks)

    def _secrets_now(self) -> set[str]:
        return {self._environment.get(self._key_variable or "", ""), *secrets_in(self._environment)}
