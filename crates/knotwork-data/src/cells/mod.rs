//! What the text of a cell means, wherever the text came from.

mod date;
mod levels;
mod notation;
mod number;
mod survey;

pub(crate) use date::{NANOSECONDS_PER_DAY, days, write_date};
pub(crate) use levels::{Levels, tidy};
pub(crate) use notation::{Conventions, Notation, is_usually_missing, is_value, write_boolean};
pub(crate) use number::{is_long_code, write_number};
pub(crate) use survey::{Storage, Survey};
