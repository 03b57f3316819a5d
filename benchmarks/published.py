"""The results that the literature reports for these problems, and ours beside them.

python -m benchmarks.published [--data FOLDER] [--only thyroid spirals ...] [--seeds N]

The thyroid rows come from thyroid_ann.csv.gz in the folder: 7,200 rows in their original order, with the
target in the column `class`. All other problems are generated. Every fit uses the default pool unless stated.
"""

import argparse
import itertools
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ontonet import InputWarning, OntoClassifier, OntoRegressor

DIMENSIONS = (2, 5, 10, 20)
N_ROWS = 4000  # of each generated shape, for training and again for testing
LEARNED = 0.01  # the test error below which a shape counts as found
ROUND = {"radius", "ellipsoid", "circular", "cone"}  # the default pool's activations that can enclose a ball
NOISELESS = {"validation": "none", "clip_inputs": False}  # clipping would bend planes and spheres


class Result(NamedTuple):
    problem: str
    target: str
    measured: str
    met: bool


def thyroid(arguments: argparse.Namespace) -> Iterator[Result]:
    target = "at most 0.64% with at most 8 nodes"
    if arguments.data is None:
        yield Result("ann-thyroid", target, "not run: it needs --data", False)
        return
    X = pd.read_csv(arguments.data / "thyroid_ann.csv.gz")
    y = X.pop("class")
    models = [OntoClassifier(random_state=seed).fit(X[:3772], y[:3772]) for seed in seeds(arguments, 5)]
    errors, sizes = [1 - m.score(X[3772:], y[3772:]) for m in models], [m.n_nodes_ for m in models]
    error, size = np.median(errors), np.median(sizes)
    measured = f"median {error:.2%} ({min(errors):.2%} to {max(errors):.2%}), {size:g} nodes"
    yield Result("ann-thyroid", target, measured, round(error, 4) <= 0.0064 and size <= 8)


def spirals(arguments: argparse.Namespace) -> Iterator[Result]:
    i = np.arange(97)
    arm = 6.5 * (104 - i[:, None]) / 104 * np.column_stack([np.sin(i * np.pi / 16), np.cos(i * np.pi / 16)])
    X, y = np.vstack([arm, -arm]), np.repeat([0, 1], 97)
    models = [
        OntoClassifier(strategy="cascade", random_state=seed, **NOISELESS).fit(X, y)
        for seed in seeds(arguments, 10)
    ]
    wrong, sizes = sum((m.predict(X) != y).sum() for m in models), [m.n_nodes_ for m in models]
    measured = f"{wrong} errors, mean {np.mean(sizes):.1f} nodes ({min(sizes)} to {max(sizes)})"
    yield Result(
        "two spirals", "no errors, mean of at most 8 nodes", measured, not wrong and np.mean(sizes) <= 8
    )


def sugeno(arguments: argparse.Namespace) -> Iterator[Result]:
    def truth(X: np.ndarray) -> np.ndarray:
        return (1 + X[:, 0] ** 0.5 + 1 / X[:, 1] + X[:, 2] ** -1.5) ** 2

    errors, sizes = [], []
    for seed in seeds(arguments, 5):
        rng = np.random.default_rng(seed)
        X, fresh = rng.uniform(1, 6, (216, 3)), rng.uniform(1.5, 5.5, (125, 3))
        model = OntoRegressor(max_nodes=11, random_state=seed, **NOISELESS).fit(X, truth(X))
        errors.append(100 * np.mean(np.abs(model.predict(fresh) / truth(fresh) - 1)))
        sizes.append(model.n_nodes_)
    measured = f"median {np.median(errors):.4f}% ({min(errors):.4f} to {max(errors):.4f}), {max(sizes)} nodes"
    yield Result("Sugeno", "at most 0.03% with 11 nodes", measured, np.median(errors) <= 0.03)


class Shape:
    """A model of a rule on uniform inputs, and how it does on fresh rows."""

    def __init__(self, rule: Callable[[np.ndarray], np.ndarray], d: int, **options: Any) -> None:
        X = np.random.default_rng(d).uniform(-1, 1, (2 * N_ROWS, d))
        y = rule(X)
        model = OntoClassifier(random_state=0, **NOISELESS, **options).fit(X[:N_ROWS], y[:N_ROWS])
        self.nodes, self.n_parameters = model.model_.network.nodes, model.n_parameters_
        self.error = 1 - model.score(X[N_ROWS:], y[N_ROWS:])

    def within(self, n_nodes: int) -> bool:
        return len(self.nodes) <= n_nodes and self.error < LEARNED

    def __str__(self) -> str:
        counts = Counter(node.function.name for node in self.nodes)
        kinds = ", ".join(f"{count} `{name}`" for name, count in counts.most_common()) or "no nodes"
        return f"{kinds}; {self.n_parameters} parameters; test error {self.error:.2%}"


