"""The documents' examples run as they stand."""

import doctest
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import knotwork


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_a_pages_blocks_run_in_order(page: str, root: Path, tmp_path: Path) -> None:
    blocks = re.findall(r"^```python\n(.*?)^```", (root / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    if not blocks:
        pytest.skip(f"{page} has no Python")
    (tmp_path / "data").symlink_to(root / "data")
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)


@pytest.mark.parametrize("module", [knotwork, knotwork.bases, knotwork.engine])
def test_a_modules_example_runs(module: ModuleType) -> None:
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0


def test_the_stub_matches_the_native_module(root: Path) -> None:
    stub = (root / "crates/knotwork-python/python/knotwork/_native.pyi").read_text(encoding="utf-8")
    declared = set(re.findall(r"^(?:class|def) (\w+)", stub, re.MULTILINE))
    assert declared == {name for name, item in vars(knotwork._native).items() if callable(item)}
