#!/usr/bin/env python3
"""Draws the manual's pictures from what a benchmark prints, which it reads on stdin."""

import argparse
import csv
import sys
from itertools import groupby

from matplotlib.figure import Figure

COLUMNS = 4
OURS, GREY = "#1f6fb2", "#999999"


def routines() -> Figure:
    """From briskblas-bench --csv: a panel for each routine and form, with the speed-up over each peer against size."""
    header, *rows = csv.reader(sys.stdin)
    panels = [(title, list(group)) for title, group in groupby(rows, lambda row: " ".join(row[0].split(":")[:2]))]
    lines = -(-len(panels) // COLUMNS)
    figure = Figure(figsize=(2.5 * COLUMNS, 1.8 * lines + 0.4), layout="constrained")
    for axes, (title, group) in zip(figure.subplots(lines, COLUMNS, sharey=True).flat, panels):
        sizes = [int(row[0].split(":")[2].split("x")[0]) for row in group]
        for column, colour in zip(range(3, len(header) - 1), (OURS, GREY)):
            ratios = [float(row[2]) / float(row[column] or "nan") for row in group]
            axes.plot(sizes, ratios, color=colour, label=f"over {header[column]}", zorder=9 - column)
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=title, xscale="log", yscale="log", ylim=(0.5, 20))
        axes.minorticks_off()
        axes.set_xticks(ticks := [n for n in (4, 16, 64, 256, 1024, 4096) if n <= sizes[-1]], map(str, ticks))
        axes.set_yticks(marks := [0.5, 1, 2, 4, 8, 16], map(str, marks))
        axes.grid(alpha=0.3)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    figure.supxlabel("Order of the matrices")
    figure.supylabel("Speed-up")
    return figure


def programs() -> Figure:
    """From bench/programs/run.py: a bar for each row of its table."""
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in sys.stdin if line.startswith("| ")][1:]
    bars = sorted((float(row[3]), row[1].replace("`", "")) for row in rows)
    figure = Figure(figsize=(8, 0.27 * len(bars) + 0.7), layout="constrained")
    axes = figure.subplots()
    drawn = axes.barh([name for _, name in bars], [ratio - 1 for ratio, _ in bars], left=1, color=OURS)
    axes.bar_label(drawn, [f"{ratio:.2f}" for ratio, _ in bars], padding=3)
    axes.set(xlabel="Speed-up over the program's own OpenBLAS", ymargin=0.01, xmargin=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    kinds = {"routines": routines, "programs": programs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("output", help="the picture to write; its suffix gives the format")
    arguments = parser.parse_args()
    kinds[arguments.kind]().savefig(arguments.output, dpi=90, metadata={"Software": None})


if __name__ == "__main__":
    main()
