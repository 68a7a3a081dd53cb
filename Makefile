# Thin wrappers over tools/setup and the CMake presets. CONTRIBUTING.md describes each.
.PHONY: run build test bench sweep lint install dist gpu-bundle gpu-audit clean
.PHONY: check-all check-emulated check-cuda check-hip check-sycl check-mpi check-sanitize check-threads check-neon
.PHONY: check-fuzz check-large check-packages check-clients check-mpi-oldest check-mpi-newest compile-cuda compile-hip
.NOTPARALLEL:

PREFIX ?= /usr/local
TILEWORK := build/release/bin/tilework
PYTHON := build/venv/bin/python
PYTEST := $(PYTHON) -m pytest -n $(shell nproc) --maxprocesses 4 --dist worksteal
CONFIGURE = cmake --log-level=WARNING $(CMAKE_FLAGS) --preset
WITH_PYTHON := -DTILEWORK_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(PYTHON)"
WITH_ALL := -DBUILD_TESTING=ON -DTILEWORK_BUILD_BENCHMARKS=ON $(WITH_PYTHON)
# Where Debian's archive is installed, the tests' build has the system libraries too.
WITH_REFERENCE = -DTILEWORK_REFERENCE_LAPACK=$$(ls /usr/lib/*/liblapack_pic.a 2>/dev/null | head -1)
GPU ?= cuda
# The tests of the other layers take minutes under the sanitizers, and are left to check-sanitize.
SANITIZED := runtime array datatype sparse io gpu mpi
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)

run: build
	$(TILEWORK) solve examples/beam.mtx examples/beam_load.csv
	$(TILEWORK) solve --random 4096

build:
	@tools/setup build
	@test -f build/release/build.ninja || $(CONFIGURE) release -DBUILD_TESTING=OFF
	$(if $(CMAKE_FLAGS),$(CONFIGURE) release)
	cmake --build --preset release --target tilework_command tilework_libraries

install: build
	cmake --install build/release --component library --prefix "$(PREFIX)"

# The source archive, which is also Python's sdist.
dist:
	@tools/setup build packages
	$(PYTHON) -m build --sdist --outdir dist

test:
	@tools/setup build test
	$(CONFIGURE) release -DBUILD_TESTING=ON $(WITH_PYTHON) $(WITH_REFERENCE)
	cmake --build --preset release
	ctest --preset release
	$(PYTEST)

bench sweep: build
	@tools/setup test bench
	$(CONFIGURE) release -DTILEWORK_BUILD_BENCHMARKS=ON $(WITH_PYTHON)
	cmake --build --preset release --target benchmarks
	$(PYTHON) bench/$(if $(filter sweep,$@),sweep,run).py $(BENCH)
	$(if $(BENCH)$(filter sweep,$@),,$(PYTHON) bench/routines.py)

lint:
	@tools/setup build test lint emulated
	$(CONFIGURE) emulated $(WITH_ALL)
	$(CONFIGURE) release $(WITH_ALL)
	tools/lint

check-all: test lint check-emulated check-cuda check-hip check-sycl check-mpi check-sanitize check-threads check-neon
check-all: gpu-audit check-fuzz check-large check-packages check-clients

# Python itself is not instrumented, so the sanitizer must be loaded first, and cannot tell Python's leaks from ours.
check-emulated:
	@tools/setup build test emulated
	$(CONFIGURE) emulated $(WITH_ALL)
	cmake --build --preset emulated --target $(SANITIZED:%=test_%) tilework_command tilework_python bench_gpu
	ctest --preset emulated -L '$(subst $() ,|,$(SANITIZED))'
	TILEWORK_BUILD=build/emulated $(PYTEST) tests/cli tests/gpu tests/mpi/test_command.py::test_each_rank_may_have_a_gpu
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	  TILEWORK_BUILD=build/emulated $(PYTEST) -o pythonpath=build/emulated/python tests/python/test_gpu*.py tests/python/test_matmul.py \
	  $(patsubst %,tests/python/test_%.py,attention convolution epilogues quantized) \
	  tests/magma/test_routines.py tests/mpi/ranks/test_dist.py

# Every kernel of the library, and one of a user's. Without a GPU, the programs show that the build still runs on the CPU.
compile-cuda compile-hip: compile-%:
	@tools/setup build test $*
	$(CONFIGURE) $* -DBUILD_TESTING=ON -DTILEWORK_BUILD_BENCHMARKS=ON
	cmake --build --preset $* --target tilework_command longest_streak
	build/$*/bin/longest_streak
	build/$*/bin/tilework solve --random 200

check-cuda check-hip: check-%: compile-%
	@tools/setup audit
	cmake --build --preset $* --target test_gpu bench_gpu
	build/$*/bin/test_gpu --gtest_brief=1 --gtest_filter='-Large*'
	build/$*/bin/test_magma
	TILEWORK_BUILD=build/$* $(PYTHON) -m pytest tests/gpu

# SYCL's kernels run on the CPU, unless ONEAPI_DEVICE_SELECTOR names another device. They are compiled once for all the
# tests. conda-forge's runtime needs its own C++ library, and must be named to any OpenCL loader that MPI brings.
check-sycl: export ONEAPI_DEVICE_SELECTOR ?= opencl:cpu
check-sycl: export SYCL_CACHE_PERSISTENT = 1
check-sycl: export SYCL_CACHE_DIR = $(CURDIR)/build/sycl/kernel-cache
check-sycl: WITH_ITS_RUNTIME = $$(test -d build/dpcpp && echo env LD_PRELOAD=$(CURDIR)/build/dpcpp/lib/libstdc++.so.6 \
  OCL_ICD_VENDORS=$(CURDIR)/build/dpcpp/etc/OpenCL/vendors)
check-sycl:
	@tools/setup build test sycl
	$(CONFIGURE) sycl -DBUILD_TESTING=ON $(WITH_PYTHON)
	cmake --build --preset sycl --target tilework_command tilework_python test_gpu test_mpi
	$(WITH_ITS_RUNTIME) build/sycl/bin/tilework info | grep spir64
	$(WITH_ITS_RUNTIME) ctest --preset sycl -L 'gpu|mpi'
	TILEWORK_BUILD=build/sycl $(WITH_ITS_RUNTIME) $(PYTHON) -m pytest -o pythonpath=build/sycl/python \
	  tests/cli/test_on_gpu.py tests/python/test_gpu*.py tests/mpi/test_command.py::test_each_rank_may_have_a_gpu

# The plans and layouts need the emulated build, and the machine code a CUDA build that includes sm_90a.
gpu-audit:
	@tools/setup build test emulated audit cutlass
	$(MAKE) compile-cuda
	$(CONFIGURE) emulated $(WITH_ALL)
	cmake --build --preset emulated --target audit_plans audit_layouts
	build/emulated/bin/audit_plans --gtest_brief=1
	build/emulated/bin/audit_layouts --gtest_brief=1
	cmake --build --preset cuda --target cutlass_kernels
	$(PYTHON) tools/gpu_audit.py build/cuda/lib/libtilework.so build/cuda/cutlass_kernels.cubin
	TILEWORK_BUILD=build/cuda $(PYTHON) -m pytest tests/gpu/test_audit.py

gpu-bundle: check-$(GPU)
	tools/gpu-bundle build/$(GPU) build/gpu-bundle

# MPICH, under the oldest JAX and then under the newest. Only the Python modules are built twice.
check-mpi: check-mpi-oldest check-mpi-newest
check-mpi-newest: export PYTHONWARNINGS = error
check-mpi-oldest check-mpi-newest: check-mpi-%:
	@PYTHONWARNINGS= tools/setup build test $*
	$(CONFIGURE) mpich -U '*Python_*' -U 'nanobind_*' -U 'NB_*' -DPython_EXECUTABLE="$(CURDIR)/build/$*/bin/python"
	cmake --build --preset mpich
	$(if $(filter oldest,$*),ctest --preset mpich)
	ln -sf $$($(CXX) -print-file-name=libmpich.so.12) build/mpich/lib/libmpi.so.12  # As mpi4py's wheel names it.
	TILEWORK_BUILD=build/mpich LD_LIBRARY_PATH="$(CURDIR)/build/mpich/lib" MPI4PY_LIBMPI=libmpi.so.12 \
	  build/$*/bin/python -m pytest -m '' tests/mpi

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
	$(PYTHON) -m pytest -m large --ignore tests/packaging --ignore tests/lapack

check-clients: test
	@tools/setup clients
	$(PYTEST) -m large tests/lapack

check-packages:
	@tools/setup build test packages
	$(PYTHON) -m pytest -m large tests/packaging

clean:
	rm -rf build
