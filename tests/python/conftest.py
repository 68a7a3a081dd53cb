import numpy as np
import pytest
import tilework as tw


@pytest.fixture
def random():
    """Makes arrays of seeded normal numbers."""
    generator = np.random.default_rng(0)

    def make(*shape, dtype=np.float64):
        values = generator.standard_normal(shape)
        is_complex = np.dtype(dtype).kind == "c"
        return (values + 1j * generator.standard_normal(shape) if is_complex else values).astype(dtype)

    return make


@pytest.fixture(params=[np.float32, np.float64, np.complex64, np.complex128])
def dtype(request):
    return request.param


@pytest.fixture(params=["host", "gpu"])
def there(request):
    """Moves an array to the device under test."""
    if request.param == "gpu" and tw.gpu_count() == 0:
        pytest.skip("there is no GPU")
    return tw.to_gpu if request.param == "gpu" else np.asarray


def frozen(a):
    return np.broadcast_to(a, a.shape)


def backwards(a):
    return np.flip(np.flip(a).copy())


def spread(a):
    return np.repeat(a, 2, axis=-1)[..., ::2]


def unaligned(a):
    return np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1).reshape(a.shape)


def byte_swapped(a):
    return a.astype(a.dtype.newbyteorder())


@pytest.fixture(params=[np.asarray, np.asfortranarray, frozen, backwards, spread, unaligned, byte_swapped])
def laid_out(request):
    """Gives the same values another place in memory."""
    return request.param
