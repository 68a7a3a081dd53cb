"""Results as a Markdown table and as a chart."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from cases import Result, Suite
from matplotlib.figure import Figure

COLOURS = "#0b6bcb", "#e08a1e", "#8a8f98"


def thread_counts(results: Sequence[Result]) -> list[int]:
    return sorted({result.threads for result in results})


def digits(value: float) -> str:
    return f"{value:.1f}" if value >= 10 else f"{value:#.3g}"


def table(suite: Suite, results: Sequence[Result]) -> str:
    """One row for each case, with the thread counts side by side in each cell."""
    counts = thread_counts(results)
    on_threads = " / ".join(map(str, counts))
    rows = [[f"{suite.unit}, threads: {on_threads}", *results[0].values, *results[0].ratios]]
    for case in dict.fromkeys(result.case for result in results):
        runs = [result for result in results if result.case == case]
        values = [" / ".join(digits(run.values[name]) for run in runs) for name in runs[0].values]
        ratios = [" / ".join(f"{run.ratios[name]:.2f}" for run in runs) for name in runs[0].ratios]
        rows.append([case, *values, *ratios])

    def mean(name: str, count: int) -> float:
        return statistics.geometric_mean(result.ratios[name] for result in results if result.threads == count)

    if means := [" / ".join(f"{mean(name, count):.2f}" for count in counts) for name in results[0].ratios]:
        rows.append(["Geometric mean", *[""] * len(results[0].values), *means])
    return f"### {suite.title}\n\n{markdown(rows)}"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |\n" for row in rows]
    return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])


def draw_sweep(curves: Mapping[str, Mapping[int, Mapping[str, float]]], path: Path) -> None:
    """A panel for each routine, of each library's rate against the size."""
    figure = Figure(figsize=(3.3 * len(curves), 3), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, (title, rates) in zip(panels, curves.items(), strict=True):
        for order, (name, colour) in enumerate(zip(next(iter(rates.values())), COLOURS, strict=False)):
            axes.plot(list(rates), [each[name] for each in rates.values()], color=colour, label=name, zorder=9 - order)
        axes.set(title=title, xlabel="n", xscale="log")
        axes.set_xticks([4, 16, 64, 256, 1024], ["4", "16", "64", "256", "1024"])
        axes.minorticks_off()
    panels[0].set(ylabel="GFLOP/s", ylim=0)
    panels[0].legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})


def draw_chart(results: Sequence[Result], path: Path) -> None:
    """Bars for the GFLOP/s that race a BLAS, in one panel for each thread count, with the f64 peak as a line."""
    raced = [result for result in results if "OpenBLAS" in result.values and result.unit == "GFLOP/s"]
    if not raced:
        return
    counts = thread_counts(raced)
    figure = Figure(figsize=(2.5 + 4.5 * len(counts), 1.2 + 0.36 * len(raced) / len(counts)), layout="constrained")
    panels = figure.subplots(1, len(counts), sharey=True, squeeze=False)[0]
    for axes, count in zip(panels, counts, strict=True):
        shown = [result for result in raced if result.threads == count]
        libraries = dict.fromkeys(name for result in shown for name in result.values)
        for place, (name, colour) in enumerate(zip(libraries, COLOURS, strict=False)):
            rows = [row + 0.27 * (place - 1) for row in range(len(shown))]
            axes.barh(rows, [result.values.get(name, 0) for result in shown], height=0.27, color=colour, label=name)
        for peak in (result for result in results if result.suite == "peak" and result.threads == count):
            axes.axvline(peak.values["Tilework"], color="black", linestyle=":", label="f64 peak")
        axes.set_yticks(range(len(shown)), [f"{result.suite}: {result.case}" for result in shown])
        axes.set(title=f"Threads: {count}", xlabel="GFLOP/s", ylim=(len(shown) - 0.4, -0.6))
    panels[-1].legend(loc="lower right")
    figure.savefig(path)
