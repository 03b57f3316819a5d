"""Error, size and fit time as multiples of early-stopped LightGBM's, on one thread.

python -m benchmarks.field [MODEL ...] [--data FOLDER | --hard] [--plot FILE]

A model is an effort, a strategy, a transfer function as the whole pool, or `catboost`. Half a point is added
to each error rate and 0.02 to each log loss, so that a few rows of a nearly solved set cannot swing a ratio.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import data_sets
from benchmarks.contenders import measure

RATIOS = ["error", "loss", "size", "time"]


def plot(ratios: pd.DataFrame, file: Path) -> None:
    """Error against size: a dot for each data set, and a ring at each model's geometric mean."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, each in ratios.groupby("model", sort=False):
        dots = axes.scatter(each["size"], each.error, s=12, alpha=0.45, linewidths=0)
        mean = np.exp(np.log(each[["size", "error"]]).mean())
        axes.scatter(
            *mean, s=110, color=dots.get_facecolor()[0][:3], edgecolors="white", zorder=3, label=name
        )
    axes.scatter(1, 1, s=110, color="black", marker="s", label="LightGBM")
    axes.axhline(1, color="grey", linewidth=0.6, zorder=0)
    axes.set(xscale="log", xlabel="numbers stored, over LightGBM's", ylabel="error, over LightGBM's")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(file, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=["fast", "balanced", "best"])
    parser.add_argument("--data", type=Path, help="a folder of data sets; see benchmarks/data_sets.py")
    parser.add_argument("--hard", action="store_true", help="generated tables of awkward shapes")
    parser.add_argument("--skip", nargs="+", default=[], help="data sets to leave out")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in ("lightgbm", *arguments.models):  # keeps imports and compiling out of the timings
        measure(name, next(data_sets.bundled()))

    sets = data_sets.hard_shapes() if arguments.hard else data_sets.bundled()
    rows = []
    for data in data_sets.stored(arguments.data) if arguments.data else sets:
        if data.name in arguments.skip:
            continue
        floor = pd.Series([0.005, 0.02, 0, 0], RATIOS) * (not data.regression)
        peer = pd.Series(measure("lightgbm", data))[RATIOS] + floor
        for name in arguments.models:
            own = pd.Series(measure(name, data))
            ratios = (own[RATIOS] + floor) / peer
            rows.append({"model": name, "data": data.name, **ratios})
            shown = "  ".join(f"{key} {value:.3f}" for key, value in ratios.items())
            print(f"{data.name:<28}{name:<12}{shown}  ({own.nodes:.0f} nodes, {own.time:.2f} s)", flush=True)
    table = pd.DataFrame(rows)
    means = np.exp(np.log(table.set_index("model")[RATIOS]).groupby("model", sort=False).mean())
    print(f"\nGeometric means over {table.data.nunique()} data sets\n{means.round(3)}")
    if arguments.plot:
        plot(table, arguments.plot)


if __name__ == "__main__":
    main()
