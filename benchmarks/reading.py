"""How fast files are read and tables are encoded.

python -m benchmarks.reading [files] [encoding] [--megabytes 100]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from ontonet.tables import Encoder, Table, describe
from ontonet.tables.reading import read_table


def best_time(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measurements(n_rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    return pl.DataFrame({f"x{i}": rng.normal(size=n_rows).round(4) for i in range(20)})


def orders(n_rows: int) -> pl.DataFrame:
    """An id, a date, levels, counts and amounts, some with gaps."""
    rng = np.random.default_rng(0)
    columns = {
        "order_id": np.arange(n_rows),
        "day": np.datetime64("2020-01-01") + rng.integers(1_500, size=n_rows).astype("timedelta64[D]"),
        "town": np.array([f"Zürich {i}" for i in range(5_000)])[rng.integers(5_000, size=n_rows)],
        "channel": rng.choice(["web", "shop", "phone"], n_rows),
        "returned": rng.random(n_rows) < 0.1,
        **{f"count{i}": rng.poisson(20, n_rows) for i in range(3)},
        **{f"amount{i}": rng.lognormal(3, 1, n_rows).round(2) for i in range(4)},
        "discount": np.where(rng.random(n_rows) < 0.2, np.nan, rng.random(n_rows)),
    }
    return pl.DataFrame(columns).fill_nan(None)


def events(n_rows: int) -> pl.DataFrame:
    """A distinct key and time in each row, and quoted text."""
    rng = np.random.default_rng(0)
    columns = {
        "key": [f"{key:016x}" for key in rng.integers(2**63, size=n_rows).tolist()],
        "time": np.datetime64("2020-01-01", "ms")
        + rng.integers(10**11, size=n_rows).astype("timedelta64[ms]"),
        "place": rng.choice(["Oslo, Norway", "Lima, Peru", "Bern"], n_rows),
        **{f"x{i}": rng.normal(size=n_rows) for i in range(4)},
    }
    return pl.DataFrame(columns)


def upload(path: Path) -> None:
    table = read_table(path)
    describe(table)
    table.to_parquet()


def time_files(megabytes: int) -> None:
    print(
        "| file | MB | pandas.read_csv, s | read, profile and store, s | ratio | cost of 10 times the rows |"
    )
    print("|---|---|---|---|---|---|")
    cases = [
        ("20 numbers", measurements, ","),
        ("13 mixed", orders, ","),
        ("7 with keys and times", events, ","),
        ("13 mixed, decimal commas", orders, ";"),
    ]
    for name, make, separator in cases:
        n_rows = int(megabytes * 1e6 / len(make(10_000).write_csv()) * 10_000)
        with tempfile.TemporaryDirectory() as folder:
            whole, tenth = Path(folder, "whole.csv"), Path(folder, "tenth.csv")
            for path, size in (whole, n_rows), (tenth, n_rows // 10):
                make(size).write_csv(path, separator=separator, decimal_comma=separator == ";")
            small = best_time(partial(upload, tenth), 4)
            ours = best_time(partial(upload, whole), 4)
            peer = best_time(partial(pd.read_csv, whole, sep=separator, decimal=".,"[separator == ";"]), 4)
            size_mb = whole.stat().st_size / 1e6
        print(
            f"| {name} | {size_mb:.0f} | {peer:.2f} | {ours:.2f} | {ours / peer:.2f} | {ours / small:.1f} |"
        )


def frame_of(n_rows: int, n_columns: int, n_levels: int = 4) -> pd.DataFrame:
    """Every fifth column is categorical."""
    rng = np.random.default_rng(0)
    levels = [f"level {i}" for i in range(n_levels)]
    return pd.DataFrame(
        {
            f"x{i}": pd.Categorical.from_codes(rng.integers(n_levels, size=n_rows), levels)
            if i % 5 == 4
            else rng.normal(size=n_rows)
            for i in range(n_columns)
        }
    )


def fit_and_encode(frame: pd.DataFrame) -> None:
    table = Table.from_frame(frame)
    Encoder.fit(table).encode(table, np.float32)


def encode(encoder: Encoder, frame: pd.DataFrame) -> None:
    encoder.encode(Table.from_frame(frame))


def time_encoding() -> None:
    print("| rows | columns | levels | fit and encode, ms | encode, ms | one JSON row, µs |")
    print("|---|---|---|---|---|---|")
    for shape in [
        (500, 10, 4),
        (500, 60, 4),
        (500, 2_000, 4),
        (100_000, 10, 4),
        (100_000, 10, 5_000),
        (1_000_000, 50, 4),
    ]:
        frame = frame_of(*shape)
        encoder = Encoder.fit(Table.from_frame(frame))
        repeats = min(100, 2 + 10**7 // frame.size)
        both = best_time(partial(fit_and_encode, frame), repeats)
        alone = best_time(partial(encode, encoder, frame), repeats)
        row = best_time(partial(encoder.encode_rows, frame.head(1).to_dict("records")), 200)
        size = " | ".join(f"{n:,}" for n in shape)
        print(f"| {size} | {both * 1e3:.1f} | {alone * 1e3:.1f} | {row * 1e6:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["files", "encoding"], help="files, encoding or both")
    parser.add_argument("--megabytes", type=int, default=100)
    arguments = parser.parse_args()
    if "files" in arguments.parts:
        time_files(arguments.megabytes)
    if "encoding" in arguments.parts:
        time_encoding()
