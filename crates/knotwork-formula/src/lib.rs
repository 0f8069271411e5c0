//! R-style model formulas, and expressions over columns.
