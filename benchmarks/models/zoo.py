"""Ten whole models in PyTorch: pretrained, or shrunken with random weights."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers as hf

hf.logging.set_verbosity_error()
hf.logging.disable_progress_bar()


@dataclass(frozen=True)
class Sizes:
    batch: int
    length: int = 0
    past: int = 0

    def __str__(self) -> str:
        return "x".join(str(size) for size in (self.batch, self.length) if size) + (
            f"+{self.past}" if self.past else ""
        )


@dataclass(frozen=True)
class Subject:
    """A function of tensors, and the names of their dynamic axes."""

    module: torch.nn.Module
    inputs: dict[str, dict[int, str]]
    outputs: list[str]
    make_inputs: Callable[[Sizes], list[Any]]
    checked: list[Sizes]
    timed: list[Sizes]
    traced: Sizes = field(default=Sizes(2, 7, 5))


class Flat(torch.nn.Module):  # type: ignore[misc]
    """Gives a model the flat signature that exporters need."""

    def __init__(self, model: torch.nn.Module, call: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.call = model, call
        self.eval()

    def forward(self, *tensors: Any) -> Any:
        return self.call(self.model, *tensors)


def build(kind: Any, name: str, shrunken: bool, **small: Any) -> Any:
    if not shrunken:
        return kind.from_pretrained(name, dtype=torch.float32)
    torch.manual_seed(0)
    return vary_vectors(kind(kind.config_class(**small)))


def vary_vectors(model: Any) -> Any:
    """Biases and statistics start as zeros or ones, which would hide their being mixed up."""
    with torch.no_grad():
        for tensor in model.state_dict().values():
            if tensor.ndim == 1 and tensor.is_floating_point():
                tensor += 0.2 * torch.rand_like(tensor)
    return model


def tokens(vocabulary: int, batch: int, length: int) -> Any:
    return torch.randint(1, min(vocabulary, 20000), (batch, length))


def padding_mask(batch: int, length: int) -> Any:
    """Each sequence is a little shorter than the one before."""
    kept = torch.clamp(length - torch.arange(batch), min=1)
    return (torch.arange(length) < kept[:, None]).long()


ROWS = {0: "batch", 1: "length"}
TEXTS = [Sizes(1, 1), Sizes(3, 19), Sizes(2, 70)]
TIMED_TEXTS = [Sizes(batch, length) for batch in (1, 8) for length in (16, 256)]
IMAGES = [Sizes(1), Sizes(3), Sizes(4)]
TIMED_IMAGES = [Sizes(1), Sizes(8)]
SMALL = {"hidden_size": 48, "num_hidden_layers": 2, "intermediate_size": 80}


def encoder(name: str, shrunken: bool, pools: bool) -> Subject:
    model = build(hf.BertModel, name, shrunken, vocab_size=99, num_attention_heads=3, **SMALL)

    def call(model: Any, ids: Any, mask: Any, types: Any) -> Any:
        result = model(input_ids=ids, attention_mask=mask, token_type_ids=types)
        if not pools:
            return result.last_hidden_state, result.pooler_output
        weights = mask[..., None].float()
        mean = (result.last_hidden_state * weights).sum(1) / weights.sum(1).clamp(min=1e-9)
        return result.last_hidden_state, torch.nn.functional.normalize(mean, dim=1)

    def make_inputs(at: Sizes) -> list[Any]:
        ids = tokens(model.config.vocab_size, at.batch, at.length)
        return [ids, padding_mask(at.batch, at.length), ids % 2]

    inputs = dict.fromkeys(["input_ids", "attention_mask", "token_type_ids"], ROWS)
    return Subject(Flat(model, call), inputs, ["hidden", "pooled"], make_inputs, TEXTS, TIMED_TEXTS)


def decoder(model: Any, heads: int) -> Subject:
    config = model.config
    caches = [f"{i}.{kind}" for i in range(config.num_hidden_layers) for kind in ("key", "value")]

    def call(model: Any, ids: Any, mask: Any, *past: Any) -> Any:
        cache = hf.DynamicCache()
        for layer, key, value in zip(range(len(past) // 2), past[::2], past[1::2], strict=True):
            cache.update(key, value, layer)
            cache.layers[layer].keys, cache.layers[layer].values = key, value
        result = model(input_ids=ids, attention_mask=mask, past_key_values=cache, use_cache=True)
        layers = result.past_key_values.layers
        return result.logits, *(x for layer in layers for x in (layer.keys, layer.values))

    def make_inputs(at: Sizes) -> list[Any]:
        width = config.hidden_size // config.num_attention_heads
        past = [torch.empty(at.batch, heads, 0, width) for _ in caches]
        if at.past:
            # On random caches, float32 PyTorch is itself up to 5e-4 from float64, and no reference.
            prefix = tokens(config.vocab_size, at.batch, at.past)
            with torch.no_grad():
                past = [x.contiguous() for x in call(model, prefix, prefix.sign(), *past)[1:]]
        mask = padding_mask(at.batch, at.past + at.length)
        return [tokens(config.vocab_size, at.batch, at.length), mask, *past]

    inputs = {"input_ids": ROWS, "attention_mask": {0: "batch", 1: "total"}}
    inputs |= {f"past.{name}": {0: "batch", 2: "past"} for name in caches}
    outputs = ["logits", *(f"present.{name}" for name in caches)]
    checked = [Sizes(1, 9, 0), Sizes(1, 1, 40), Sizes(3, 18, 21)]
    timed = [Sizes(batch, *rest) for batch in (1, 8) for rest in [(1, 16), (1, 256), (64, 0)]]
    return Subject(Flat(model, call), inputs, outputs, make_inputs, checked, timed)


def gpt2(shrunken: bool) -> Subject:
    small = {"n_embd": 48, "n_layer": 2, "n_head": 3, "bos_token_id": 0, "eos_token_id": 0}
    model = build(hf.GPT2LMHeadModel, "distilbert/distilgpt2", shrunken, vocab_size=99, **small)
    return decoder(model, model.config.n_head)


def llama(shrunken: bool) -> Subject:
    small = {"vocab_size": 99, "num_attention_heads": 6, "num_key_value_heads": 2} | SMALL
    model = build(hf.LlamaForCausalLM, "HuggingFaceTB/SmolLM2-135M-Instruct", shrunken, **small)
    return decoder(model, model.config.num_key_value_heads)


def classifier(model: Any, side: int) -> Subject:
    def call(model: Any, pixels: Any) -> Any:
        result = model(pixels)
        return (getattr(result, "logits", result),)

    def make_inputs(at: Sizes) -> list[Any]:
        return [torch.randn(at.batch, 3, side, side)]

    inputs = {"pixels": {0: "batch"}}
    return Subject(Flat(model, call), inputs, ["logits"], make_inputs, IMAGES, TIMED_IMAGES)


def resnet18(shrunken: bool) -> Subject:
    import timm

    if not shrunken:
        return classifier(timm.create_model("resnet18.a1_in1k", pretrained=True), 224)
    torch.manual_seed(0)
    block = timm.models.resnet.BasicBlock
    model = timm.models.ResNet(block, (2, 1, 1, 1), channels=(8, 16, 24, 40), num_classes=10)
    return classifier(vary_vectors(model), 45)


def resnet50(shrunken: bool) -> Subject:
    small = {"embedding_size": 16, "hidden_sizes": [32, 80], "depths": [2, 1], "num_labels": 10}
    model = build(hf.ResNetForImageClassification, "microsoft/resnet-50", shrunken, **small)
    return classifier(model, 40 if shrunken else 224)


def mobilenet(shrunken: bool) -> Subject:
    """Random weights in both sizes, with statistics that keep each layer's values in range."""
    torch.manual_seed(0)
    side = 48 if shrunken else 224
    config = hf.MobileNetV2Config(depth_multiplier=0.25 if shrunken else 1.0, num_labels=1000)
    model = vary_vectors(hf.MobileNetV2ForImageClassification(config))
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        model.train()(torch.randn(8, 3, side, side))
    return classifier(model, side)


