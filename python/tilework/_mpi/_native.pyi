from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

built_for: str
cpu_handler: object
gpu_handler: object
first_derivative_tag: int

def shares_mpi(world: int, /) -> bool: ...
def abort_job(message: str, /) -> None: ...
def open_side_channel() -> None: ...

class Ranks:
    def release(self) -> None: ...
    def has_side_channel(self) -> bool: ...

def borrow(handle: int, gpu_aware: bool | None, logs: bool, /) -> Ranks: ...

class Cells:
    def __init__(self, number: str, size: int, /) -> None: ...

class CallSettings:
    def __init__(
        self,
        kind: str,
        cells: Cells,
        reduction: int,
        input_counts: Sequence[int],
        output_counts: Sequence[int],
        reverse: bool,
        label: str,
        /,
    ) -> None: ...

class MessageSettings:
    def __init__(
        self, description: str, is_derivative: bool, is_mapped: bool, order: int, tangents: int, /
    ) -> None: ...

class Step:
    def run(
        self,
        source: NDArray[np.uint8],
        second: NDArray[np.uint8],
        output_bytes: int,
        second_bytes: int,
        envelope: Sequence[int],
        status: int,
        /,
    ) -> NDArray[np.uint8]: ...
    def publish(self) -> int: ...

def counted_step(ranks: Ranks, step: Step, description: str, remedy: str, /) -> Step: ...
def collective_step(ranks: Ranks, settings: CallSettings, /) -> Step: ...
def compare_step(ranks: Ranks, cells: Cells, complaint: str, /) -> Step: ...
def message_step(ranks: Ranks, settings: CallSettings, message: MessageSettings, /) -> Step: ...
def start_step(ranks: Ranks, settings: CallSettings, /) -> Step: ...
def wait_step() -> Step: ...
def factor_bytes(ranks: Ranks, cells: Cells, n: int, /) -> int: ...
def factor_step(ranks: Ranks, cells: Cells, n: int, /) -> Step: ...
def solve_step(ranks: Ranks, cells: Cells, n: int, sides: int, is_transposed: bool, /) -> Step: ...
def halo_step(
    ranks: Ranks,
    cells: Cells,
    extents: Sequence[int],
    grid: Sequence[int],
    widths: Sequence[int],
    periodic: Sequence[bool],
    corners: bool,
    accumulates: bool,
    /,
) -> Step: ...
