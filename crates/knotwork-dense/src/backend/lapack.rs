//! Factorizations on LAPACK.
