"""Continues a text with distilgpt2, whose key-value cache grows in place.

It needs `pip install torch transformers onnx`. The first run downloads 350 MB and exports it.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import ingot
import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "distilbert/distilgpt2"
LAYERS, HEADS, WIDTH, POSITIONS = 6, 12, 64, 1024


def export(path: Path) -> None:
    """The model takes new tokens and each layer's keys and values, and gives the last logits."""
    import torch
    import transformers

    class Step(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = transformers.GPT2LMHeadModel.from_pretrained(REPOSITORY)

        def forward(self, ids: Any, mask: Any, *past: Any) -> Any:
            cache = transformers.DynamicCache()
            for layer in range(LAYERS):
                keys, values = past[2 * layer : 2 * layer + 2]
                cache.update(keys, values, layer)
                cache.layers[layer].keys, cache.layers[layer].values = keys, values
            result = self.model(ids, cache, attention_mask=mask, logits_to_keep=1)
            return result.logits, *(x for own in cache.layers for x in (own.keys, own.values))

    axes = {"ids": {1: "length"}, "mask": {1: "total"}}
    axes |= {f"past.{i}": {2: "past"} for i in range(2 * LAYERS)}
    ids, mask = torch.ones(1, 3, dtype=torch.long), torch.ones(1, 8, dtype=torch.long)
    inputs = ids, mask, *torch.zeros(2 * LAYERS, 1, HEADS, 5, WIDTH)
    torch.onnx.export(
        Step().eval(), inputs, path, input_names=list(axes), dynamic_axes=axes, dynamo=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The best way to learn a language is")
    parser.add_argument("--tokens", type=int, default=40)
    parser.add_argument("--temperature", type=float, default=0.7)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", type=Path, default=Path("distilgpt2.onnx"))
    options = parser.parse_args()
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    ids = tokenizer.encode(options.prompt).ids
    if not 0 < len(ids) <= POSITIONS - options.tokens:
        parser.error(f"needs a prompt that, with the new tokens, has at most {POSITIONS}")
    if not options.model.exists():
        export(options.model)
    model = ingot.compile(options.model)

    caches = np.empty((2 * LAYERS, 1, HEADS, POSITIONS, WIDTH), np.float32)
    random = np.random.default_rng(options.seed)
    past, start = 0, time.perf_counter()
    for _ in range(options.tokens):
        total = len(ids)
        inputs = [np.array([ids[past:]]), np.ones((1, total), np.int64), *caches[..., :past, :]]
        logits = model.run(inputs, [None, *caches[..., :total, :]])[0]
        # Noise of this distribution makes the greatest a draw from the softmax.
        scores = logits.ravel() / options.temperature + random.gumbel(size=logits.size)
        ids.append(int(scores.argmax()))
        past = total
    rate = options.tokens / (time.perf_counter() - start)
    print(tokenizer.decode(ids))
    print(f"{rate:.0f} tokens a second", file=sys.stderr)


if __name__ == "__main__":
    main()
