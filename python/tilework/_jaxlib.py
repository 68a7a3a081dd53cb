"""Checks that JAX fits our build, and gives it our handlers."""

import re
from importlib.util import find_spec

if not find_spec("jax"):
    raise ImportError("this part of Tilework needs JAX: pip install 'tilework[jax]'")
if not find_spec("tilework._xla"):
    raise ImportError("Tilework was built without jaxlib's headers. Install JAX, and build it again.")

import jax
import jaxlib.version

from . import _xla

GPU_BACK_END = _xla.gpu_back_end
_PLATFORMS = {"cuda": ["CUDA"], "hip": ["ROCM"], "sycl": ["SYCL", "ONEAPI"]}  # Intel's extension, and JAX's own plugin.


def register(target: str, on_cpu: object, on_gpu: object) -> None:
    jax.ffi.register_ffi_target(target, on_cpu, platform="cpu")
    for platform in _PLATFORMS.get(GPU_BACK_END, []):
        jax.ffi.register_ffi_target(target, on_gpu, platform=platform)


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


if _release(jaxlib.version.__version__) < _release(_xla.jaxlib_version):
    raise ImportError(
        f"Tilework was built for jaxlib {_xla.jaxlib_version} and later, but this is {jaxlib.version.__version__}."
        " Upgrade JAX, or rebuild Tilework with this one."
    )
