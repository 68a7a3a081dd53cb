"""Convolutions and their gradients, against the definition, on integers whose sums are exact."""

import numpy as np
import pytest
import tilework as tw
from narrow_numbers import BF16, back, shuffled, small
from numpy.testing import assert_array_equal

CONVOLVE = {1: tw.conv1d, 2: tw.conv2d, 3: tw.conv3d}
CHANNELS_LAST = {1: "NLC", 2: "NHWC", 3: "NDHWC"}


def by_definition(x, w, dy_seed, stride, padding, dilation, groups):
    """The output, a gradient for it, and the two gradients that follow, with one product for each tap."""
    wide = complex if x.dtype.kind == "c" else float
    padded = np.pad(x.astype(wide), [(0, 0), (0, 0), *((p, p) for p in padding)])
    outputs = [
        (size - d * (t - 1) - 1) // s + 1
        for size, t, s, d in zip(padded.shape[2:], w.shape[2:], stride, dilation, strict=True)
    ]
    padded = padded.reshape(len(x), groups, w.shape[1], *padded.shape[2:])
    grouped = w.astype(wide).reshape(groups, len(w) // groups, *w.shape[1:])
    y = np.zeros((len(x), *grouped.shape[:2], *outputs), wide)
    dy = numbers(y.shape, x.dtype, dy_seed).astype(wide)
    dx, dw = np.zeros_like(padded), np.zeros_like(grouped)
    pixels = "xyz"[: len(outputs)]
    for tap in np.ndindex(w.shape[2:]):
        window = (
            ...,
            *(
                slice(t * d, t * d + (o - 1) * s + 1, s)
                for t, d, o, s in zip(tap, dilation, outputs, stride, strict=True)
            ),
        )
        y += np.einsum(f"ngc{pixels},gfc->ngf{pixels}", padded[window], grouped[(..., *tap)])
        dx[window] += np.einsum(f"ngf{pixels},gfc->ngc{pixels}", dy, grouped[(..., *tap)].conj())
        dw[(..., *tap)] = np.einsum(f"ngf{pixels},ngc{pixels}->gfc", dy, padded[window].conj())
    inner = dx[(..., *(slice(p, p + size) for p, size in zip(padding, x.shape[2:], strict=True)))]
    shape = len(x), len(w), *outputs
    return y.reshape(shape), dy.reshape(shape), inner.reshape(x.shape), dw.reshape(w.shape)


def numbers(shape, dtype, seed):
    real = small(*shape, seed=seed)
    return (real + 1j * small(*shape, seed=seed + 9) if np.dtype(dtype).kind == "c" else real).astype(dtype)


def check(there, dice, dtype, images, channels, filters, groups, sides, taps, **window):
    x = numbers((images, channels * groups, *sides), dtype, 1)
    w = numbers((filters * groups, channels, *taps), dtype, 2)
    y, dy, dx, dw = by_definition(x, w, 3, **window, groups=groups)
    is_last = dice.random() < 0.5
    sums = {"f": np.float64 if dtype == np.float64 else np.float32, "V": np.float32, "i": np.int32, "c": dtype}[
        np.dtype(dtype).kind
    ]
    options = window | {"groups": groups, "layout": CHANNELS_LAST[len(sides)] if is_last else None}

    def arranged(array):
        return np.moveaxis(array, 1, -1) if is_last else array

    def placed(array, as_type=dtype):
        array = arranged(array).astype(as_type, order="C")
        return shuffled(there, array, dice) if dice.random() < 0.4 else there(array)

    convolve = CONVOLVE[len(sides)]
    assert_array_equal(back(convolve(placed(x), placed(w), out_dtype=sums, **options)), arranged(y))
    packed = tw.Filters(placed(w), groups=groups, layout=options["layout"])
    bias, addend = small(len(w)), small(*y.shape, seed=4)
    found = convolve(
        placed(x), packed, bias, out=placed(y * 0 + 1, sums), addend=placed(addend, sums), beta=2, **window
    )
    assert_array_equal(back(found), arranged(y + 2 * addend + bias.reshape(-1, *[1] * len(sides))))
    for gradient, inputs, exact in (tw.conv_input_gradient, (dy, w), dx), (tw.conv_filter_gradient, (x, dy), dw):
        shape = arranged(exact).shape
        assert_array_equal(back(gradient(*map(placed, inputs), shape, out_dtype=sums, **options)), arranged(exact))
        found = gradient(*map(placed, inputs), shape, out=placed(exact, sums), alpha=3, beta=-1, **options)
        assert_array_equal(back(found), arranged(2 * exact))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, BF16, np.int8, np.complex64])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_every_window_agrees_with_the_definition(there, dimensions, dtype):
    dice = np.random.default_rng([dimensions, np.dtype(dtype).itemsize])
    is_emulated = there is not np.asarray
    for trial in range(2 if is_emulated else 60 if dtype == np.float32 else 12):
        stride, dilation = (dice.choice([1, 1, 2, 3], dimensions).tolist() for _ in range(2))
        if is_emulated:  # Each phase of the input's gradient is a launch.
            stride[1:] = [1] * (dimensions - 1)
        padding, taps = dice.integers(0, 4, dimensions).tolist(), dice.integers(1, 4, dimensions).tolist()
        least = [max(d * (t - 1) + 1 - 2 * p, 1) for d, t, p in zip(dilation, taps, padding, strict=True)]
        sides = (least + dice.integers(0, 18 // dimensions // (1 + is_emulated), dimensions)).tolist()
        if trial % 2 == 1 and np.dtype(dtype).kind in "fV":
            groups, (channels, filters) = int(dice.choice([4, 9, 45])), dice.choice([1, 1, 2, 3], 2).tolist()
        else:
            groups, (channels, filters) = int(dice.choice([1, 1, 2])), dice.choice([1, 3, 8, 21, 40], 2).tolist()
        images = int(dice.integers(1, 3))
        check(
            there,
            dice,
            dtype,
            images,
            channels,
            filters,
            groups,
            sides,
            taps,
            stride=stride,
            padding=padding,
            dilation=dilation,
        )


@pytest.mark.parametrize(
    ("images", "channels", "filters", "groups", "side"), [(2, 300, 150, 1, 7), (3, 20, 70, 1, 33), (4, 1, 1, 100, 40)]
)
@pytest.mark.parametrize("stride", [1, 2])
def test_layers_of_many_blocks_agree_with_the_definition(images, channels, filters, groups, side, stride):
    window = {"stride": [stride] * 2, "padding": [1, 1], "dilation": [1, 1]}
    check(
        np.asarray,
        np.random.default_rng(side),
        np.float32,
        images,
        channels,
        filters,
        groups,
        [side] * 2,
        [3, 3],
        **window,
    )


@pytest.mark.parametrize(
    ("images", "channels", "filters", "side"), [(0, 2, 3, 4), (2, 0, 3, 4), (2, 3, 0, 4), (2, 3, 2, 0)]
)
@pytest.mark.parametrize("groups", [1, 4])
def test_empty_operands_give_empty_or_zero_results(there, images, channels, filters, side, groups):
    window = {"stride": [2], "padding": [2], "dilation": [1]}
    check(there, np.random.default_rng(0), np.float32, images, channels, filters, groups, [side], [3], **window)


def test_the_bits_do_not_depend_on_the_threads(random):
    x, threads = random(2, 30, 30, 48, dtype="f4"), tw.get_num_threads()
    for w, groups in (random(48, 3, 3, 48, dtype="f4"), 1), (random(48, 3, 3, 1, dtype="f4"), 48):
        options = {"padding": 1, "groups": groups, "layout": "NHWC"}
        results = []
        for count in 1, 3, threads:
            tw.set_num_threads(count)
            results.append(
                (
                    tw.conv2d(x, w, **options),
                    tw.conv_input_gradient(x, w, x.shape, **options),
                    tw.conv_filter_gradient(x, x, w.shape, **options),
                )
            )
        for alone, shared, _ in zip(*results, strict=True):
            assert_array_equal(alone, shared)


def test_names_what_does_not_fit():
    x, w = np.ones((1, 4, 5, 5), "f4"), np.ones((2, 4, 3, 3), "f4")
    for text, call in [
        (r"\(1, 4, 5, 5\), but must have \(1, 2, 3, 3\)", lambda: tw.conv_input_gradient(x, w, x.shape)),
        ("groups is 2, but the filters were packed for 1", lambda: tw.conv2d(x.repeat(2, 1), tw.Filters(w), groups=2)),
        ("packed for 'NCHW'", lambda: tw.conv2d(x, tw.Filters(w), layout="NHWC")),
        ("each needs 5 axes", lambda: tw.conv3d(x, w)),
        ("must be an integer, or 2 of them", lambda: tw.conv2d(x, w, stride=(1, 1, 1))),
        ("3 groups must share them equally", lambda: tw.Filters(w, groups=3)),
    ]:
        with pytest.raises(ValueError, match=text):
            call()
