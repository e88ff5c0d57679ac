"""Configures lit. Run all tests with `lit build/test`, and one with `lit build/test/PATH`."""

import json
import os
import shutil
from pathlib import Path

import lit.formats

source = Path(config.ingot_source_dir)
build = Path(config.ingot_binary_dir)

config.name = "Ingot"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["Inputs", "docs", "fuzz", "lit.cfg.py", "lit.site.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

# With `--param gpu=cuda`, what runs on the simulator runs on the GPU. Nothing else may see one.
gpu = lit_config.params.get("gpu", "cuda-sim")
visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
if os.path.exists(config.ptxas):
    config.available_features.add("ptxas")
if (build / "test/bin/driver_test").exists():
    config.available_features.add("driver-test")

# The tests of the back end need a Python with PyTorch 2.10 or later: `--param torch=PYTHON`.
if "torch" in lit_config.params:
    config.available_features.add("torch-compile")
    compiling = f"env OMP_NUM_THREADS=2 {os.path.abspath(shutil.which(lit_config.params['torch']))}"
    config.substitutions.append(("%compiling_python", compiling))

config.substitutions += [
    # NCCL takes one rank for each GPU.
    ("%on_two_gpus", "%on_gpu" if "," in visible else "env INGOT_TEST_TARGET=cuda-sim"),
    ("%on_gpu", f"env INGOT_TEST_TARGET={gpu} CUDA_VISIBLE_DEVICES={visible}"),
    ("%on_aarch64", f"env INGOT_TEST_AARCH64_RUNNER={build}/test/aarch64/runner"),
    ("%mpirun", "mpirun --timeout 600"),
    ("%build", str(build)),
    ("%ptxas", config.ptxas),
    ("%python", str(build / "venv/bin/python")),
    # Debian's PyTorch is for the CPU alone; PyPI's brings gigabytes of CUDA with it.
    ("%torch_python", os.environ.get("INGOT_TORCH_PYTHON", "/usr/bin/python3")),
    ("%suite", str(source / "benchmarks/suite")),
    ("%training", str(source / "benchmarks/training")),
    ("%examples", str(source / "examples")),
]
config.environment.update(
    PATH=os.pathsep.join([str(build / "bin"), config.llvm_tools_dir, config.environment["PATH"]]),
    PYTHONPATH=os.pathsep.join([str(source / "test/Inputs"), str(build / "python")]),
    INGOT_CACHE_BYTES="0",
    PYTHONDONTWRITEBYTECODE="1",
    CUDA_VISIBLE_DEVICES="",
    # More ranks than cores, perhaps as root in a container, through shared memory alone.
    **json.loads((source / "test/Inputs/mpi_environment.json").read_text()),
)
