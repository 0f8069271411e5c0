"""Times Python's peers, and knotwork's own package, on request.

The protocol is described in ../src/interpreter.rs.
"""

import sys
import time
import warnings
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec

import pandas as pd

# Each package has a module `time_PACKAGE` here. Its `prepare(request, data)` does what is not to be
# timed, and returns the function that is, or raises NotImplementedError.
PACKAGES = ("knotwork", "gamrs", "scipy")


@lru_cache(maxsize=1)
def load(path):
    data = pd.read_parquet(path)
    return data.astype({name: "category" for name in ("g", "h") if name in data})


def best_time(run, request):
    begun, times = time.perf_counter(), []
    for _ in range(int(request["runs"])):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
        if time.perf_counter() - begun > float(request["budget"]):
            break
    return min(times)


def main():
    warnings.simplefilter("ignore")
    modules = [import_module(f"time_{name}") for name in PACKAGES if find_spec(name)]
    engines = {engine: module for module in modules for engine in module.ENGINES}
    print(*engines, sep="\t", flush=True)
    for line in sys.stdin:
        request = dict(field.split("=", 1) for field in line.rstrip("\n").split("\t"))
        try:
            run = engines[request["engine"]].prepare(request, load(request["data"]))
            print("ready", flush=True)
            print(best_time(run, request), flush=True)
        except NotImplementedError:
            print("skipped", flush=True)
        except Exception as error:
            print("failed", *repr(error).split(), flush=True)


if __name__ == "__main__":
    main()
