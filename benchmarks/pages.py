"""Times the web app's pages in Chromium: a huge dataset's and a huge model's, beside a small one's.

python -m benchmarks.pages [--rows N] [--nodes N] [--repeats N]
"""

import argparse
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.serving import AUTHORIZATION, generated, ontonet
from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables import Table
from tests.browser import chromium

SMALL_ROWS, SMALL_NODES = 150, 10
ORDINARY_WINDOW, WHOLE_PAGE = {"width": 1280, "height": 900}, {"width": 1280, "height": 5000}

# Milliseconds from the start of navigation until nothing is loading, and that state has been painted.
STOPWATCH = """
window.settled = (async () => {
  const frame = () => new Promise(requestAnimationFrame);
  for (let calm = 0; calm < 3; ) {
    await frame();
    calm = document.querySelector("main h1") && !document.querySelector("[aria-busy]") ? calm + 1 : 0;
  }
  if (document.querySelector(".empty, [role=alert]")) throw new Error(document.body.innerText);
  return performance.now();
})();
"""


def stored(client, section, content):
    return client.post(f"/api/v1/{section}", files={"file": content}).raise_for_status().json()["id"]


def model_file(n_nodes):
    options = TrainingOptions(strategy="elm", max_nodes=n_nodes, random_state=0)
    model = fit_table(Table.from_frame(generated(2000)), "y", options)
    assert model.n_nodes_ == n_nodes
    return model.to_json().encode()


def load_time(page, url, window):
    page.goto("about:blank")
    page.set_viewport_size(window)
    page.goto(url)
    return page.evaluate("settled")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    tables = [Table.from_frame(generated(n)).to_parquet() for n in (SMALL_ROWS, arguments.rows)]
    models = [model_file(n) for n in (SMALL_NODES, arguments.nodes)]

    with TemporaryDirectory() as folder, ontonet(Path(folder)) as client, chromium() as browser:
        page = browser.new_page(extra_http_headers=AUTHORIZATION)
        page.add_init_script(STOPWATCH)
        datasets = [stored(client, "datasets", table) for table in tables]

        def dataset_address(size):
            return f"datasets/{datasets[size]}"

        def model_address(size):
            """Of a new copy each time, which the server has yet to read from its database."""
            return f"models/{stored(client, 'models', models[size])}"

        rows, nodes = (
            f"{SMALL_ROWS} and {arguments.rows:,} rows",
            f"{SMALL_NODES} and {arguments.nodes:,} nodes",
        )
        print("| page | small | large | ratio |\n|---|---|---|---|")
        for name, address, window in (
            (f"dataset, {rows}", dataset_address, WHOLE_PAGE),
            (f"model, {nodes}", model_address, ORDINARY_WINDOW),
            ("the same, in a window so tall that every card loads at once", model_address, WHOLE_PAGE),
        ):
            pairs = [
                [load_time(page, str(client.base_url.join(f"/#/{address(size)}")), window) for size in (0, 1)]
                for _ in range(1 + arguments.repeats)
            ]
            small, large = map(statistics.median, zip(*pairs[1:], strict=True))  # the first warms the caches
            print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    main()
