import ctypes

import numpy as np
import pytest
import tilework as tw
from narrow_numbers import BF16, E4M3, E5M2, back, small
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, special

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
    assert_array_equal(tw.matmul(a, b), a @ b, strict=True)


def test_writes_to_out_even_if_that_is_an_operand():
    a = np.arange(9.0).reshape(3, 3)
    expected = a @ a
    for out in np.empty((3, 3), order="F"), np.empty((3, 6))[:, ::-2], np.empty((3, 3), complex), a:
        assert tw.matmul(a, a, out=out) is out
        assert_array_equal(out, expected)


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


@pytest.mark.parametrize(
    ("left", "right", "asked", "result"),
    [
        (BF16, BF16, None, BF16),
        (np.float16, np.float16, np.float32, np.float32),
        (E4M3, E5M2, None, np.float32),
        (E4M3, E4M3, E4M3, E4M3),
        (np.int8, np.int8, np.int32, np.int32),
        (BF16, np.int8, None, BF16),
    ],
)
def test_narrow_types_are_summed_wide_and_rounded_once(there, left, right, asked, result):
    a, b = small(2, 9, 70), small(70, 11)
    found = back(tw.matmul(there(a.astype(left)), there(b.astype(right)), out_dtype=asked))
    assert found.dtype == result
    assert_array_equal(found.astype(float), (a @ b).astype(result).astype(float))


@pytest.mark.parametrize(
    ("left", "right"), [((2, 1, 5, 7), (3, 7, 4)), ((7,), (2, 7, 4)), ((2, 5, 7), (7,)), ((7,), (7,))]
)
def test_a_bias_broadcasts_to_the_result(there, left, right):
    a, b = small(*left), small(*right)
    for rank in range((a @ b).ndim + 1):
        bias = small(*(a @ b).shape[::-1][:rank][::-1], dtype=np.int64)
        assert_array_equal(
            back(tw.matmul(there(a), there(b), bias=bias, activation="relu")), np.maximum(a @ b + bias, 0)
        )


def test_the_whole_epilogue(there):
    a, b, old, rows, cols, bias = small(2, 5, 7), small(7, 4), small(2, 5, 4), small(2, 5), small(4), small(4, seed=1)
    x = 0.125 * rows[..., None] * (a @ b).astype(float) * cols - 2 * old + bias
    for activation, expected in ("gelu", x * special.ndtr(x)), ("silu", x * special.expit(x)):
        out = there(old.copy())
        options = {"alpha": 0.125, "beta": -2, "row_scales": rows, "col_scales": there(cols), "clamp": (None, 6)}
        assert tw.matmul(there(a), there(b), bias=bias, activation=activation, out=out, **options) is out
        assert_allclose(back(out), np.minimum(expected, 6), rtol=1e-6, atol=1e-7)


def test_integers_saturate_when_a_type_is_asked_for_and_become_floats_when_scaled():
    a = np.full((1, 300), 100, np.int8)
    assert tw.matmul(a, a.T, out_dtype=np.int8) == 127
    assert tw.matmul(a, a.T, out=np.empty((1, 1), np.int32)) == 3_000_000
    assert_array_equal(tw.matmul(a, a.T, alpha=0.25), np.float32([[750_000]]), strict=True)
    deep = np.full(2**18, -128, np.int8)
    assert tw.matmul(deep, deep, out_dtype=np.int64) == 2**32


@pytest.mark.parametrize("bits", [4, 8])
def test_quantized_weights(there, bits):
    a, b, scales = small(2, 3, 64), small(64, 70, dtype=np.int8), small(4, 70) / 4
    weights = tw.Weights(there(b), scales, bits=bits)
    found = back(tw.matmul(there(a.astype(BF16)), weights, out_dtype=np.float32))
    assert_array_equal(found, a @ (b * scales.repeat(16, 0)))


def test_a_group_has_any_shapes(there):
    shapes = [(3, 5, 4), (0, 5, 4), (16, 0, 16), (40, 33, 2)]
    a, b, bias = zip(*[(small(m, k), small(k, n), small(n)) for m, k, n in shapes], strict=True)
    found = tw.grouped_matmul([*map(there, a)], [tw.Weights(there(b[0])), *map(there, b[1:])], bias)
    for product, x, y, z in zip(found, a, b, bias, strict=True):
        assert_array_equal(back(product), x @ y + z)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_convolution_is_correlation(there, layout):
    x, filters, bias = small(2, 4, 9, 11), small(6, 2, 2, 3), small(6)
    spread = np.zeros((6, 2, 3, 3))
    spread[:, :, ::2] = filters
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (0, 0)])
    expected = [
        [signal.correlate(image[k // 3 * 2 :][:2], spread[k], "valid", "direct")[0, :, ::2] + bias[k] for k in range(6)]
        for image in padded
    ]
    order = (0, 1, 2, 3) if layout == "NCHW" else (0, 2, 3, 1)
    inputs = (there(y.transpose(order).astype(BF16)) for y in (x, filters))
    found = tw.conv2d(
        *inputs, bias, None, np.float32, stride=(1, 2), padding=(1, 0), dilation=(2, 1), groups=2, layout=layout
    )
    assert_array_equal(back(found), np.transpose(expected, order))


def test_takes_narrow_types_through_dlpack_alone():
    class Tensor:
        """As PyTorch's, which NumPy cannot read."""

        dtype = "torch.bfloat16"

        def __init__(self, values):
            self.values = values

        def __dlpack_device__(self):
            return self.values.__dlpack_device__()

        def __dlpack__(self):
            capsule = self.values.view(np.uint16).__dlpack__()
            pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_uint8.from_address(tensor + 20).value = 4  # DLTensor's type code, and kDLBfloat.
            return capsule

    a = small(3, 5)
    assert_array_equal(tw.matmul(Tensor(a.astype(BF16)), Tensor(a.astype(BF16).T), out_dtype="f4"), a @ a.T)


def test_names_what_is_wrong_with_an_option():
    a = np.ones((2, 2), np.float32)
    for error, text, call in [
        (
            ValueError,
            r"bias has shape \(3,\), but must broadcast to \(2, 2\)",
            lambda: tw.matmul(a, a, bias=np.ones(3)),
        ),
        (ValueError, "activation is 'tanh'", lambda: tw.matmul(a, a, activation="tanh")),
        (ValueError, "there must be an out", lambda: tw.matmul(a, a, beta=1)),
        (ValueError, "only real numbers", lambda: tw.matmul(a * 1j, a, activation="relu")),
        (TypeError, "gamma", lambda: tw.matmul(a, a, gamma=1)),
        (TypeError, "are not converted", lambda: tw.matmul(a.astype(float), tw.Weights(a))),
        (ValueError, "must agree", lambda: tw.grouped_matmul([a], [])),
        (ValueError, "the input has 3 channels", lambda: tw.conv2d(np.ones((1, 3, 4, 4)), np.ones((1, 2, 1, 1)))),
    ]:
        with pytest.raises(error, match=text):
            call()
