"""Really runs each export. A runner gives predictions and probabilities (None for a regressor) for rows."""

import ctypes
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import numpy as np
import onnx
import onnxruntime
import psycopg

from ontonet.export import export

PYTHON_MAIN = """
import json, runpy, sys
model, rows = runpy.run_path(sys.argv[1]), json.load(sys.stdin)
functions = model["predict"], model.get("predict_proba")
print(json.dumps([function and list(map(function, rows)) for function in functions]))
"""
GCC = ["gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]


class Runners:
    NAMES = ("python", "c", "sqlite", "postgres", "duckdb", "onnx")

    def __init__(self, folder, postgres_url):
        self.folder, self.postgres_url, self.count = folder, postgres_url, 0

    def python(self, model, rows):
        path = self._file("py", export(model, "python"))
        command = [sys.executable, "-I", "-S", "-W", "error", "-c", PYTHON_MAIN, path]
        return json.loads(_run(command, json.dumps(rows)))

    def c(self, model, rows, optimisation="-O0"):
        path = self._file("c", export(model, "c"))
        _run([*GCC, optimisation, path, "-o", path.with_suffix(".so"), "-lm"])
        library, sources = ctypes.CDLL(path.with_suffix(".so")), model.encoder.sources
        outputs, classes = np.empty((len(rows), len(model.labels) or 1)), []
        for row, out in zip(rows, outputs, strict=True):
            numbers = np.array([s.number_of(row[s.name]) for s in sources if s.kind != "categorical"], float)
            texts = [row[s.name] for s in sources if s.kind == "categorical"]
            levels = (ctypes.c_char_p * len(texts))(*(t if t is None else str(t).encode() for t in texts))
            library.ontonet_predict(numbers.ctypes, levels, out.ctypes)
            if model.labels:
                classes.append(model.labels[library.ontonet_classify(numbers.ctypes, levels)])
        return (classes, outputs) if model.labels else (outputs[:, 0], None)

    def onnx(self, model, rows):
        exported = export(model, "onnx")
        onnx.checker.check_model(exported, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        feed = {
            s.name: np.array(["" if row[s.name] is None else str(row[s.name]) for row in rows], object)
            if s.kind == "categorical"
            else np.array([s.number_of(row[s.name]) for row in rows], float)
            for s in model.encoder.sources
        }
        predictions, *rest = onnxruntime.InferenceSession(exported, options).run(None, feed)
        return predictions.tolist(), rest[0] if rest else None

    def sqlite(self, model, rows):
        with closing(sqlite3.connect(":memory:")) as connection:
            return _split(query(connection, "?", export(model, "sql"), rows))

    def duckdb(self, model, rows):
        with duckdb.connect() as connection:
            return _split(query(connection, "?", export(model, "sql", "duckdb"), rows))

    def postgres(self, model, rows):
        with psycopg.connect(self.postgres_url, cursor_factory=psycopg.RawCursor) as connection:
            numbered = [row | {"row": number} for number, row in enumerate(rows)]  # its tables have no order
            results = query(connection, "${}", export(model, "sql", "postgres", keep=["row"]), numbered)
        return _split([result[1:] for result in sorted(results)])

    def _file(self, extension, text):
        self.count += 1
        path = self.folder / f"model{self.count}.{extension}"
        path.write_text(text, encoding="utf-8")
        return path


def query(connection, placeholder, sql, rows):
    """Runs the query over the rows, in a table whose columns have the type of their values."""
    types = {float: "DOUBLE PRECISION", int: "BIGINT", bool: "BOOLEAN", str: "TEXT"}
    columns = []
    for name in rows[0]:
        kind = next((type(row[name]) for row in rows if row[name] is not None), str)
        columns.append('"' + name.replace('"', '""') + f'" {types[kind]}')
    connection.execute(f"CREATE TEMPORARY TABLE input ({', '.join(columns)})")
    step = 30_000 // len(columns)
    for start in range(0, len(rows), step):
        some, numbers = rows[start : start + step], iter(range(1, 10**6))
        tuples = ", ".join(f"({', '.join(placeholder.format(next(numbers)) for _ in row)})" for row in some)
        connection.execute(
            f"INSERT INTO input VALUES {tuples}", [row[name] for row in some for name in rows[0]]
        )
    return connection.execute(sql).fetchall()


def disagreement(run, model, rows):
    """The largest difference from `predict`, as a share of the output's scale. Labels must be the same."""
    predictions, probabilities = run(model, rows)
    answer = model.answer(rows)
    if not model.labels:
        assert np.shape(predictions) == answer.predictions.shape
        # Row by row, so that one extreme row cannot set the scale for the rest.
        scale = np.maximum(np.abs(answer.predictions), np.median(np.abs(answer.predictions)))
        return np.max(np.abs(predictions - answer.predictions) / scale)
    assert list(predictions) == answer.predictions.tolist()
    return np.max(np.abs(probabilities - answer.probabilities))


def _split(results):
    return [row[0] for row in results], [row[1:] for row in results] if len(results[0]) > 1 else None


def _run(command, given=None):
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout
