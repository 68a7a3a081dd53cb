import csv
import io
import itertools

import pytest


def profile(tilework, *arguments):
    result = tilework.run("profile", "gemm", "--csv", *arguments)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_sweeps_every_combination_and_verifies_it(tilework):
    rows = profile(tilework, "--shapes", "9,3×5X7", "--types", "C64,bf16xi8", "--layouts", "nt", "--batch", 2)
    expected = itertools.product([("9", "9", "9"), ("3", "5", "7")], [("c64", "c64"), ("bf16", "i8")])
    assert [((row["m"], row["n"], row["k"]), (row["a"], row["b"])) for row in rows] == list(expected)
    for row in rows:
        operations = 2 * int(row["m"]) * int(row["n"]) * int(row["k"]) * (8 if row["a"] == "c64" else 2)
        assert float(row["gflops"]) == pytest.approx(operations / float(row["seconds"]) / 1e9, rel=1e-3)
        assert row["result"] == "right"


def test_runs_each_kernel_of_a_type(tilework):
    assert "dot-i16" in [
        row["kernel"] for row in profile(tilework, "--shapes", 20, "--types", "i8", "--kernels", "all")
    ]
    table = tilework.run("profile", "gemm", "--shapes", 20, "--kernels", "dot-i16").stdout.splitlines()
    assert [line.split()[:3] for line in table] == [["m", "n", "k"], ["20", "20", "20"]]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--shapes", "3x4"], "'3x4' is not a shape"),
        (["--shapes", "0"], "'0' is not a shape"),
        (["--shapes", "1000000"], "of memory"),
        (["--types", "f17"], "'f17' is not a type"),
        (["--types", "f16xf64"], "f16 cannot be multiplied by f64"),
        (["--types", "f64", "--kernels", "dot-i16"], "for these types cpu has fma"),
    ],
)
def test_refuses_before_measuring(tilework, arguments, complaint):
    assert complaint in tilework.refusal(2, "profile", "gemm", *arguments)
