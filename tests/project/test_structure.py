"""The rules that keep the library's layers apart, and its dependencies to itself."""

import itertools
import re
import subprocess

LAYERS = ["base", "layout", "runtime", "simt", "array", "parallel", "datatype", "blas", "linalg", "sparse"]
LAYERS += ["io", "mpi", "dist"]


def includes(path):
    return re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE)


def layer_of(name):
    return name.removeprefix("tilework/").split("/")[0] if "/" in name else None


def test_a_layer_includes_only_those_that_it_builds_on(root):
    for top in root / "include/tilework", root / "src":
        for path in top.glob("*/**/*.[ch]pp"):
            above = LAYERS[LAYERS.index(path.relative_to(top).parts[0]) + 1 :]
            assert [name for name in includes(path) if layer_of(name) in above] == [], path


def is_vendors(name):
    return name.startswith(("cuda", "hip/", "cub/", "sycl/"))


def test_public_headers_need_only_the_standard_library(root):
    for path in (root / "include").rglob("*.hpp"):
        foreign = [name for name in includes(path) if "." in name and not name.startswith("tilework/")]
        if path.parent.name == "mpi":
            foreign = [name for name in foreign if name != "mpi.h"]
        assert [name for name in foreign if not is_vendors(name)] == [], path


def test_vendors_headers_stay_in_their_folders(root):
    for path in [*(root / "include").rglob("*.hpp"), *(root / "src").rglob("*.[ch]pp")]:
        if path.parent.parts[-2:] not in itertools.product(["runtime", "simt"], ["cuda", "hip", "sycl"]):
            assert [name for name in includes(path) if is_vendors(name)] == [], path


def test_highway_stays_in_the_kernels(root):
    for path in (root / "src").rglob("*.[ch]pp"):
        assert (
            path.parent.name == "cpu"
            or [name for name in includes(path) if name.startswith("hwy/") or "/cpu/" in name] == []
        ), path


def test_front_ends_and_dist_use_only_installed_headers(root):
    for path in (path for top in ("cli", "compat", "python", "src/dist") for path in (root / top).rglob("*.[ch]pp")):
        private = [name for name in includes(path) if (root / "src" / name).is_file() and layer_of(name) != "dist"]
        assert private == [], path
        assert path.is_relative_to(root / "src") or [name for name in includes(path) if "/detail/" in name] == [], path


def test_no_private_header_exports_a_symbol(root):
    assert [path for path in (root / "src").rglob("*.hpp") if "TILEWORK_API" in path.read_text()] == []


def test_the_algorithms_of_linalg_do_not_know_their_device(root):
    paths = [path for path in (root / "src/linalg").rglob("*.[ch]pp") if "gpu" not in str(path.relative_to(root))]
    assert len(paths) > 50
    knowing = [path.name for path in paths if re.search(r"is_gpu|HAS_GPU|\bgpu::", path.read_text())]
    assert sorted(knowing) == ["placement.hpp", "plan.hpp"]  # These move operands, and check pointers on a GPU.


def test_a_public_header_opens_with_its_interface(root):
    for path in (root / "include/tilework").glob("*/*.hpp"):
        assert not re.search(r"\A(?:(?://|#|namespace tilework).*\n|\n)*namespace \S*detail", path.read_text()), path


def test_no_folder_is_overfull(root):
    for top in "include", "src", "cli", "compat", "python":
        for folder in (root / top).glob("**/"):
            assert len([*folder.glob("*.[ch]pp"), *folder.glob("*.py")]) <= 22, folder


def test_no_exported_name_holds_an_expression_that_compilers_spell_differently(build):
    assert "decltype" not in subprocess.check_output(["nm", "-DC", *build.glob("lib/libtilework*.so")], text=True)


def test_the_library_exports_only_its_own_symbols_and_links_no_blas(build):
    library = build / "lib/libtilework.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).split()[2::3]
    assert symbols
    assert [name for name in symbols if not re.match(r"_Z(T[ISV])?NK?8tilework", name)] == []
    needed = re.findall(r"NEEDED +(\S+?)\.so", subprocess.check_output(["objdump", "-p", library], text=True))
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libm",
        "libstdc++",
        "libgcc_s",
        "libfmt",
        "libz",
        "libpthread",
        "libamdhip64",
        "libsycl",
    }
