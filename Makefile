# The everyday commands. Each one first installs what is missing; CMake does the building.

VENV := build/venv
INGOT := build/bin/ingot
EXAMPLE := examples/layer_norm.json
GRAPHS ?= examples
TORCH_PYTHON ?= python3
PLUGIN_FLAGS := -std=c++20 -isystem /usr/lib/llvm-22/include
FUZZ_SECONDS ?= 600
JOBS ?= $(shell nproc)

sources = $(sort $(shell find . \( -path './build*' -o -path './.*' \) -prune -o $(1) -print))
CXX_FILES = $(call sources,\( -name '*.cc' -o -name '*.c' -o -name '*.h' \))
PYTHON_FILES = $(call sources,\( -name '*.py' -o -name '*.pyi' \))
TYPED_FILES = $(filter-out ./test/%,$(PYTHON_FILES))
heading = @printf '\n== %s ==\n' '$(1)'

.PHONY: build demo test test-gpu test-torch fuzz lint format clean setup setup-tests

# CMake looks again, since `make demo` may have configured before the tests' packages were there.
build: setup-tests build/build.ninja
	cmake -S . -B build --log-level=WARNING
	cmake --build build --parallel $(JOBS)

demo: build/build.ninja
	cmake --build build --parallel $(JOBS) --target ingot
	$(call heading,The graph and its ops)
	$(INGOT) compile $(EXAMPLE) --emit gk
	$(call heading,Compiled code against the reference interpreter)
	$(INGOT) check $(EXAMPLE)
	$(call heading,Its kernels and their time)
	$(INGOT) bench $(EXAMPLE)

test: build
	ctest --test-dir build --parallel $(JOBS) --output-on-failure

test-gpu: build
	@test/gpu/on_hardware.sh '$(GRAPHS)'

test-torch: build
	/usr/lib/llvm-22/bin/lit --succinct --verbose --param torch=$(TORCH_PYTHON) build/test/training

fuzz: build
	cmake -S . -B build/fuzz -G Ninja -DCMAKE_CXX_FLAGS='-fsanitize=address,fuzzer-no-link -gline-tables-only'
	cmake --build build/fuzz --parallel $(JOBS) --target fuzzers
	$(VENV)/bin/python -B test/fuzz/run.py $(INGOT) build/fuzz --seconds $(FUZZ_SECONDS) --jobs $(JOBS)

# clang-tidy reads the generated and the precompiled headers, so it needs the build.
lint: build build/tidy_scope.so
	@echo clang-format-22 --dry-run --Werror
	@clang-format-22 --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff check $(PYTHON_FILES)
	$(VENV)/bin/ruff format --check $(PYTHON_FILES)
	$(if $(TYPED_FILES),$(VENV)/bin/mypy $(TYPED_FILES))
	@echo clang-tidy-22 -p build
	@clang-tidy-22 --quiet --load build/tidy_scope.so cmake/tidy_scope.cc -- $(PLUGIN_FLAGS)
	@for file in $(filter-out ./cmake/tidy_scope.cc,$(filter %.cc %.c,$(CXX_FILES))); do \
	  if grep -qF "$${file#.}\"" build/compile_commands.json; then echo "$$file"; \
	  else echo "Not in this build: $$file" >&2; fi; \
	done | xargs -P $(JOBS) -n 1 clang-tidy-22 -p build --quiet --load build/tidy_scope.so

build/tidy_scope.so: cmake/tidy_scope.cc | setup-tests
	clang++-22 $(PLUGIN_FLAGS) -shared -fPIC $< -o $@

format: $(VENV)/installed
	@clang-format-22 -i $(CXX_FILES)
	$(VENV)/bin/ruff check --select I --fix $(PYTHON_FILES)
	$(VENV)/bin/ruff format $(PYTHON_FILES)

clean:
	rm -rf build

setup:
	@cmake/setup.sh

setup-tests: setup
	@cmake/setup.sh --tests

build/build.ninja: $(VENV)/installed | setup
	cmake -S . -B build -G Ninja -DINGOT_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python

$(VENV)/installed: requirements-dev.txt | setup
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
