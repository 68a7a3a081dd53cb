import os
import signal
import subprocess
import sys
import threading
import warnings
from types import SimpleNamespace

import gallery
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg
import tilework as tw
from numpy.linalg import LinAlgError
from sparse_models import laplacian
from tilework.sparse import factorize, lstsq, matmul, spsolve


def backward_error(a, x, b):
    wide = np.clongdouble if np.iscomplexobj(x) else np.longdouble
    a, x, b = a.astype(wide), x.astype(wide), b.astype(wide)
    return np.abs(b - a @ x).max() / (abs(a).sum(axis=1).max() * np.abs(x).max() + np.abs(b).max())


def dense_solver_accepts(a, b):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            tw.linalg.solve(a, b)
        except (LinAlgError, RuntimeWarning):
            return False
    return True


@pytest.mark.parametrize("name", gallery.ALL)
def test_the_gallery_is_solved_wherever_the_dense_solver_answers(name, dtype):
    dense = gallery.make(name, 300, dtype)
    a = sp.csr_array(dense)
    b = dense @ gallery.normal(300, 2, seed=5).astype(dtype)
    limit = 45 * np.finfo(dtype).eps  # 1e-14 in doubles.
    ones = np.ones(300, dtype)
    assert backward_error(a, ones, matmul(a, ones)) < limit
    for solve in spsolve, lambda a, b: factorize(a).solve(b):
        try:
            x = solve(a, b)
        except LinAlgError:
            assert not dense_solver_accepts(dense, b)
        else:
            assert backward_error(a, x, b) < limit


@pytest.mark.parametrize("name", ["growth", "band", "saddle point", "Wilkinson"])
def test_a_penalty_hides_no_error_in_the_other_equations(name):
    dense = gallery.make(name, 300) + 0.5 * np.eye(300) * (name == "Wilkinson")
    a = sp.block_diag([dense, [[1e60]]], format="csc")
    b = gallery.normal(301) * np.r_[np.ones(300), 1e60]
    for x in spsolve(a, b), factorize(a).solve(b):
        assert backward_error(dense, x[:300], b[:300]) < 1e-14


@pytest.mark.parametrize("name", ["half rank", "projector", "ones", "Hilbert", "kernel"])
def test_a_singular_matrix_is_refused(name, dtype):
    a = sp.csc_array(gallery.make(name, 200, dtype))
    for solve in spsolve, lambda a, b: factorize(a).solve(b):
        with pytest.raises(LinAlgError, match=r"singular.*column \d+"):
            solve(a, np.ones(200, dtype))


def test_public_matrices_have_a_backward_error_of_1e_14(data):
    paths = sorted((data / "sparse").glob("*.mtx*"))
    assert len(paths) >= 6
    for path in paths:
        a = sp.csc_array(scipy.io.mmread(path), dtype=float)
        b = a @ gallery.normal(a.shape[0])
        assert backward_error(a, spsolve(a, b), b) <= 1e-14, path
        assert backward_error(a.T, factorize(a).solve(b, "T"), b) <= 1e-14, path


def test_a_floating_body_is_refused_unless_allowed():
    a = laplacian(40, 40)
    a = (a - sp.diags_array(a.sum(axis=1))) / 3
    b = a @ gallery.normal(1600)
    with pytest.raises(LinAlgError, match=r"singular.*column \d+"):
        spsolve(a, b)
    assert backward_error(a, spsolve(a, b, allow_singular=True), b) < 1e-14


@pytest.mark.parametrize(
    ("rows", "culprit"),
    [
        ([[1, 2, 3], [0, 0, 0], [4, 5, 7]], "row 2"),
        ([[1, 0, 3], [2, 0, 1], [4, 0, 7]], "column 2"),
        ([[1, 2, 3], [0, 0, 1], [0, 0, 7]], "column [12]"),
    ],
)
def test_a_structurally_singular_matrix_names_its_fault(rows, culprit):
    with pytest.raises(LinAlgError, match=culprit):
        spsolve(sp.csr_array(rows), np.ones(3))


