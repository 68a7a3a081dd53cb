# Thin wrappers over tools/setup and the CMake presets. CONTRIBUTING.md describes each.
.PHONY: run build test bench lint install check-all check-sanitize check-threads check-neon check-fuzz check-large clean
.NOTPARALLEL:

PREFIX ?= /usr/local
TILEWORK := build/release/bin/tilework
PYTHON := build/venv/bin/python
CONFIGURE = cmake --log-level=WARNING $(CMAKE_FLAGS) --preset
WITH_PYTHON := -DTILEWORK_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(PYTHON)"
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)

run: build
	$(TILEWORK) solve examples/beam.mtx examples/beam_load.csv
	$(TILEWORK) solve --random 4096

build:
	@tools/setup build
	@test -f build/release/build.ninja || $(CONFIGURE) release -DBUILD_TESTING=OFF
	cmake --build --preset release --target tilework_command tilework_lapack tilework_yaksa

install: build
	cmake --install build/release --prefix "$(PREFIX)"

test:
	@tools/setup build test
	$(CONFIGURE) release -DBUILD_TESTING=ON $(WITH_PYTHON)
	cmake --build --preset release
	ctest --preset release
	$(PYTHON) -m pytest

bench: build
	@tools/setup test bench
	$(CONFIGURE) release -DTILEWORK_BUILD_BENCHMARKS=ON $(WITH_PYTHON)
	cmake --build --preset release --target benchmarks
	$(PYTHON) bench/run.py $(BENCH)

lint:
	@tools/setup build test lint
	$(CONFIGURE) release -DBUILD_TESTING=ON -DTILEWORK_BUILD_BENCHMARKS=ON $(WITH_PYTHON)
	tools/lint

check-all: test lint check-sanitize check-threads check-neon check-fuzz check-large

check-sanitize check-threads check-neon: check-%:
	@tools/setup build test $(if $(filter neon,$*),check-all)
	$(CONFIGURE) $*
	cmake --build --preset $*
	ctest --preset $*

check-fuzz: build
	@tools/setup test check-all
	tools/fuzz $(FUZZ_SECONDS)

check-large: test
	ctest --preset large
	$(PYTHON) -m pytest -m large

clean:
	rm -rf build
