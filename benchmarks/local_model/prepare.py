"""Fetch llama.cpp and a model once, into the user's cache: `python -m benchmarks.local_model.prepare`."""

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

SIZES = ("135M", "360M", "3B")
DEFAULT_SIZE = "135M"


@dataclass(frozen=True)
class LocalModel:
    size: str = DEFAULT_SIZE

    @property
    def name(self) -> str:
        return "SmolLM3-3B" if self.size == "3B" else f"SmolLM2-{self.size}-Instruct"

    @property
    def quantization(self) -> str:
        return "Q4_0" if self.size == "3B" else "Q8_0"

    @property
    def checkpoint_files(self) -> list[str]:
        shards = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
        own = ["chat_template.jinja", *shards] if self.size == "3B" else ["model.safetensors"]
        return ["config.json", "tokenizer.json", "tokenizer_config.json", *own]

    @property
    def weights(self) -> Path:
        return _cache() / f"{self.name}-{self.quantization}.gguf"

    @property
    def is_prepared(self) -> bool:
        return self.weights.is_file() and llama_server().is_file()


def llama_server() -> Path:
    """The one on PATH, or else the place where `prepare` installs it."""
    return Path(shutil.which("llama-server") or _llama_prefix() / "bin" / "llama-server")


def prepare(model: LocalModel) -> None:
    _cache().mkdir(parents=True, exist_ok=True)
    if not llama_server().is_file():
        _install_llama_cpp()
    if not model.weights.is_file():
        _build_weights(model)


def add_size_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", choices=SIZES, default=DEFAULT_SIZE, help="which SmolLM (%(default)s)")


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pytest-chp"


def _llama_prefix() -> Path:
    return _cache() / "llama.cpp"


def _install_llama_cpp() -> None:
    if not shutil.which("micromamba"):
        raise SystemExit(
            "Neither llama-server nor micromamba is on PATH. Install llama.cpp, or install micromamba so "
            "that it can be fetched with `micromamba create -c conda-forge llama.cpp`."
        )
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(_llama_prefix())]
    subprocess.run([*create, "-c", "conda-forge", "llama.cpp"], check=True)


def _build_weights(model: LocalModel) -> None:
    # Imported here, so that serving a prepared model needs no extra.
    try:
        from huggingface_hub import hf_hub_download

        from benchmarks.local_model.convert import write_gguf
    except ModuleNotFoundError as error:
        raise SystemExit(f"{error}. Install the extra: pip install -e '.[local-model]'") from error

    # By name, since a mirror of the hub may serve files and no listing.
    files = [hf_hub_download(f"HuggingFaceTB/{model.name}", name) for name in model.checkpoint_files]
    # An interrupted conversion must not look like a prepared model.
    with tempfile.TemporaryDirectory(dir=_cache()) as folder:
        draft = Path(folder) / model.weights.name
        write_gguf(Path(files[0]).parent, draft, model.quantization)
        draft.replace(model.weights)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.local_model.prepare", description=__doc__)
    add_size_option(parser)
    model = LocalModel(parser.parse_args().size)
    prepare(model)
    print(f"{model.name} is ready: {model.weights}")


if __name__ == "__main__":
    main()
