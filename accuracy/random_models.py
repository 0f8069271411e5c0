"""Fits randomly drawn models with knotwork and with mgcv, and compares the answers.

A model agrees if every prediction at 40 training rows is within 0.02 of mgcv's standard errors. If
it does not, mgcv's criterion is evaluated at knotwork's fit: knotwork's smoothing parameters are on
other scales, so they are recovered on mgcv's from the score equations at its coefficients.

Needs NumPy, pandas, and R with mgcv and jsonlite.
"""

import argparse
import io
import json
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
TOLERANCE = 0.02
SHAPES = (
    lambda x: np.sin(2 * np.pi * x),
    lambda x: np.exp(2 * x) / 3,
    lambda x: 2 * np.exp(-60 * (x - 0.4) ** 2),
    lambda x: 1.5 * x,
    lambda x: 0 * x,
    lambda x: 4 * (x - 0.5) ** 2,
)
# knotwork's name and link, mgcv's call, and how often to draw it.
FAMILIES = (
    ("gaussian", None, "gaussian()", 6),
    ("binomial", None, "binomial()", 3),
    ("binomial", "probit", 'binomial("probit")', 1),
    ("binomial", "cloglog", 'binomial("cloglog")', 1),
    ("poisson", None, "poisson()", 3),
    ("gamma", None, 'Gamma("log")', 2),
    ("inverse-gaussian", None, 'inverse.gaussian("log")', 1),
    ("quasipoisson", None, "quasipoisson()", 1),
    ("quasibinomial", None, "quasibinomial()", 1),
    ("nb", None, "nb()", 2),
    ("tweedie", None, "tw()", 1),
    ("beta", None, "betar()", 1),
    ("scaled-t", None, "scat()", 1),
)
WITH_PARAMETERS = ("nb", "tweedie", "beta", "scaled-t")


@dataclass
class Case:
    data: pd.DataFrame
    formula: str
    family: tuple[str, str | None, str, int]
    method: str
    select: bool
    weighted: bool


