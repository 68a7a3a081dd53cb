"""Each package is built from the source archive or a clone, installed away from the checkout, and run."""

import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import nanobind
import pytest

pytestmark = pytest.mark.large

PROGRAM = "import tilework as tw; print(tw.linalg.solve([[2]], [1]))"


def install_with_pip(run, folder, *arguments, env=None):
    run(sys.executable, "-m", "venv", folder / "venv")
    run("venv/bin/pip", "install", *arguments, cwd=folder, env=env)
    assert "LU" in run("venv/bin/tilework", "solve", "--random", 50, cwd=folder)
    assert run("venv/bin/python", "-c", PROGRAM, cwd=folder) == "[0.5]\n"


def test_the_wheel(run, archive, launcher_settings, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, archive)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 15e6
    assert {"tilework/_core.pyi", "tilework/py.typed"} < set(zipfile.ZipFile(wheel).namelist())
    install_with_pip(run, tmp_path, wheel)

    solve = "-c", "import numpy; numpy.linalg.solve([[2.0]], [1])"
    logged = "sh", "-c", 'TILEWORK_VERBOSE=1 "$@" 2>&1', "sh"
    assert "dgesv_" in run(*logged, "venv/bin/tilework", "run", "--", "venv/bin/python", *solve, cwd=tmp_path)
    for command, is_served in ("enable", True), ("disable", False):
        run("venv/bin/tilework", command, cwd=tmp_path)
        assert ("dgesv_" in run(*logged, "venv/bin/python", *solve, cwd=tmp_path)) == is_served

    package = next(tmp_path.glob("venv/lib/*/site-packages/tilework"))
    binaries = [*package.rglob("*.so"), *package.glob("bin/*")]
    needed = {
        line.split()[1].split(".so")[0] for line in run("objdump", "-p", *binaries).splitlines() if "NEEDED" in line
    }
    everywhere = {"libc", "libm", "libgcc_s", "libstdc++", "libz"}  # As the manylinux standards have it.
    assert {name for name in needed if not name.startswith(("ld-", "libtilework"))} - everywhere <= {
        "libmpi",
        "libmpich",
    }

    run("venv/bin/pip", "install", f"{wheel}[jax]", cwd=tmp_path)
    assert (
        run("venv/bin/python", "-c", "import tilework.jax as j; print(j.solve([[2]], [1]))", cwd=tmp_path) == "[0.5]\n"
    )
    run("venv/bin/pip", "install", f"{wheel}[mpi]", cwd=tmp_path)
    for command in ["tilework", "solve", "--random", 50], ["python", "-c", "import tilework.dist, tilework.mpi"]:
        run("mpiexec", "-n", 2, tmp_path / "venv/bin" / command[0], *command[1:], cwd=tmp_path, env=launcher_settings)


def test_the_sdist(run, archive, quickly, tmp_path):
    install_with_pip(run, tmp_path, "--no-cache-dir", archive, env=quickly)


def test_a_git_address(run, root, quickly, tmp_path):
    install_with_pip(run, tmp_path, "--no-cache-dir", f"git+{root.as_uri()}", env=quickly)


@pytest.mark.skipif(not shutil.which("makepkg"), reason="there is no makepkg")
def test_archs_packages(run, root, archive, quickly):
    with tempfile.TemporaryDirectory() as name:  # pytest's own is closed to other users, and makepkg refuses root.
        folder = Path(name)
        folder.chmod(0o777)
        for path in root / "packaging/arch/PKGBUILD", archive, *quickly.values():
            shutil.copy(path, folder)
        modules = folder / "modules"
        shutil.copytree(Path(nanobind.__file__).parent, modules / "nanobind")
        environment = {
            "CMAKE_TOOLCHAIN_FILE": folder / "quickly.cmake",
            "TILEWORK_VARIANTS": "cpu",
            "PYTHONPATH": modules,
        }
        user = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}
        run("makepkg", "--nodeps", cwd=folder, env=environment | {"HOME": folder, "PATH": os.defpath}, **user)
        shutil.rmtree(folder / "src")

        contents = {}
        for package in folder.glob("*.pkg.tar*"):
            run("bsdtar", "-xf", package, "-C", folder)
            contents[package.name.rsplit("-", 3)[0]] = {
                path for path in run("bsdtar", "-tf", package).split() if path[0] != "." and path[-1] != "/"
            }
        assert contents["tilework"].isdisjoint(contents["python-tilework"])
        assert "LU" in run(folder / "usr/bin/tilework", "solve", "--random", 50)
        site = next(folder.glob("usr/lib/python*/site-packages"))
        assert run(sys.executable, "-c", PROGRAM, env={"PYTHONPATH": site}) == "[0.5]\n"  # Debian's NumPy is too old.


def test_rezs_package(run, archive, version, quickly, tmp_path):
    """The packages that it requires are stand-ins for this environment."""
    tools, repository = Path(sys.executable).parent, tmp_path / "packages"
    provided = {
        "platform": "linux",
        "arch": os.uname().machine,
        "python": "{}.{}".format(*sys.version_info),
        "numpy": "2",
        "threadpoolctl": "3.2",
        "nanobind": "2.10",
    }
    for name, number in provided.items():
        (repository / name / number).mkdir(parents=True)
        commands = f"def commands():\n    env.PATH.append('{tools}')\n"
        (repository / name / number / "package.py").write_text(f"name, version = '{name}', '{number}'\n{commands}")
    with tarfile.open(archive) as sources:
        sources.extractall(tmp_path, filter="data")
    environment = quickly | {"REZ_PACKAGES_PATH": repository, "REZ_LOCAL_PACKAGES_PATH": repository, "HOME": tmp_path}
    run(
        tools / "rez-build",
        "--install",
        "--variants",
        0,
        cwd=tmp_path / f"tilework-{version}/packaging/rez",
        env=environment,
    )
    shutil.copytree(tmp_path / f"tilework-{version}/examples", tmp_path / "examples")
    shutil.rmtree(tmp_path / f"tilework-{version}")

    def within(*command):
        return run(tools / "rez-env", "tilework", "--", *command, cwd=tmp_path, env=environment)

    assert "LU" in within("tilework", "solve", "--random", 50)
    assert within("python", "-c", PROGRAM) == "[0.5]\n"
    assert within("pkg-config", "--modversion", "tilework") == f"{version}\n"
    within("cmake", "-S", "examples", "-B", "consumer")
