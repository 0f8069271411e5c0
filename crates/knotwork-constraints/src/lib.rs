//! Linear constraints on any basis, solved by null spaces.
