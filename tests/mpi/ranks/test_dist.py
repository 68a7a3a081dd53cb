"""tilework.dist against NumPy and SciPy, on each grid that the ranks can form."""

import gallery
import numpy as np
import pytest
import scipy.linalg
import tilework
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from tilework import dist

WORLD = MPI.COMM_WORLD
SHAPES = [(rows, WORLD.size // rows) for rows in range(1, WORLD.size + 1) if WORLD.size % rows == 0]
GPUS = [None, WORLD.rank % tilework.gpu_count()] if tilework.gpu_count() else [None]


@pytest.fixture(scope="module", params=[(shape, gpu) for shape in SHAPES for gpu in GPUS], ids=str)
def grid(request):
    return dist.Grid(WORLD, request.param[0], gpu=request.param[1])


def values(shape, dtype="d"):
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_holds(matrix, expected):
    assert (matrix.shape, matrix.dtype) == (expected.shape, expected.dtype)
    assert_allclose(
        matrix.gather(None), expected, atol=2000 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    )


def local_of(matrix):
    return matrix.local if matrix.grid.gpu is None else matrix.local.numpy()


def test_views_and_copies_hold_what_numpys_would(grid):
    whole = values((11, 14), "D")
    a = dist.scatter(whole if WORLD.rank == WORLD.size - 1 else None, WORLD.size - 1, grid=grid, block=(2, 3))
    for change in lambda x: x, lambda x: x[3:, 4:-1].T, lambda x: x.conj()[5:2], lambda x: x.T[1:].astype("F"):
        assert_holds(change(a), change(whole))
        assert_array_equal(local_of(change(a)), change(whole)[change(a).indices])
    assert_holds(a.redistribute(dist.Grid(WORLD, grid.shape[::-1], order="F"), 5), whole)
    assert (a.gather() is None) == (WORLD.rank > 0)
    z = dist.zeros((12, 14), "D", grid=grid)
    z[1:] = a
    assert_holds(z, np.vstack([np.zeros(14), whole]))
    a[:, :11] = a[:, 3:].T
    assert_holds(a[:, :11], whole[:, 3:].T)


def test_local_elements_may_be_changed_or_read_only():
    a = dist.scatter([1, np.inf])
    a.local *= 2
    a.local.flags.writeable = False
    assert (dist.norm(a[:1]), dist.norm(a)) == (2, np.inf)


def test_a_random_matrix_is_the_same_on_any_grid(grid):
    alone = dist.random((9, 7), seed=3, grid=dist.Grid(MPI.COMM_SELF)).local
    assert_array_equal(dist.random((9, 7), seed=3, grid=grid, block=2).gather(None), alone)
    assert len(np.unique(alone)) == alone.size


def test_wraps_scalapacks_array_without_a_copy():
    grid = dist.Grid(WORLD, SHAPES[-1], order="F")
    whole, first = values((10, 10)), grid.shape[0] - 1
    rows = np.flatnonzero((np.arange(10) // 3 + first) % grid.shape[0] == grid.position[0])
    local = np.asfortranarray(np.pad(whole[rows], [(0, 2), (0, 0)]))
    a = dist.from_descriptor(local, np.array([1, 0, 10, 10, 3, 4, first, 0, len(local)]), grid)
    assert_holds(a, whole)
    factors, _ = dist.lu_factor(a, overwrite_a=True)
    assert_array_equal(local[: len(rows)], factors.gather(None)[rows])


@pytest.mark.parametrize("name", ["a.npy", "a.mtx", "a.csv.gz"])
def test_files_read_back_exactly(grid, tmp_path, name):
    path = WORLD.bcast(tmp_path) / name
    for whole in values((9, 13)), values((13, 2), "D"):
        dist.scatter(whole, grid=grid, block=2).save(path)
        assert_array_equal(dist.load(path, grid=grid, block=3).gather(None), whole)


@pytest.mark.parametrize("dtype", "fD")
def test_products_and_solves(grid, dtype):
    a, b = values((13, 13), dtype) + 4 * np.eye(13, dtype=dtype), values((13, 3), dtype)
    positive, vector = a @ a.conj().T, values((13,), "f")
    spread = [dist.scatter(x, grid=grid, block=4) for x in (a, b, positive, vector)]
    da, db, dpositive, dvector = spread
    assert_holds(da.T @ db, a.T @ b)
    assert_holds(dvector @ db, vector @ b)
    assert_holds(dist.solve(da, dvector), np.linalg.solve(a, vector))
    assert_holds(dist.lu_solve(dist.lu_factor(da), db, "C"), np.linalg.solve(a.conj().T, b))
    assert_holds(dist.solve(dpositive, db, assume_a="pos"), np.linalg.solve(positive, b))
    assert_holds(dist.cho_solve(dist.cho_factor(dpositive), db), np.linalg.solve(positive, b))
    for options in {"lower": True, "trans": 2}, {"unit_diagonal": True}:
        assert_holds(dist.solve_triangular(da, db, **options), scipy.linalg.solve_triangular(a, b, **options))
    for matrix, whole in zip(spread, (a, b, positive, vector), strict=True):
        assert_array_equal(matrix.gather(None), whole)
        for order in None, 1, np.inf:
            assert dist.norm(matrix, order) == pytest.approx(np.linalg.norm(whole, order), rel=1e-5)


@pytest.mark.parametrize("shape", [(15, 6), (6, 15)])
def test_qr_and_least_squares(grid, shape):
    a, b = values(shape, "D"), values(shape[:1])
    da = dist.scatter(a, grid=grid, block=4)
    assert_holds(dist.lstsq(da, dist.scatter(b, grid=grid)), np.linalg.lstsq(a, b, rcond=None)[0])
    factors = dist.qr_factor(da)
    assert_holds(dist.apply_q(factors, da, "C"), np.triu(factors[0].gather(None)))


@pytest.mark.parametrize("shape", [(20, 5), (5, 20)])
def test_least_squares_of_deficient_rank_gives_the_shortest_solution(shape):
    a, b = values((shape[0], 4)) @ values((4, shape[1])), values((shape[0], 2))
    assert_holds(dist.lstsq(dist.scatter(a), dist.scatter(b)), np.linalg.pinv(a, 1e-10) @ b)


def test_solve_follows_the_policy_of_one_rank(grid):
    def solve(a, b, **options):
        return dist.solve(*(dist.scatter(x, grid=grid, block=4) for x in (a, b)), **options)

    assert_holds(solve(np.array([[4.0, 1], [0, 3]]), np.array([6.0, 7]), assume_a="pos"), np.array([1.0, 2]))
    for name in "growth", "rows shuffled", "penalty", "Jordan":
        a, x = gallery.make(name, 60), gallery.normal(60)
        assert np.abs(solve(a, a @ x).gather(None) - x).max() < 1e-10, name
    with pytest.warns(tilework.linalg.LinAlgWarning, match="working precision"):
        solve(gallery.make("half rank", 20), np.ones(20))


def test_every_rank_gets_the_same_error_and_can_go_on(grid):
    ones = dist.scatter(np.ones((6, 6), int), grid=grid, block=2)
    for error, words, call in [
        (np.linalg.LinAlgError, "pivot 2 is zero", lambda: dist.solve(ones, ones)),
        (np.linalg.LinAlgError, "positive definite", lambda: dist.cho_factor(ones)),
        (np.linalg.LinAlgError, "must be square", lambda: dist.solve(ones[1:], ones[1:])),
        (TypeError, "must be a Matrix", lambda: ones @ np.ones(6)),
        (TypeError, "not supported", lambda: dist.scatter(["a"] if WORLD.rank == 0 else None, grid=grid)),
        (TypeError, "the pair", lambda: dist.lu_solve(ones, ones)),
        (TypeError, "must be a Grid", lambda: dist.zeros(3, grid=WORLD)),
        (ValueError, "no-such.npy", lambda: dist.load("no-such.npy", grid=grid)),
        (ValueError, "but there are", lambda: dist.Grid(WORLD, (7, 7))),
        (ValueError, "block is 0", lambda: dist.zeros(3, block=0)),
        (ValueError, "gpu:99", lambda: dist.Grid(gpu=99 if WORLD.rank == WORLD.size - 1 else None)),
        (MemoryError, "", lambda: dist.zeros((2**24, 2**24), grid=grid, block=2**24)),
    ]:
        with pytest.raises(error, match=words or None):
            call()
    assert dist.norm(ones) == pytest.approx(6)
