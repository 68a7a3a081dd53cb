"""The suites for the parallel primitives."""

import sys
from pathlib import Path

from cases import Case, Contender, Suite

LARGE = 2**24
TYPES = ("f32", "i32")
BYTES_PER_ITEM = {"memcpy": 8, "reduce": 4, "scan": 8, "select": 6}
"""Reads and writes. A selection keeps half its items."""
MAIN_JOBS = ("reduce", "scan", "select", "histogram", "sort", "argsort", "pairs")
STANDARD_JOBS = (
    *("transform", "difference", "reduce", "argmin", "scan", "select", "partition", "unique"),
    *("sort", "argsort", "merge-sort", "nth", "partial-sort", "top", "merge", "search"),
)


def parallel_suites(build: Path) -> list[Suite]:
    names = {"Tilework": "primitives", "Serial": "standard", "oneTBB": "tbb", "vqsort": "vqsort"}
    programs = {who: [path] for who, name in names.items() if (path := build / f"bin/bench_{name}").exists()}
    programs["NumPy"] = [Path(sys.executable), Path(__file__).parent / "parallel/with_numpy.py"]

    def run(who: str, job: str, item: str, kind: str = "random", size: int = LARGE, name: str = "") -> Contender:
        return Contender(name or who, [*programs[who], job, item, kind, size])

    def bandwidth(who: str, job: str, item: str, name: str = "") -> Contender:
        return Contender(name or who, run(who, job, item).command, scale=BYTES_PER_ITEM[job] / 1000)

    def among(*rivals: str) -> list[str]:
        return [who for who in rivals if who in programs]

    if "Tilework" not in programs:
        return []
    streams = [
        Case(
            f"{item} {job}",
            [bandwidth(who, job, item) for who in among("Tilework", "oneTBB", "NumPy")]
            + [bandwidth("Tilework", "memcpy", item, "memcpy")],
        )
        for job in ("reduce", "scan", "select")
        for item in TYPES
    ]
    sorts = [
        Case(
            item,
            [run(who, "sort", item) for who in among("Tilework", "oneTBB", "NumPy", "vqsort")]
            + [run(who, "narrow-sort", item, name="vqsort on AVX2") for who in among("vqsort")],
        )
        for item in TYPES
    ]
    beside_numpy = [
        Case(f"{item} {job}", [run("Tilework", job, item), run("NumPy", numpy_job, item)])
        for job, numpy_job in (("argsort", "argsort"), ("pairs", "argsort"), ("histogram", "histogram"))
        for item in TYPES
    ]
    kinds = ("random", "sorted", "reversed", "constant", "few")
    patterns = [Case(job, [run("Tilework", job, "f32", kind, name=kind) for kind in kinds]) for job in MAIN_JOBS]
    growth = [
        Case(
            job, [run("Tilework", job, "f32", size=10 * LARGE, name="10·2²⁴"), run("Tilework", job, "f32", name="2²⁴")]
        )
        for job in MAIN_JOBS
    ]
    small = [
        Case(f"{item} {job}", [run(who, job, item, size=1000) for who in ("Tilework", "Serial")])
        for job in STANDARD_JOBS
        for item in TYPES
    ]
    searches = [
        Case(f"{item} {job}", [run(who, job, item) for who in among("Tilework", "Serial", "oneTBB")])
        for job in ("binary-search", "adjacent-find", "find-first-of", "pattern", "find-end", "search-n")
        for item in TYPES
    ]
    unit = "Million items/s"
    return [
        Suite("stream", "Reduce, scan and select 2²⁴ items", "GB/s", streams, against=["memcpy"]),
        Suite("sort", "Sort 2²⁴ keys", unit, sorts),
        Suite("numpy", "Stable sorts and histograms of 2²⁴ items", unit, beside_numpy),
        Suite("searches", "Searches of 2²⁴ items", unit, searches, against=among("Serial", "oneTBB")),
        Suite("patterns", "2²⁴ f32 items in other orders", unit, patterns, against=kinds[1:]),
        Suite("growth", "Ten times the items", unit, growth),
        Suite("thousand", "1,000 items", unit, small, threaded=False),
    ]
