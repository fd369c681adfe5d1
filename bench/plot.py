#!/usr/bin/env python3
"""Draws the manual's pictures from what a benchmark prints, which it reads on stdin."""

import argparse
import csv
import sys
from itertools import groupby
from statistics import geometric_mean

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
    """From bench/programs/run.py: by medians, a bar for each task of the first program, and one for each other."""
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in sys.stdin if line.startswith("| ")][1:]
    tasks: list[list[list[str]]] = []
    for row in rows:
        tasks += [[]] if row[0] else []
        tasks[-1].append(row)
    first = [(float(row[5]), row[1]) for row in tasks[0]]
    others = [(geometric_mean(float(row[5]) for row in each), each[0][0].replace("`", "")) for each in tasks[1:]]
    figure = Figure(figsize=(8, 0.25 * (len(first) + len(others)) + 1.1), layout="constrained")
    panels = figure.subplots(2, sharex=True, height_ratios=(len(first), len(others)))
    for axes, bars, title in zip(
        panels, (first, others), ("Whole tasks in Python", "Other programs, over their tasks")
    ):
        ratios, names = zip(*sorted(bars))
        drawn = axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=OURS)
        axes.bar_label(drawn, [f"{ratio:.2f}" for ratio in ratios], padding=3)
        axes.set(ymargin=0.02, xmargin=0.1)
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Speed-up over the program's own OpenBLAS")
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
