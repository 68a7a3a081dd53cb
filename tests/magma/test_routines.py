"""The routines that frameworks call, against NumPy and SciPy."""

import ctypes
import subprocess

import numpy as np
import pytest
import scipy.linalg

N, C, UPPER, LOWER, FULL, NON_UNIT, LEFT = 111, 113, 121, 122, 123, 131, 141
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
real_and_complex = pytest.mark.parametrize("p", "dc")
either_triangle = pytest.mark.parametrize("uplo", [UPPER, LOWER])


def random(p, *shape):
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return np.asfortranarray(parts[0] + 1j * parts[1] if p in "cz" else parts[0], TYPES[p])


def dominant(p, n, signs=1):
    a = random(p, n, n)
    return np.asfortranarray(a + a.conj().T + np.diag(np.resize(signs, n)) * 4 * n, TYPES[p])


def triangle(a, uplo):
    return np.where(np.tri(len(a), dtype=bool) if uplo == LOWER else np.tri(len(a), dtype=bool).T, a, np.nan)


def assert_close(found, expected):
    size = np.nanmax(np.abs(expected), initial=1) * max(found.shape, default=1)
    np.testing.assert_allclose(found, expected, rtol=0, atol=30 * np.finfo(found.dtype).eps * size)


def unfactored(lu, pivots=()):
    m, n = lu.shape
    a = (np.tril(lu, -1) + np.eye(m, n, dtype=lu.dtype))[:, :m] @ np.triu(lu)[:n]
    for i, pivot in reversed(list(enumerate(pivots))):
        a[[i, pivot - 1]] = a[[pivot - 1, i]]
    return a


def integer(value=-7):
    return np.full(1, value, np.int32)


@real_and_complex
@either_triangle
@pytest.mark.parametrize("pivots", [True, False])
def test_indefinite_systems(magma, p, uplo, pivots):
    n, info, ipiv, kind = 11, integer(), np.zeros(11, np.int32), "sy" if p == "d" else "he"
    a, x = dominant(p, n, [0] if pivots else [1, -1, -1]), random(p, n, 2)
    da, db, counts = magma.put(triangle(a, uplo)), magma.put(a @ x), magma.integers([0] * 3)
    if pivots:
        assert getattr(magma, f"{p}{kind}trf_gpu")(uplo, n, da, n, ipiv, info) == 0
        getattr(magma, f"{p}{kind}trs_gpu")(uplo, n, 2, da, n, ipiv, db, n, info, magma.queue)
    else:
        assert getattr(magma, f"{p}{kind}trf_nopiv_gpu")(uplo, n, da, n, info) == 0
        getattr(magma, f"{p}{kind}trs_nopiv_gpu")(uplo, n, 2, da, n, db, n, info)
    assert info == 0
    assert_close(a @ magma.get(db, x), a @ x)
    assert np.isnan(magma.get(da, a)).sum() == n * (n - 1) // 2
    if p == "d":
        magma.dsiinertia(uplo, n, da, n, ipiv, counts, magma.queue) if pivots else magma.ddiinertia(
            n, da, n, counts, magma.queue
        )
        values = np.linalg.eigvalsh(a)
        assert list(magma.get(counts, ipiv[:3])) == [sum(values > 0), sum(values < 0), 0]


@either_triangle
def test_determinant_inertia_and_inverse(magma, uplo):
    hollow = dominant("d", 9) * (1 - np.eye(9))
    a, info, ipiv = hollow * 1e100, integer(), np.zeros(9, np.int32)
    factors, det, counts = a.copy("F"), np.zeros(2), np.zeros(3, np.int32)
    assert magma.dsytrf(uplo, 9, factors, 9, ipiv, info) == 0
    assert ipiv.min() < 0
    assert magma.dsidi(uplo, factors, 9, 9, ipiv, det, counts, None, 111, info) == 0
    sign, logarithm = np.linalg.slogdet(a)
    assert det[0] == pytest.approx(sign * 10 ** (logarithm / np.log(10) % 1))
    assert det[1] == logarithm // np.log(10)
    assert counts[1] == sum(np.linalg.eigvalsh(a) < 0)
    assert_close(triangle(factors, uplo) * 1e100, triangle(np.linalg.inv(a), uplo) * 1e100)


def test_a_determinants_significand_stays_below_ten(magma):
    factors, det = np.array([[0, 1e200], [1e200, 0]]), np.zeros(2)
    assert magma.dsidi(LOWER, factors, 2, 2, np.full(2, -2, np.int32), det, None, None, 10, integer()) == 0
    assert list(det) == [-1, 400]


@real_and_complex
@pytest.mark.parametrize(("m", "n"), [(70, 66), (19, 30), (0, 3)])
def test_lu_without_pivoting(magma, p, m, n):
    a, info = dominant(p, 70)[:m, :n], integer()
    da = magma.put(a)
    assert getattr(magma, f"{p}getrf_nopiv_gpu")(m, n, da, max(m, 1), info) == 0
    assert_close(unfactored(magma.get(da, a)), a)


