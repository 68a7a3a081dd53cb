"""Fast dense arrays and linear algebra: NumPy's names, on any array that has DLPack or the buffer protocol."""

from . import _threads as _threads
from . import layout, linalg
from ._core import get_num_threads, set_num_threads
from ._core import version as __version__
from ._datatype import Datatype, Distribution
from ._matmul import matmul

__all__ = [
    "Datatype",
    "Distribution",
    "__version__",
    "get_num_threads",
    "layout",
    "linalg",
    "matmul",
    "set_num_threads",
]
