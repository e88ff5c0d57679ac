"""Checks a sharded function against the same one unsharded, on the ranks of `mpirun`."""

import json
import os
import subprocess

import numpy as np
from properties import assert_same, jit

RANK = int(os.environ.get("OMPI_COMM_WORLD_RANK", 0))
RANKS = int(os.environ.get("OMPI_COMM_WORLD_SIZE", 1))


def mpirun(ranks, *command):
    """A job that hangs fails the test."""
    arguments = ["mpirun", "--timeout", "100", "-n", str(ranks), *map(str, command)]
    result = subprocess.run(arguments, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert "time limit" not in result.stdout + result.stderr, result
    return result


def share_of(array, axes, mesh, rank=RANK):
    places = dict(zip(mesh, np.unravel_index(rank, tuple(mesh.values())), strict=True))
    for axis, name in enumerate(axes or ()):
        if name:
            array = np.array_split(array, mesh[name], axis)[places[name]]
    return array.copy()


def along(rank, axis, name="r"):
    return [name if own == axis else None for own in range(rank)]


def report_of(function, arguments, tensors, mesh, **options):
    sharded = jit(function, sharding={"mesh": mesh, "tensors": tensors}, **options)
    return json.loads(sharded.explain(*arguments, format="json"))


def collectives(function, arguments, tensors, mesh=None, **options):
    report = report_of(function, arguments, tensors, mesh or {"r": RANKS}, **options)
    return [collective["kind"] for collective in report["collectives"]]


def matches(function, arguments, *shardings, mesh=None, tolerance=0.0):
    """Each sharding maps names to axes. Every rank checks its own share of each output."""
    mesh = mesh or {"r": RANKS}
    whole = jit(function, dynamic=False).compile(*arguments)
    expected = whole(*(x.copy() for x in arguments))
    for tensors in shardings:
        model = jit(function, sharding={"mesh": mesh, "tensors": tensors}).compile(*arguments)
        shares = [
            share_of(x, tensors.get(spec.name), mesh)
            for x, spec in zip(arguments, model.inputs, strict=True)
        ]
        for actual, wanted, spec in zip(model(*shares), expected, model.outputs, strict=True):
            try:
                assert_same(actual, share_of(wanted, tensors.get(spec.name), mesh), tolerance)
            except AssertionError as error:
                raise AssertionError(f"rank {RANK}, {spec.name}, {tensors}") from error
