"""The algebra's laws are tested in C++. These check that each name reaches its operation, on worked examples."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from tilework import layout
from tilework.layout import ComposedLayout, Layout, Swizzle

parse = Layout.parse


def test_a_layout_is_numpys_indexing():
    offsets = np.arange(60).reshape(3, 4, 5).transpose(1, 0, 2)
    a = Layout(offsets.shape, tuple(stride // offsets.itemsize for stride in offsets.strides))
    assert [a(i) for i in range(layout.size(a))] == offsets.ravel("F").tolist()
    assert all(a(*at) == a(at) == layout.crd2idx(at, a.shape, a.stride) == offsets[at] for at in np.ndindex(4, 3, 5))
    assert all(offsets[layout.idx2crd(offset, a.shape, a.stride)] == offset for offset in range(layout.cosize(a)))
    assert layout.idx2crd(np.int64(17), a.shape) == np.unravel_index(17, a.shape, "F")
    row, start = layout.slice_and_offset((2, None, 1), a)
    assert [start + row(j) for j in range(3)] == offsets[2, :, 1].tolist()
    assert a(2, None, 1) == row
    assert layout.make_layout(*a) == layout.make_layout(iter(a)) == parse(str(a)) == pickle.loads(pickle.dumps(a)) == a


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("coalesce", ["(2,(1,6)):(1,(6,2))"], "12:1"),
        ("coalesce", ["(2,(1,6)):(1,(6,2))", (1, 1)], "(2,6):(1,2)"),
        ("filter", ["(2,3,4):(1,0,2)"], "8:1"),
        ("composition", ["(6,2):(8,2)", "(4,3):(3,1)"], "((2,2),3):((24,2),8)"),
        ("composition", ["(8,8):(8,1)", (2, None)], "(2,8):(8,1)"),
        ("complement", ["4:2", 24], "(2,3):(1,8)"),
        ("right_inverse", ["(4,8):(8,1)"], "(8,4):(4,1)"),
        ("left_inverse", ["(4,8):(8,1)"], "(8,4):(4,1)"),
        ("logical_divide", ["(8,6):(1,8)", (4, 2)], "((4,2),(2,3)):((1,4),(8,16))"),
        ("logical_divide", ["(6,1):(1,0)", 4], "(4,2):(1,4)"),
        ("zipped_divide", ["(8,6):(1,8)", (4, 2)], "((4,2),(2,3)):((1,8),(4,16))"),
        ("tiled_divide", ["(8,6):(1,8)", (4, 2)], "((4,2),2,3):((1,8),4,16)"),
        ("logical_product", ["(2,2):(4,1)", 6], "((2,2),(2,3)):((4,1),(2,8))"),
        ("zipped_product", ["(2,5):(1,1)", (3, 4)], "((2,5),(3,4)):((1,1),(2,5))"),
        ("tiled_product", ["(2,5):(1,1)", (3, 4)], "((2,5),3,4):((1,1),2,5)"),
    ],
)
def test_each_operation(name, arguments, expected):
    assert getattr(layout, name)(*(parse(x) if isinstance(x, str) else x for x in arguments)) == parse(expected)


def test_the_arithmetic_of_tuples():
    shape = (2, (3, 4), 5)
    assert layout.prefix_product(shape) == Layout(shape).stride
    assert layout.inner_product((1, (2, 3), 4), layout.prefix_product(shape)) == layout.size(shape) - 1
    assert layout.shape_div(shape, 12) == layout.shape_div(shape, (2, 6, 1)) == (1, (1, 2), 5)
    assert layout.slice_((None, (1, None), 0), shape) == (2, 4)
    assert layout.idx2crd((1, 7, 4), shape) == layout.crd2crd((1, 7, 4), shape) == (1, (1, 2), 4)
    assert layout.crd2crd((1, (1, 2), 4), (2, 12, 5), shape) == (1, 7, 4)
    assert layout.tuple_max(shape) == 5


@pytest.mark.parametrize(
    "text",
    [
        "Sw<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "S<3,3,3> o 0 o (8,64):(64,1)",
        "SW_3_3_3 o 0 o (8, 64):(64, 1)",
        "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)",
        "Sw<3,3,3> o Layout((8, 64), (64, 1))",
    ],
)
def test_reads_swizzled_layouts_as_cute_prints_them(text):
    expected = ComposedLayout(Swizzle(3, 3, 3), 0, Layout((8, 64), (64, 1)))
    assert ComposedLayout.parse(text) == ComposedLayout.parse(str(expected)) == expected
    with pytest.raises(TypeError, match="takes no swizzle"):
        layout.composition(layoutA=expected, layoutB=4)


def test_a_swizzle_removes_bank_conflicts():
    tile = Layout((32, 32), (32, 1))
    swizzled = ComposedLayout(Swizzle(5, 0, 5), 0, tile)
    assert all(swizzled(i, j) == 32 * i + (i ^ j) for i, j in np.ndindex(32, 32))
    assert (tile.bank_conflicts(4), swizzled.bank_conflicts(4)) == ((32, 1), (1, 1))


def test_a_notebook_shows_the_commands_picture(tilework):
    svg = Layout((4, 8), (8, 1))._repr_svg_()
    assert svg == tilework.run("layout", "(4,8):(8,1)", "--svg").stdout
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert Layout((1024, 1024))._repr_svg_() is None


def test_refuses_what_is_no_layout():
    with pytest.raises(ValueError, match="no layout"):
        layout.composition(Layout((4, 6, 8), (2, 3, 5)), Layout(6, 3))
    with pytest.raises(ValueError, match="nested alike"):
        Layout((4, 8), (1, (2, 3)))
    with pytest.raises(ValueError, match="overflows"):
        Layout((2**40, 2**40))
    with pytest.raises(TypeError):
        Layout((4, 2.5))
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested too deeply"):
        Layout(endless)
