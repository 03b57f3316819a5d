"""The first fit after a fresh install: in a new process, from a read-only folder, with nothing compiled."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import ontonet
from ontonet.compiled.jit import COMPILING

FIT = """
import ontonet, sklearn.datasets
ontonet.OntoClassifier().fit(*sklearn.datasets.load_breast_cancer(return_X_y=True))
"""
# Root may write to any folder, unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def lines() -> Iterator[str]:
    with TemporaryDirectory() as temporary:
        package, cache = Path(temporary, "site", "ontonet"), Path(temporary, "cache")
        shutil.copytree(Path(ontonet.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(package, quiet=1)  # as pip does
        subprocess.run(["chmod", "-R", "a-w", package], check=True)
        unset = ("NUMBA_", "PYTHONDONTWRITEBYTECODE")  # without bytecode, an import would never be warm
        environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        environment |= {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(cache)}

        def python(code: str) -> tuple[float, str]:
            command, started = [*AS_A_USER, sys.executable, "-c", code], time.perf_counter()
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
            return time.perf_counter() - started, done.stderr

        peer = min(python("import sklearn.ensemble")[0] for _ in range(3))
        yield "| in a new process | s | times `import sklearn.ensemble` | says that it is compiling |"
        yield "|---|---|---|---|"
        for name in ("the first fit", "the next"):
            seconds, messages = python(FIT)
            says = "yes" if COMPILING in messages else "no"
            yield f"| {name} | {seconds:.1f} | {seconds / peer:.1f} | {says} |"
        if any(package.rglob("*.nbi")) or not any(cache.rglob("*.nbi")):
            sys.exit("The kernels should have been kept in the user's cache.")
