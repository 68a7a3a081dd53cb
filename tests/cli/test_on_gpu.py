"""The commands with --device gpu."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose


@pytest.fixture
def gpus(tilework):
    count = len(json.loads(tilework.run("info", "--json").stdout)["gpus"])
    if count == 0:
        pytest.skip("there is no GPU")
    return count


@pytest.mark.parametrize(
    ("shape", "flags", "method"),
    [
        ((20, 20), "", "lu"),
        ((20, 20), "--hybrid --refine", "lu"),
        ((20, 20), "--precision mixed", "lu"),
        ((20, 9), "", "qr"),
        ((270, 270), "--method cholesky --hybrid --gpus {}", "cholesky"),
    ],
)
def test_solves_as_numpy_does(tilework, gpus, shape, flags, method):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=shape), rng.normal(size=shape[0])
    a = a + a.T + 100 * np.eye(len(a)) if method == "cholesky" else a
    np.save("a.npy", a)
    np.save("b.npy", b)
    report = tilework.solve("a.npy", "b.npy", "-o", "x.npy", "--device", "gpu", *flags.format(gpus).split())
    assert (report["method"], report["device"], report["gpus"]) == (method, "gpu:0", gpus if "gpus" in flags else 1)
    assert report.get("updates") == ("f16" if "mixed" in flags else None)
    assert_allclose(np.load("x.npy"), np.linalg.lstsq(a, b)[0], atol=1e-11)


def test_the_report_names_the_device_that_did_the_work(tilework, gpus):
    for command, device in [
        ("eig --hermitian", "gpu:0"),
        ("eig", "cpu"),
        ("svd", "cpu"),
        ("solve --method ldl", "cpu"),
    ]:
        result = tilework.run(*command.split(), "--random", 9, "--device", "gpu", "--json")
        assert (json.loads(result.stdout)["device"], "found on the CPU" in result.stderr) == (device, device == "cpu")
    assert "but this machine has" in tilework.refusal(2, "solve", "--random", 3, "--device", "gpu", "--gpus", gpus + 1)


def test_flags_for_gpus_need_one(tilework):
    assert "--hybrid needs --device gpu" in tilework.refusal(2, "solve", "--random", 3, "--hybrid")
    if not json.loads(tilework.run("info", "--json").stdout)["gpus"]:
        assert "gpu:0 is not available" in tilework.refusal(2, "solve", "--random", 3, "--device", "gpu")
