"""Netlib's testers stop at about 50 rows. Here the routines meet the gallery at several hundred."""

import gallery
import numpy as np
import pytest
import routine_calls as calls
import scipy.linalg

N = 230
GENERAL = ["geometric values", "half rank", "Kahan", "companion", "Jordan", "cycle", "both shuffled", "huge", "tiny"]
SYMMETRIC = [
    "geometric eigenvalues",
    "clustered eigenvalues",
    "ones",
    "Wilkinson",
    "covariance shuffled",
    "huge",
    "tiny",
]
LETTERS = {"s": np.float32, "d": np.float64, "z": np.complex128}


class Session:
    """Calls routines of one precision through LAPACKE. Arrays last from one call to the next, and are attributes."""

    def __init__(self, library, letter):
        self.library, self.letter, self.dtype = library, letter, LETTERS[letter]
        self.problem = calls.Problem("", N)
        self.eps = np.finfo(self.dtype).eps

    def __call__(self, name, *, infos=(0,), **given):
        """Arrays are copied in. Anything else is a scalar of this call."""
        if self.letter == "z":
            name = name.replace("org", "ung").replace("orm", "unm").replace("sytr", "hetr").replace("syev", "heev")
        routine = (self.letter if self.letter + name in calls.simple_routines() else "d") + name
        arrays = {key: value for key, value in given.items() if isinstance(value, np.ndarray)}
        self.problem.values |= {key: np.array(value, order="F") for key, value in arrays.items()}
        self.problem.scalars = {key: value for key, value in given.items() if key not in arrays}
        info = calls.call_lapacke(
            self.library[f"LAPACKE_{routine}"], self.problem, routine, calls.simple_routines()[routine]
        )
        assert info in infos, routine
        return info

    def __getattr__(self, name):
        value = self.problem.values[name]
        return value.astype(np.result_type(value, np.float64)) if value.dtype.kind in "fc" else value

    def make(self, name):
        """A matrix, and the same in double precision with its largest element near 1, and the scale between them."""
        a = gallery.make(name, N, self.dtype)
        scale = 2.0 ** np.floor(np.log2(float(np.abs(a).max())))
        return a, a.astype(np.result_type(a, np.float64)) / scale, scale

    def assert_small(self, error, *factors):
        size = np.prod([np.linalg.norm(factor) for factor in factors])
        assert np.linalg.norm(error) <= 40 * np.sqrt(N) * self.eps * size

    def assert_unitary(self, q):
        self.assert_small(adjoint(q) @ q - np.eye(q.shape[1]), q)

    def values(self, stem="w"):
        return getattr(self, stem) if self.letter == "z" else getattr(self, stem + "r") + 1j * getattr(self, stem + "i")

    def unpacked(self, packed, values):
        vectors = packed.astype(complex)
        for j in np.flatnonzero(values.imag > 0) if self.letter != "z" else []:
            vectors[:, j] += 1j * packed[:, j + 1]
            vectors[:, j + 1] = vectors[:, j].conj()
        return vectors


def adjoint(a):
    return a.conj().T


@pytest.fixture(params=LETTERS)
def lapack(ours, request):
    return Session(ours, request.param)


