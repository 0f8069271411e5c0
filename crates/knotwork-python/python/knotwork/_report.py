"""Answers that print well and are dicts too."""

from __future__ import annotations

import html
import json
from typing import Any

from . import _native
from ._inputs import Flavour
from ._outputs import Table, table
from .errors import UsageError


class Report(dict[str, Any]):
    """A summary, score, check or comparison: a dict of the command line's JSON, which prints as its text."""

    def __init__(self, native: _native.Report, flavour: Flavour) -> None:
        super().__init__(json.loads(native.json))
        self._text, self._html, self._columns, self._flavour = native.text, native.html, native.table(), flavour

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html or f"<pre>{html.escape(self._text)}</pre>"

    def to_dict(self) -> dict[str, Any]:
        """The same entries in a plain dict."""
        return dict(self)

    def to_table(self) -> Table:
        """A row for each group, fold, term or model."""
        if self._columns is None:
            raise UsageError("this report is not one table; use its entries, such as report['smooths']")
        return table(self._columns, self._flavour)
