"""Draws the output of the kernel benchmark, which it reads on standard input: `chart.py FILE.svg`."""

import sys

import matplotlib as mpl
from matplotlib.figure import Figure

# Each series' column in the benchmark's table, and its colour.
SERIES = {"udf": (1, "#d9480f"), "a loop specialised by hand": (4, "#adb5bd")}
RIVAL, BAR = 2, 0.38


def main() -> None:
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin if line.startswith("| ")]
    rows = [row for row in table[1:] if row[RIVAL]]
    if not rows:
        sys.exit("standard input has no table from `tests/bench/run kernels`")
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "udf"})
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for place, (name, (column, colour)) in enumerate(SERIES.items()):
        speedups = [float(row[RIVAL]) / float(row[column]) for row in rows]
        bars = axes.barh([line + place * BAR for line in range(len(rows))], speedups, BAR, label=name, color=colour)
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8, label="arrow-udf")
    axes.set_yticks([line + BAR / 2 for line in range(len(rows))], [row[0] for row in rows])
    axes.invert_yaxis()
    axes.set_xlabel("times as fast as arrow-udf")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None} if sys.argv[1].endswith(".svg") else {})


if __name__ == "__main__":
    main()
