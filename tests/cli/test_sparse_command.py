import gzip
import resource
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp


def plate(side):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.csc_array(sp.kronsum(line, line))


def flow(n=12):
    return sp.csc_array(sp.diags_array([-1.625, 4.0, -0.375, 0.5], offsets=[-1, 0, 1, 3], shape=(n, n)))


def require_solves(tilework, a, *arguments):
    """The matrix that was read must be `a`, in either storage."""
    expected = np.random.default_rng(0).standard_normal(a.shape[1])
    np.save("b.npy", a @ expected)
    for storage in "sparse", "dense":
        report = tilework.solve(arguments[0], "b.npy", *arguments[1:], "--storage", storage, "-o", "x.npy")
        assert (report["storage"], report["rows"], report["cols"]) == (storage, *a.shape)
        assert np.abs(a @ (np.load("x.npy") - expected)).max() <= 1e-13 * abs(a).max()


def test_the_storage_follows_the_cost(tilework):
    scipy.io.mmwrite("small.mtx", plate(8))
    scipy.io.mmwrite("large.mtx", plate(40), symmetry="symmetric")
    scipy.io.mmwrite("fills.mtx", sp.random_array((400, 400), density=0.1, rng=0))
    assert [tilework.solve(name)["storage"] for name in ("small.mtx", "fills.mtx")] == ["dense", "dense"]
    report = tilework.solve("large.mtx")
    assert (report["storage"], report["method"], report["entries"]) == ("sparse", "cholesky", plate(40).nnz)
    assert report["entries"] < report["factor_entries"] < report["factor_bytes"] / 8 < 1600**2 / 10
    assert report["forward_error"] < 1e-12
    assert report["condition"] == pytest.approx(np.linalg.cond(plate(40).toarray(), 1), rel=0.01)
    assert tilework.solve("large.mtx", "--precision", "mixed")["storage"] == "dense"
    assert tilework.solve("large.mtx", "--precision", "single")["type"] == "f32"
    assert "--precision mixed" in tilework.refusal(
        2, "solve", "large.mtx", "--precision", "mixed", "--storage", "sparse"
    )


def test_one_triangle_can_stand_for_both(tilework):
    scipy.io.mmwrite("upper.mtx", sp.triu(plate(5)), symmetry="general")
    require_solves(tilework, plate(5), "upper.mtx", "--symmetric")


def test_a_singular_matrix_names_a_column_and_writes_nothing(tilework):
    a = plate(30).tolil()
    a[:, [40]] = a[:, [17]] / 3
    scipy.io.mmwrite("k.mtx", a)
    message = tilework.refusal(1, "solve", "k.mtx", "-o", "x.npy")
    assert "column 41 " in message or "column 18 " in message
    assert not Path("x.npy").exists()


def test_least_squares_of_deficient_rank_gets_the_shortest_solution(tilework):
    a = sp.vstack([plate(20), plate(20)]).tolil()
    scipy.io.mmwrite("full.mtx", a)
    a[:, [5]] = a[:, [6]]
    scipy.io.mmwrite("deficient.mtx", a)
    reports = [tilework.solve(name) for name in ("full.mtx", "deficient.mtx")]
    assert [(report["method"], report["rank"]) for report in reports] == [("augmented", 400), ("svd", 399)]


def test_a_factor_that_cannot_fit_is_refused_with_its_size(tilework, build):
    if "emulated" in build.name:
        pytest.skip("the address sanitizer needs the address space")
    scipy.io.mmwrite("k.mtx", sp.random_array((60_000, 60_000), density=1e-4, rng=0) + sp.eye_array(60_000))
    message = tilework.refusal(
        2, "solve", "k.mtx", "--method", "lu", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2)
    )
    assert "k.mtx: factoring a sparse 60000×60000 f64 matrix into" in message
    assert "GiB of memory" in message


@pytest.mark.large
def test_a_million_unknowns_need_no_flag(tilework):
    a = plate(1000)
    scipy.io.mmwrite("k.mtx", a, symmetry="symmetric")
    np.savetxt("f.csv", np.ones(10**6))
    assert tilework.solve("k.mtx", "f.csv", "-o", "x.npy")["storage"] == "sparse"
    x = np.load("x.npy")
    assert np.abs(a @ x - 1).max() < 1e-14 * 8 * x.max()


def test_both_of_a_mirrored_pair_are_refused(tilework):
    Path("k.mtx").write_text("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n1 2 1\n")
    assert "(2, 1) and (1, 2) are both listed" in tilework.refusal(2, "solve", "k.mtx", "--storage", "sparse")


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dia"])
def test_scipys_archives(tilework, form):
    a = flow() * (1 + 2j if form in ("csc", "dia") else 1)
    sp.save_npz("a.npz", a.asformat(form), compressed=form != "coo")
    require_solves(tilework, a, "a.npz")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npz", lambda path, arrays: np.savez(path, **arrays | {"K": arrays["K"].toarray()})),
        ("a.mat", scipy.io.savemat),
        ("compressed.mat", lambda path, arrays: scipy.io.savemat(path, arrays, do_compression=True)),
        ("version_4.mat", lambda path, arrays: scipy.io.savemat(path, arrays, format="4")),
    ],
)
def test_a_file_of_several_variables(tilework, name, save):
    a = flow() * (1 - 1j)
    save(name, {"M": plate(3).toarray().astype(np.int16), "K": a, "f": (a @ np.arange(12))[:, None]})
    require_solves(tilework, a, name, "--variable", "K")
    require_solves(tilework, plate(3), name, "--variable", "M")
    tilework.solve(name, name, "--variable", "K", "--b-variable", "f", "-o", "x.npy")
    assert np.load("x.npy").ravel() == pytest.approx(np.arange(12))
    assert "holds 'M', 'K', 'f'; name one with --variable" in tilework.refusal(2, "solve", name)
    assert "has no matrix called 'k'" in tilework.refusal(2, "solve", name, "--variable", "k")
    whole = Path(name).read_bytes()
    for length in len(whole) // 2, len(whole) - 9:
        Path(name).write_bytes(whole[:length])
        assert tilework.refusal(2, "solve", name, "--variable", "f").startswith(f"tilework: {name}: ")


