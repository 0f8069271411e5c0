//! Fits additive models: from terms and data to a fitted model.
