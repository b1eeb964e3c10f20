"""The pretrained sentence encoder that the tracker starts from: a six-layer BERT."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn
from torch.nn import functional

from service.understanding.utterance import MOST_TOKENS
from training.batching import chunks

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
WIDTH, HEADS, LAYERS, VOCABULARY = 384, 12, 6, 30522
FROZEN_LAYERS = 2  # with the embeddings. They keep words that training never sees where they were
# bfloat16 is three times as quick on a processor that has it, and far slower on one that does not.
COMPUTED = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32

_ANSWERING_EMOJI = "👍👌✅✔💯🙏👎❌🚫🛑🤔"
_EPSILON = 1e-12
_TEXTS_PER_BATCH = 32


def attend(queries: Tensor, keys: Tensor, values: Tensor, heads: int, bias: Tensor | None = None) -> Tensor:
    """Each is (batch, items, width). `bias` broadcasts to (batch, heads, queries, keys)."""
    batch, size = int(queries.shape[0]), int(queries.shape[-1]) // heads  # constants in an exported graph
    q, k, v = (each.reshape(batch, -1, heads, size).transpose(1, 2) for each in (queries, keys, values))
    scores: Tensor = q @ k.transpose(2, 3) * size**-0.5
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return (weights @ v).transpose(1, 2).reshape(batch, -1, heads * size)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.projections, self.merge = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, _EPSILON), nn.LayerNorm(WIDTH, _EPSILON)

    def forward(self, states: Tensor) -> Tensor:
        queries, keys, values = self.projections(states).split(WIDTH, -1)
        states = self.first_norm(states + self.merge(attend(queries, keys, values, HEADS)))
        output: Tensor = self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))
        return output


class FrozenLayers(nn.Module):
    """The part that is not trained. A batch holds texts of one length, so nothing is masked."""

    def __init__(self) -> None:
        super().__init__()
        self.words: nn.Module = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, _EPSILON)
        self.layers = nn.Sequential(*(Layer() for _ in range(FROZEN_LAYERS)))
        self.requires_grad_(False)

    def forward(self, ids: Tensor) -> Tensor:
        output: Tensor = self.layers(self.norm(self.words(ids) + self.positions[: ids.shape[1]]))
        return output


class TunedLayers(nn.Module):
    """The part that is."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS - FROZEN_LAYERS))

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The states after the middle layer, which say more of each word, and after the last."""
        outputs = []
        for layer in self.layers:
            outputs.append(states := layer(states))
        return outputs[len(outputs) // 2 - 1], states


def sentence_of(states: Tensor) -> Tensor:
    return functional.normalize(states.mean(1), dim=-1)


def quickly() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=COMPUTED is torch.bfloat16)


def by_length(tokenizer: Tokenizer, texts: Iterable[str]) -> list[tuple[Sequence[str], Tensor]]:
    """In batches, each with its ids."""
    alike = defaultdict(list)
    for text in texts:
        ids = tokenizer.encode(text).ids[:MOST_TOKENS]
        alike[len(ids)].append((text, ids))
    batches = (batch for each in alike.values() for batch in chunks(each, _TEXTS_PER_BATCH))
    return [([text for text, _ in batch], torch.tensor([ids for _, ids in batch])) for batch in batches]


def pretrained_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(_download("tokenizer.json")))
    # The vocabulary has no emoji, so a thumb up would be the same as a thumb down.
    spelt = [normalizers.Replace(each, f" {unicodedata.name(each)} ") for each in _ANSWERING_EMOJI]
    tokenizer.normalizer = normalizers.Sequence([*spelt, tokenizer.normalizer])
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_pretrained(frozen: FrozenLayers, tuned: TunedLayers) -> None:
    weights = load_file(_download("model.safetensors"))
    positions = weights["embeddings.position_embeddings.weight"][:MOST_TOKENS]
    own = {
        "words.weight": weights["embeddings.word_embeddings.weight"],
        "positions": positions + weights["embeddings.token_type_embeddings.weight"][0],
        "norm.weight": weights["embeddings.LayerNorm.weight"],
        "norm.bias": weights["embeddings.LayerNorm.bias"],
    }
    frozen.load_state_dict(own | dict(_layers(weights, range(FROZEN_LAYERS))))
    tuned.load_state_dict(dict(_layers(weights, range(FROZEN_LAYERS, LAYERS))))


def _layers(weights: dict[str, Tensor], numbers: range) -> Iterator[tuple[str, Tensor]]:
    names = {
        "projections": ("attention.self.query", "attention.self.key", "attention.self.value"),
        "merge": ("attention.output.dense",),
        "first_norm": ("attention.output.LayerNorm",),
        "widen": ("intermediate.dense",),
        "narrow": ("output.dense",),
        "second_norm": ("output.LayerNorm",),
    }
    for index, number in enumerate(numbers):
        for ours, theirs in names.items():
            for part in ("weight", "bias"):
                found = [weights[f"encoder.layer.{number}.{name}.{part}"] for name in theirs]
                yield f"layers.{index}.{ours}.{part}", torch.cat(found)


def _download(name: str) -> Path:
    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
