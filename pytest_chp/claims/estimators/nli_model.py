"""A local entailment model: loading it, and scoring pairs of texts with it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from pytest_chp.core.errors import SetupError

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 512
TOKENS_A_BATCH = 2048
_LABEL_STEMS = (("entail", "support"), ("neutral", "not enough", "not_enough"), ("contradict", "refute"))


class Pair(NamedTuple):
    premise: str
    claim: str


class Scores(NamedTuple):
    """Natural logarithms of the model's probabilities."""

    entailment: float
    neutral: float
    contradiction: float


class NliModel:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        try:
            import torch
            import transformers
        except ImportError as error:
            problem = f"`judge: nli` needs {error.name}, which is not installed"
            raise SetupError(problem, "Run: pip install 'pytest-chp[nli]'") from None
        transformers.utils.logging.disable_progress_bar()
        # Without instructions for it, bfloat16 is emulated and much the slower.
        half = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._columns = label_columns(name, config.id2label)
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name,
                dtype=torch.bfloat16 if half else torch.float32,
                trust_remote_code=False,
                output_loading_info=True,
            )
        except SetupError:
            raise
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise SetupError(
                f"the NLI model {name} could not be loaded: {cause}",
                "Check its name and the network, or download it and write `judge: nli:FOLDER`.",
            ) from None
        if loading["missing_keys"]:
            # transformers fills them with random numbers.
            problem = f"the NLI model {name} has no weights for {min(loading['missing_keys'])}"
            raise SetupError(problem, "Name a model that was trained for NLI, or write `judge: nli`.")
        self._max_tokens = min(MAX_TOKENS, self._tokenizer.model_max_length)
        self._lock = threading.Lock()

    def score(self, pairs: Sequence[Pair]) -> list[Scores]:
        import torch

        if not pairs:
            return []
        scores: dict[int, Scores] = {}
        with self._lock, torch.inference_mode():
            encoded = [self._tokenizer(*pair, truncation=True, max_length=self._max_tokens) for pair in pairs]
            for batch in _batches([len(row["input_ids"]) for row in encoded]):
                inputs = self._tokenizer.pad([encoded[index] for index in batch], return_tensors="pt")
                logits = self._model(**inputs).logits.float()[:, self._columns]
                for index, row in zip(batch, logits.log_softmax(-1).tolist(), strict=True):
                    scores[index] = Scores(*row)
        return [scores[index] for index in range(len(pairs))]


load_model = cache(NliModel)


def label_columns(name: str, labels: Mapping[int, str]) -> list[int]:
    """Where the model puts each of `Scores`. Models differ, and a guess would swap true for false."""
    found = [
        [column for column, label in labels.items() if label.lower().startswith(stems)]
        for stems in _LABEL_STEMS
    ]
    if any(len(columns) != 1 for columns in found):
        raise SetupError(
            f"the labels of {name} are {', '.join(labels.values())}",
            "Name a model whose `id2label` has entailment, neutral and contradiction, or write `judge: nli`.",
        )
    return [columns[0] for columns in found]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little is padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > TOKENS_A_BATCH:
            yield batch
            batch = []
        batch.append(index)
    yield batch
