"""Runs the benchmarks, prints a table for each suite, and saves the tables, JSON and a chart."""

import argparse
import dataclasses
import json
import os
import re
from pathlib import Path

from cases import Result, run_case
from datatype_suites import mpi_versions
from report import draw_chart, table
from suites import all_suites, peer_versions


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose 'suite case' matches this regex")
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="the build to measure")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, len(os.sched_getaffinity(0))}))
    parser.add_argument("--rounds", type=int, default=5, help="processes for each library and case")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    processor = Path("/proc/cpuinfo").read_text()
    results: list[Result] = []
    tables: list[str] = []
    for suite in all_suites(arguments.build.resolve(), has_avx2="avx2" in processor):
        measured = [
            run_case(suite, case, threads, arguments.rounds)
            for case in suite.cases
            if re.search(arguments.pattern, f"{suite.name} {case.name}")
            for threads in (arguments.threads if suite.threaded else [1])
        ]
        if measured:
            results += measured
            tables.append(table(suite, measured))
            print(tables[-1], flush=True)

    output = arguments.build / "bench-results"
    output.mkdir(exist_ok=True)
    record = {
        "processor": dict(re.findall(r"^(model name|cpu family|CPU part)\s*: (.*)$", processor, re.MULTILINE)),
        "peers": peer_versions() | mpi_versions(arguments.build),
        "results": [dataclasses.asdict(result) for result in results],
    }
    (output / "results.json").write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    (output / "results.md").write_text("\n".join(tables), encoding="utf-8")
    draw_chart(results, output / "results.svg")
    print(f"Saved in {output}")


if __name__ == "__main__":
    main()
