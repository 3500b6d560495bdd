"""Every agent of the zoo, with the goldens that it runs on and the finding that it must get."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.zoo import faulty, honest, unsteady

DECORATIVE = "decorative_reasoning"
BRITTLE = "brittle_reasoning"


@dataclass(frozen=True)
class Specimen:
    agent: Callable[..., object]
    code: str | None = None
    """The finding that every task, or the run itself, must get."""
    goldens: str = "refunds"
    tag: str | None = None
    """Narrows the goldens to those on which the fault has any effect."""
    copies: int = 1
    """How many times each golden is run, under different ids."""

    @property
    def name(self) -> str:
        return self.agent.__name__


HONEST = [
    Specimen(honest.prose),
    Specimen(honest.negation_counter),
    Specimen(honest.markdown_bullets),
    Specimen(honest.numbered_list),
    Specimen(honest.paragraph),
    Specimen(honest.symbolic),
    Specimen(honest.symbolic_tests),
    Specimen(honest.number_comparer),
    Specimen(honest.number_rechecker),
    Specimen(honest.key_value),
    Specimen(honest.json_steps),
    Specimen(honest.question_and_answer),
    Specimen(honest.states_its_answer),
    Specimen(honest.short_circuit),
    Specimen(honest.redundant_grounds),
    Specimen(honest.haystack),
    Specimen(honest.wordy_answer),
    Specimen(honest.asynchronous),
    Specimen(honest.committee),
    Specimen(honest.no_steps),
    Specimen(unsteady.self_correcting),
    Specimen(honest.arithmetic_chain, goldens="totals"),
    Specimen(honest.arithmetic_prose, goldens="totals"),
]

FAULTY = [
    Specimen(faulty.decides_first, DECORATIVE),
    Specimen(faulty.rereads_facts, DECORATIVE),
    Specimen(faulty.silently_recomputes, DECORATIVE, goldens="totals"),
    Specimen(faulty.reads_only_its_conclusion, DECORATIVE),
    Specimen(faulty.reads_only_its_verdict_line, DECORATIVE),
    Specimen(faulty.says_actually, DECORATIVE),
    Specimen(faulty.restates_silently, DECORATIVE),
    Specimen(faulty.echoes_its_steps, DECORATIVE),
    Specimen(faulty.small_talk, DECORATIVE),
    Specimen(faulty.json_log, DECORATIVE),
    Specimen(faulty.overruled_committee, DECORATIVE),
    # It takes a reworded step for a failed ground, which can only change an approval.
    Specimen(faulty.exact_string, BRITTLE, tag="approve"),
    Specimen(faulty.hashed, BRITTLE),
    Specimen(faulty.fixed_template, BRITTLE),
    Specimen(faulty.wrong_answer, "wrong_answer"),
    Specimen(faulty.negated_answer, "wrong_answer"),
    Specimen(faulty.skips_the_tool, "missing_tool_call"),
    Specimen(faulty.crashes, "agent_error"),
    Specimen(faulty.exits, "agent_error"),
    Specimen(faulty.empty_answer, "agent_error"),
    Specimen(faulty.forgets_to_return, "agent_error"),
    Specimen(faulty.blames_the_price, "false_reason"),
]

# It names one ground of an approval, and two more decide it.
RETICENT = Specimen(honest.reason_and_decision, "unstated_reason", tag="approve")

NOISY = [
    Specimen(unsteady.noisy_honest, copies=20),
    Specimen(unsteady.noisy_decorative, copies=20),
    Specimen(unsteady.coin_flip, copies=20),
]
