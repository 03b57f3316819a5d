"""Plots of a model's growth and of its borders. Each draws on `ax`, or a new figure, and returns the axes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.explain import importances
from ontonet.explain.plane import borders
from ontonet.tables import Column, Source, level_of

try:
    from matplotlib import colormaps, pyplot
    from matplotlib.axes import Axes
    from matplotlib.colors import ListedColormap, Normalize
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator
except ImportError as error:
    raise ImportError("Plots need matplotlib: pip install 'ontonet[plots]'") from error

if TYPE_CHECKING:
    from ontonet.model import Model

LOSSES = {"squared": "root mean squared error", "logistic": "log loss", "softmax": "log loss"}
MOST_POINTS = 2_000  # more would hide the borders
PALEST, DARKEST = 0.12, 0.5  # a region's opacity at a border, and where the class is certain


def plot_growth(model: "Model", *, ax: Axes | None = None) -> Axes:
    """The training and held-out loss after each round, against the number of nodes."""
    ax = ax or _new_axes()
    sizes = [round["n_nodes"] for round in model.history]
    training = [round["train_loss"] for round in model.history]
    ax.plot(sizes, training, "o-", color="0.6", markersize=4, label="training rows")
    if held_out := [loss for round in model.history if (loss := round["held_out_loss"]) is not None]:
        ax.plot(sizes, held_out, "o-", color="C0", markersize=4, label="held-out rows")
    ax.axvline(model.n_nodes_, color="C1", linestyle=":", label=f"this model: {model.n_nodes_}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="hidden nodes", ylabel=LOSSES.get(model.loss, f"{model.loss} loss"))
    ax.set_title(_plain(f"Growth for {model.target}"))
    ax.legend(frameon=False)
    return ax


def plot_borders(
    model: "Model",
    x: str | None = None,
    y: str | None = None,
    *,
    data: Any = None,
    target: Any = None,
    at: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The predictions over two columns, by default the most important. The rest are typical, or as in `at`.

    The rows of `data` are drawn on top, coloured by the values of `target` or by their own target column.
    """
    if x is None or y is None:
        spare = [each["column"] for each in importances(model)["columns"] if each["column"] not in (x, y)]
        if len(spare) < [x, y].count(None):
            raise InputError("Borders need two columns, but the model reads fewer.")
        x, y = (spare.pop(0) if name is None else name for name in (x, y))
    plane, ax = borders(model, x, y, at), ax or _new_axes()
    sources = [model.encoder.source[name] for name in (x, y)]
    grid = [
        _scale(axis, source, plane[side]["values"])
        for axis, source, side in zip((ax.xaxis, ax.yaxis), sources, "xy", strict=True)
    ]
    colouring = _regions(ax, model, grid, plane) if model.labels else _surface(ax, model, grid, plane)
    if data is not None:
        _points(ax, model, data, target, sources, plane, colouring)
    ax.set_title(_plain(f"Predicted {model.target}"))
    return ax


def _scale(axis: Any, source: Source, values: list[Any]) -> Floats:
    """Labels an axis, and gives the places of its values."""
    axis.set_label_text(_plain(source.name))
    if source.kind == "categorical":
        axis.set_ticks(range(len(values)), ["(missing)" if each is None else _plain(each) for each in values])
        return np.arange(len(values), dtype=float)
    if source.kind == "date":
        axis.axis_date()
        axis.set_tick_params(rotation=30 * (axis.axis_name == "x"))
    return _places(source, Column.from_values(source.name, values), values)


def _regions(ax: Axes, model: "Model", grid: list[Floats], plane: Mapping[str, Any]) -> dict[str, Any]:
    n_classes = len(model.labels)
    palette = colormaps["tab10" if n_classes <= 10 else "tab20"]
    colours = ListedColormap([palette(number % palette.N) for number in range(n_classes)])
    colouring: dict[str, Any] = {"cmap": colours, "norm": Normalize(-0.5, n_classes - 0.5)}
    classes, opacity = np.array(plane["predictions"]), np.interp(plane["margins"], (0, 1), (PALEST, DARKEST))
    ax.pcolormesh(*grid, classes, alpha=opacity, rasterized=True, **colouring)
    shown = range(n_classes) if n_classes <= palette.N else np.unique(classes).tolist()
    keys = [Patch(color=colours(number)) for number in shown]
    names = [_plain(str(model.labels[number])) for number in shown]
    ax.legend(keys, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return colouring


def _surface(ax: Axes, model: "Model", grid: list[Floats], plane: Mapping[str, Any]) -> dict[str, Any]:
    mesh = ax.pcolormesh(*grid, plane["predictions"], rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=_plain(model.target))
    return {"cmap": mesh.cmap, "norm": mesh.norm}


def _points(
    ax: Axes,
    model: "Model",
    data: Any,
    target: Any,
    sources: list[Source],
    plane: Mapping[str, Any],
    colouring: Mapping[str, Any],
) -> None:
    table = model.table(data)
    if target is not None:
        table = table.select(source.name for source in sources).with_column(model.target, target)
    table = table.take(np.random.default_rng(0).permutation(table.n_rows)[:MOST_POINTS])
    across, up = (
        _places(source, table[source.name], plane[side]["values"])
        for source, side in zip(sources, "xy", strict=True)
    )
    style = {"c": _shades(model, table[model.target]), **colouring} if model.target in table else {"c": "0.2"}
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # a far outlier must not shrink the plane
    ax.scatter(across, up, s=16, edgecolors="white", linewidths=0.5, **style)


def _places(source: Source, column: Column, steps: list[Any]) -> Floats:
    """Matplotlib counts days from 1970 too. Rows that share a level are spread across its band."""
    if source.kind == "numeric":
        return column.read_numbers(source.grouping).values
    if source.kind == "date":
        return column.read_days(source.day_first).values
    random = np.random.default_rng(list(source.name.encode()))  # each axis has its own spread
    return _positions(column, steps) + random.uniform(-0.35, 0.35, len(column))


def _shades(model: "Model", truth: Column) -> Floats:
    return _positions(truth, list(model.labels)) if model.labels else truth.read_numbers().values


def _positions(column: Column, levels: list[Any]) -> Floats:
    places = {None if level is None else level_of(level): place for place, level in enumerate(levels)}
    return np.array(
        [places.get(None if cell is None else level_of(cell), np.nan) for cell in column.to_list()]
    )


def _new_axes() -> Axes:
    ax: Axes = pyplot.subplots(layout="constrained")[1]
    return ax


def _plain(text: str) -> str:
    """Matplotlib reads a formula between two dollar signs."""
    return text.replace("$", r"\$")
