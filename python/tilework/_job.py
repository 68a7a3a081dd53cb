"""Checks that mpi4py, the launcher and our build fit together, and sees to the end of the job."""

import contextlib
import ctypes
import gc
import importlib
import os
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType, TracebackType
from typing import Any, NoReturn

if not find_spec("mpi4py"):
    raise ImportError("this part of Tilework needs mpi4py: pip install 'tilework[mpi]'")

from mpi4py import MPI
from mpi4py.run import set_abort_status

_SECONDS_TO_EXIT = 5
_has_hooks = False


def join(module: str) -> None:
    """Readies one of our modules that link MPI."""
    global _has_hooks
    if not find_spec(module):
        raise ImportError(
            "Tilework was built without MPI. Install an MPI with its compiler wrappers, such as Debian's"
            " libopenmpi-dev, and reinstall with: pip install -C cmake.define.TILEWORK_MPI=ON '.[mpi]'"
        )
    native = importlib.import_module(module)
    _check_library(native)
    if not _has_hooks and MPI.COMM_WORLD.size > 1:
        _has_hooks = True
        _end_the_job_on_failure(native)


def _check_library(native: ModuleType) -> None:
    if not MPI.Is_initialized():
        raise ImportError("Tilework needs MPI to be running: call MPI.Init_thread() before this import")
    loaded = f"{MPI.get_vendor()[0]} {'.'.join(map(str, MPI.get_vendor()[1]))}"
    if not native.shares_mpi(MPI.COMM_WORLD.handle):
        raise ImportError(
            f"Tilework was built for {native.built_for}, but mpi4py has loaded another library, {loaded}. Set"
            " MPI4PY_LIBMPI to the path of the first's libmpi, or rebuild Tilework with MPI_CXX_COMPILER set to the"
            " second's mpicxx."
        )
    launched = int(os.environ.get("OMPI_COMM_WORLD_SIZE") or os.environ.get("PMI_SIZE") or 1)
    if launched > 1 and MPI.COMM_WORLD.size == 1:
        raise ImportError(
            f"{launched} ranks were launched, but each is alone. Use the mpiexec that came with {loaded}."
        )


def _end_the_job_on_failure(native: ModuleType) -> None:
    """Otherwise this rank would wait in MPI_Finalize for ranks that are waiting for it."""
    process = os.getpid()
    report, report_in_thread = sys.excepthook, threading.excepthook

    def is_a_rank() -> bool:
        return os.getpid() == process and not MPI.Is_finalized()  # A forked child is none.

    def end_the_job(error: BaseException | None) -> None:
        if is_a_rank():
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            native.abort_job(f"{type(error).__name__}: {error}")

    def on_exception(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        end_the_job(error)

    def on_exception_in_thread(arguments: threading.ExceptHookArgs) -> None:
        report_in_thread(arguments)
        if not isinstance(arguments.exc_value, SystemExit) or arguments.exc_value.code not in (None, 0):
            end_the_job(arguments.exc_value)

    def on_exit(request: SystemExit, status: Any) -> None:
        if status not in (None, 0) and is_a_rank():
            set_abort_status(status)  # Python may still close its files, unless a thread or a call holds it up.
            deadline = threading.Timer(_SECONDS_TO_EXIT, end_the_job, [request])
            deadline.daemon = True
            deadline.start()

    sys.excepthook, threading.excepthook = on_exception, on_exception_in_thread
    _watch_exits(on_exit)


def _watch_exits(hook: Callable[[SystemExit, Any], None]) -> None:
    """Python has no hook for an exit. But it reads the code of a SystemExit that nothing caught, with no frame left."""
    attributes = gc.get_referents(vars(SystemExit))[0]
    code = attributes["code"]

    def read(request: SystemExit) -> Any:
        status = code.__get__(request)
        if sys._getframe().f_back is None:
            hook(request, status)
        return status

    def exit_(status: Any = None, /) -> NoReturn:
        raise SystemExit(status)

    if sys.version_info < (3, 12):  # There sys.exit makes no instance unless something catches it.
        sys.exit = exit_
    attributes["code"] = property(read, code.__set__, code.__delete__, code.__doc__)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(SystemExit))
