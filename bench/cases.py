"""What a benchmark case is: programs that each print one number for the same problem."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

LIBRARY_SETTINGS = ("OPENBLAS_", "MKL_", "TILEWORK_")


@dataclass(frozen=True)
class Contender:
    name: str
    command: Sequence[object]
    environment: Mapping[str, str] = field(default_factory=dict)
    scale: float = 1
    """From the number that the program prints to the suite's unit."""

    def start(self, threads: int) -> "subprocess.Popen[str]":
        counts = {f"{library}_NUM_THREADS": str(threads) for library in ("TILEWORK", "OPENBLAS", "MKL", "OMP")}
        command = [str(word) for word in self.command]
        # An inherited setting such as OPENBLAS_CORETYPE would hold a library to slower kernels than it has.
        neutral = {name: value for name, value in os.environ.items() if not name.startswith(LIBRARY_SETTINGS)}
        environment = {**neutral, **counts, **self.environment}
        return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def measure(self, threads: int) -> float:
        process = self.start(threads)
        printed, _ = process.communicate()
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return self.scale * float(printed)


@dataclass(frozen=True)
class Case:
    """The first contender is the subject, and any others are its rivals."""

    name: str
    contenders: Sequence[Contender]


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    unit: str
    cases: Sequence[Case]
    threaded: bool = True
    against: Sequence[str] = ()
    """The rivals that each get a ratio. Without any, the best rival does."""


@dataclass(frozen=True)
class Result:
    suite: str
    case: str
    threads: int
    unit: str
    values: Mapping[str, float]
    ratios: Mapping[str, float]
    """The subject's value over a rival's."""


def run_case(suite: Suite, case: Case, threads: int, rounds: int) -> Result:
    """Runs the contenders in turn, each in a process of its own, and keeps each one's largest value."""
    samples = [[contender.measure(threads) for contender in case.contenders] for _ in range(rounds)]
    subject, *rivals = largest = [max(column) for column in zip(*samples, strict=True)]
    values = {contender.name: value for contender, value in zip(case.contenders, largest, strict=True)}
    ratios = {f"To {rival}": subject / values[rival] for rival in suite.against}
    if rivals and not ratios:
        ratios = {"Ratio": subject / max(rivals)}
    return Result(suite.name, case.name, threads, suite.unit, values, ratios)
