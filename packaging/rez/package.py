"""rez's recipe. Run `rez build --install` in this folder; `--variants 0` leaves out CUDA."""

import os

name = "tilework"
version = "0.1.0"
description = "Fast arrays, and dense and sparse linear algebra"
tools = ["tilework"]

requires = ["python-*.*", "numpy-1.26+", "threadpoolctl-3.2+"]  # rez pins the Python that it builds for.
private_build_requires = ["nanobind-2.10+"]
variants = [["platform-linux", f"arch-{os.uname().machine}", *gpu] for gpu in ([], ["cuda-13+"])]

build_command = "bash {root}/build.sh {install}"


def commands() -> None:  # rez runs this, with names of its own.
    env.PATH.prepend("{root}/bin")
    env.LD_LIBRARY_PATH.prepend("{root}/lib")
    env.CMAKE_PREFIX_PATH.prepend("{root}")
    env.PKG_CONFIG_PATH.prepend("{root}/lib/pkgconfig")
    env.PYTHONPATH.prepend("{root}/python")
