"""Fits share the interpreter: with other threads, with Ctrl-C and with forked children."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import knotwork

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and fork")

# It can only print once the fit has let go of the GIL, as no thread is made to yield.
LONG_FIT = """
import sys, threading, numpy, knotwork
random = numpy.random.default_rng(1)
data = {name: random.uniform(size=int(sys.argv[1])) for name in "xzy"}
sys.setswitchinterval(1000)
threading.Timer(0.5, lambda: print("fitting", flush=True)).start()
try:
    knotwork.cross_validate("y ~ te(x, z, k=8)", data, "beta", folds=100)
except KeyboardInterrupt:
    print(round(knotwork.fit("y ~ 1", {"y": [1, 3]}).coefficients()["(Intercept)"]))
"""


@posix_only
@pytest.mark.parametrize("rows", [4_000, 500_000])
def test_other_threads_run_and_ctrl_c_stops_the_work(rows: int) -> None:
    with subprocess.Popen([sys.executable, "-c", LONG_FIT, str(rows)], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout is not None
        assert child.stdout.readline() == "fitting\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate()[0] == "2\n"
    assert child.returncode == 0


def slope() -> float:
    x = np.arange(300_000.0)
    return knotwork.fit("y ~ x", {"x": x, "y": 2 * x + x % 2}).coefficients()["x"]


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_fit_after_its_parent() -> None:
    expected = slope()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(slope).get(timeout=120) == expected


def test_threads_can_fit_at_once() -> None:
    slopes: list[float] = []
    threads = [threading.Thread(target=lambda: slopes.append(slope())) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert slopes == [slope()] * 3


def test_numpy_is_the_only_package_needed() -> None:
    blocked = "sys.modules.update(dict.fromkeys(['pandas', 'polars', 'pyarrow', 'scipy', 'sklearn', 'dask']))"
    use = "print(*knotwork.fit('y ~ g', {'y': [1, 2, 4], 'g': list('aab')}).predict({'g': ['a']}, se=True))"
    assert subprocess.check_output(
        [sys.executable, "-c", f"import sys; {blocked}; import knotwork; {use}"]
    ).split() == [
        b"fit",
        b"se",
    ]
