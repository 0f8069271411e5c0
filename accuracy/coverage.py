"""Measures the coverage of knotwork's intervals and the size of its tests, beside mgcv's.

    python accuracy/coverage.py --knotwork target/release/knotwork --rscript Rscript

Each run draws a data set with three true smooths and a null one, and both programs fit it.
"""

import argparse
import csv
import io
import json
import math
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Columns = dict[str, list[float]]
Rates = dict[str, float]

# The test functions of Gu and Wahba (1991).
TRUTH: dict[str, Callable[[float], float]] = {
    "x0": lambda x: 2 * math.sin(math.pi * x),
    "x1": lambda x: math.exp(2 * x),
    "x2": lambda x: 0.2 * x**11 * (10 * (1 - x)) ** 6 + 10 * (10 * x) ** 3 * (1 - x) ** 10,
}
NULL = "x3"
FORMULA = 'y ~ s(x0, bs="cr") + s(x1, bs="cr") + s(x2, bs="cr", k=20) + s(x3, bs="cr")'
# Each family's intercept, and its multiple of the test functions, whose sum has a mean near 7.9.
FAMILIES = {"gaussian": (0.0, 1.0), "binomial": (-2.6, 0.33), "poisson": (0.0, 0.15)}
NOISE = 2.0
GRID = 200
MEASURES = {
    "pointwise": "pointwise band",
    "simultaneous": "simultaneous band",
    "prediction": "prediction interval",
    "rejected": "null smooth rejected",
}


def draw_response(family: str, predictor: float, generator: random.Random) -> float:
    if family == "gaussian":
        return generator.gauss(predictor, NOISE)
    if family == "binomial":
        return int(generator.random() < 1 / (1 + math.exp(-predictor)))
    count, clock = 0, generator.expovariate(1)
    while clock < math.exp(predictor):
        count, clock = count + 1, clock + generator.expovariate(1)
    return count


def draw_data(family: str, rows: int, generator: random.Random) -> Columns:
    intercept, multiple = FAMILIES[family]
    data = {name: [generator.random() for _ in range(rows)] for name in [*TRUTH, NULL]}
    sums = (sum(f(data[name][row]) for name, f in TRUTH.items()) for row in range(rows))
    data["y"] = [draw_response(family, intercept + multiple * s, generator) for s in sums]
    return data


def true_curves(family: str, data: Columns) -> Columns:
    """Each input on a grid over its range, and its true effect there, centred as a fit's is."""
    grid: Columns = {}
    for name, values in data.items():
        low, high = min(values), max(values)
        grid[name] = [low + (high - low) * i / (GRID - 1) for i in range(GRID)]
    for name, f in TRUTH.items():
        mean = statistics.fmean(map(f, data[name]))
        grid[f"true_{name}"] = [FAMILIES[family][1] * (f(x) - mean) for x in grid[name]]
    return grid


def write_table(path: Path, columns: Columns) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def read_table(text: str) -> Columns:
    names, *rows = csv.reader(io.StringIO(text))
    return {name: [float(row[i]) for row in rows] for i, name in enumerate(names)}


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def inside(truth: Iterable[float], band: Columns) -> list[bool]:
    ends = zip(band["lower"], truth, band["upper"], strict=True)
    return [lower <= value <= upper for lower, value, upper in ends]


def knotwork_run(knotwork: Path, family: str, folder: Path) -> Rates:
    model, grid, new = folder / "model.json", folder / "grid.csv", folder / "new.csv"
    options = ["--formula", FORMULA, "--family", family, "--out", model, "--json"]
    summary = json.loads(output_of(knotwork, "fit", folder / "data.csv", *options))
    truth = read_table(grid.read_text())

    def covered(name: str, *options: str) -> list[bool]:
        band = output_of(knotwork, "effect", model, "--term", f"s({name})", "--at", grid, *options)
        return inside(truth[f"true_{name}"], read_table(band))

    rates = {
        "pointwise": statistics.fmean(hit for name in TRUTH for hit in covered(name)),
        "simultaneous": statistics.fmean(all(covered(name, "--simultaneous")) for name in TRUTH),
        "rejected": float(summary["smooths"][-1]["p_value"] < 0.05),
    }
    if family == "gaussian":
        ends = read_table(output_of(knotwork, "predict", model, new, "--interval", "prediction"))
        rates["prediction"] = statistics.fmean(inside(read_table(new.read_text())["y"], ends))
    return rates


def simulate(family: str, options: argparse.Namespace, root: Path) -> list[Columns]:
    """Each measure in each run, for knotwork and then for mgcv."""
    folders = [root / str(run) for run in range(1, options.runs + 1)]
    for folder in folders:
        generator = random.Random(f"{options.seed} {family} {folder.name}")
        data = draw_data(family, options.rows, generator)
        folder.mkdir()
        write_table(folder / "data.csv", data)
        write_table(folder / "grid.csv", true_curves(family, data))
        write_table(folder / "new.csv", draw_data(family, GRID, generator))
    script = Path(__file__).with_suffix(".R")
    with ThreadPoolExecutor(options.jobs) as pool:
        theirs = pool.submit(output_of, options.rscript, script, root, options.runs, family, FORMULA)
        ours = list(pool.map(lambda f: knotwork_run(options.knotwork, family, f), folders))
    return [{name: [run[name] for run in ours] for name in ours[0]}, read_table(theirs.result())]


def percentage(rates: list[float]) -> str:
    error = statistics.stdev(rates) / math.sqrt(len(rates))
    return f"{100 * statistics.fmean(rates):.1f} ± {100 * error:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--knotwork", type=Path, required=True, help="the knotwork program")
    parser.add_argument("--rscript", default="Rscript", help="an Rscript that has mgcv")
    parser.add_argument("--runs", type=int, default=1000, help="runs for each family")
    parser.add_argument("--rows", type=int, default=500, help="rows in each run")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="programs to run at once")
    options = parser.parse_args()

    print("| Family | Measure | knotwork, % | mgcv, % |\n|---|---|---:|---:|")
    for family in FAMILIES:
        with tempfile.TemporaryDirectory() as root:
            ours, theirs = simulate(family, options, Path(root))
        for name, words in MEASURES.items():
            if name in ours:
                figures = f"{percentage(ours[name])} | {percentage(theirs[name])}"
                print(f"| {family} | {words} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
