//! Constant arguments, and the functions that make lists of them.

use knotwork_core::{Column, Kind, Labels};

use crate::error::Result;
use crate::evaluate::Scope;
use crate::factor::labelled;
use crate::functions::{Invocation, common_kind};
use crate::value::{Value, checked_length, column_of};
use crate::{Expr, Node};

impl Expr {
    /// The value of a constant number. ISO date text gives days since 1970.
    pub fn number(&self) -> Result<f64> {
        self.single(self.numbers()?)
    }

    /// The values of constant numbers, such as `c(1, 2.5)`, `seq(0, 1, by = 0.1)` or `2 * 1:5`.
    /// They may be infinite, but not missing.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let wrong = || self.error(format!("expected a number or an ISO date, not {self}"));
        let value = Scope::Constants.value(self)?.read_as(Kind::Date).map_err(|_| wrong())?;
        let numbers = value.into_numbers()?.into_owned();
        if numbers.iter().any(|x| x.is_nan()) { Err(wrong()) } else { Ok(numbers) }
    }

    /// The value of a constant whole number that is not negative, or `usize::MAX` if it is larger.
    pub fn count(&self) -> Result<usize> {
        let value = Scope::Constants.value(self)?;
        match value.column {
            Column::Numbers(x) if x.iter().all(|x| *x >= 0.0 && x.fract() == 0.0) => {
                Ok(self.single(x.into_owned())? as usize)
            }
            _ => Err(self.error(format!("expected a whole number, 0 or more, not {self}"))),
        }
    }

    /// The value of `TRUE`, `FALSE`, `T` or `F`.
    pub fn boolean(&self) -> Result<bool> {
        let value = Scope::Constants.value(self).ok();
        match value.as_ref().and_then(|value| value.column.numbers()) {
            Some(&[x]) if x == 0.0 || x == 1.0 => Ok(x == 1.0),
            _ => Err(self.error(format!("expected TRUE or FALSE, not {self}"))),
        }
    }

    /// The value of a constant text. A number gives its label.
    pub fn text(&self) -> Result<String> {
        self.single(self.texts()?)
    }

    /// The values of constant texts, such as `c("cr", "cc")`.
    pub fn texts(&self) -> Result<Vec<String>> {
        if let Node::Name(name) = &self.node {
            return Err(self.error(format!("text goes in quotes: {name:?}")));
        }
        let texts = texts_of(Scope::Constants.value(self)?.column).into_iter();
        texts.collect::<Option<_>>().ok_or_else(|| self.error("expected text, not NA"))
    }

    fn single<T>(&self, values: Vec<T>) -> Result<T> {
        let wrong = |all: Vec<T>| self.error(format!("expected one value, not {}", all.len()));
        <[T; 1]>::try_from(values).map(|[value]| value).map_err(wrong)
    }
}

fn texts_of(column: Column<'_>) -> Vec<Option<String>> {
    let labels = labelled(column);
    (0..labels.codes.len()).map(|row| labels.get(row).map(str::to_owned)).collect()
}

pub(crate) fn concatenate<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let (mut parts, mut length) = (Vec::new(), 0);
    for argument in &f.call.arguments {
        let part = Scope::Constants.value(&argument.value)?.column;
        length = checked_length((length + part.rows()) as f64, f.source)?;
        parts.push(part);
    }
    let column = match common_kind(parts.iter().map(Column::kind)) {
        Kind::Label => Column::Labels(Labels::encode(parts.into_iter().flat_map(texts_of))),
        kind => {
            column_of(kind, parts.iter().flat_map(Column::numbers).flatten().copied().collect())
        }
    };
    Ok(Value::constant(column, f.source))
}

/// The values from `from` towards `to` in steps of `by`, or else of 1.
pub(crate) fn range(from: f64, to: f64, by: Option<f64>, source: &Expr) -> Result<Vec<f64>> {
    let by = by.unwrap_or(if to < from { -1.0 } else { 1.0 });
    let steps = if from == to { 0.0 } else { (to - from) / by };
    if steps < 0.0 || steps.is_nan() || by.is_infinite() {
        return Err(source.error("steps of `by` do not lead from `from` to `to`"));
    }
    // R's allowance for rounding, so that seq(0, 0.3, by = 0.1) reaches its end.
    let length = checked_length((steps + 1e-10).floor() + 1.0, source)?;
    Ok((0..length).map(|i| (from + i as f64 * by).clamp(from.min(to), from.max(to))).collect())
}

pub(crate) fn sequence<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["from", "to", "by", "length.out"], &[])?;
    let number = |name| bound.get(name).map(Expr::number).transpose();
    let length = bound.get("length.out").map(|expr| checked_length(expr.count()? as f64, expr));
    let values = match (number("from")?, number("to")?, number("by")?, length.transpose()?) {
        (Some(to), None, None, None) => range(1.0, to, None, f.source)?,
        (from, Some(to), by, None) => range(from.unwrap_or(1.0), to, by, f.source)?,
        (Some(from), Some(to), None, Some(length)) => {
            let by = (to - from) / (length.max(2) - 1) as f64;
            let value = |i| if i > 0 && i == length - 1 { to } else { from + i as f64 * by };
            (0..length).map(value).collect()
        }
        (from, None, by, Some(length)) => {
            (0..length).map(|i| from.unwrap_or(1.0) + i as f64 * by.unwrap_or(1.0)).collect()
        }
        _ => return Err(f.source.error("seq() needs `from`, `to`, and `by` or `length.out`")),
    };
    Ok(Value::constant(values, f.source))
}

pub(crate) fn repeat<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["x", "times"], &["each"])?;
    let x = Scope::Constants.value(f.required(&bound, "x")?)?.column;
    let count = |name| bound.get(name).map_or(Ok(1), Expr::count);
    let (times, each) = (count("times")?, count("each")?);
    let length = checked_length(x.rows() as f64 * times as f64 * each as f64, f.source)?;
    let rows: Vec<_> = (0..length).map(|index| index / each % x.rows()).collect();
    Ok(Value::constant(x.select(&rows), f.source))
}
