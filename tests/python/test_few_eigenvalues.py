import runpy
from xml.etree import ElementTree

import gallery
import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.optimize
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from numpy.linalg import LinAlgError
from numpy.testing import assert_allclose
from sparse_models import floating, flow, laplacian, laplacian_values, twisted
from tilework import sparse as ts

KINDS = pytest.mark.parametrize("kind", [lambda a: a, sla.aslinearoperator], ids=["matrix", "operator"])


def require_pairs(a, values, vectors, expected, m=None, roundings=2000):
    limit, size = roundings * np.finfo(vectors.dtype).eps, sla.norm(a, 1)
    weighted = vectors if m is None else m @ vectors
    assert_allclose(values, expected, rtol=limit, atol=limit * size)
    scale = (size + abs(values) * (1 if m is None else sla.norm(m, 1))) * abs(vectors).max(axis=0)
    assert (abs(a @ vectors - weighted * values).max(axis=0) <= limit * scale).all()
    assert_allclose(vectors.conj().T @ weighted, np.eye(len(values)), atol=limit)


def ranked(values, which, k, sigma=None):
    thetas = values if sigma is None else 1 / (values - sigma)
    part = {"M": abs, "A": np.real, "R": np.real, "I": lambda z: abs(z.imag)}[which[1]](thetas)
    return values[np.argsort(-part if which[0] == "L" else part, kind="stable")[:k]]


def require_same_set(found, expected, tolerance):
    distances = abs(found[:, None] - expected)
    assert len(found) == len(expected)
    assert distances[scipy.optimize.linear_sum_assignment(distances)].max() < tolerance


@KINDS
@pytest.mark.parametrize(
    ("which", "sigma"), [("LM", None), ("LA", None), ("SA", None), ("LM", -2.3), ("LA", -3.1), ("SA", -3.1)]
)
def test_every_copy_in_a_cube_is_found(kind, which, sigma, dtype):
    a = twisted(laplacian(7, 7, 7) - 4.9 * sp.eye_array(343), dtype)
    inverse = None if sigma is None or kind(a) is a else ts.factorize(a - sigma * sp.eye_array(343, dtype=dtype))
    values, vectors = ts.eigsh(kind(a), 17, sigma=sigma, which=which, OPinv=inverse)
    assert (values.dtype, vectors.dtype) == (np.finfo(dtype).dtype, dtype)
    require_pairs(a, values, vectors, np.sort(ranked(laplacian_values(7, 7, 7) - 4.9, which, 17, sigma)))


@KINDS
@pytest.mark.parametrize("which", ["SA", "LA"])
def test_more_copies_than_a_block_holds(kind, which):
    a = sp.block_diag([laplacian(50)] * 11)
    require_pairs(
        a, *ts.eigsh(kind(a), 13, which=which), np.sort(ranked(np.repeat(laplacian_values(50), 11), which, 13))
    )


@pytest.mark.parametrize("name", gallery.ALL)
def test_the_gallery(name):
    dense = gallery.make(name, 300, np.float64)
    dense = dense / max(abs(dense).max(), 1e-300)
    hermitian = sp.csr_array(dense + dense.T)
    expected = np.linalg.eigvalsh(hermitian.toarray())
    for which in "SA", "LA":
        require_pairs(
            hermitian, *ts.eigsh(hermitian, 5, which=which), np.sort(ranked(expected, which, 5)), roundings=2e4
        )
    u, values, vh = ts.svds(sp.csr_array(dense), 5)
    assert_allclose(values[::-1], np.linalg.svdvals(dense)[:5], atol=1e-13 * values[-1], rtol=0)
    assert_allclose(dense.T @ u, vh.T * values, atol=1e-11 * values[-1], rtol=0)


@pytest.mark.parametrize("options", [{"which": "SA"}, {"which": "SM"}, {"sigma": 0}])
def test_a_structure_that_floats(options):
    a = sp.block_diag([floating(12, 13), floating(30), floating(5, 5, 5)])
    require_pairs(a, *ts.eigsh(a, 8, **options), np.linalg.eigvalsh(a.toarray())[:8])


