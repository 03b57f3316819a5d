"""Times the HTTP service beside its peers, in one run, and prints the table of docs/http.md.

python -m benchmarks.serving [single] [batch] [upload] [--table FILE --target COLUMN]   # needs wrk and curl
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import numpy as np
import pandas as pd

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables import Table, csv_chunks
from ontonet.tables.reading import read_table
from tests.postgres import free_port

KEY = "a-key-for-the-benchmark"
AUTHORIZATION = {"Authorization": f"Bearer {KEY}"}
WARM_UP_SECONDS = 5  # lets the service move the model onto compiled kernels


def generated(n_rows):
    """Ten numeric and two categorical columns, and a class that depends on some of them."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(n_rows, 10))
    frame = pd.DataFrame(x.round(6)).add_prefix("x")
    frame["region"] = random.choice(["north", "south", "east", "west"], n_rows)
    frame["product"] = random.choice([f"product {number}" for number in range(20)], n_rows)
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
    signal += 4 * ((frame.region == "north") & (x[:, 4] > 0.5)) + random.normal(size=n_rows)
    return frame.assign(y=np.where(signal > 12, "yes", "no"))


@contextmanager
def server(folder, *module_and_arguments):
    """A client of a server process that takes `--port`."""
    port = free_port()
    environment = os.environ | {"ONTONET_API_KEY": KEY, "BENCHMARK_FOLDER": str(folder)}
    command = [sys.executable, "-m", *module_and_arguments, "--port", str(port)]
    with (
        (folder / f"{port}.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
        httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", headers=AUTHORIZATION, timeout=60, trust_env=False
        ) as client,
    ):
        try:
            while True:
                try:
                    client.get("/healthz")
                    break
                except httpx2.ConnectError:
                    if process.poll() is not None:
                        sys.exit(Path(log.name).read_text())
                    time.sleep(0.1)
            yield client
        finally:
            process.terminate()


def ontonet(folder):
    """With its request log on, and a key to check."""
    return server(
        folder, "ontonet_service", "serve", "--slots=0", f"--database-url=sqlite:///{folder}/benchmark.db"
    )


def stored(client, model):
    reply = client.post("/api/v1/models", files={"file": ("model.json", model.to_json())}).raise_for_status()
    return f"/api/v1/models/{reply.json()['id']}/predict"


def curl(client, path, file, *options):
    """Sends a file from another process, so that the sender's Python is not part of the time."""
    url, header = str(client.base_url.join(path)), f"Authorization: Bearer {KEY}"
    quietly = ["curl", "-sSf", "--noproxy", "*", "-o", os.devnull]
    subprocess.run([*quietly, "-H", header, "-F", f"file=@{file}", *options, url], check=True)


def median_seconds(tasks, repeats):
    """The tasks take turns, after one round to warm up."""
    times = {name: [] for name in tasks}
    for _ in range(repeats + 1):
        for name, task in tasks.items():
            started = time.perf_counter()
            task()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def requests_per_second(url, script, connections):
    command = ["wrk", "--threads=1", f"-c{connections}", "--duration=1s", f"--script={script}", url]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(report)
    return float(re.search(r"Requests/sec: *([\d.]+)", report)[1])


