"""Draws the output of the everyday benchmark, which it reads on standard input: `chart.py FILE.svg`."""

import sys

import matplotlib as mpl
from matplotlib.figure import Figure

# Each form's column in the benchmark's table, and its colour.
FORMS = {"the obvious body": (3, "#adb5bd"), "with the toolkit's types": (4, "#d9480f")}
ENGINE, FUNCTION, BAR, LONGEST = 0, 1, 0.4, 3


def main() -> None:
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin if line.startswith("| ")][1:]
    engines = list(dict.fromkeys(row[ENGINE] for row in table))
    if not engines:
        sys.exit("standard input has no table from `tests/bench/run everyday`")
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "udf"})
    figure = Figure(figsize=(9, 7), layout="constrained")
    panels = figure.subplots(1, len(engines), sharey=True, squeeze=False)[0]
    for axes, engine in zip(panels, engines, strict=True):
        rows = [row for row in table if row[ENGINE] == engine]
        for place, (name, (column, colour)) in enumerate(FORMS.items()):
            lengths = [min(float(row[column]), LONGEST) for row in rows]
            bars = axes.barh([line + place * BAR for line in range(len(rows))], lengths, BAR, label=name, color=colour)
            axes.bar_label(bars, [row[column] for row in rows], padding=2, fontsize=7)
        axes.axvline(1, color="black", linewidth=0.8, label="the built-in")
        axes.set_yticks([line + BAR / 2 for line in range(len(rows))], [row[FUNCTION] for row in rows])
        axes.set(title=engine, xlim=(0, LONGEST + 0.4), ylim=(len(rows), -BAR))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(f"our time over the built-in's; shorter is faster, and bars stop at {LONGEST}", fontsize=10)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None} if sys.argv[1].endswith(".svg") else {})


if __name__ == "__main__":
    main()
