import pickle
import struct

import numpy as np
import pytest
from numpy.lib.recfunctions import repack_fields
from tilework import Datatype, Distribution
from tilework.layout import Layout

GRID = np.arange(48, dtype="i4").reshape(6, 8)
FLAT = GRID.ravel()
PARTICLE = np.dtype([("x", "f8", 3), ("tag", "S3"), ("inner", [("id", ">i4"), ("live", "?")])], align=True)


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (Datatype.contiguous(5, "i4"), FLAT[:5]),
        (Datatype.vector(6, 2, 8, "i4"), GRID[:, :2]),
        (Datatype.hvector(6, 1, 32, "i4").dup(), GRID[:, 0]),
        (Datatype.indexed([2, 1], [9, 4], "i4"), FLAT[[9, 10, 4]]),
        (Datatype.hindexed([2, 1], [36, 16], "i4"), FLAT[[9, 10, 4]]),
        (Datatype.indexed_block(1, np.array([7, 3, 40]), "i4"), FLAT[[7, 3, 40]]),
        (Datatype.hindexed_block(2, range(0, 96, 32), "i4"), GRID[:3, :2]),
        (Datatype.structure([1, 2], [16, 0], ["i8", "f4"]), FLAT[[4, 5, 0, 1]]),
        (Datatype.subarray([6, 8], [2, 3], [1, 4], "i4"), GRID[1:3, 4:7]),
        (Datatype.subarray([8, 6], [3, 2], [4, 1], "i4", order="F"), GRID[1:3, 4:7]),
        (Datatype.darray(5, [6, 8], [Distribution("block", 2), ("cyclic", 3)], "i4"), GRID[3:, 2::3]),
        (Datatype.contiguous(8, Datatype.vector(6, 1, 8, "i4").resized(0, 4)), GRID.T),
        (Datatype.from_layout(Layout((6, 8), (8, 1)), "i4"), GRID.T),
    ],
)
def test_each_constructor_picks_what_numpy_indexing_does(item, expected):
    for same in item, pickle.loads(pickle.dumps(item)):
        assert same.pack(GRID, 1).tobytes() == expected.tobytes()
        assert b"".join(GRID.tobytes()[at : at + n] for at, n in same.segments()) == expected.tobytes()
    restored = np.full(48, -1, "i4")
    assert item.unpack(expected.tobytes(), restored, 1) == item.size == expected.nbytes
    np.testing.assert_array_equal(restored, np.where(np.isin(FLAT, expected), FLAT, -1))


def test_a_structured_dtype_leaves_out_its_padding():
    records = np.random.default_rng(0).integers(0, 256, 60 * PARTICLE.itemsize, "u1").view(PARTICLE).reshape(6, 10)
    records["inner"]["live"] = True
    for part in records, records.T, records[::-2, 1::3], records[["x", "inner"]], records[:0]:
        assert Datatype(part.dtype).pack(part).tobytes() == repack_fields(part, recurse=True).tobytes()
    copy = np.zeros_like(records)
    Datatype(PARTICLE).copy(records[::-1], copy[::-1])
    assert repack_fields(copy, recurse=True).tobytes() == repack_fields(records, recurse=True).tobytes()


def test_moves_in_pieces_from_an_origin_and_with_an_operation():
    backwards = Datatype.vector(48, 1, -1, "i4")
    assert (backwards.lower_bound, backwards.extent, backwards.true_extent) == (-188, 192, 192)
    pieces = [backwards.pack(GRID, origin=188, offset=at, out=bytearray(50)).tobytes() for at in range(0, 192, 50)]
    assert b"".join(pieces) == FLAT[::-1].tobytes()

    totals = np.zeros(3)
    Datatype.indexed_block(1, [2, 0, 2], "f8").unpack(np.array([1.0, 2, 4]), totals, op="sum")
    assert totals.tolist() == [2, 0, 5]
    Datatype("f8").copy(np.array([3.0, 1, 4]), totals, op="max")
    assert totals.tolist() == [3, 1, 5]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda out: Datatype("f8").unpack(bytes(8), out, 5), ValueError, "has 32 bytes"),
        (lambda out: Datatype("f8").unpack(bytes(40), out), ValueError, "past the end"),
        (lambda out: Datatype("f8").unpack(bytes(8), out, op="bitwise_and"), ValueError, "f64 elements have no"),
        (lambda out: Datatype("f8").unpack(bytes(8), out, op="mean"), ValueError, "must be one of"),
        (lambda out: Datatype("f8").unpack(bytes(8), out.tobytes()), ValueError, "read-only"),
        (lambda out: Datatype.vector(2, 1, -1, "f8").unpack(bytes(16), out), ValueError, "bytes -8 to"),
        (lambda out: Datatype.vector(2, 1, 2, "f8").unpack(bytes(16), out[::2]), ValueError, "not contiguous"),
        (lambda out: Datatype("f8").pack(FLAT, offset=999, out=out), ValueError, "offset 999"),
        (lambda out: Datatype("f8").pack(np.array([None]), out=out), TypeError, "references"),
        (lambda out: Datatype("f8").unpack(bytes(264), out, np.uint8(33)), ValueError, "bytes 0 to 264"),
        (lambda out: Datatype("f8").unpack(bytes(8), out, 1, origin=np.uint8(248)), ValueError, "248 to 256"),
        (lambda out: Datatype("f4").unpack([1.0, 2.0], out), TypeError, "a list has no bytes"),
        (lambda out: Datatype("f4").pack(out.reshape(2, 2).T), ValueError, "pass its transpose"),
        (lambda out: Datatype("f8").copy(np.zeros(3), out), ValueError, "must be equal"),
        (lambda out: Datatype.contiguous(2**61 + 1, "f8"), ValueError, "overflows"),
        (lambda out: Datatype.unflatten(Datatype("f8").flatten()[:-8]), ValueError, "header declares"),
    ],
)
def test_bad_arguments_write_nothing(call, error, message):
    out = np.ones(4)
    with pytest.raises(error, match=message):
        call(out)
    assert out.tolist() == [1, 1, 1, 1]


def test_the_golden_file_is_what_the_documented_format_gives(root):
    def with_checksum(words):
        data, checksum = struct.pack(f"<{len(words)}q", *words), 0xCBF29CE484222325
        for byte in data:
            checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
        return [*words, (checksum + 2**63) % 2**64 - 2**63]

    records = [
        [1, 11],  # 0: f64
        [2, 3, 2, -40, 0],  # 1: vector(3, 2, -5)
        [4, -8, 16, 1],  # 2: resized
        [1, 16],  # 3: i16_int
        [3, 2, 56, 8, 2, 2, 1, 1, 3],  # 4: indexed
        [3, 2, 3, 90, 1, 2, 1, 2],  # 5: hindexed_block
        [3, 3, 0, 200, 400, 3, 1, 2, 1, 3, 2, 4, 5],  # structure
    ]
    body = [word for record in records for word in record]
    words = with_checksum(with_checksum([int.from_bytes(b"TWDTYPE\0", "little"), 1, 8 * (len(body) + 5)]) + body)
    assert (root / "tests/datatype/version_1.datatype").read_bytes() == struct.pack(f"<{len(words)}q", *words)
