#!/usr/bin/python3
"""Plots speed against size from the benchmark's CSV on stdin, with one panel for each routine and form."""

import argparse
import csv
import sys
from itertools import groupby

from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the picture to write; its suffix gives the format")
    args = parser.parse_args()
    header, *rows = csv.reader(sys.stdin)
    panels = [(title, list(group)) for title, group in groupby(rows, lambda row: " ".join(row[0].split(":")[:2]))]
    figure = Figure(figsize=(4.6 * len(panels), 3.6), layout="constrained")
    for axes, (title, group) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        sizes = [int(row[0].split(":")[2].split("x")[0]) for row in group]
        for column in range(2, len(header) - 1):
            rates = [float(row[column] or "nan") for row in group]
            axes.plot(sizes, rates, label=header[column], linewidth=2 if column == 2 else 1)
        axes.set(title=title, xlabel="size", ylabel=group[0][1], ylim=(0, None))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    figure.savefig(args.output)


if __name__ == "__main__":
    main()
