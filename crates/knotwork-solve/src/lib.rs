//! Least squares, penalized likelihood and the choice of smoothness.