def test_a_batch_without_pivoting_reports_its_zero_pivot(magma):
    members = [dominant("s", 20), np.diag(np.arange(20, dtype=np.float32) - 13)]
    (pointers, fetch), infos = magma.put_each(members), magma.integers([9, 9])
    assert magma.sgetrf_nopiv_batched(20, 20, pointers, 20, infos, 2, magma.queue) == 0
    assert list(magma.get(infos, np.zeros(2, np.int32))) == [0, 14]
    assert_close(unfactored(fetch()[0]), members[0])


@real_and_complex
def test_pivoted_qr_as_jax_calls_it(magma, p):
    a, jpvt, info = random(p, 9, 6), np.array([0, 0, 0, 0, 1, 0], np.int32), integer()
    routine, sizes = getattr(magma, f"{p}geqp3_expert_gpu_work"), (integer(-1), integer(-1))
    assert routine(9, 6, None, 9, None, None, None, sizes[0], None, sizes[1], info, magma.queue) == 0
    assert min(sizes) > 0
    da, dtau = magma.put(a), magma.put(a[0])
    assert routine(9, 6, da, 9, jpvt, dtau, None, sizes[0], None, sizes[1], info, magma.queue) == 0
    factors = magma.get(da, a)
    q = scipy.linalg.get_lapack_funcs("orgqr", [a])(factors, magma.get(dtau, a[0]))[0]
    assert jpvt[0] == 5
    assert_close(q @ np.triu(factors[:6]), a[:, jpvt - 1])
    assert np.all(np.diff(np.abs(np.diag(factors))[1:]) <= 0)


@real_and_complex
def test_members_of_different_sizes(magma, p):
    m, n, queue = [5, 0, 12, 1], [7, 3, 12, 1], magma.queue
    dm, dn, ld, ldn = (magma.integers(each) for each in (m, n, np.maximum(m, 1), n))
    ones, infos = magma.integers([1] * 4), magma.integers([9] * 4)
    a, squares = [random(p, *shape) for shape in zip(m, n, strict=True)], [dominant(p, side) for side in n]

    (da, _), (dc, fetch) = magma.put_each(a), magma.put_each(squares)
    getattr(magma, f"{p}gemm_vbatched_max_nocheck")(
        C, N, dn, dn, dm, 2, da, ld, da, ld, 1, dc, ldn, 4, 12, 12, 12, queue
    )
    definite = fetch()
    for found, x, c in zip(definite, a, squares, strict=True):
        assert_close(found, 2 * x.conj().T @ x + c)

    assert getattr(magma, f"{p}potrf_vbatched")(LOWER, dn, dc, ldn, infos, 4, queue) == 0
    db, solutions = magma.put_each(definite)
    getattr(magma, f"{p}trsm_vbatched_max_nocheck")(
        LEFT, LOWER, N, NON_UNIT, 12, 12, dn, dn, 1, dc, ldn, db, ldn, 4, queue
    )
    for found, c in zip(solutions(), definite, strict=True):
        assert_close(found, np.linalg.cholesky(c).conj().T)

    x, y = [random(p, side) for side in n], [random(p, side) for side in m]
    (dx, _), (dy, products) = magma.put_each(x), magma.put_each(y)
    getattr(magma, f"{p}gemv_vbatched_max_nocheck")(N, dm, dn, 1, da, ld, dx, ones, -1, dy, ones, 4, 12, 12, queue)
    for k, found in enumerate(products()):
        assert_close(found, a[k] @ x[k] - y[k])

    (da, factors), size = magma.put_each(a), integer(-1)
    dp, pivots = magma.put_each([np.zeros(side, np.int32) for side in m])
    for arguments in ((None,) * 4, (da, ld, dp, infos)):
        getattr(magma, f"{p}getrf_vbatched_max_nocheck_work")(dm, dn, 12, 12, 12, 144, *arguments, None, size, 4, queue)
    assert not magma.get(infos, np.zeros(4, np.int32)).any()
    for lu, rows, given in zip(factors(), pivots(), a, strict=True):
        assert_close(unfactored(lu, rows), given)


def test_a_member_with_a_negative_size_is_refused(magma, capfd):
    (da, fetch), sides = magma.put_each([np.eye(2) * 4] * 2), magma.integers([2, -1])
    assert magma.dpotrf_vbatched(LOWER, sides, da, sides, sides, 2, magma.queue) < 0
    assert "member 1 has a negative size" in capfd.readouterr().err
    assert fetch()[0][0, 0] == 4


