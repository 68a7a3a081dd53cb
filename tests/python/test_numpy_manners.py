"""The arguments and kinds of array that programs written for NumPy, SciPy, PyTorch and pycute bring."""

import warnings

import numpy as np
import pytest
import scipy.linalg
import tilework as tw
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal
from tilework import layout, linalg

A = np.array([[4.0, 1], [1, 3]])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("name", ["inv", "pinv", "cholesky", "qr", "eigh", "eig", "svd", "solve", "matmul"])
def test_a_matrix_stays_a_matrix(name):
    arguments = [np.matrix(A)] * (2 if name in ("solve", "matmul") else 1)
    results = [getattr(x if name == "matmul" else x.linalg, name)(*arguments) for x in (tw, np)]
    ours, theirs = ([type(part) for part in (x if isinstance(x, tuple) else [x])] for x in results)
    assert ours == theirs


@pytest.mark.parametrize(
    "call", [linalg.inv, linalg.norm, linalg.svd, lambda a: linalg.solve(A, a), lambda a: tw.matmul(a, A)]
)
def test_a_mask_is_not_ignored(call):
    with pytest.raises(TypeError, match="mask"):
        call(np.ma.masked_greater(A, 3))


def test_the_third_argument_of_matmul_needs_a_name():
    with pytest.raises(TypeError, match="out=.*bias="):
        tw.matmul(A, A, np.empty((2, 2)))


def test_a_doubtful_solution_warns_where_it_was_asked_for():
    stack = np.stack([np.eye(3), np.arange(1, 10).reshape(3, 3) / 10])
    with pytest.warns(
        scipy.linalg.LinAlgWarning, match="system 2: the matrix is singular to working precision"
    ) as caught:
        linalg.solve(stack, [1, 0, 0])
    assert (caught[0].filename, issubclass(caught[0].category, linalg.LinAlgWarning)) == (__file__, True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert np.isnan(linalg.solve([[np.nan, 1], [1, 1]], [1, 1])).all()


@pytest.mark.parametrize("side", ["left", "right"])
def test_signed_and_unsigned_integers_compare_exactly(side):
    signed, unsigned = [-5, 0, 2**60, 2**60 + 1, 2**63 - 1], [0, 2**60 + 1, 2**60 + 2, 2**63, 2**64 - 1]
    for a, v in (np.int64(signed), np.uint64(unsigned)), (np.uint64(unsigned), np.int64(signed)):
        expected = np.searchsorted(a.astype(object), v.astype(object), side)
        assert_array_equal(tw.searchsorted(a, v, side), expected)
        assert tw.searchsorted(a, v[1], side) == expected[1]


def test_scipys_spellings():
    assert linalg.lu_solve((np.empty((0, 0)), []), []).shape == (0,)
    assert [linalg.schur(A, output)[0].dtype.kind for output in "rc"] == ["f", "c"]


@pytest.mark.parametrize("window", [(3, 3), (2, 4), (1, 2)])
def test_padding_by_name(random, window):
    x, filters = random(1, 1, 6, 7), random(1, 1, *window)
    padded = np.pad(x[0, 0], [((k - 1) // 2, k // 2) for k in window])
    for name, image in ("same", padded), ("valid", x[0, 0]):
        assert_allclose(tw.conv2d(x, filters, padding=name)[0, 0], signal.correlate(image, filters[0, 0], "valid"))
    with pytest.raises(ValueError, match="stride 1"):
        tw.conv2d(x, filters, padding="same", stride=2)


def test_pycutes_helpers():
    matrix = layout.Layout((8, 6, 5))
    assert layout.hier_unzip(layout.logical_divide, matrix, (2, 3)) == layout.zipped_divide(matrix, (2, 3))
    assert layout.elem_scale((2, (3, 4)), ((5, 2), (1, 2))) == (20, (3, 8))
    assert [layout.shiftl(6, 1), layout.shiftl(6, -1), layout.shiftr(6, 1), layout.signum(-7)] == [12, 3, 3, -1]
    assert isinstance(matrix, layout.LayoutBase)
    assert (isinstance(3, layout.Integer), isinstance(3.0, layout.Integer)) == (True, False)
