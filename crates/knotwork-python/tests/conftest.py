from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import knotwork


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def frame() -> pd.DataFrame:
    random = np.random.default_rng(1)
    x, z, group = random.uniform(size=400), random.uniform(size=400), random.integers(3, size=400)
    signal = np.sin(6 * x) + z + group / 2
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": np.array(["a", "b", "c"])[group],
            "y": signal + random.normal(0, 0.3, 400),
            "event": random.uniform(size=400) < 1 / (1 + np.exp(1 - signal)),
        }
    )


@pytest.fixture(scope="session")
def model(frame: pd.DataFrame) -> knotwork.Model:
    return knotwork.fit("y ~ s(x) + z + g", frame)
