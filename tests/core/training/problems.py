"""Encoded problems for testing the engine without tables."""

import numpy as np

from ontonet.options import TrainingOptions
from ontonet.training import Fold, Problem, train


def inputs(n_rows=1500, n_inputs=5, seed=0):
    return np.random.default_rng(seed).normal(size=(n_inputs, n_rows)).astype(np.float32)


def noise(n_rows=1500, scale=0.1):
    return np.random.default_rng(99).normal(scale=scale, size=n_rows)


def problem(x, target, loss="squared", codes=None, weights=None):
    codes = np.empty((0, x.shape[1]), np.int32) if codes is None else codes
    n_classes = int(target.max()) + 1 if loss == "softmax" else 0
    return Problem(x, codes, tuple(codes.max(axis=1, initial=0) + 1), target, loss, n_classes, weights)


def rule_and_wave(x):
    return 2.0 * ((x[0] > 0.3) & (x[1] < 0.5)) + np.sin(x[2] + x[3])


def mixed(n_rows=1500):
    x = inputs(n_rows)
    return problem(x, rule_and_wave(x) + noise(n_rows))


def trained(problem, monitor=None, start=None, **options):
    rows = np.arange(len(problem.target))
    folds = [Fold(rows[rows % 4 != part], rows[rows % 4 == part]) for part in range(2)]
    return train(problem, folds, TrainingOptions(**{"random_state": 0} | options), monitor, start)


def rmse(scores, truth):
    return float(np.sqrt(np.mean((scores[0] - truth) ** 2)))