def test_a_flipped_bit_in_a_compressed_mat_file_is_found(tilework):
    scipy.io.savemat("a.mat", {"K": flow(40) * np.random.default_rng(0).random(40)}, do_compression=True)
    whole = Path("a.mat").read_bytes()
    for place in range(200, len(whole), len(whole) // 12):
        Path("b.mat").write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        assert "damaged" in tilework.refusal(2, "solve", "b.mat")


def test_a_size_line_is_not_taken_for_a_triplet(tilework):
    Path("a.txt").write_text("2 2 3\n1 1 4\n2 1 1\n2 2 5\n")
    assert "a.txt:1: this row could be an entry, or the size" in tilework.refusal(2, "solve", "a.txt", "--triplets")


@pytest.mark.parametrize("name", ["494_bus", "mcca", "shaw_100"])
def test_the_collections_mat_files(tilework, data, name):
    path = data / f"matlab/{name}.mat"
    a = sp.csc_array(scipy.io.loadmat(path)["Problem"]["A"][0, 0]).toarray()
    tilework.run("svd", path, "-o", "values.npy")
    assert np.load("values.npy") == pytest.approx(np.linalg.svdvals(a), abs=1e-13 * np.abs(a).max())


@pytest.mark.parametrize("name", ["west0067.rua", "arc130.rua", "bcsstk01.rsa", "west0479.rb"])
def test_the_collections_harwell_boeing_files(tilework, data, name):
    a = sp.csc_array(scipy.io.mmread(data / "matrices" / Path(name).with_suffix(".mtx")))
    require_solves(tilework, a, data / "harwell_boeing" / name)


def test_a_harwell_boeing_file_with_right_sides_and_touching_numbers(tilework, data):
    report = tilework.solve(data / "harwell_boeing/lp_afiro.rra", "--storage", "sparse")
    assert (report["rows"], report["cols"], report["entries"]) == (27, 51, 102)


HARWELL_BOEING = """\
A Hermitian matrix                                                      KEY
             4             1             1             2
CHA                        2             2             3             0
(3I1)           (3I1)           (1P,4D8.1)
134
122
 4.0D+00 0.0D+00-1.0D+00-2.0D+00
    50.0     0.0
"""
OCTAVE = """\
# Created by Octave 8.2.0
# name: tolerance
# type: scalar
0.5


# name: K
# type: sparse complex matrix
# nnz: 4
# rows: 2
# columns: 2
1 1 (4,0)
2 1 (-1,-2)
1 2 (-1,2)
2 2 (5,0)
"""
SPELLINGS = [
    str.encode,
    lambda text: text.replace("\n", "\r\n\r\n").upper().encode("utf-8-sig"),
    lambda text: gzip.compress(text.replace("\n", "\r").lower().encode()),
]


@pytest.mark.parametrize(
    "text", [HARWELL_BOEING, HARWELL_BOEING.partition("\n")[2], OCTAVE], ids=["hb", "untitled", "octave"]
)
def test_line_ends_letter_case_and_blank_lines_change_nothing(tilework, text):
    for spell in SPELLINGS:
        Path("k.txt").write_bytes(spell(text))
        require_solves(tilework, sp.csc_array([[4, -1 + 2j], [-1 - 2j, 5]]), "k.txt")


def test_scipys_harwell_boeing_files_and_rows_of_triplets(tilework):
    a = flow() / 3
    scipy.io.hb_write("a.hb", a)
    np.savetxt("a.txt", np.column_stack([a.tocoo().row + 1, a.tocoo().col + 1, a.tocoo().data]))
    require_solves(tilework, a, "a.hb")
    require_solves(tilework, a, "a.txt", "--triplets")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HARWELL_BOEING.replace("134", "143"), "its pointers must rise from 1 to 4"),
        (HARWELL_BOEING.replace("122", "132"), "(3, 1) is outside the 2×2 matrix"),
        (HARWELL_BOEING.replace("CHA", "CHE"), "sum of elements"),
        (HARWELL_BOEING.replace("4D8.1", "4X"), "k.txt:4: the Fortran format '(1P,4X)'"),
        (HARWELL_BOEING.rsplit("\n", 2)[0], "ends after 4 of its 6 values"),
        (OCTAVE.replace("nnz: 4", "nnz: 5"), "'K' ends after 4 of its 5 lines"),
        (OCTAVE.replace("(5,0)", "(NaN,0)"), "k.txt:15: '(NaN,0)' is not a finite number"),
    ],
    ids=range(7),
)
def test_damaged_text_is_refused_with_its_cause(tilework, text, message):
    Path("k.txt").write_text(text)
    assert message in tilework.refusal(2, "solve", "k.txt")
