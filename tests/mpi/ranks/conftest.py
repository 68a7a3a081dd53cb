"""Every rank runs every test in this folder. A failure ends the job, since the others would wait for that rank."""

import os

import jax
from mpi4py import MPI

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_disable_most_optimizations", True)  # It is LLVM's that take the time.


def pytest_runtest_logreport(report):
    if report.failed and MPI.COMM_WORLD.size > 1:
        os.write(2, f"{report.nodeid} failed on rank {MPI.COMM_WORLD.rank}:\n{report.longreprtext}\n".encode())
        MPI.COMM_WORLD.Abort(1)