def half_space(X: np.ndarray) -> np.ndarray:
    return X.sum(axis=1) > 0


def ball(X: np.ndarray) -> np.ndarray:
    squares = np.square(X).sum(axis=1)
    return squares < np.median(squares)


RULES = {"half-space": half_space, "ball": ball}


def box(arguments: argparse.Namespace) -> Iterator[Result]:
    shape = Shape(lambda X: (X[:, 0] > 0) & (X[:, 1] > 0), 10)
    read = sorted({int(number) + 1 for node in shape.nodes for number in node.inputs})
    met = shape.within(1) and read == [1, 2] and shape.nodes[0].function.name.startswith("bicentral")
    measured = f"{shape}; reads inputs {', '.join(map(str, read))}"
    yield Result("x₁ > 0 and x₂ > 0, 8 idle inputs", "1 bicentral node on those 2", measured, met)


def shapes(arguments: argparse.Namespace) -> Iterator[Result]:
    for (name, rule), d in itertools.product(RULES.items(), DIMENSIONS):
        shape = Shape(rule, d)
        kinds = {node.function.activation.name for node in shape.nodes}
        met = shape.within(1) and kinds <= (ROUND if rule is ball else {"inner"})
        yield Result(f"{name}, {d} inputs", "at most 1 node, of the right kind", str(shape), met)


def anomaly(arguments: argparse.Namespace) -> Iterator[Result]:
    shape = Shape(lambda X: half_space(X) | (np.square(X + 0.5).sum(axis=1) < 0.3**2), 2)
    yield Result("half-space with an anomaly", "at most 2 nodes", str(shape), shape.within(2))


def print_contrast() -> None:
    """Nodes / parameters / test error with one function alone, and no linear path."""
    print(f"\n| shape | pool | {' | '.join(f'{d} inputs' for d in DIMENSIONS)} |")
    print("|---" * (2 + len(DIMENSIONS)) + "|")
    for (name, rule), function in itertools.product(RULES.items(), ("logistic", "gaussian")):
        fits = (Shape(rule, d, pool=[function], linear_path=False) for d in DIMENSIONS)
        cells = (f"{len(fit.nodes)} / {fit.n_parameters:,} / {fit.error:.1%}" for fit in fits)
        print(f"| {name} | `{function}` | {' | '.join(cells)} |", flush=True)


def monk_tables() -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """The three MONK's problems (Thrun et al. 1991), on all 432 robots and without noise."""
    rows = itertools.product(*(range(1, 1 + n) for n in (3, 3, 2, 3, 4, 2)))
    X = pd.DataFrame(rows, columns=[f"a{j}" for j in range(1, 7)])
    yield X, ((X.a1 == X.a2) | (X.a5 == 1)).to_numpy()
    yield X, ((X == 1).sum(axis=1) == 2).to_numpy()
    yield X, (((X.a5 == 3) & (X.a4 == 1)) | ((X.a5 != 4) & (X.a2 != 3))).to_numpy()


def monks(arguments: argparse.Namespace) -> Iterator[Result]:
    for number, (X, y) in enumerate(monk_tables(), 1):
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        wrong = (
            cross_val_predict(OntoClassifier(random_state=0), X.astype("category"), y, cv=folds) != y
        ).sum()
        yield Result(f"Monk {number}", "no errors in 5 folds", f"{wrong} errors in 432", not wrong)


def seeds(arguments: argparse.Namespace, default: int) -> range:
    return range(arguments.seeds or default)


PROBLEMS = {each.__name__: each for each in (thyroid, spirals, sugeno, box, shapes, anomaly, monks)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*PROBLEMS, "contrast"], default=[*PROBLEMS, "contrast"])
    parser.add_argument("--seeds", type=int, help="in place of each problem's own number")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    print("| problem | target | measured | met |\n|---|---|---|---|")
    for name in (name for name in arguments.only if name in PROBLEMS):
        for problem, target, measured, met in PROBLEMS[name](arguments):
            print(f"| {problem} | {target} | {measured} | {'yes' if met else 'no'} |", flush=True)
    if "contrast" in arguments.only:
        print_contrast()


if __name__ == "__main__":
    main()
