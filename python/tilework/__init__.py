"""Fast arrays and linear algebra: NumPy's names, on any array that has DLPack or the buffer protocol."""

from . import _threads as _threads
from . import layout, linalg, sparse
from ._core import get_num_threads, gpu_count, set_num_threads
from ._core import version as __version__
from ._datatypes.datatype import Datatype, Distribution
from ._gpu import GpuArray, to_gpu
from ._primitives.folds import argmax, argmin, histogram, reduce, reduce_by_key, scan
from ._primitives.sorts import argsort, partition, run_length_encode, searchsorted, select, sort, top_k, unique
from ._products.attention import attention
from ._products.block_scaled import BlockScaled, quantize
from ._products.convolution import Filters, conv1d, conv2d, conv3d, conv_filter_gradient, conv_input_gradient
from ._products.matmul import gated_matmul, grouped_matmul, matmul, matmul_and_reduce
from ._products.weights import Weights

__all__ = [
    "Datatype",
    "Distribution",
    "GpuArray",
    "Weights",
    "__version__",
    "argmax",
    "argmin",
    "argsort",
    "BlockScaled",
    "Filters",
    "attention",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_filter_gradient",
    "conv_input_gradient",
    "gated_matmul",
    "matmul_and_reduce",
    "quantize",
    "get_num_threads",
    "gpu_count",
    "grouped_matmul",
    "histogram",
    "layout",
    "linalg",
    "matmul",
    "partition",
    "reduce",
    "reduce_by_key",
    "run_length_encode",
    "scan",
    "searchsorted",
    "select",
    "set_num_threads",
    "sort",
    "sparse",
    "to_gpu",
    "top_k",
    "unique",
]
