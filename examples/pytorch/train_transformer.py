"""Trains a small transformer to reverse sequences, with every step compiled by Ingot.

It computes in float16, so it scales the loss. One compiled function accumulates the gradients of a
part of a batch. Another checks them for overflow, centralises them and takes a step of AdamW.
Neither waits for a value: a step that overflowed is skipped by `torch.where`.
"""

import argparse
from typing import Any

import ingot.torch
import torch
from torch import nn

VOCABULARY, LENGTH, WIDTH = 32, 12, 64
PARTS, SEQUENCES = 4, 16
BETAS, EPSILON, DECAY = (0.9, 0.98), 1e-8, 0.01
GROWTH_INTERVAL = 100


class Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(torch.randn(LENGTH, WIDTH))
        layer = nn.TransformerEncoderLayer(
            WIDTH, 4, 4 * WIDTH, 0.05, "gelu", batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, ids: Any) -> Any:
        return self.head(self.layers(self.tokens(ids) + self.positions))


class Trainer:
    def __init__(self, model: nn.Module) -> None:
        self.model, self.weights = model, list(model.parameters())
        self.sums, self.means, self.squares = (
            [torch.zeros_like(weight) for weight in self.weights] for _ in range(3)
        )
        self.scale = torch.tensor(2.0**24)  # Too high on purpose: the first steps overflow.
        self.steps, self.steps_since_overflow = torch.tensor(0.0), torch.tensor(0)

    @torch.compile(backend="ingot", fullgraph=True)  # type: ignore[untyped-decorator]
    def scaled_loss(self, ids: Any) -> tuple[Any, Any]:
        with torch.autocast(ids.device.type, torch.float16):
            logits = self.model(ids)
        loss = nn.functional.cross_entropy(logits.float().flatten(0, 1), ids.flip(1).flatten())
        return loss * self.scale / PARTS, loss.detach()

    @torch.compile(backend="ingot", fullgraph=True)  # type: ignore[untyped-decorator]
    def accumulate(self, gradients: list[Any]) -> None:
        torch._foreach_add_(self.sums, gradients)

    @torch.compile(backend="ingot", fullgraph=True)  # type: ignore[untyped-decorator]
    def update(self, rate: Any) -> Any:
        is_finite = torch.stack([total.isfinite().all() for total in self.sums]).all()
        self.steps += is_finite
        corrections = [1 - beta**self.steps for beta in BETAS]
        state = zip(self.weights, self.sums, self.means, self.squares, strict=True)
        for weight, total, mean, square in state:
            gradient = total / self.scale
            if gradient.ndim > 1:
                gradient = gradient - gradient.mean(1, keepdim=True)
            new_mean = mean.lerp(gradient, 1 - BETAS[0])
            new_square = square.lerp(gradient * gradient, 1 - BETAS[1])
            step = new_mean / corrections[0] / ((new_square / corrections[1]).sqrt() + EPSILON)
            new_weight = weight - rate * (step + DECAY * weight)
            for old, new in (weight, new_weight), (mean, new_mean), (square, new_square):
                old.copy_(torch.where(is_finite, new, old))
            total.zero_()
        streak = torch.where(is_finite, self.steps_since_overflow + 1, 0)
        grows = streak == GROWTH_INTERVAL
        self.scale *= torch.where(is_finite, torch.where(grows, 2.0, 1.0), 0.5)
        self.steps_since_overflow.copy_(torch.where(grows, 0, streak))
        return is_finite

    def step(self, batch: Any, rate: float) -> tuple[float, bool]:
        losses = []
        for part in batch.chunk(PARTS):
            scaled, loss = self.scaled_loss(part)
            self.accumulate(list(torch.autograd.grad(scaled, self.weights)))
            losses.append(loss)
        with torch.no_grad():
            is_finite = self.update(torch.tensor(rate))
        return float(sum(losses)) / PARTS, bool(is_finite)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    steps = parser.parse_args().steps
    torch.manual_seed(0)
    trainer, losses = Trainer(Transformer()), []
    for step in range(steps):
        batch = torch.randint(VOCABULARY, (PARTS * SEQUENCES, LENGTH))
        loss, is_finite = trainer.step(batch, rate=5e-3 * (1 - step / steps))
        losses.append(loss)
        if not is_finite:
            print(f"step {step}: overflow, so the scale is now {trainer.scale:.0f}")
        elif step % 20 == 0:
            print(f"step {step}: loss {loss:.3f}")
    print(*ingot.torch.report(), sep="\n")
    if not losses[-1] < losses[0]:
        raise SystemExit("The loss did not fall.")
    print(f"The loss fell from {losses[0]:.3f} to {losses[-1]:.3f}.")


if __name__ == "__main__":
    main()