@pytest.mark.parametrize(("c", "n"), [(2, 1100), (1.05, 1000), (1.05, 5000), (1.05, 20_000), (1.001, 100_000)])
def test_growth_around_a_cycle_is_no_singularity(c, n):
    a = sp.csc_array(sp.diags_array([1.0, -c, -c], offsets=[0, 1, 1 - n], shape=(n, n)))
    b, factors = gallery.normal(n), factorize(a)
    assert factors.slogdet() == (-1, pytest.approx(n * np.log(c)))
    assert factors.condition() == pytest.approx((c + 1) / (c - 1), rel=0.1)
    assert max(backward_error(a, x, b) for x in (spsolve(a, b), factors.solve(b))) < 1e-14


@pytest.mark.parametrize("corner", [0, -1e-10])
def test_the_units_of_a_constraint_cause_no_fill(corner):
    ones = np.ones((1, 3000))
    a = sp.block_array([[sp.diags_array(1e-5 * (2 + np.sin(np.arange(3000)))), ones.T], [ones, [[corner]]]])
    assert factorize(a).nnz < 10 * a.nnz


def test_a_long_row_holds_too():
    a, ones = laplacian(150, 150), np.ones((1, 150**2))
    a = sp.block_array([[a - sp.diags_array(a.sum(axis=1)), ones.T], [ones, None]], format="csc")
    b = gallery.normal(a.shape[0], 3)
    for x in spsolve(a, b), factorize(a).solve(b):
        assert max(backward_error(a, x[:, j], b[:, j]) for j in range(3)) < 1e-14


def test_refactoring_the_same_values_gives_the_same_bits():
    a = laplacian(40, 40)
    a.data = gallery.normal(a.nnz)
    factors, b = factorize(a), gallery.normal(1600)
    first = factors.solve(b)
    factors.refactor(a)
    assert (factors.solve(b) == first).all()


@pytest.mark.parametrize("is_wide", [False, True])
def test_an_ill_conditioned_fit_stays_sparse(is_wide):
    a = sp.vstack([laplacian(60, 60), 1j * sp.eye_array(3600)] * 6).tolil()
    a[:, [7]] = a[:, [2000]] + 1e-9 * a[:, [7]]
    a = sp.csc_array(a.T if is_wide else a)
    expected = a.conj().T @ gallery.normal(3600) if is_wide else gallery.normal(3600)
    assert np.linalg.norm(lstsq(a, a @ expected) - expected) < 1e-5 * np.linalg.norm(expected)


def test_an_inertia_counts_the_eigenvalues_below_a_shift():
    values = 2 - 2 * np.cos(np.arange(1, 31) * np.pi / 31)
    eigenvalues = np.add.outer(values, values)
    a = laplacian(30, 30)
    factors = factorize(a)
    for shift in 0.01, 0.77, 3.999, 6.5:
        factors.refactor(a - shift * sp.eye_array(900))
        assert factors.inertia == ((eigenvalues < shift).sum(), 0, (eigenvalues > shift).sum())
        sign, logarithm = factors.slogdet()
        assert sign == (-1) ** factors.inertia.negative
        assert logarithm == pytest.approx(np.log(np.abs(eigenvalues - shift)).sum(), abs=1e-7)


@pytest.mark.parametrize("condition", [1e2, 1e6, 1e9, 1e13])
@pytest.mark.parametrize("is_wide", [False, True])
def test_least_squares_is_as_accurate_as_qr(condition, is_wide):
    a = gallery.orthogonal(300, 1)[:, :100] * np.geomspace(1, 1 / condition, 100) @ gallery.orthogonal(100, 2)
    a = a.T if is_wide else a
    expected = a.T @ gallery.normal(100) if is_wide else gallery.normal(100)
    x = lstsq(sp.csr_array(a), a @ expected)
    assert np.linalg.norm(x - expected) < 1e-14 * condition * np.linalg.norm(expected)


