//! Products and factorizations of nalgebra matrices, on faer or LAPACK.
