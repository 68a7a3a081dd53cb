"""How the package shares memory, threads and an environment with other libraries."""

import array
import ast
import sys
import threading
import tracemalloc

import numpy as np
import pytest
import threadpoolctl
import tilework as tw


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("offer", [np.asarray, OnlyDLPack, memoryview])
def test_operands_are_read_in_place(random, offer):
    a, b = random(500, 1000)[::-1, ::-2], random(500)
    a.flags.writeable = False
    tracemalloc.start()  # NumPy reports its allocations to this.
    product = tw.matmul(offer(a), offer(b))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 20
    np.testing.assert_allclose(product, a @ b, atol=1e-11)


def test_results_are_written_in_place():
    plain, numpy = array.array("d", [0, 0]), np.zeros(2)
    for out in plain, OnlyDLPack(numpy):
        tw.matmul(np.eye(2), [3.0, 4.0], out=out)
    assert plain.tolist() == numpy.tolist() == [3, 4]


def test_other_threads_run_during_a_call(random):
    """The interpreter is told never to take the GIL from a thread, so the other one runs only if we let go of it."""
    a = random(200, 200)
    gate, seen = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: seen.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        assert any(tw.linalg.solve(a, a) is None or seen for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threadpoolctl_sets_the_threads_and_no_result_depends_on_them(random):
    a, before = random(400, 400), tw.get_num_threads()
    results = []
    for count in 1, 3:
        with threadpoolctl.threadpool_limits(count, user_api="blas"):
            (ours,) = [entry for entry in threadpoolctl.threadpool_info() if entry["internal_api"] == "tilework"]
            assert (tw.get_num_threads(), ours["num_threads"], ours["version"]) == (count, count, tw.__version__)
            results.append(tw.linalg.inv(a))
    np.testing.assert_array_equal(*results)
    assert tw.get_num_threads() == before
    with pytest.raises(ValueError, match="-1"):
        tw.set_num_threads(-1)


def test_the_stubs_name_all_that_the_extension_has(root):
    stubs = ast.parse((root / "python/tilework/_core.pyi").read_text()).body
    declared = {node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", None) for node in stubs}
    assert declared - {None} == {name for name in vars(tw._core) if not name.startswith("_")}
