"""SciPy's cubic B-splines on even knots."""

import numpy as np
from scipy.interpolate import BSpline, PPoly, make_lsq_spline

ENGINES = ("BSpline.design_matrix", "PPoly", "make_lsq_spline norm-eq", "make_lsq_spline qr")


def prepare(request, data):
    size = int(request["splines"])
    knots = np.pad(np.linspace(0, 1, size - 2), 3, mode="edge")
    x, y = data["x0"].to_numpy(copy=True), data["y"].to_numpy(copy=True)
    match request["engine"].split():
        case ["BSpline.design_matrix"]:
            # Without `extrapolate`, SciPy first checks the points' range, slowly.
            return lambda: BSpline.design_matrix(x, knots, 3, extrapolate=True)
        case ["PPoly"]:
            curve = PPoly.from_spline(BSpline(knots, y[:size], 3))
            return lambda: curve(x)
        case [_, method]:
            order = np.argsort(x)
            x, y = x[order], y[order]
            return lambda: make_lsq_spline(x, y, knots, method=method)
