"""tools/gpu-check, with stand-ins for the tests, and with the benchmarks on whatever GPU the build has."""

import json
import os
import shutil
import subprocess

import pytest

SUITE = """#!/usr/bin/env bash
names=(Atom.Works GpuRuntime.Hangs GpuRuntime.Crashes GpuProducts.Work GpuRuntime.Works)
if [[ $1 == --gtest_list_tests ]]; then
  case ${2#*=} in Atom*) chosen=(0) ;; -*) chosen=(1 2 4) ;; *Products*) chosen=(3) ;; *) chosen=() ;; esac
  for k in "${chosen[@]}"; do printf '%s.\\n  %s\\n' "${names[k]%.*}" "${names[k]#*.}"; done
elif [[ $2 == *Hangs ]]; then exec sleep 600
elif [[ $2 == *Crashes ]]; then seq 1000; kill -SEGV $$
fi
"""


@pytest.fixture
def check(root, tmp_path):
    """Returns the result, and what was written to the folder."""

    def run(*parts, **variables):
        command = [root / "tools/gpu-check", tmp_path, tmp_path / "out", *parts]
        small = {"GPU_CHECK_LOG2_ITEMS": "10", "GPU_CHECK_SIDE": "64", "GPU_CHECK_TEST_SECONDS": "5"}
        result = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **small, **variables})
        return result, {file.name: file.read_text() for file in tmp_path.glob("out/*")}

    return run


@pytest.fixture
def stand_ins(tmp_path):
    (tmp_path / "bin").mkdir()
    scripts = {"test_gpu": SUITE, "tilework": "#!/bin/sh\necho gpus 1\n", "test_magma": "#!/bin/sh\n"}
    for name, script in scripts.items():
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)


def test_refuses_a_folder_without_tests_and_an_unknown_part(check):
    for parts, advice in ((), "make gpu-bundle"), (("solver",), "choose from"):
        result, _ = check(*parts)
        assert (result.returncode, advice in result.stderr) == (2, True)


@pytest.mark.usefixtures("stand_ins")
def test_names_a_test_that_hangs_or_crashes_and_runs_the_rest(check):
    result, files = check("atoms", "tests")
    assert result.returncode == 1
    for line in "**atoms: no failure", "`GpuRuntime.Hangs` FAILED to finish in 5 s", "`GpuRuntime.Crashes` FAILED with":
        assert line in files["gpu-report.md"]
    assert "GpuRuntime.Works: passed" in files["gpu-tests.log"]
    assert "".join(f"{k}\n" for k in range(1, 1001)) in files["gpu-tests.log"]


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("variable", ["GPU_CHECK_TEST_SECONDS", "GPU_CHECK_SIDE", "GPU_CHECK_LOG2_ITEMS"])
def test_refuses_a_setting_that_is_no_number(check, variable):
    result, _ = check("atoms", **{variable: "8k"})
    assert (result.returncode, variable in result.stderr) == (2, True)


@pytest.mark.usefixtures("stand_ins")
def test_a_filter_that_matches_nothing_fails(check):
    assert check("tests:GpuProducts.*")[0].returncode == 0
    assert check("tests:Nothing.*")[0].returncode == 1


@pytest.mark.usefixtures("stand_ins")
def test_each_benchmark_checks_its_rows(check, build, tilework, tmp_path):
    if not json.loads(tilework.run("info", "--json").stdout)["gpus"] or not (build / "bin/bench_gpu").exists():
        pytest.skip("there is no GPU, or no benchmark")
    for name in "bench_gpu", "bench_gpu_products", "bench_gpu_solvers", "bench_gpu_sparse", "bench_gpu_sweep":
        (tmp_path / "bin" / name).symlink_to(build / "bin" / name)
    result, files = check(
        "primitives", "products:f64", "products:bf16 to", "solvers", "sparse", "sweep:Kernel dmma", "sweep:Panels"
    )
    assert result.returncode == 0, result.stdout
    for line in (
        "| i32 sort |",
        "| Unpack 32 bytes",
        "| Eigenvectors 64 |",
        "| Product, network |",
        '{NumberFormat::f64, "dmma-64x64", ',
        "    {64, ",
    ):
        assert line in files["gpu-report.md"]
    assert check("solvers:Nothing")[0].returncode == 1


def test_a_bundle_can_rebuild_a_kernel(root, build, tmp_path):
    if not (build / "bin/bench_gpu_sweep").exists() or "GPU:STRING=cuda" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("this is not a whole CUDA build")
    if shutil.which("nvcc") is None:
        pytest.skip("nvcc is not on the path")
    subprocess.run([root / "tools/gpu-bundle", build, tmp_path], check=False)  # It may be too large to carry.
    (tmp_path / "lib/libtilework.so.0").unlink()
    files = ["src/linalg/lu/gpu/swap_rows.cpp", "src/blas/gemm/on_gpu.cpp"]
    subprocess.run([root / "tools/gpu-rebuild", tmp_path, *files], check=True)
    command = [tmp_path / "bin/tilework", "solve", "--random", "50"]
    subprocess.run(command, env={**os.environ, "LD_LIBRARY_PATH": str(tmp_path / "lib")}, check=True)
