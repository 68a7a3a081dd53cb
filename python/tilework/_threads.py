"""Puts our threads under threadpoolctl, through which scikit-learn, joblib and Dask limit a BLAS."""

import threadpoolctl

from . import _core


class Controller(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "blas"
    internal_api = "tilework"
    filename_prefixes = ("libtilework.so",)

    def get_num_threads(self) -> int:
        return _core.get_num_threads()

    def set_num_threads(self, num_threads: int) -> None:
        _core.set_num_threads(min(num_threads, _core.max_threads))

    def get_version(self) -> str:
        return _core.version


threadpoolctl.register(Controller)
