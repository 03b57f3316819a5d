"""One row through the exported C, against one row through LightGBM, on the same data in the same run.

python -m benchmarks.exporting [--data FOLDER] [--only NAME ...]

Both models are fitted with their defaults, LightGBM's trees being stopped on held-out rows.
LightGBM is timed through `Booster.predict` on a ready array, and through its C interface for single rows.
"""

import argparse
import ctypes
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.data_sets import bundled, stored
from ontonet import InputWarning, OntoClassifier, OntoRegressor

N_ROWS, REPEATS = 500, 5
# In a file of its own, so that the compiler cannot merge the calls. Both loops run in C.
LOOPS = """
#include <stdint.h>
void ontonet_predict(const double *, const char *const *, double *);
void ours(int n, const double *numbers, int a, const char *const *levels, int b, double *out, int c) {
    for (int i = 0; i < n; i++) ontonet_predict(numbers + i * a, levels + i * b, out + i * c);
}
void theirs(int n, int (*predict)(void *, const void *, int64_t *, double *), void *config,
            const double *rows, int width, double *out, int c) {
    int64_t length;
    for (int i = 0; i < n; i++) predict(config, rows + i * width, &length, out + i * c);
}
"""


def microseconds(score_all_rows):
    """Of CPU time for one row. Everything timed runs on this thread."""

    def once():
        start = time.thread_time()
        score_all_rows()
        return time.thread_time() - start

    return min(once() for _ in range(REPEATS)) / N_ROWS * 1e6


def compiled(model, folder):
    (folder / "model.c").write_text(model.export("c"), encoding="utf-8")
    (folder / "loops.c").write_text(LOOPS)
    command = ["gcc", "-std=c99", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "model.c", "loops.c"]
    subprocess.run([*command, "-o", "model.so", "-lm"], cwd=folder, check=True)
    return ctypes.CDLL(folder / "model.so")


def time_ours(model, library, rows):
    words = [name for name, kind in model.encoder.kinds.items() if kind == "categorical"]
    numbers = np.ascontiguousarray(rows[[name for name in model.encoder.kinds if name not in words]], float)
    cells = [None if pd.isna(cell) else str(cell).encode() for cell in rows[words].to_numpy(object).ravel()]
    levels, out = (ctypes.c_char_p * len(cells))(*cells), np.empty((N_ROWS, len(model.labels) or 1))
    arguments = (N_ROWS, numbers.ctypes, numbers.shape[1], levels, len(words), out.ctypes, out.shape[1])
    took = microseconds(lambda: library.ours(*arguments))
    answer = model.answer(rows)
    wanted = answer.probabilities if model.labels else answer.predictions[:, None]
    np.testing.assert_allclose(out, wanted, rtol=0, atol=1e-9 * np.abs(wanted).max())
    return took


def time_lightgbm(data, picked, library):
    X, y = data.X, data.y
    words = [i for i, dtype in enumerate(X.dtypes) if dtype.kind not in "fiub"]
    X = np.column_stack([pd.factorize(X[name])[0] if i in words else X[name] for i, name in enumerate(X)])
    X, n_classes = X.astype(float), 0 if data.regression else len(set(y))
    loss = {"objective": "multiclass", "num_class": n_classes}
    loss = {0: {"objective": "l2"}, 2: {"objective": "binary"}}.get(n_classes, loss)
    X_fit, X_held, y_fit, y_held = train_test_split(X, y, test_size=0.2, random_state=0)
    booster = lightgbm.train(
        loss | {"learning_rate": 0.05, "num_threads": 1, "verbose": -1, "early_stopping_round": 50},
        lightgbm.Dataset(X_fit, y_fit, categorical_feature=words),
        3_000,
        [lightgbm.Dataset(X_held, y_held, categorical_feature=words)],
    )
    rows = np.ascontiguousarray(X[picked])
    singles = list(rows[:, None])
    in_python = microseconds(lambda: [booster.predict(row, num_threads=1) for row in singles])

    native, config = lightgbm.basic._LIB, ctypes.c_void_p()
    float64, width, out = 1, X.shape[1], np.empty((N_ROWS, booster.num_model_per_iteration()))
    native.LGBM_BoosterPredictForMatSingleRowFastInit(
        booster._handle, 0, 0, -1, float64, width, b"num_threads=1", ctypes.byref(config)
    )
    predict = native.LGBM_BoosterPredictForMatSingleRowFast
    in_c = microseconds(
        lambda: library.theirs(N_ROWS, predict, config, rows.ctypes, width, out.ctypes, out.shape[1])
    )
    np.testing.assert_allclose(out.squeeze(), booster.predict(rows))
    return booster.num_trees(), in_python, in_c


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", InputWarning)
    print("| data | nodes | C, µs | trees | `Booster.predict`, µs | ratio | LightGBM's C, µs | ratio |")
    print("|---" * 8 + "|")
    for data in stored(arguments.data) if arguments.data else bundled():
        if arguments.only and data.name not in arguments.only:
            continue
        model = (
            (OntoRegressor if data.regression else OntoClassifier)(random_state=0).fit(data.X, data.y).model_
        )
        picked = np.random.default_rng(0).choice(len(data.y), N_ROWS)
        with tempfile.TemporaryDirectory() as folder:
            library = compiled(model, Path(folder))
            ours = time_ours(model, library, data.X.iloc[picked])
            trees, in_python, in_c = time_lightgbm(data, picked, library)
        print(
            f"| {data.name} | {model.n_nodes_} | {ours:.2f} | {trees} | {in_python:.1f} "
            f"| {in_python / ours:.0f} | {in_c:.1f} | {in_c / ours:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
