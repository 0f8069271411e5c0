//! Formulas and expressions against R's printed output.

mod expressions;
mod syntax;
mod terms;
