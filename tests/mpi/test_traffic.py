import runpy

import pytest


@pytest.mark.parametrize("method", ["lu", "cholesky"])
def test_the_cost_model_agrees_with_what_mpi_counts(launcher, root, monkeypatch, method):
    launcher.require_open_mpi()
    for name, value in launcher.environment.items():
        monkeypatch.setenv(name, value)
    traffic, case = runpy.run_path(root / "bench/dist/traffic.py"), (method, 1536, 32, 2, 3)
    assert traffic["counted"](*case) == pytest.approx(traffic["modelled"](*case), rel=0.1)
