import argparse
import gc
import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import features
from benchmarks.features import first_fit, time_limit
from benchmarks.features.bench import Bench
from benchmarks.features.cases import Case, cases
from benchmarks.features.measuring import Cost, cost_of
from benchmarks.serving import KEY, server

MOST_GROWTH = 12
HIDDEN_MEGABYTES = 5  # about so much fits in the gaps of a process that has run a while, and raises no peak
PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
HEADINGS = ["feature", "table", "beside", "its ms", "Python", "HTTP", "command line", "ratios", "growth"]


def lines(chosen: list[Case]) -> Iterator[str]:
    os.environ["ONTONET_API_KEY"] = KEY  # for the command line
    with TemporaryDirectory() as temporary:
        folder, database = Path(temporary), f"--database-url=sqlite:///{temporary}/benchmark.db"
        with server(folder, "ontonet_service", "serve", "--slots=1", database) as http:
            bench = Bench(folder, http)
            bench.client.wait(bench.client.train("iris", "species"))  # waits for the fit process to start
            gc.freeze()  # or a collection would now and then walk through every library that is loaded
            yield _row(HEADINGS)
            yield "|---" * len(HEADINGS) + "|"
            for case in chosen:
                yield _measured(bench, case)


def _measured(bench: Bench, case: Case) -> str:
    ways = case.ways(bench, 1)
    ways.python()  # loads modules and kernels
    small = [cost_of(work) for work in ways[1:]]
    peer, *large = map(cost_of, case.ways(bench, 10))
    pairs = list(zip(small, large, strict=True))
    slower = max(ten.seconds / one.seconds for one, ten in pairs)
    # A server keeps memory that it has freed, so its figures are no measure of growth.
    larger = max(ten.megabytes / (one.megabytes + HIDDEN_MEGABYTES) for one, ten in pairs[::2])
    ratios = ", ".join(_figure(each.seconds / peer.seconds) for each in large)
    growth = ", ".join(
        f"**{each:.0f}**" if each > MOST_GROWTH else f"{max(each, 1):.0f}" for each in (slower, larger)
    )
    costs = [_costs(*pair) for pair in pairs]
    return _row([case.feature, case.table, case.peer, _figure(1e3 * peer.seconds), *costs, ratios, growth])


def _costs(one: Cost, ten: Cost) -> str:
    return f"{1e3 * one.seconds:,.0f} → {1e3 * ten.seconds:,.0f} ({one.megabytes:.0f} → {ten.megabytes:.0f})"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _write(line: str) -> None:
    """Replaces the page's row that starts with the same cell, or in the long table the same two."""
    cells = line.split("|")[1:-1]
    name = "|".join(cells[: 2 if len(cells) == len(HEADINGS) else 1])
    if name.startswith("---"):
        return
    page, found = re.subn(rf"(?m)^\|{re.escape(name)}\|.*", lambda _: line, PAGE.read_text("utf-8"))
    if found != 1:
        sys.exit(f"{PAGE} should have one row that starts with |{name}|.")
    PAGE.write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=features.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--write", action="store_true", help="also put the rows into docs/speed.md")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    def wanted(name: str) -> bool:
        return any(word in name for word in arguments.words)

    chosen = [case for case in cases() if wanted(f"{case.feature} {case.table}")]
    tables = [lines(chosen)] if chosen else []
    tables += [
        part.lines() for name, part in (("first fit", first_fit), ("time limit", time_limit)) if wanted(name)
    ]
    if not tables:
        parser.error("no feature or table has such a name")
    for table in tables:
        for line in table:
            print(line, flush=True)
            if arguments.write:
                _write(line)
        print()


if __name__ == "__main__":
    main()
