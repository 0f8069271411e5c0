//! Model formulas with R's syntax and meaning, and expressions over the columns of a table.
//!
//! ```
//! use knotwork_core::Table;
//! use knotwork_formula::Formula;
//!
//! let formula = Formula::parse("yield ~ I(dose^2) * arm + s(day, k = 12)")?;
//! let model = formula.expand(&[])?;
//! assert_eq!(model.terms.len(), 4);
//!
//! let table = Table::new().with("dose", vec![1.0, 3.0])?;
//! let squares = model.terms[0][0].evaluate(&table)?;
//! assert_eq!(squares.numbers(), Some(&[1.0, 9.0][..]));
//!
//! // `s` means nothing here: the caller reads its arguments.
//! let smooth = model.terms[2][0].call().unwrap().bind(&["..."], &["k", "bs"])?;
//! assert_eq!(smooth.get("k").unwrap().count()?, 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Expressions
//!
//! A row's value depends on that row alone, so that it is the same in fitting and prediction:
//! `mean(x)` and `scale(x)` are refused. Missing values spread as R's `NA` does.
//!
//! | | |
//! |---|---|
//! | Operators | `+ - * / ^ %% %/% %in% < <= > >= == != ! &` and `\|` |
//! | Numbers | `abs sign sqrt exp expm1 log log1p log2 log10 floor ceiling trunc round plogis` |
//! | Angles | `sin cos tan asin acos atan sinh cosh tanh` |
//! | Choices | `ifelse is.na pmin pmax`, and `min max` of several arguments, row by row |
//! | Factors | `factor as.factor relevel cut` |
//! | Dates | `as.Date year month mday yday wday hour minute` |
//! | Other | `I as.numeric as.integer` |
//! | Constants | `pi TRUE FALSE NA Inf c seq rep` and `1:5` |
//!
//! `yday` is 1 on the first of January, and `wday` runs from 1 on Sunday to 7 on Saturday. A date
//! compares with ISO text: `date < "2012-11-01"`.
//!
//! `T` and `F` are booleans as an option's value (`raw = T`), in `c()` and after `==` or `!=`.
//! Elsewhere they name columns, as any name in backticks does.

mod arguments;
mod calendar;
mod constant;
mod deparse;
mod error;
mod evaluate;
mod factor;
mod formula;
mod functions;
mod lexer;
mod limits;
mod number;
mod operators;
mod parser;
mod syntax;
mod terms;
mod value;

pub use arguments::Bound;
pub use calendar::format_date;
pub use error::FormulaError;
pub use formula::Formula;
pub use limits::{MAX_CHAIN, MAX_LENGTH, MAX_NESTING, MAX_SEQUENCE, MAX_TERMS};
pub use number::format_number;
pub use syntax::{Argument, BinaryOperator, Call, Expr, Node, UnaryOperator};
pub use terms::Terms;
