//! Factorizations of symmetric matrices with a dense part and a large sparse or banded part.
