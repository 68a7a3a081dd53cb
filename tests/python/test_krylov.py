import inspect

import gallery
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as sla
import tilework as tw
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose, assert_array_equal
from sparse_models import floating, flow, laplacian, relative_residual, twisted
from tilework import sparse as ts

SOLVERS = ts.cg, ts.minres, ts.gmres, ts.bicgstab, ts.idr
PRECONDITIONERS = ts.jacobi, ts.block_jacobi, ts.incomplete_cholesky, ts.incomplete_lu, ts.multigrid


def side_for(a):
    return gallery.normal(a.shape[0], 1, seed=3)[:, 0].astype(a.dtype)


@pytest.mark.parametrize("name", ["cg", "minres", "gmres", "bicgstab", "lsqr", "eigsh", "eigs", "svds", "lobpcg"])
def test_the_signatures_are_scipys(name):
    def described(function):
        return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]

    assert described(getattr(ts, name)) == described(getattr(sla, name))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("precondition", [lambda a: None, *PRECONDITIONERS])
def test_every_method_with_every_preconditioner(solver, precondition, dtype):
    a = twisted(laplacian(9, 10, 11) + 0.1 * sp.eye_array(990), dtype)
    b, tolerance = side_for(a), 1000 * np.finfo(dtype).eps
    if precondition is ts.incomplete_lu and solver in (ts.cg, ts.minres):
        a = sp.csr_array(a[:9, :9])  # Only complete factors of LU are Hermitian.
        b = b[:9]
    x, info = solver(a, b, rtol=tolerance, M=precondition(a))
    assert (info, info.outcome, x.dtype) == (0, "converged", dtype)
    assert relative_residual(a, x, b) <= 1.05 * tolerance


@pytest.mark.parametrize("name", gallery.ALL)
@pytest.mark.parametrize("solver", SOLVERS)
def test_success_on_the_gallery_means_a_small_true_residual(name, solver):
    a = sp.csr_array(gallery.make(name, 300, np.float64))
    b = a @ np.ones(300)
    x, info = solver(a, b, rtol=1e-9, maxiter=10 if solver is ts.gmres else 200, M=ts.jacobi(a))
    assert (info == 0) == (info.outcome == "converged")
    if info == 0 and b.any():
        rounding = (
            1e-15 * np.linalg.norm((abs(a) @ abs(x)).astype(np.longdouble)) / np.linalg.norm(b.astype(np.longdouble))
        )
        assert relative_residual(a, x, b) <= 1e-9 + rounding


@pytest.mark.parametrize("solver", [ts.cg, ts.gmres, ts.bicgstab])
def test_the_iterations_are_about_scipys(solver):
    a = laplacian(30, 31) if solver is ts.cg else flow(30, 31)
    steps, options = [], {"callback_type": "pr_norm"} if solver is ts.gmres else {}
    getattr(sla, solver.__name__)(a, side_for(a), rtol=1e-8, callback=steps.append, **options)
    seen = []
    _, info = solver(a, side_for(a), rtol=1e-8, callback=seen.append, **options)
    assert len(seen) == info.iterations == pytest.approx(len(steps), rel=0.25)


def test_multigrid_takes_as_many_iterations_on_any_grid():
    counts = [
        ts.cg(a, side_for(a), rtol=1e-8, M=ts.multigrid(a))[1].iterations
        for a in (laplacian(12, 12, 12), laplacian(40, 40, 40), laplacian(250, 250))
    ]
    assert max(counts) <= 16


def test_multigrid_suits_scaled_anisotropic_and_singular_matrices():
    scales = sp.diags_array(10.0 ** np.random.default_rng(0).uniform(-3, 3, 3600))
    line = laplacian(60)
    for a in scales @ laplacian(60, 60) @ scales, sp.kronsum(line, 1e-4 * line), floating(60, 60), -laplacian(60, 60):
        _, info = ts.cg(a, a @ side_for(a), rtol=1e-8, M=ts.multigrid(a))
        assert (info, info.iterations <= 25) == (0, True)


@pytest.mark.parametrize(
    ("name", "solver", "precondition"),
    [
        ("matrices/1138_bus.mtx", ts.cg, ts.multigrid),
        ("matrices/bcsstk13.mtx", ts.cg, ts.incomplete_cholesky),
        ("sparse/bcsstk17.mtx.gz", ts.cg, ts.block_jacobi),
        ("matrices/orsirr_1.mtx", ts.bicgstab, ts.incomplete_lu),
        ("matrices/west0479.mtx", ts.gmres, ts.incomplete_lu),
        ("matrices/young1c.mtx", ts.idr, ts.incomplete_lu),
    ],
)
def test_real_matrices(data, name, solver, precondition):
    a = sp.csr_array(scipy.io.mmread(data / name))
    b = a @ np.ones(a.shape[0])
    x, info = solver(a, b, rtol=1e-9, M=precondition(a))
    assert (info, relative_residual(a, x, b) < 1.01e-9) == (0, True)


def test_factors_of_another_matrix_or_precision_precondition():
    a = flow(20, 20)
    for near in a + 1e-3 * sp.eye_array(400), a.astype(np.float32):
        x, info = ts.gmres(a, side_for(a), rtol=1e-13, M=ts.factorize(near))
        assert (info, info.iterations <= 8, x.dtype) == (0, True, np.float64)


def test_gmres_allows_a_preconditioner_that_changes():
    a = flow(25, 25)
    x, info = ts.gmres(a, side_for(a), rtol=1e-10, M=lambda r: ts.gmres(a, r, rtol=0.1)[0])
    assert (info, info.iterations <= 11, relative_residual(a, x, side_for(a)) < 1e-10) == (0, True, True)


