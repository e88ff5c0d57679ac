"""Trains a small network on a batch that the ranks share: mpirun -n 2 python data_parallel.py"""

import ingot
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
BATCH, WIDTH, LAYERS = 4096, 256, 4


def step(x: Array, target: Array, weights: list[Array], biases: list[Array]) -> Array:
    """One step of gradient descent, written for the whole batch. It updates the parameters."""
    activations = [x]
    for weight, bias in zip(weights, biases, strict=True):
        activations.append(np.tanh(activations[-1] @ weight + bias))
    error = activations[-1] - target
    loss: Array = np.sum(error * error) / BATCH
    for layer in reversed(range(len(weights))):
        delta = error * (1 - activations[layer + 1] ** 2)
        error = delta @ weights[layer].T
        weights[layer] -= activations[layer].T @ delta * (0.5 / BATCH)
        biases[layer] -= delta.sum(axis=0) * (0.5 / BATCH)
    return loss


def make_problem() -> tuple[Array, Array, list[Array], list[Array]]:
    random = np.random.default_rng(0)
    x = random.standard_normal((BATCH, WIDTH), np.float32)
    weights = list(random.standard_normal((LAYERS, WIDTH, WIDTH), np.float32) / WIDTH**0.5)
    target = (np.tanh(x) / 2).astype(np.float32)
    return x, target, weights, list(np.zeros((LAYERS, WIDTH), np.float32))


def sharding_for(ranks: int) -> dict[str, object]:
    return {"mesh": {"data": ranks}, "tensors": {"x": ["data", None], "target": ["data", None]}}


def main() -> None:
    from mpi4py import MPI  # Importing it starts MPI.

    comm = MPI.COMM_WORLD
    x, target, weights, biases = make_problem()
    sharded = ingot.jit(step, sharding=sharding_for(comm.size), comm=comm)
    model = sharded.compile(x, target, weights, biases)
    shares = [np.array_split(whole, comm.size)[comm.rank] for whole in (x, target)]
    for number in range(5):
        loss = model(*shares, *weights, *biases)[-1]
        if comm.rank == 0:
            print(f"step {number}: loss {loss:.2f}")


if __name__ == "__main__":
    main()
