"""Whether `time_limit` holds on a million rows, for every strategy and effort."""

import time
from collections.abc import Iterator
from typing import get_args

from benchmarks.data_sets import mixed
from ontonet import OntoRegressor
from ontonet.options import Strategy

N_ROWS, N_COLUMNS, SECONDS = 1_000_000, 20, 4.0
SETTINGS = [*(("strategy", name) for name in get_args(Strategy)), ("effort", "fast"), ("effort", "best")]


def lines() -> Iterator[str]:
    data, promised = mixed(N_ROWS, N_COLUMNS), 1.1 * SECONDS + 1
    yield f"| with `time_limit={SECONDS:g}` | s | within {promised:g} s | nodes |"
    yield "|---|---|---|---|"
    for option, value in SETTINGS:
        estimator = OntoRegressor(random_state=0, time_limit=SECONDS, **{option: value})
        estimator.set_params(max_nodes=8).fit(data.X[:20_000], data.y[:20_000])  # loads the kernels
        started = time.perf_counter()
        estimator.set_params(max_nodes=None).fit(data.X, data.y)
        seconds = time.perf_counter() - started
        kept = "yes" if seconds <= promised else "**no**"
        yield f"| {option} {value} | {seconds:.1f} | {kept} | {estimator.n_nodes_} |"
