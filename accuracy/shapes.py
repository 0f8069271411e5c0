"""Fits simulated monotone curves with knotwork and with mgcv's scasm, and compares them.

For each fit it checks the shape on a fine grid that reaches beyond the data, and measures the root
mean square error against the truth on the link scale, the coverage of 95% pointwise intervals, and
the time: knotwork's as a whole process less its time for `y ~ 1`, and scasm's call alone.

Needs NumPy, pandas, and R with mgcv 1.9-4 or later and jsonlite.
"""

import argparse
import io
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
CURVES = {
    "step": lambda x: 2.0 * (x > 0.45),
    "plateau": lambda x: np.minimum(5 * x, 2),
    "sigmoid": lambda x: 2 / (1 + np.exp(-14 * (x - 0.5))),
    "line": lambda x: 2 * x,
}
FAMILIES = {
    "gaussian": lambda rng, eta: eta + rng.normal(0, 0.5, eta.size),
    "binomial": lambda rng, eta: rng.binomial(1, 1 / (1 + np.exp(-eta))),
    "poisson": lambda rng, eta: rng.poisson(np.exp(eta)),
}
GRID = np.linspace(-0.25, 1.25, 1501)


def best_time(command: list) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def with_scasm(rscript: str, peer: subprocess.Popen | None, request: dict) -> tuple[subprocess.Popen, dict]:
    """scasm can take R down with it, so R is started again whenever it has ended."""
    if peer is None or peer.poll() is not None:
        peer = subprocess.Popen([rscript, HERE / "shapes.R"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    print(json.dumps(request), file=peer.stdin, flush=True)
    line = peer.stdout.readline()
    if not line:
        peer.wait()
    return peer, json.loads(line or "{}")


def with_knotwork(binary: str, folder: Path, family: str, truth: np.ndarray) -> dict:
    data, model = folder / "data.csv", folder / "model.json"
    fit = [binary, "fit", data, "--family", family, "--out", model, "--formula"]
    start_up = best_time([*fit, "y ~ 1"])
    seconds = best_time([*fit, 'y ~ s(x, shape="increasing")']) - start_up

    def predict(rows: Path) -> pd.DataFrame:
        command = [binary, "predict", model, rows, "--type", "link", "--se"]
        return pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))

    fitted, curve = predict(data), predict(folder / "grid.csv")["fit"]
    return {
        "error": np.sqrt(np.mean((fitted["fit"] - truth) ** 2)),
        "coverage": np.mean(np.abs(fitted["fit"] - truth) <= 1.96 * fitted["se"]),
        "broken": np.diff(curve).min() < -1e-10,
        "seconds": max(seconds, 1e-4),
    }


def report(results: pd.DataFrame) -> None:
    print("| Fits | Count | Failed | Broke shape | scasm failed | Error | scasm's error | Coverage | Median lead |")
    print("|---|---:|---:|---:|---:|---:|---:|---:|---:|")
    for name, own in [*results.groupby("curve"), *results.groupby("family"), ("all", results)]:
        both = own.dropna(subset=["error", "peer_error"])
        lead = (both["peer_seconds"] / both["seconds"]).median()
        print(
            f"| {name} | {len(own)} | {own['error'].isna().sum()} | {own['broken'].eq(True).sum()} "
            f"| {own['peer_error'].isna().sum()} | {both['error'].mean():.4f} | {both['peer_error'].mean():.4f} "
            f"| {own['coverage'].mean():.1%} | {lead:.0f}x |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the knotwork executable")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 504), metavar=("FIRST", "END"))
    parser.add_argument("--out", type=Path, help="a CSV file for the result of every fit")
    args = parser.parse_args()
    results, peer = [], None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pd.DataFrame({"x": GRID}).to_csv(folder / "grid.csv", index=False)
        for seed in range(*args.seeds):
            rng = np.random.default_rng(seed)
            curve, family = list(CURVES)[seed % 4], list(FAMILIES)[seed % 3]
            x = rng.random(int(np.exp(rng.uniform(np.log(30), np.log(5000)))))
            truth = CURVES[curve](x) - (family == "binomial")
            pd.DataFrame({"x": x, "y": FAMILIES[family](rng, truth), "truth": truth}).to_csv(folder / "data.csv")
            result = {"seed": seed, "curve": curve, "family": family, "rows": x.size}
            try:
                result |= with_knotwork(args.binary, folder, family, truth)
            except subprocess.CalledProcessError as error:
                print(f"seed {seed}: {error.stderr.decode().strip()}")
            peer, reply = with_scasm(args.rscript, peer, {"data": str(folder / "data.csv"), "family": family})
            results.append(result | {"peer_error": reply.get("error"), "peer_seconds": reply.get("seconds")})
    table = pd.DataFrame(results)
    if args.out:
        table.to_csv(args.out, index=False)
    report(table)


if __name__ == "__main__":
    main()
