import numpy as np
import pytest
import tilework as tw

SHAPES = [
    ((5, 7), (7, 3)),
    ((70, 90), (90, 40)),
    ((7,), (7, 3)),
    ((5, 7), (7,)),
    ((7,), (7,)),
    ((2, 1, 5, 7), (3, 7, 4)),
    ((7,), (2, 7, 3)),
    ((2, 5, 7), (7,)),
    ((5, 0), (0, 3)),
    ((0, 7), (7, 3)),
    ((0, 5, 7), (7, 3)),
]


def test_agrees_with_numpy_on_every_shape_and_layout(random, dtype, laid_out):
    for left, right in SHAPES:
        a, b = random(*left, dtype=dtype), random(*right, dtype=dtype)
        found, exact = tw.matmul(laid_out(a), laid_out(b)), a.astype(complex) @ b.astype(complex)
        assert (type(found), found.dtype, found.shape) == (type(a @ b), dtype, exact.shape)
        assert found.flags.c_contiguous
        assert np.all(abs(found - exact) <= (left[-1] + 2) * np.finfo(dtype).eps * (abs(a) @ abs(b)))


@pytest.mark.parametrize("types", ["?/?", "i1/i1", "u1/i2", "i8/i8", "f2/f2", "i4/f4", "f4/c16"])
def test_promotes_and_wraps_as_numpy_does(types):
    left, right = types.split("/")
    a, b = (np.arange(12) * 9 % 23).reshape(3, 4).astype(left), np.arange(8).reshape(4, 2).astype(right)
    np.testing.assert_array_equal(tw.matmul(a, b), a @ b, strict=True)


def test_writes_to_out_even_if_that_is_an_operand():
    a = np.arange(9.0).reshape(3, 3)
    expected = a @ a
    for out in np.empty((3, 3), order="F"), np.empty((3, 6))[:, ::-2], np.empty((3, 3), complex), a:
        assert tw.matmul(a, a, out=out) is out
        np.testing.assert_array_equal(out, expected)


def test_refuses_what_has_no_product():
    a = np.ones((2, 3))
    with pytest.raises(ValueError, match=r"\(2, 3\) and b \(2, 3\)"):
        tw.matmul(a, a)
    with pytest.raises(ValueError, match="broadcast"):
        tw.matmul(np.ones((2, 3, 3)), np.ones((4, 3, 3)))
    with pytest.raises(ValueError, match="out has shape"):
        tw.matmul(a, a.T, out=np.empty((3, 3)))
    with pytest.raises(ValueError, match="read-only"):
        tw.matmul(a, a.T, out=np.broadcast_to(0.0, (2, 2)))
    with pytest.raises(TypeError, match="not supported"):
        tw.matmul(a.astype(object), a.T)
    with pytest.raises(OverflowError, match="exactly"):
        tw.matmul([[2**27 + 1]], [[2**27 + 1]])
