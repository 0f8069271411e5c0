//! Splines, polynomials and other function bases, with penalties and design matrices.
