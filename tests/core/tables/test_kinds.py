import numpy as np
import pytest

from ontonet.tables import Column

N = 200
RNG = np.random.default_rng(0)
WORDS = ["late", "box", "was", "great", "never", "again", "blue"]
CASES = [
    ("id", np.arange(N) * 7 + 1_000, "id"),
    ("PassengerId", np.arange(N), "id"),
    ("Unnamed: 0", RNG.permutation(N) * 3, "id"),
    ("row_number", np.arange(1, N + 1), "id"),
    ("customer", [f"C-{i}" for i in range(N)], "id"),
    ("store_id", np.arange(N) % 9, "categorical"),
    ("x0", np.arange(N), "numeric"),
    ("year", np.arange(1_800, 1_800 + N), "numeric"),
    ("paid", RNG.permutation(10 * N)[:N], "numeric"),
    ("index", RNG.normal(size=N), "numeric"),
    ("review", [" ".join(RNG.choice(WORDS, 8)) for _ in range(N)], "text"),
    ("answer", ["I do not agree at all", "I agree with all of it"] * (N // 2), "categorical"),
    ("town", [f"town {i}" for i in RNG.integers(N, size=N)], "categorical"),
    ("colour", ["red", "green", "blue"], "categorical"),
    ("dose", [*map(str, range(N)), "<5", "trace"], "numeric"),
    ("doors", ["2", "3", "4", "5more"] * (N // 4), "categorical"),
    ("count", [*map(str, range(N)), "007"], "numeric"),
    ("zip", ["02134", "10001"] * (N // 2), "categorical"),
    ("member", np.arange(N) % 2 == 0, "categorical"),
    ("joined", [f"{day}/01/2024" for day in range(1, 29)], "date"),
    ("month", ["March", "May"] * (N // 2), "categorical"),
]


@pytest.mark.parametrize(("name", "values", "kind"), CASES, ids=[case[0] for case in CASES])
def test_the_kind_of_a_column_is_guessed(name, values, kind):
    assert Column.from_values(name, values).kind == kind


def test_some_rows_are_read_like_the_whole_column():
    dates = Column.from_values("day", ["01/02/1970", "13/02/1970"]).take(slice(1))
    numbers = Column.from_values("x", ["1,234", "0,5"]).take(slice(1))
    assert (dates.numbers().tolist(), numbers.numbers().tolist()) == ([31], [1.234])