@real_and_complex
def test_products_with_strides(magma, p):
    a, x, y = random(p, 5, 3, 4), random(p, 5), random(p, 6)
    dy, expected = magma.put(y), y.copy()
    expected[::2] += 2 * a[..., 0].conj().T @ x[::-1]
    getattr(magma, f"{p}gemv")(C, 5, 3, 2, magma.put(a), 5, magma.put(x), -1, 1, dy, 2, magma.queue)
    assert_close(magma.get(dy, y), expected)

    (da, _), (dx, _), (dz, fetch) = map(magma.put_each, ([a[..., 0], a[..., 1]], [x[:3]] * 2, [x * np.nan] * 2))
    getattr(magma, f"{p}gemv_batched")(N, 5, 3, 1, da, 5, dx, 1, 0, dz, 1, 2, magma.queue)
    assert_close(fetch()[1], a[..., 1] @ x[:3])

    b, c = random(p, 3, 2), random(p, 5, 2, 4)
    dc = magma.put(c)
    getattr(magma, f"{p}gemm_batched_strided")(
        N, N, 5, 2, 3, 1, magma.put(a), 5, 15, magma.put(b), 3, 0, 0, dc, 5, 10, 4, magma.queue
    )
    assert_close(magma.get(dc, c), np.einsum("ikb,kj->ijb", a, b))


@pytest.mark.parametrize("part", [UPPER, LOWER, FULL])
def test_parts_are_set_and_copied(magma, part):
    a, b = random("z", 4, 6), np.zeros((4, 6), complex)
    da, db, inside = magma.put(a), magma.put(b), {UPPER: np.triu, LOWER: np.tril, FULL: np.array}[part](b == 0)
    magma.zlacpy(part, 4, 6, da, 4, db, 4, magma.queue)
    magma.zlaset(part, 4, 6, 2j, 3, da, 4, magma.queue)
    np.testing.assert_array_equal(magma.get(db, b), a * inside)
    np.testing.assert_array_equal(magma.get(da, a), np.where(np.eye(4, 6), 3, np.where(inside, 2j, a)))


@pytest.mark.parametrize(("routine", "axis"), [("getrf", "col"), ("potrf", "row"), ("potrf", "col"), ("geqrf2", "col")])
def test_matrices_in_parts(magma, routine, axis):
    n, nb, info, ipiv, tau = 40, magma.get_dpotrf_nb(40), integer(), np.zeros(40, np.int32), np.zeros(40)
    a, found, queues = dominant("d", n), np.zeros((n, n), order="F"), np.full(2, magma.queue, np.uintp)
    parts = np.array([magma.put(found), magma.put(found)], np.uintp)
    getattr(magma, f"dsetmatrix_1D_{axis}_bcyclic")(2, n, n, nb, a, n, parts, n, queues)
    second = magma.get(int(parts[1]), a)
    np.testing.assert_array_equal((second if axis == "row" else second.T)[: n - nb], a[nb:])
    sizes, outputs = (n, n), {"getrf": [ipiv], "geqrf2": [tau], "potrf": []}[routine]
    if routine == "potrf":
        sizes = LOWER if axis == "row" else UPPER, n
    assert getattr(magma, f"d{routine}_mgpu")(2, *sizes, parts, n, *outputs, info) == 0
    getattr(magma, f"dgetmatrix_1D_{axis}_bcyclic")(2, n, n, nb, parts, n, found, n, queues)
    if routine == "potrf":
        assert_close(np.tril(found if axis == "row" else found.T), np.linalg.cholesky(a))
    else:
        assert_close(
            unfactored(found, ipiv)
            if routine == "getrf"
            else scipy.linalg.lapack.dorgqr(found, tau)[0] @ np.triu(found),
            a,
        )


def test_an_event_orders_two_queues(magma):
    a, other, event = random("d", 30, 30), magma.made(magma.queue_create, 0), magma.made(magma.event_create)
    da, db = magma.put(a), magma.put(a)
    magma.dlaset(FULL, 30, 30, 0, 1, da, 30, other)
    magma.event_record(event, other)
    magma.queue_wait_event(magma.queue, event)
    magma.dlacpy(FULL, 30, 30, da, 30, db, 30, magma.queue)
    np.testing.assert_array_equal(magma.get(db, a), np.eye(30))
    magma.event_sync(event)
    magma.event_destroy(event)
    magma.queue_destroy(other)


def test_the_vendors_handle_is_made_once_and_only_when_asked_for(magma, tmp_path):
    (tmp_path / "blas.c").write_text("""
        int handles;
        int hipblasCreate(void** handle) { *handle = &handles; ++handles; return 0; }
        int hipblasSetStream(void* handle, void* stream) { return handle != &handles; }
        int hipblasDestroy(void* handle) { --handles; return 0; }
    """)
    subprocess.check_call(["cc", "-shared", "-fPIC", "blas.c", "-o", "blas.so"], cwd=tmp_path)
    handles = ctypes.c_int.in_dll(ctypes.CDLL(tmp_path / "blas.so", ctypes.RTLD_GLOBAL), "handles")
    magma.library.magma_queue_get_hipblas_handle.restype = ctypes.c_void_p
    queue, given = magma.made(magma.queue_create, 0), magma.made(magma.queue_create_from_hip, 0, None, 64, None)
    assert magma.queue_get_hipblas_handle(given) == 64
    assert handles.value == 0
    assert magma.queue_get_hipblas_handle(queue) == magma.queue_get_hipblas_handle(queue) == ctypes.addressof(handles)
    assert handles.value == 1
    magma.queue_destroy(queue)
    magma.queue_destroy(given)
    assert handles.value == 0
