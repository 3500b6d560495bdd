"""Turn a SmolLM checkpoint into llama.cpp's GGUF format. conda-forge's build ships no converter."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}

Weights = NDArray[np.float32]


def write_gguf(checkpoint: Path, target: Path, quantization: str) -> None:
    """`quantization` is that of the matrices, such as `Q4_0`. The embeddings keep 8 bits."""
    config = _read_json(checkpoint / "config.json")
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_dimensions(writer, config)
    _add_tokenizer(writer, config, checkpoint)
    _add_weights(writer, config, checkpoint, gguf.GGMLQuantizationType[quantization])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], checkpoint: Path) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {content: token["id"] for content, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.USER_DEFINED}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kinds[added[token]["special"]] if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    # The chat template already opens with that token.
    writer.add_add_bos_token(False)
    template = _read_json(checkpoint / "tokenizer_config.json").get("chat_template")
    writer.add_chat_template(template or (checkpoint / "chat_template.jinja").read_text(encoding="utf-8"))


def _add_weights(
    writer: gguf.GGUFWriter, config: dict[str, Any], checkpoint: Path, matrices: gguf.GGMLQuantizationType
) -> None:
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in _tensors(checkpoint):
        gguf_name = gguf_names.get_name(name, try_suffixes=[".weight"])
        if gguf_name is None or tensor["dtype"] != "BF16":
            raise ValueError(f"{checkpoint}: {name} is not a bfloat16 tensor of a Llama model")
        weights = _from_bfloat16(tensor["data"]).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _interleave_rotary_pairs(weights, head_size)
        if weights.ndim == 1:
            writer.add_tensor(gguf_name, weights)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0 if "embed" in name else matrices
            writer.add_tensor(gguf_name, gguf.quantize(weights, kind), raw_dtype=kind)


def _tensors(checkpoint: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for shard in sorted(checkpoint.glob("model*.safetensors")):
        yield from sorted(dict(safetensors.deserialize(shard.read_bytes())).items())


def _from_bfloat16(data: bytes) -> Weights:
    """NumPy has no bfloat16, but one is just the upper half of a float32."""
    upper_halves = np.frombuffer(data, dtype="<u2").astype(np.uint32)
    return np.left_shift(upper_halves, 16).view(np.float32)


def _interleave_rotary_pairs(weights: Weights, head_size: int) -> Weights:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    half = head_size // 2
    order = [
        head_start + row + offset
        for head_start in range(0, len(weights), head_size)
        for row in range(half)
        for offset in (0, half)
    ]
    return weights[order]