def single(folder, frame, target):
    import lightgbm

    model = fit_table(Table.from_frame(frame), target, TrainingOptions(random_state=0))
    inputs = frame.drop(columns=target)
    text = inputs.select_dtypes(exclude="number")
    peer = (lightgbm.LGBMClassifier if model.labels else lightgbm.LGBMRegressor)(verbose=-1, n_jobs=1)
    peer.fit(inputs.astype(dict.fromkeys(text, "category")), frame[target])
    pd.to_pickle((peer, list(text)), folder / "lightgbm.pickle")

    body = json.dumps({"rows": inputs.dropna().head(1).to_dict("records")})
    script = folder / "request.lua"
    script.write_text(
        f'wrk.method = "POST"; wrk.body = [==[{body}]==]\n'
        f'wrk.headers = {{["Content-Type"] = "application/json", Authorization = "Bearer {KEY}"}}'
    )
    with (
        ontonet(folder) as ours,
        server(folder, "uvicorn", "benchmarks.serving_peers:app", "--no-access-log") as peers,
    ):
        urls = {
            "ontonet": ours.base_url.join(stored(ours, model)),
            "echo": peers.base_url.join("/echo"),
            "lightgbm": peers.base_url.join("/lightgbm"),
        }
        for _ in range(WARM_UP_SECONDS):
            requests_per_second(str(urls["ontonet"]), script, 1)
        for connections in (1, 16):
            turns = [
                [requests_per_second(str(url), script, connections) for url in urls.values()]
                for _ in range(5)
            ]
            rate, echoing, wrapping = np.median(turns, axis=0)
            yield (
                f"one-row requests a second, {connections} at a time, to {model.n_nodes_} nodes",
                f"{rate:,.0f}: {rate / wrapping:.0f} times FastAPI with LightGBM, "
                f"{rate / echoing:.2f} of a FastAPI echo",
            )


def batch(folder, frame, target):
    model = fit_table(Table.from_frame(frame), target, TrainingOptions(random_state=0))
    file = folder / "rows.csv"
    frame.sample(100_000, replace=True, random_state=0).drop(columns=target).to_csv(file, index=False)
    with ontonet(folder) as client:
        path = stored(client, model)
        tasks = {
            "read_table": lambda: model.answer(read_table(file)),
            "pandas": lambda: model.answer(pd.read_csv(file)),
            "JSON": lambda: curl(client, path, file),
            "CSV": lambda: curl(client, path, file, "-H", "Accept: text/csv"),
        }
        seconds = median_seconds(tasks, repeats=9)
    for reply in ("JSON", "CSV"):
        yield (
            f"100,000 rows from a CSV file, answered as {reply}",
            f"{seconds[reply]:.2f} s: {seconds[reply] / seconds['read_table']:.1f} times `read_table` and "
            f"`predict` in Python, {seconds[reply] / seconds['pandas']:.1f} times with `pandas.read_csv`",
        )


def upload(folder, *_):
    mixed = generated(1_110_000)
    tables = {"numbers and text": mixed.head(925_000), "numbers only": mixed.select_dtypes("number")}
    large, small = folder / "large.csv", folder / "small.csv"
    with ontonet(folder) as client:
        tasks = {
            "pandas": lambda: pd.read_csv(large),
            "large": lambda: curl(client, "/api/v1/datasets", large),
            "small": lambda: curl(client, "/api/v1/datasets", small),
        }
        for name, frame in tables.items():
            for file, n_rows in ((large, len(frame)), (small, len(frame) // 10)):
                file.write_text("".join(csv_chunks(Table.from_frame(frame.head(n_rows)))))
            by_pandas, whole, tenth = median_seconds(tasks, repeats=5).values()
            yield (
                f"a {large.stat().st_size / 1e6:.0f} MB CSV of {name}: uploaded, profiled and stored",
                f"{whole:.2f} s: {whole / by_pandas:.1f} times `pandas.read_csv`, "
                f"{whole / tenth:.1f} times a tenth of the rows",
            )
        uploading, waits = threading.Thread(target=lambda: [tasks["large"]() for _ in range(3)]), []
        uploading.start()
        while uploading.is_alive():
            started = time.perf_counter()
            client.get("/api/v1/datasets").raise_for_status()
            waits.append(1000 * (time.perf_counter() - started))
            time.sleep(0.01)
    yield "listing datasets meanwhile", f"{np.median(waits):.0f} ms, at worst {max(waits):.0f} ms"


def main():
    timings = {timing.__name__: timing for timing in (single, batch, upload)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(timings))
    parser.add_argument("--table", help="a CSV file to train on, in place of generated data")
    parser.add_argument("--target", default="y")
    arguments = parser.parse_args()
    frame = pd.read_csv(arguments.table) if arguments.table else generated(10_000)
    print("| measure | result |\n|---|---|")
    for name in arguments.names:
        with TemporaryDirectory() as folder:
            for measure, result in timings[name](Path(folder), frame, arguments.target):
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
