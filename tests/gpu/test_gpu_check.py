"""tools/gpu-check, on whatever GPU the build has."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def check(root, tmp_path):
    def run(bundle):
        command = [root / "tools/gpu-check", bundle, tmp_path / "report.md"]
        small = {"GPU_CHECK_LOG2_ITEMS": "10", "GPU_CHECK_SIDE": "16"}
        return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **small})

    return run


def test_refuses_a_folder_without_tests(check, tmp_path):
    result = check(tmp_path)
    assert (result.returncode, "make gpu-bundle" in result.stderr) == (2, True)


def test_reports_each_step_and_fails_if_one_does(check, build, tilework, tmp_path):
    if not json.loads(tilework.run("info", "--json").stdout)["gpus"] or not (build / "bin/bench_gpu").exists():
        pytest.skip("there is no GPU, or no benchmark")
    (tmp_path / "bin").mkdir()
    for name in "tilework", "test_magma", "bench_gpu", "bench_gpu_products", "bench_gpu_solvers":
        (tmp_path / "bin" / name).symlink_to(build / "bin" / name)
    (tmp_path / "bin/test_gpu").write_text('#!/bin/sh\ntest "$2" = "--gtest_filter=Atom.*"\n')
    (tmp_path / "bin/test_gpu").chmod(0o755)
    assert check(tmp_path).returncode == 1
    report = (tmp_path / "report.md").read_text()
    for line in "## Atoms: passed", "## Suite: FAILED", "## Benchmarks: passed", "| i32 sort |", "| Unpack 32 bytes":
        assert line in report
    for step in "MAGMA", "Products", "Solvers":
        assert f"## {step}: passed" in report
