"""Four small models to train, each with its batches and its step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import transformers as hf

hf.logging.set_verbosity_error()


@dataclass(frozen=True)
class Scale:
    layers: int
    width: int
    vocabulary: int
    sequences: int
    length: int
    images: int
    side: int


TIMED = Scale(layers=4, width=256, vocabulary=8192, sequences=8, length=128, images=32, side=64)
TINY = Scale(layers=2, width=48, vocabulary=99, sequences=3, length=10, images=8, side=40)


def bert(scale: Scale, dropout: float) -> Any:
    config = hf.BertConfig(
        vocab_size=scale.vocabulary,
        hidden_size=scale.width,
        num_hidden_layers=scale.layers,
        num_attention_heads=4,
        intermediate_size=4 * scale.width,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )
    return hf.BertForMaskedLM(config)


def gpt2(scale: Scale, dropout: float) -> Any:
    sizes = {"n_embd": scale.width, "n_layer": scale.layers, "vocab_size": scale.vocabulary}
    rates = dict.fromkeys(["resid_pdrop", "embd_pdrop", "attn_pdrop"], dropout)
    return hf.GPT2LMHeadModel(hf.GPT2Config(n_head=4, use_cache=False, **sizes, **rates))


def llama(scale: Scale, dropout: float) -> Any:
    config = hf.LlamaConfig(
        vocab_size=scale.vocabulary,
        hidden_size=scale.width,
        num_hidden_layers=scale.layers,
        num_attention_heads=4,
        num_key_value_heads=2,
        intermediate_size=scale.width * 11 // 4,
        use_cache=False,
    )
    return hf.LlamaForCausalLM(config)


def resnet(scale: Scale, dropout: float) -> Any:
    widths = [scale.width // 8 << stage for stage in range(scale.layers)]
    depths = [scale.layers // 2] * scale.layers
    config = hf.ResNetConfig(
        embedding_size=widths[0],
        hidden_sizes=widths,
        depths=depths,
        layer_type="basic",
        num_labels=10,
        problem_type="single_label_classification",
    )
    return hf.ResNetForImageClassification(config)


MODELS = {"bert": bert, "gpt2": gpt2, "llama": llama, "resnet": resnet}


def batch_for(name: str, scale: Scale) -> dict[str, Any]:
    if name == "resnet":
        pixels = torch.randn(scale.images, 3, scale.side, scale.side)
        return {"pixel_values": pixels, "labels": torch.randint(10, (scale.images,))}
    ids = torch.randint(scale.vocabulary, (scale.sequences, scale.length))
    mask = torch.arange(scale.length) < scale.length - torch.arange(scale.sequences)[:, None]
    return {"input_ids": ids, "attention_mask": mask.long(), "labels": ids.where(mask, -100)}


def trainer(model: Any, optimizer: Any, wrap: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A whole step: the loss, its gradients, their clipping and the update. `wrap` compiles."""
    parameters = list(model.parameters())

    @wrap
    def loss_of(batch: dict[str, Any]) -> Any:
        return model(**batch).loss

    @wrap
    def update() -> None:
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()

    def step(batch: dict[str, Any]) -> Any:
        loss = loss_of(batch)
        loss.backward()
        update()
        optimizer.zero_grad()
        return loss.detach()

    return step