@pytest.mark.parametrize(("offset", "which"), [(0, "LA"), (0, "LM"), (1e3, "SA"), (-1e3, "SA")])
def test_close_values_far_from_zero(offset, which):
    a = laplacian(5000) + offset * sp.eye_array(5000)
    require_pairs(
        a, *ts.eigsh(a, which=which), np.sort(ranked(laplacian_values(5000) + offset, which, 6)), roundings=50
    )


@pytest.mark.parametrize("rank", [12, 200])
@pytest.mark.parametrize("is_lumped", [True, False])
@pytest.mark.parametrize("options", [{"which": "SA"}, {"sigma": 0}])
def test_a_singular_mass(rank, is_lumped, options):
    k = laplacian(20, 20)
    root = sp.eye_array(400, format="csr")[:: 400 // rank][:rank]
    if not is_lumped:
        root = root @ (sp.eye_array(400) + 0.7 * sp.eye_array(400, k=1))
    m = root.T @ root
    expected = np.sort(1 / np.linalg.eigvalsh(root @ np.linalg.solve(k.toarray(), root.T.toarray())))
    require_pairs(k, *ts.eigsh(k, 10, m, **options), expected[:10], m, roundings=1e5)
    if rank == 12:
        with pytest.raises(LinAlgError, match="only 12 finite"):
            ts.eigsh(k, 13, m, **options)


@pytest.mark.parametrize("options", [{"which": "SA"}, {"sigma": -1e-3}])
def test_a_graph_of_many_components(options):
    weights = np.random.default_rng(0).uniform(0.1, 3, 200)
    a = sp.block_diag([weight * floating(2 + k % 3) for k, weight in enumerate(weights)])
    require_pairs(a, *ts.eigsh(a, 40, **options), np.zeros(40))


def test_a_shift_on_any_eigenvalue(dtype):
    steps = 4.0 ** -np.arange(1, 13)
    cluster = sp.diags_array(np.r_[1 - steps, np.ones(100), 1 + steps], dtype=dtype)
    assert_allclose(ts.eigsh(cluster, 7, sigma=1)[0], 1, rtol=4 * np.finfo(dtype).eps)
    scales = sp.diags_array(np.logspace(0, 2, 30))
    a = twisted(scales @ laplacian(5, 6) @ scales, dtype)
    exact = np.linalg.eigvalsh(a.toarray().astype(complex))
    for sigma in exact:
        require_pairs(
            a, *ts.eigsh(a, 5, sigma=sigma), np.sort(exact[np.argsort(abs(exact - sigma))[:5]]), roundings=2e4
        )


def test_a_penalty_does_not_end_an_iteration_early():
    a = laplacian(12, 12) + sp.diags_array(np.r_[np.full(12, 1e15), np.zeros(132)])
    found = ts.lobpcg(a, gallery.normal(144, 3), M=ts.jacobi(a), largest=False)[0]
    assert_allclose(found, laplacian_values(12, 11)[:3], rtol=1e-10)
    with pytest.raises(ts.NoConvergence):
        ts.eigsh(sla.aslinearoperator(a.multiply(a)), 3, which="SA")


def test_a_matvec_is_given_one_axis():
    smoothing = sla.LinearOperator((50, 50), lambda x: np.convolve(x, [-1, 2, -1], "same"), dtype=float)
    assert_allclose(ts.eigsh(smoothing, 3)[0], laplacian_values(50)[-3:])


def test_constraints_by_multipliers():
    k, ties = laplacian(15, 15), sp.eye_array(225, format="csr")[::9] - sp.eye_array(225, k=3, format="csr")[::9]
    saddle, m = sp.block_array([[k, ties.T], [ties, None]]), sp.diags_array(np.r_[np.ones(225), np.zeros(25)])
    free = scipy.linalg.null_space(ties.toarray())
    expected = np.linalg.eigvalsh(free.T @ k @ free)
    require_pairs(saddle, *ts.eigsh(saddle, 6, m, which="SA"), expected[:6], m)
    require_pairs(saddle, *ts.eigsh(saddle, 6, m, which="LA"), expected[-6:], m, roundings=1e5)


def test_penalties_keep_the_digits_of_the_low_modes():
    k = laplacian(402) + sp.diags_array(np.r_[1e30, np.zeros(400), 1e30])
    assert_allclose(ts.eigsh(k, which="SA")[0], laplacian_values(400)[:6], rtol=1e-10)


@pytest.mark.parametrize("name", ["bcsstk13", "1138_bus", "nos1"])
def test_real_stiffness_matrices(data, name):
    a = sp.csr_array(scipy.io.mmread(data / f"matrices/{name}.mtx"))
    expected = 1 / np.linalg.eigvalsh(np.linalg.inv(a.toarray()))[::-1][:10]
    assert_allclose(ts.eigsh(a, 10, which="SA")[0], expected, rtol=1e-8)


@KINDS
@pytest.mark.parametrize(
    "options",
    [{}, {"which": "BE", "k": 5}, {"sigma": 0.7}]
    + [{"sigma": 0.7, "mode": mode, "which": which} for mode in ("buckling", "cayley") for which in ("LM", "LA", "SA")],
)
def test_a_pencil_agrees_with_scipy(kind, options):
    k, m = laplacian(8, 9), laplacian(8, 9, stencil=(0.1, 0.5, 0.1))
    found = ts.eigsh(kind(k), M=kind(m), return_eigenvectors=False, **options)
    assert_allclose(found, np.sort(sla.eigsh(k, M=m, rng=0, **options)[0]), rtol=1e-10)


@KINDS
def test_degenerate_matrices(kind):
    for a in sp.csr_array((40, 40)), sp.eye_array(40), sp.csr_array(np.ones((40, 40))), laplacian(3), laplacian(1):
        k = min(a.shape[0], 4)
        for which in "SA", "LM":
            require_pairs(
                a, *ts.eigsh(kind(a), k, which=which), np.sort(ranked(np.linalg.eigvalsh(a.toarray()), which, k))
            )
        assert_allclose(ts.svds(kind(a), k)[1][::-1], np.linalg.svdvals(a.toarray())[:k], atol=1e-13)
        assert_allclose(abs(ts.eigs(kind(a), k)[0]), np.linalg.svdvals(a.toarray())[:k], atol=1e-13)


def test_a_first_vector_that_misses_the_wanted_ones():
    a = sp.diags_array(np.arange(200.0))
    assert_allclose(ts.eigsh(a, 3, v0=np.arange(200) < 40)[0], [197, 198, 199])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_does_not_matter(scale):
    a, expected = laplacian(10, 11), laplacian_values(10, 11)
    assert_allclose(ts.eigsh(a * scale, which="SA")[0] / scale, expected[:6], rtol=1e-12)
    assert_allclose(ts.eigsh(a, M=scale * sp.eye_array(110), which="SA")[0] * scale, expected[:6], rtol=1e-12)
    assert_allclose(ts.eigs(a * scale)[0] / scale, expected[::-1][:6], rtol=1e-12)
    assert_allclose(ts.svds(a * scale)[1] / scale, expected[-6:], rtol=1e-12)


@KINDS
@pytest.mark.parametrize(("which", "sigma"), [("LM", None), ("LR", None), ("SR", None), ("LM", 1.5), ("LM", 1 + 1j)])
def test_general_matrices(kind, which, sigma, dtype):
    block = sp.csr_array(gallery.normal(60, 60, seed=2) / 4, dtype=dtype)
    a = twisted(sp.block_diag([block, block]), dtype)
    exact = np.repeat(np.linalg.eigvals(block.toarray().astype(complex)), 2)
    values, vectors = ts.eigs(kind(a), 8, which=which, sigma=sigma)
    limit = 5000 * np.finfo(dtype).eps
    expected = ranked(exact, which, 8, sigma)
    require_same_set(values.real + 1j * abs(values.imag), expected.real + 1j * abs(expected.imag), limit)
    assert abs(a @ vectors - vectors * values).max() < limit
    assert np.linalg.svdvals(vectors)[-1] > 1e-3


def test_a_shift_on_an_eigenvalue_of_a_markov_chain():
    steps = sp.random_array((300, 300), density=0.05, rng=0)
    chain = sp.csr_array(steps / steps.sum(axis=1)[:, None])
    found, expected = ts.eigs(chain, 5, sigma=1)[0], ranked(np.linalg.eigvals(chain.toarray()) + 1e-17j, "LM", 5, 1)
    assert_allclose(abs(found - 1), abs(expected - 1), atol=1e-11)


def test_a_general_pencil_with_a_singular_mass():
    a, m = flow(6, 7), sp.diags_array(np.arange(42) % 3.0)
    exact = scipy.linalg.eigvals(a.toarray(), m.toarray())
    require_same_set(ts.eigs(a, 4, m, sigma=0)[0], ranked(exact[np.isfinite(exact)], "SM", 4), 1e-10)


@KINDS
@pytest.mark.parametrize("shape", [(200, 90), (90, 200)])
@pytest.mark.parametrize("which", ["LM", "SM"])
def test_singular_triplets(kind, shape, which, dtype):
    a = sp.random_array(shape, density=0.1, rng=2, dtype=dtype)
    u, values, vh = ts.svds(kind(a), 5, which=which)
    exact, limit = np.linalg.svdvals(a.toarray())[::-1], 2000 * np.finfo(dtype).eps
    assert_allclose(values, exact[-5:] if which == "LM" else exact[:5], atol=limit, rtol=0)
    assert_allclose(a @ vh.conj().T, u * values, atol=limit, rtol=0)
    assert_allclose([u.conj().T @ u, vh @ vh.conj().T], [np.eye(5)] * 2, atol=limit)


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("has_mass", [True, False])
def test_lobpcg(largest, has_mass, dtype):
    a = twisted(laplacian(6, 6, 6), dtype)
    m = sp.diags_array(1 + np.arange(216) % 2, dtype=dtype) if has_mass else None
    exact, vectors = scipy.linalg.eigh(a.toarray(), m.toarray() if has_mass else None)
    order = slice(None, None, -1 if largest else 1)
    guess, limit = gallery.normal(216, 4, seed=1).astype(dtype), 1e4 * np.finfo(dtype).eps
    preconditioner = None if largest else ts.multigrid(a)
    values, x, history = ts.lobpcg(lambda v: a @ v, guess, m, preconditioner, largest=largest, retLambdaHistory=True)
    assert_allclose([values, history[-1]], [exact[order][:4]] * 2, rtol=limit)
    assert_allclose(x.conj().T @ (m @ x if has_mass else x), np.eye(4), atol=limit)
    assert_allclose(
        ts.lobpcg(a, guess, m, Y=vectors[:, order][:, :2], largest=largest)[0], exact[order][2:6], rtol=limit
    )


def test_lobpcg_on_a_small_matrix_from_a_poor_guess():
    assert_allclose(ts.lobpcg(laplacian(7), np.ones((7, 4)), largest=False)[0], laplacian_values(7)[:4])


def test_failures():
    a = laplacian(2000)
    with pytest.raises(sla.ArpackNoConvergence):
        ts.eigsh(sla.aslinearoperator(a), which="SA", maxiter=2)
    with pytest.warns(UserWarning, match="largest residual"):
        ts.lobpcg(a, gallery.normal(2000, 2, seed=0), maxiter=3)
    with pytest.raises(LinAlgError, match="not Hermitian|not symmetric"):
        ts.eigsh(flow(50))
    with pytest.raises(LinAlgError, match="not positive semidefinite"):
        ts.eigsh(a, M=laplacian(2000, stencil=(1.0, 1.0, 1.0)), which="SA")
    for find in ts.eigsh, ts.eigs, ts.svds:
        for given in a * np.nan, sla.aslinearoperator(a * np.nan):
            with pytest.raises(LinAlgError, match="NaN"):
                find(given)
        with pytest.raises(ValueError, match="k is 2001"):
            find(a, 2001)


def test_the_tuning_fork_sounds_near_the_pitch_of_a_cantilever(root, tmp_path, capsys):
    runpy.run_path(root / "examples/tuning_fork.py")["main"](tmp_path / "fork.svg")
    hertz = np.array(capsys.readouterr().out.split(":")[1].split(), float)
    cantilever = 1.875**2 / (2 * np.pi * 0.084**2) * 0.004 * np.sqrt(210e9 / 12 / 7850)
    assert hertz[:3].max() <= 1
    assert 0.9 * cantilever < hertz[3] < cantilever  # The base yields a little.
    assert ElementTree.parse(tmp_path / "fork.svg").getroot().tag.endswith("svg")
