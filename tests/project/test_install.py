import os
import shutil
import subprocess


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def test_an_installed_prefix_works_after_it_is_moved(root, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    beam = root / "examples/beam.mtx", root / "examples/beam_load.csv"
    assert "Cholesky" in run(prefix / "bin/tilework", "solve", *beam)
    assert str(prefix) in run("ldd", next(prefix.rglob("libtilework_lapack.so")))

    run("cmake", "-G", "Ninja", "-S", root / "examples", "-B", tmp_path / "consumer", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "consumer")
    assert run(tmp_path / "consumer/beam", *beam).startswith("tip deflection -0.04 m")
    # Each node of a 101×101 grid meets itself and its neighbours, which makes (3·101 − 2)² entries.
    assert run(tmp_path / "consumer/sparse_from_triplets", "100") == f"{101**2} rows, {301**2} entries, energy 10000\n"
    # The four rotations of that problem add up to a plate at 1.
    assert run(tmp_path / "consumer/heat_plate") == "mean temperature 0.2500\n"


def test_setup_lists_what_to_install_where_there_is_no_apt(root, tmp_path):
    for name in "bash", "dirname", "cmake":
        (tmp_path / name).symlink_to(shutil.which(name))
    environment = {**os.environ, "PATH": str(tmp_path)}
    result = subprocess.run([root / "tools/setup"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Ninja" in result.stderr
    assert "CMake" not in result.stderr
