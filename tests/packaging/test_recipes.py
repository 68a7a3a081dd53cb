"""The recipes against the version and the options that the build defines. Nothing is compiled."""

import re
import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import pytest

RECIPE = "packaging/spack/spack_repo/tilework/packages/tilework/package.py"


@pytest.fixture
def accepts(configure):
    """Checks that the build has each option and keeps its value, and gives its cache."""

    def accepts(options):
        message, cache = configure(*options)
        if " is not installed" in message and re.search("nvcc|hipcc|icpx|nanobind", message):
            pytest.skip(message)
        assert message == ""  # CMake warns of an option that nothing reads.
        given = dict(option.removeprefix("-D").split("=", 1) for option in options)
        assert {name: cache[name] for name in given} == given
        return cache

    return accepts


def for_this_python(options):
    return [f"-DPython_EXECUTABLE={sys.executable}" if "Python_EXE" in option else option for option in options]


@pytest.mark.parametrize(("variant", "gpu"), [("cpu", "none"), ("cuda", "cuda"), ("hip", "hip"), ("sycl", "sycl")])
def test_archs_options(run, root, version, accepts, variant, gpu):
    script = 'source "$0"; echo "$pkgver"; _options "$1"'
    its_version, *options = run("bash", "-c", script, root / "packaging/arch/PKGBUILD", variant).splitlines()
    assert its_version == version
    assert accepts(for_this_python(options))["TILEWORK_GPU"] == gpu


@pytest.mark.parametrize("variant", ["-cuda", "-hip", "-sycl"])
@pytest.mark.parametrize("base", ["tilework", "python-tilework"])
def test_archs_variants_replace_the_plain_packages(run, root, version, base, variant):
    script = 'source "$0"; _install() { echo "$*"; }; "package_$1"'
    script += "".join(f'; echo "${{{name}[*]}}"' for name in ("provides", "conflicts", "pkgname", "depends"))
    *facts, names, needs = run("bash", "-c", script, root / "packaging/arch/PKGBUILD", base + variant).splitlines()
    assert facts == [f"{variant[1:]} {'library' if base == 'tilework' else 'python'}", f"{base}={version}", base]
    assert base + variant in names.split()
    assert (f"tilework{variant}={version}" in needs.split()) == (base != "tilework")


@pytest.mark.parametrize(("variant", "gpu"), [(0, "none"), (1, "cuda")])
def test_rezs_options(run, root, version, accepts, tmp_path, variant, gpu):
    recipe = runpy.run_path(root / "packaging/rez/package.py")
    assert recipe["version"] == version
    environment = {"REZ_BUILD_VARIANT_REQUIRES": " ".join(recipe["variants"][variant]), "REZ_BUILD_THREAD_COUNT": 1}
    environment |= {"REZ_BUILD_SOURCE_PATH": root / "packaging/rez", "REZ_BUILD_INSTALL_PATH": tmp_path}
    words = run(
        "bash", "-c", 'cmake() { printf "%s\\n" "$@"; }; source "$0"', root / "packaging/rez/build.sh", env=environment
    )
    assert accepts(for_this_python(re.findall(r"^-D.*", words, re.MULTILINE)))["TILEWORK_GPU"] == gpu


class Spec(dict):
    """As much of Spack's as the recipe uses."""

    def __init__(self, flags, gpus, prefixes):
        super().__init__({name: SimpleNamespace(prefix=prefix) for name, prefix in prefixes.items()})
        self |= {
            "mpi": SimpleNamespace(mpicxx=shutil.which("mpicxx")),
            "python": SimpleNamespace(command=SimpleNamespace(path=sys.executable)),
        }
        self.satisfies = flags.split().__contains__
        self.variants = dict.fromkeys(["cuda_arch", "amdgpu_target"], SimpleNamespace(value=gpus))


@pytest.fixture
def spack(root):
    """The recipe's class, and the directives that it has called, with a stand-in for Spack."""

    class CMakePackage:
        @staticmethod
        def define(name, value):
            return f"-D{name}={'ON' if value is True else 'OFF' if value is False else value}"

    stand_in = MagicMock(CMakePackage=CMakePackage, CudaPackage=type("Cuda", (), {}), ROCmPackage=type("ROCm", (), {}))
    names = (
        "spack",
        "spack.package",
        *(f"spack_repo.builtin.build_systems.{name}" for name in ("cmake", "cuda", "rocm")),
    )
    with patch.dict(sys.modules, dict.fromkeys(names, stand_in)):
        return runpy.run_path(root / RECIPE)["Tilework"], stand_in


def test_spacks_directives(spack, root, version):
    recipe, directives = spack
    assert (recipe.git, directives.version.call_args.args) == (root.as_uri(), (version,))
    assert [call.args for call in directives.provides.call_args_list] == [("blas",), ("lapack",)]
    declared = {call.args[0] for call in directives.variant.call_args_list} | {"cuda", "rocm"}
    assert (
        set(re.findall(r"[+~]([a-z0-9]+)", "".join(re.findall(r'"[+~].*?"', (root / RECIPE).read_text())))) == declared
    )


@pytest.mark.parametrize(
    ("flags", "gpus", "expected"),
    [
        ("+asan", (), {"TILEWORK_GPU": "none", "BUILD_SHARED_LIBS": "OFF", "TILEWORK_SANITIZE": "address"}),
        ("+shared +mpi +python +jax", (), {"TILEWORK_MPI": "ON", "TILEWORK_BUILD_PYTHON": "ON", "TILEWORK_JAX": "ON"}),
        ("+shared +cuda", ("80", "90a"), {"TILEWORK_GPU": "cuda", "CMAKE_CUDA_ARCHITECTURES": "80;90a"}),
        ("+shared +rocm", ("gfx90a",), {"TILEWORK_GPU": "hip", "CMAKE_HIP_ARCHITECTURES": "gfx90a"}),
        ("+shared +ilp64", (), {"TILEWORK_ILP64": "ON"}),
        ("+shared +sycl", (), {"TILEWORK_GPU": "sycl"}),
    ],
)
def test_spacks_options(spack, build, accepts, tmp_path, flags, gpus, expected):
    found = dict(re.findall(r"^TILEWORK_(\w+):FILEPATH=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
    toolkits = {name: Path(path).parent.parent for name, path in found.items()}
    (tmp_path / "compiler").mkdir()
    (tmp_path / "compiler/latest").symlink_to(toolkits["ICPX"].absolute())
    package = spack[0]()
    package.spec = Spec(
        flags, gpus, {"cuda": toolkits["NVCC"], "hip": toolkits["HIPCC"], "intel-oneapi-compilers": tmp_path}
    )
    assert accepts(package.cmake_args()).items() >= expected.items()


def test_no_recipe_names_an_address(root):
    for path in "packaging/arch/PKGBUILD", "packaging/rez/package.py", RECIPE, "pyproject.toml":
        assert not re.search(r"https?:|\w@\w+\.[a-z]|(?i:maintainer)", (root / path).read_text()), path
