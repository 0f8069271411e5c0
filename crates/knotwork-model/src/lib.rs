//! A fitted additive model: prediction, the saved file and export.
