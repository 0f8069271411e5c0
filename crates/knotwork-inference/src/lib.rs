//! Summaries, tests, intervals and diagnostics of fitted additive models.
