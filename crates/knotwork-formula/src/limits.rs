//! The sizes past which a formula is refused.

/// The most bytes in a formula.
pub const MAX_LENGTH: usize = 1_000_000;

/// The deepest nesting of parentheses, calls and operators.
pub const MAX_NESTING: usize = 100;

/// The most operators in a chain such as `a + b + c`.
pub const MAX_CHAIN: usize = 5_000;

/// The most terms that a formula may expand to.
pub const MAX_TERMS: usize = 10_000;

/// The most values that `c`, `seq`, `rep` or `:` may give.
pub const MAX_SEQUENCE: usize = 100_000;
