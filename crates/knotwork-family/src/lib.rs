//! Response distributions and link functions for regression.