@pytest.mark.parametrize("solver", SOLVERS)
def test_operators_dense_arrays_guesses_and_complex_sides(solver):
    a = laplacian(40)
    b = side_for(a) + 1j
    expected = sla.spsolve(a.astype(complex), b)
    for given in sla.aslinearoperator(a), a.toarray(), sp.coo_matrix(a), sla.LinearOperator(a.shape, lambda v: a @ v):
        assert_allclose(solver(given, b[:, None], rtol=1e-12, maxiter=999)[0], expected, rtol=1e-8)
    assert solver(a, b, expected)[1].iterations == 0
    assert_array_equal(solver(a, np.zeros(40), np.ones(40))[0], 0)


def test_scipy_takes_our_preconditioners():
    a = laplacian(30, 30)
    assert sla.cg(a, side_for(a), M=ts.multigrid(a), maxiter=12)[1] == 0


def test_each_failure_is_named():
    a, b = laplacian(20, 20), np.ones(400)
    turn = sp.csr_array([[0.0, 1], [-1, 0]])
    failures = {
        "not_converged": ts.cg(a, b, maxiter=3),
        "stagnated": ts.cg(a, b, rtol=1e-20),
        "indefinite": ts.cg(a - sp.eye_array(400), b),
        "indefinite_preconditioner": ts.minres(a, b, M=-sp.eye_array(400)),
        "breakdown": ts.bicgstab(turn, [1.0, 0]),
        "not_a_number": ts.gmres(a, b, M=lambda r: r * np.nan),
    }
    assert [info.outcome for _, info in failures.values()] == list(failures)
    assert [np.sign(info) for _, info in failures.values()] == [1, 1, -1, -1, -1, -1]
    assert ts.gmres(sp.eye_array(50, k=1) + sp.eye_array(50, k=-49), np.eye(50)[0], restart=5)[1].outcome == "stagnated"
    with pytest.raises(ZeroDivisionError):
        ts.cg(a, b, callback=lambda x: 1 / 0)
    with pytest.raises(ValueError, match="M gave shape"):
        ts.cg(a, b, M=lambda r: r[1:])
    with pytest.raises(LinAlgError):
        ts.multigrid(a * np.nan)


@pytest.mark.parametrize("scale", [1e-250, 1e250])
@pytest.mark.parametrize("solver", SOLVERS)
def test_the_scale_does_not_matter(solver, scale):
    a = laplacian(10, 10)
    expected = sla.spsolve(a, np.ones(100))
    assert_allclose(solver(a, np.full(100, scale), rtol=1e-12)[0] / scale, expected, rtol=1e-9)
    assert_allclose(solver(a * scale, np.ones(100), rtol=1e-12)[0] * scale, expected, rtol=1e-9)


def test_minres_stops_at_the_best_fit_if_there_is_no_solution():
    a = floating(30, 30)
    b = side_for(a)
    x, info = ts.minres(a, b)
    assert (info.outcome, abs(x).max() < 100) == ("stagnated", True)
    assert relative_residual(a, x, b) == pytest.approx(30 * abs(b.mean()) / np.linalg.norm(b))


def test_bicgstab_on_an_ill_conditioned_definite_matrix(data):
    a = scipy.io.mmread(data / "matrices/1138_bus.mtx")
    assert ts.bicgstab(a, np.ones(1138))[1] == 0


def test_minres_takes_an_indefinite_shift():
    a = laplacian(15, 15)
    x, info = ts.minres(a, side_for(a), shift=1.1, rtol=1e-10, check=True)
    assert (info, relative_residual(a - 1.1 * sp.eye_array(225), x, side_for(a)) < 1e-10) == (0, True)
    with pytest.raises(ValueError, match="not Hermitian"):
        ts.minres(flow(9), np.ones(9), check=True)


@pytest.mark.parametrize("shape", [(300, 80), (80, 300)])
@pytest.mark.parametrize("damp", [0, 0.5])
def test_lsqr_gives_the_shortest_fit(shape, damp, dtype):
    a = sp.random_array(shape, density=0.2, rng=1, dtype=dtype)
    b, tolerance = side_for(a), 100 * np.finfo(dtype).eps
    stacked = np.vstack([a.toarray(), damp * np.eye(shape[1])])
    expected = np.linalg.lstsq(stacked, np.r_[b, np.zeros(shape[1])])[0]
    x, stop, _, r1norm, *_ = ts.lsqr(sla.aslinearoperator(a), b, damp, tolerance, tolerance, iter_lim=999)
    assert stop == (1 if shape[0] < shape[1] and damp == 0 else 2)
    assert np.linalg.norm(x - expected) < 1e3 * tolerance * np.linalg.norm(expected)
    assert r1norm == pytest.approx(np.linalg.norm(b - a @ x), abs=float(tolerance * np.linalg.norm(b)))


def test_the_bits_do_not_depend_on_the_threads():
    a = laplacian(36, 35, 34)
    b = side_for(a)

    def results(threads):
        tw.set_num_threads(threads)
        solutions = [solver(a, b, maxiter=2, M=ts.multigrid(a))[0] for solver in SOLVERS]
        return [
            *solutions,
            ts.lsqr(a, b, iter_lim=9)[0],
            *ts.eigsh(a, 2, tol=1e-2),
            *ts.eigsh(laplacian(90, 90), which="SA"),
        ]

    try:
        for one, three in zip(results(1), results(3), strict=True):
            assert_array_equal(one, three)
    finally:
        tw.set_num_threads(0)