def vit(shrunken: bool) -> Subject:
    small = {"image_size": 40, "patch_size": 8, "num_attention_heads": 3} | SMALL
    model = build(hf.ViTForImageClassification, "google/vit-base-patch16-224", shrunken, **small)
    return classifier(model, model.config.image_size)


def whisper(shrunken: bool) -> Subject:
    small = {"d_model": 48, "vocab_size": 99, "num_mel_bins": 10, "max_source_positions": 25}
    small |= dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0)
    for side in ("encoder", "decoder"):
        small |= {f"{side}_layers": 2, f"{side}_attention_heads": 3, f"{side}_ffn_dim": 80}
    kind = hf.WhisperForConditionalGeneration
    model = build(kind, "openai/whisper-tiny", shrunken, decoder_start_token_id=0, **small)
    config = model.config

    def call(model: Any, features: Any, ids: Any, mask: Any) -> Any:
        named = {"decoder_input_ids": ids, "decoder_attention_mask": mask, "use_cache": False}
        return (model(input_features=features, **named).logits,)

    def make_inputs(at: Sizes) -> list[Any]:
        features = torch.randn(at.batch, config.num_mel_bins, 2 * config.max_source_positions)
        ids = tokens(config.vocab_size, at.batch, at.length)
        return [features, ids, padding_mask(at.batch, at.length)]

    inputs = {"features": {0: "batch"}, "input_ids": ROWS, "attention_mask": ROWS}
    timed = [Sizes(batch, length) for batch in (1, 8) for length in (4, 64)]
    return Subject(Flat(model, call), inputs, ["logits"], make_inputs, TEXTS, timed)


def t5(shrunken: bool) -> Subject:
    small = {"d_model": 48, "d_kv": 8, "d_ff": 80, "num_layers": 2, "num_heads": 3}
    model = build(
        hf.T5ForConditionalGeneration, "google-t5/t5-small", shrunken, vocab_size=99, **small
    )
    for part in (model, model.encoder, model.decoder):
        part.config._attn_implementation = "eager"

    def call(model: Any, ids: Any, mask: Any, target: Any) -> Any:
        named = {"attention_mask": mask, "decoder_input_ids": target, "use_cache": False}
        return (model(input_ids=ids, **named).logits,)

    def make_inputs(at: Sizes) -> list[Any]:
        size = model.config.vocab_size
        ids, target = (tokens(size, at.batch, n) for n in (at.length, at.length // 4 + 2))
        return [ids, padding_mask(at.batch, at.length), target]

    inputs = {"input_ids": ROWS, "attention_mask": ROWS, "target_ids": {0: "batch", 1: "target"}}
    return Subject(Flat(model, call), inputs, ["logits"], make_inputs, TEXTS, TIMED_TEXTS)


MODELS: dict[str, Callable[[bool], Subject]] = {
    "minilm": lambda shrunken: encoder("sentence-transformers/all-MiniLM-L6-v2", shrunken, True),
    "bert": lambda shrunken: encoder("google-bert/bert-base-uncased", shrunken, False),
    "gpt2": gpt2,
    "llama": llama,
    "t5": t5,
    "whisper": whisper,
    "vit": vit,
    "resnet18": resnet18,
    "resnet50": resnet50,
    "mobilenet": mobilenet,
}