def test_least_squares_of_public_data_agrees_with_numpy(data):
    a, b = (scipy.io.mmread(data / f"matrices/illc1033{part}.mtx") for part in ("", "_rhs1"))
    b = b.toarray() if sp.issparse(b) else b
    expected = np.linalg.lstsq(a.toarray(), b)[0]
    assert np.linalg.norm(lstsq(a, b) - expected) < 1e-11 * np.linalg.norm(expected)


def test_a_deficient_rank_names_a_column():
    a = sp.random_array((200, 50), density=0.1, rng=1).tolil()
    a[:, [7]] = a[:, [3]] / 3 + a[:, [5]]
    with pytest.raises(LinAlgError, match="column [468] "):
        lstsq(a, np.ones(200))


@pytest.mark.parametrize(
    "kind", ["csr_matrix", "csc_array", "coo_array", "dia_matrix", "lil_array", "dok_array", "bsr_array"]
)
def test_every_format_gives_scipys_answer_and_shape(kind):
    a = laplacian(5, 4) + sp.eye_array(20, k=2)
    for b in np.arange(20), np.ones((20, 1)), gallery.normal(3, 20).T * 1j, sp.eye_array(20, 2, format="csc"):
        x, expected = spsolve(getattr(sp, kind)(a), b), scipy.sparse.linalg.spsolve(a, b)
        assert (type(x), x.shape, x.dtype) == (type(expected), expected.shape, expected.dtype)
        assert abs(x - expected).max() < 1e-13


def compressed(indptr, indices, data, index_type=np.int64):
    arrays = {"indptr": np.array(indptr, index_type), "indices": np.array(indices, index_type), "data": np.array(data)}
    for array in arrays.values():
        array.flags.writeable = False
    return SimpleNamespace(format="csc", shape=(2, 2), **arrays)


@pytest.mark.parametrize("index_type", [np.int32, np.int64, np.uint8])
def test_unsorted_entries_duplicates_and_zeros_are_harmless(index_type):
    a = compressed([0, 3, 4], [1, 0, 0, 1], [0.0, 1.0, 3.0, 2.0], index_type)
    for x in spsolve(a, [4, 4]), factorize(a).solve([4, 4]):
        assert x == pytest.approx([1, 2], rel=1e-15)


@pytest.mark.parametrize(
    ("a", "error", "message"),
    [
        (compressed([0, 1, 2], [0, 2], [1.0, 1.0]), ValueError, "an index is 2"),
        (compressed([0, 2, 1], [0, 1], [1.0, 1.0]), ValueError, "may not decrease"),
        (compressed([0, 1, 2], [0, 1], [1.0, np.nan]), LinAlgError, "NaN"),
        (np.eye(2), TypeError, "tilework.linalg"),
        (sp.eye_array(2, 3), LinAlgError, "must be square"),
    ],
)
def test_bad_matrices_are_refused(a, error, message):
    for call in factorize, lambda a: spsolve(a, np.ones(2)):
        with pytest.raises(error, match=message):
            call(a)


@pytest.mark.parametrize("call", [tw.linalg.inv, tw.linalg.eigh, tw.linalg.norm, lambda a: tw.linalg.solve(a, [1, 1])])
def test_the_dense_functions_point_here(call):
    with pytest.raises(TypeError, match=r"tilework\.sparse"):
        call(sp.eye_array(2))


def test_an_empty_system_has_an_empty_solution():
    a = sp.csr_array((0, 0))
    assert spsolve(a, np.ones(0)).shape == factorize(a).solve(np.ones(0)).shape == (0,)
    assert factorize(a).slogdet() == factorize(a, "lu").slogdet() == (1, 0)


def test_scipy_is_not_imported(build):
    program = "import sys, tilework.sparse; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(build / "python")}, check=True)


def test_ctrl_c_stops_a_long_factorization():
    a = laplacian(48, 48, 48)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            factorize(a, ordering="natural")
    finally:
        timer.join()
        signal.signal(signal.SIGINT, previous)
    assert "_core.SparseFactors(" in str(caught.traceback[-1].statement)
    assert factorize(laplacian(4)).condition() == pytest.approx(12)