@pytest.mark.parametrize("name", GENERAL)
def test_the_stages_of_the_schur_form(lapack, name):
    a, unit, scale = lapack.make(name)
    lapack("gehrd", a=a)
    h = np.triu(lapack.problem.values["a"], -1)
    lapack("orghr")
    lapack("hseqr", a=h, z=lapack.problem.values["a"], compz="V")
    t, z, values = lapack.a / scale, lapack.z, lapack.values() / scale
    lapack.assert_unitary(z)
    lapack.assert_small(z @ t @ adjoint(z) - unit, unit)

    basis = lapack.problem.values["z"]
    lapack("trevc", vs=basis, vl=basis, side="B")
    right, left = lapack.unpacked(lapack.vs, values), lapack.unpacked(lapack.vl, values)
    lapack.assert_small(unit @ right - right * values, unit, right)
    lapack.assert_small(adjoint(unit) @ left - left * values.conj(), unit, left)
    assert np.abs(right).max(axis=0).min() > 0.7

    if lapack("trsen", vs=basis, select=(np.arange(N) >= N // 2).astype(np.int32), infos=(0, 1)) == 0:
        lapack.assert_small(lapack.vs @ (lapack.a / scale) @ adjoint(lapack.vs) - unit, unit)


@pytest.mark.parametrize("name", GENERAL)
@pytest.mark.parametrize("form", "NC")
def test_sylvesters_equation(lapack, name, form):
    a, _, scale = lapack.make(name)
    lapack("gees", a=a)
    c = gallery.normal(N, N).astype(lapack.dtype)
    lapack("trsyl", c=c, trana=form, isgn=-1, infos=(0, 1))
    t, b, x, factor = lapack.a, lapack.b, lapack.c, lapack.scale[0]
    assert np.isfinite(x).all()
    assert 0 < factor <= 1
    size, top = max(scale, N), np.abs(x).max()
    t, b, x, c = (t if form == "N" else adjoint(t)) / size, b / size, x / top, c.astype(x.dtype) * (factor / top / size)
    lapack.assert_small(t @ x - x @ b - c, np.hstack([t, b]), x)


def test_the_conditions_of_eigenvalues_and_subspaces(lapack):
    a = gallery.make("band", N, lapack.dtype)
    lapack("geevx", a=a, jobvl="V", sense="B", balanc="N")
    values, left, right = scipy.linalg.eig(a.astype(complex), left=True)
    found, of_values, of_vectors = lapack.values(), lapack.rconde, lapack.rcondv
    for j in np.argsort(of_values)[-5:]:
        k = np.abs(values - found[j]).argmin()
        assert of_values[j] == pytest.approx(abs(np.vdot(left[:, k], right[:, k])), rel=1e-2)
        rest = scipy.linalg.null_space(adjoint(right[:, [k]]))
        least = scipy.linalg.svdvals(adjoint(rest) @ a @ rest - values[k] * np.eye(N - 1))[-1]
        assert least / np.sqrt(N) <= of_vectors[j] <= least * np.sqrt(N)


@pytest.mark.parametrize("name", GENERAL)
@pytest.mark.parametrize("second", ["half rank", "rows shuffled"])
def test_pencils_even_singular_ones(lapack, name, second):
    (a, unit_a, a_scale), (b, unit_b, b_scale) = lapack.make(name), lapack.make(second)
    lapack("ggev3", a=a, b=b)
    alpha, beta = lapack.values("alpha") / a_scale, lapack.beta / b_scale
    x, sizes = lapack.unpacked(lapack.vr, lapack.values("alpha")), np.maximum(abs(alpha) + abs(beta), 1e-300)
    lapack.assert_small((unit_a @ x * beta - unit_b @ x * alpha) / sizes, np.hstack([unit_a, unit_b]), x)

    lapack("gges3", a=a, b=b)
    lapack("tgsen", select=(np.arange(N) % 7 == 3).astype(np.int32), infos=(0, 1))
    for q in lapack.vsl, lapack.vsr:
        lapack.assert_unitary(q)
    for form, unit in (lapack.a / a_scale, unit_a), (lapack.b / b_scale, unit_b):
        lapack.assert_small(lapack.vsl @ form @ adjoint(lapack.vsr) - unit, unit)


@pytest.mark.parametrize("name", SYMMETRIC)
@pytest.mark.parametrize("uplo", "UL")
@pytest.mark.parametrize("solver", ["stedc", "stemr", "stein"])
def test_the_stages_of_hermitian_eigenvectors(lapack, name, uplo, solver):
    a, unit, scale = lapack.make(name)
    lapack("sytrd", a=a, uplo=uplo)
    if solver == "stein":
        lapack("stebz", range="A")
    lapack(solver, m=N, tryrac=np.ones(1, np.int32))
    values = (lapack.d if solver == "stedc" else lapack.w) / scale
    lapack("ormtr", c=lapack.problem.values["z"], uplo=uplo)
    lapack.assert_unitary(lapack.c)
    lapack.assert_small(unit @ lapack.c - lapack.c * values, unit)


@pytest.mark.parametrize("name", GENERAL)
def test_the_stages_of_the_svd(lapack, name):
    a, unit, scale = lapack.make(name)
    lapack("gebrd", a=a)
    stored = lapack.problem.values
    reduced, taup = stored["a"].copy(), stored["taup"]
    lapack("orgbr")
    u = stored["a"]
    lapack("orgbr", a=reduced, tauq=taup, vect="P")
    lapack("bdsqr", u=u, vt=stored["a"], uplo="U")
    lapack.assert_unitary(lapack.u)
    lapack.assert_small(lapack.u * (lapack.d / scale) @ lapack.vt - unit, unit)


@pytest.mark.parametrize("name", GENERAL)
@pytest.mark.parametrize("rows", [N, N // 3])
def test_the_generalized_svd(lapack, name, rows):
    (a, unit_a, a_scale), (b, unit_b, b_scale) = lapack.make(name), lapack.make("half rank")
    lapack("ggsvd3", a=a, b=b, m=rows)
    k, rank = lapack.k[0], lapack.k[0] + lapack.l[0]
    r = np.vstack([lapack.a[: min(rows, rank)], lapack.b[rows - k : rank - k] if rank > rows else b[:0]])
    r = np.triu(r, N - rank)
    u, v, q = lapack.u[:rows, :rows], lapack.v, lapack.q
    for basis in u, v, q:
        lapack.assert_unitary(basis)
    alpha, beta = lapack.alpha[:rank, None], lapack.beta[:rank, None]
    np.testing.assert_allclose(alpha**2 + beta**2, 1, rtol=8 * lapack.eps)
    dropped = np.sqrt(N)  # The rank is judged at n·ε.
    lapack.assert_small(u[:, :rank] @ (alpha * r)[:rows] / a_scale - unit_a[:rows] @ q, unit_a, dropped)
    lapack.assert_small(v[:, : rank - k] @ (beta * r)[k:] / b_scale - unit_b @ q, unit_b, dropped)


@pytest.mark.parametrize("driver", ["gelss", "gelsy"])
@pytest.mark.parametrize(("rows", "cols"), [(N, N), (N, 150), (150, N)])
def test_the_shortest_least_squares_solution(lapack, driver, rows, cols):
    a, b = gallery.make("half rank", N, lapack.dtype), gallery.normal(N, N, seed=5).astype(lapack.dtype)
    lapack(driver, a=a, b=b, m=rows, n=cols, nrhs=3, rcond=1e-4)
    expected = np.linalg.pinv(a[:rows, :cols].astype(complex), 1e-4) @ b[:rows, :3]
    assert lapack.rank[0] == N // 2
    lapack.assert_small(lapack.b[:cols, :3] - expected, expected, 30)


@pytest.mark.parametrize("name", ["ones", "projector", "kernel", "Hilbert", "blur", "covariance shuffled"])
@pytest.mark.parametrize("uplo", "UL")
def test_cholesky_with_pivots(lapack, name, uplo):
    a, unit, scale = lapack.make(name)
    lapack("pstrf", a=a, uplo=uplo, infos=(0, 1))
    order, lower = lapack.piv[:N] - 1, np.tril(lapack.a if uplo == "L" else adjoint(lapack.a))[:, : lapack.rank[0]]
    assert (np.diff(lower.diagonal().real) <= 0).all()
    lapack.assert_small(lower @ adjoint(lower) / scale - unit[np.ix_(order, order)], unit, np.sqrt(N))


@pytest.mark.parametrize("name", ["saddle point", "Wilkinson", "repeated eigenvalues", "blur"])
@pytest.mark.parametrize("uplo", "UL")
def test_the_indefinite_inverse(lapack, name, uplo):
    a, unit, scale = lapack.make(name)
    lapack("sytrf", a=a, uplo=uplo)
    lapack("sytri", uplo=uplo)
    lower = np.tril(lapack.a if uplo == "L" else adjoint(lapack.a)) * scale
    inverse = lower + adjoint(np.tril(lower, -1))
    lapack.assert_small(unit @ inverse - np.eye(N), unit, inverse)


@pytest.mark.parametrize(
    ("driver", "name"), [("gesvx", "both shuffled"), ("gesvx", "rows up"), ("posvx", "covariance up")]
)
def test_the_error_bounds_hold(ours, driver, name):
    lapack = Session(ours, "s")
    a = gallery.make(name, N, np.float64)
    a = np.sign(a) * np.sqrt(np.abs(a)) if driver == "gesvx" else a
    a = a.astype(np.float32)
    b = (a @ gallery.normal(N, N, seed=5)).astype(np.float32)
    lapack(driver, a=a, b=b, nrhs=3)
    exact = np.linalg.solve(a.astype(float), b[:, :3].astype(float))
    assert lapack.equed[0] != b"N"
    assert (lapack.berr[:3] < np.sqrt(N) * lapack.eps).all()
    assert (np.abs(lapack.x[:, :3] - exact).max(axis=0) <= lapack.ferr[:3] * np.abs(lapack.x[:, :3]).max(axis=0)).all()


@pytest.mark.parametrize("routine", sorted(name for name in calls.simple_routines() if name[0] in "dz"))
@pytest.mark.parametrize("spoiler", [np.nan, np.inf])
def test_what_is_not_finite_neither_hangs_nor_passes_for_a_result(ours, routine, spoiler):
    problem, parameters = calls.Problem(routine, 12), calls.simple_routines()[routine]
    for earlier in problem.earlier():
        calls.call_lapacke(ours[f"LAPACKE_{earlier}"], problem, earlier, calls.simple_routines()[earlier])
    arrays = [x for x in problem.arguments(routine, parameters).values() if np.ndim(x) > 0 and x.dtype.kind in "fc"]
    arrays[0][...] = spoiler
    info = calls.call_lapacke(ours[f"LAPACKE_{routine}"], problem, routine, parameters)
    assert "lange" in routine or info != -1010
    assert (
        info != 0
        or routine[1:] in {"trtri", "potri", "sytri", "hetri"}
        or not all(np.isfinite(x).all() for x in arrays)
    )
