"""Small generated tables, and a short way to fit them."""

import numpy as np
import pandas as pd

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables import Table


def features(n_rows=300, seed=0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": generator.normal(size=n_rows),
            "b": generator.normal(size=n_rows),
            "gappy": np.where(generator.random(n_rows) < 0.2, np.nan, generator.normal(size=n_rows)),
            "colour": generator.choice(["red", "green", "blue"], n_rows),
        }
    )


def numbers(n_rows=300, seed=0, noise=0.2):
    """A target y that a linear model cannot follow."""
    frame = features(n_rows, seed)
    errors = np.random.default_rng([seed, 1]).normal(scale=noise, size=n_rows)
    return frame.assign(y=2 * np.abs(frame.a) + frame.b + (frame.colour == "red") + errors)


def classes(n_rows=300, seed=0, labels=("no", "yes"), noise=0.2):
    frame = numbers(n_rows, seed, noise)
    return frame.assign(y=np.array(labels)[np.digitize(frame.y, [1.8, 3.0][: len(labels) - 1])])


def fit(frame, *, monitor=None, validation_table=None, start=None, **options):
    validation_table = None if validation_table is None else Table.from_frame(validation_table)
    options = TrainingOptions.parse({"random_state": 0} | options)
    return fit_table(
        Table.from_frame(frame), "y", options, monitor, validation_table=validation_table, start=start
    )


def noted(model, *words):
    return any(all(word in warning for word in words) for warning in model.warnings)
