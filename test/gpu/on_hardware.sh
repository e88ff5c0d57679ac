#!/usr/bin/env bash
# `make test-gpu`: runs on a GPU what `make test` runs on the simulator, then the checks and the
# benchmark over the graphs under a folder.
set -euo pipefail
graphs=$1
target=${2:-cuda}

if [[ $target == cuda ]] && ! nvidia-smi --list-gpus 2>/dev/null | grep -q GPU; then
  echo "No NVIDIA GPU was found: skipped the GPU tests and the GPU benchmark."
  exit 0
fi

# If the GPU cannot be used, this says why once.
build/bin/ingot check examples/softmax.json --target "$target"
LIT_OPTS="--param gpu=$target" INGOT_TEST_TARGET=$target \
  ctest --test-dir build --output-on-failure --tests-regex '^(lit|random_test)$'
build/venv/bin/python -B benchmarks/check_gpu.py --target "$target" "$graphs"
build/bin/ingot-bandwidth --target "$target" "$graphs"
