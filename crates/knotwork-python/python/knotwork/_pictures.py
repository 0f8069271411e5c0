"""Figures and pages, which show themselves in a notebook."""

from __future__ import annotations

import html
import os
from pathlib import Path

from . import _native
from .errors import UsageError


class Figure:
    """A picture."""

    def __init__(self, native: _native.Figure) -> None:
        self._native = native

    def to_svg(self) -> str:
        """An SVG document."""
        return self._native.to_svg()

    def to_png(self) -> bytes:
        """A PNG file's bytes."""
        return self._native.to_png()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file whose name ends in `.svg` or `.png`."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png"):
            raise UsageError(f"cannot save a figure as {path}; use .svg or .png, or Model.report for HTML")
        _native.Figure.write(path, self.to_png() if suffix == ".png" else self.to_svg().encode())

    def _repr_svg_(self) -> str:
        return self.to_svg()


class Page:
    """A self-contained HTML document, whose text is `html`."""

    def __init__(self, text: str) -> None:
        self.html = text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page to a file."""
        _native.Figure.write(path, self.html.encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles away from the notebook's.
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" width="100%" height="800" frameborder="0"></iframe>'
