"""The chart that ends a whole run of the benchmarks."""

import importlib
from pathlib import Path

import pytest


def test_the_chart_takes_cases_with_fewer_rivals_and_leaves_out_other_units(tmp_path, monkeypatch):
    matplotlib = pytest.importorskip("matplotlib", reason="make bench installs it")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    report = importlib.import_module("report")
    results = [
        report.Result("blas", "symm", 1, "GFLOP/s", {"Tilework": 3, "OpenBLAS": 2}, {}),
        report.Result("blas", "gemm", 1, "GFLOP/s", {"Tilework": 3, "OpenBLAS": 2, "MKL": 1}, {}),
        report.Result("memory", "svd", 1, "MB", {"Tilework": 3, "OpenBLAS": 2, "MKL": 1}, {}),
    ]
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        report.draw_chart(results, tmp_path / "chart.svg")
    chart = (tmp_path / "chart.svg").read_text()
    assert [text in chart for text in ("blas: symm", "blas: gemm", "MKL", "memory: svd")] == [True, True, True, False]