def draw_term(rng: np.random.Generator, frame: dict, name: str, rows: int) -> tuple[str, np.ndarray]:
    """Adds a term's columns to the frame, and returns its text and its true effect."""

    def column(label: str) -> np.ndarray:
        # Three decimals keep thin plate bases under the size at which mgcv samples its knots.
        frame[label] = np.round(rng.beta(*rng.uniform(0.7, 2.0, 2), rows), 3)
        return frame[label]

    def groups(label: str, count: int) -> np.ndarray:
        level = rng.permutation(np.arange(rows) % count)
        frame[label] = np.char.add("g", level.astype(str))
        return level

    x = column(name)
    effect = SHAPES[rng.integers(len(SHAPES))](x)
    k = int(rng.integers(4, max(5, min(16, rows // 10))))
    kinds = ["cr", "tp", "ps", "bs", "cc", "cp", "linear", "factor", "cr", "tp"]
    if rows >= 150:
        kinds += ["te", "ti", "by-factor", "by-number", "re", "te"] + (["surface"] if rows <= 2000 else [])
    kind = kinds[rng.integers(len(kinds))]
    if kind in ("cc", "cp"):
        return f's({name}, bs="{kind}", k={k + 1}, period=c(0, 1))', np.sin(2 * np.pi * (x + rng.random()))
    if kind in ("cr", "tp", "ps", "bs"):
        return f's({name}, bs="{kind}", k={k + (kind in ("ps", "bs"))})', effect
    if kind == "linear":
        return name, effect
    if kind in ("factor", "re"):
        count = 3 if kind == "factor" else int(rng.integers(5, min(160, rows // 6)))
        effect = rng.normal(0, 0.5, count)[groups(name, count)]
        return (name if kind == "factor" else f's({name}, bs="re")'), effect
    other = name + "b"
    if kind == "by-factor":
        return f'{other} + s({name}, by={other}, bs="cr", k={k})', effect * (groups(other, 2) - 0.3)
    z = column(other)
    if kind == "by-number":
        return f's({name}, by={other}, bs="cr", k={k})', effect * z
    effect = effect + np.sin(4 * x * z)
    if kind == "surface":
        return f"s({name}, {other}, k={10 + k})", effect
    margins = f'bs="{rng.choice(["cr", "cr", "ps", "tp"])}", k={rng.integers(4, 6) + 1}'
    if kind == "te":
        return f"te({name}, {other}, {margins})", effect
    return f'ti({name}, {other}, {margins}) + s({name}, bs="cr", k={k}) + s({other}, bs="cr", k={k})', effect


def draw_response(rng: np.random.Generator, family: str, eta: np.ndarray) -> np.ndarray:
    mean, share = np.exp(0.7 * eta + 0.5), 1 / (1 + np.exp(-eta))
    draws = {
        "gaussian": lambda: eta + rng.normal(0, rng.uniform(0.2, 1.5), eta.size),
        "binomial": lambda: rng.binomial(1, share),
        "quasibinomial": lambda: rng.binomial(5, share) / 5,
        "poisson": lambda: rng.poisson(mean),
        "quasipoisson": lambda: rng.poisson(mean * rng.gamma(4, 1 / 4, eta.size)),
        "nb": lambda: rng.poisson(mean * rng.gamma(2, 1 / 2, eta.size)),
        "gamma": lambda: rng.gamma(3, mean / 3),
        "inverse-gaussian": lambda: rng.wald(mean, 8),
        "tweedie": lambda: rng.gamma(1.5 * rng.poisson(np.sqrt(mean) * 2), np.sqrt(mean) / 3),
        "beta": lambda: np.clip(rng.beta(12 * share, 12 * (1 - share)), 1e-6, 1 - 1e-6),
        "scaled-t": lambda: eta + 0.5 * rng.standard_t(5, eta.size),
    }
    return draws[family]().astype(float)


def draw(seed: int) -> Case:
    rng = np.random.default_rng(seed)
    shares = np.array([family[3] for family in FAMILIES])
    family = FAMILIES[rng.choice(len(FAMILIES), p=shares / shares.sum())]
    rows = int(np.exp(rng.uniform(np.log(60 if family[0] == "binomial" else 20), np.log(20_000))))
    frame: dict = {}
    terms = [draw_term(rng, frame, f"x{j}", rows) for j in range(rng.integers(1, min(4, 1 + rows // 40) + 1))]
    eta = sum(effect for _, effect in terms) * rng.uniform(0.4, 1.0)
    frame["y"] = draw_response(rng, family[0], eta - eta.mean())
    weighted = family[0] in ("gaussian", "poisson", "gamma") and rng.random() < 0.2
    frame["w"] = rng.integers(1, 4, rows) if weighted else np.ones(rows)
    method = rng.choice(["reml"] * 8 + ["ml"] + ([] if family[0] in WITH_PARAMETERS else ["gcv"]))
    formula = "y ~ " + " + ".join(text for text, _ in terms)
    return Case(pd.DataFrame(frame), formula, family, str(method), bool(rng.random() < 0.1), bool(weighted))


def fit_with_knotwork(binary: str, case: Case, folder: Path) -> dict:
    """The request for mgcv: the model, and knotwork's answer to it."""
    name, link, call, _ = case.family
    data, model = folder / "data.csv", folder / "model.json"
    case.data.to_csv(data, index=False)
    options = ["--family", name, "--method", case.method]
    options += ["--link", link] * bool(link) + ["--select"] * case.select + ["--weights", "w"] * case.weighted
    start = time.perf_counter()
    command = [binary, "fit", data, "--formula", case.formula, *options, "--out", model, "--json"]
    summary = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    seconds = time.perf_counter() - start
    command = [binary, "predict", model, data, "--type", "link", "--se"]
    table = pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    return {
        "data": str(data),
        "formula": case.formula.replace(", period=c(0, 1)", ""),
        "family": call,
        "method": {"reml": "REML", "ml": "ML", "gcv": "GCV.Cp"}[case.method],
        "select": case.select,
        "fit": table["fit"].tolist(),
        "se": table["se"].tolist(),
        "edf": summary["edf"],
        "seconds": seconds,
    }


def verdict(reply: dict) -> str:
    if "error" in reply:
        return "mgcv failed"
    if reply["gap"] <= TOLERANCE:
        return "agrees"
    if reply["matched"] > 5 * TOLERANCE:
        return "unexplained"
    return "better criterion" if reply["excess"] < 0 else "worse criterion"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the knotwork executable")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 300), metavar=("FIRST", "END"))
    parser.add_argument("--keep", type=Path, help="a folder for the last model's files")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    mgcv = [args.rscript, HERE / "random_models.R"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(mgcv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
    ):
        for seed in range(*args.seeds):
            case = draw(seed)
            try:
                request = fit_with_knotwork(args.binary, case, args.keep or Path(scratch))
                print(json.dumps(request), file=peer.stdin, flush=True)
                reply = json.loads(peer.stdout.readline())
                outcome = verdict(reply)
            except subprocess.SubprocessError as error:
                reply, outcome = {"error": str(getattr(error, "stderr", error))[-200:]}, "knotwork failed"
            counts[outcome] += 1
            if outcome != "agrees" or reply["se_gap"] > 0.02:
                settings = f"{case.family[2]}, {case.method}{', select' * case.select}, {len(case.data)} rows"
                print(f"{seed}: {outcome} {reply}\n    {settings}: {case.formula}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
