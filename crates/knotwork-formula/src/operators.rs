//! What the operators do to values.

use std::collections::HashSet;

use knotwork_core::{Column, Kind};

use crate::calendar::milliseconds;
use crate::constant::range;
use crate::error::Result;
use crate::factor::{labelled, shared_levels};
use crate::syntax::Step;
use crate::value::{Value, by_level};
use crate::{BinaryOperator, UnaryOperator};

/// A truth about two numbers, which is missing if either is.
fn unless_missing(a: f64, b: f64, truth: bool) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { f64::from(truth) }
}

pub(crate) fn unary<'e, 't>(operator: UnaryOperator, x: Value<'e, 't>) -> Result<Value<'e, 't>> {
    match operator {
        UnaryOperator::Plus => x.map(Kind::Number, |x| x),
        UnaryOperator::Minus => x.map(Kind::Number, |x| -x),
        UnaryOperator::Not => x.map(Kind::Boolean, |x| unless_missing(x, x, x == 0.0)),
    }
}

pub(crate) fn binary<'e, 't>(
    step: &Step<'e>,
    left: Value<'e, 't>,
    right: Value<'e, 't>,
) -> Result<Value<'e, 't>> {
    use BinaryOperator::*;
    let is_date = |value: &Value<'_, '_>| value.kind() == Kind::Date;
    let shifted = if is_date(&left) != is_date(&right) { Kind::Date } else { Kind::Number };
    match step.operator {
        Add => left.zip(right, shifted, |a, b| a + b),
        Subtract if is_date(&left) && right.kind() == Kind::Label => {
            left.zip(right.read_as(Kind::Date)?, Kind::Number, |a, b| a - b)
        }
        Subtract if is_date(&left) => left.zip(right, shifted, |a, b| a - b),
        Subtract => left.zip(right, Kind::Number, |a, b| a - b),
        Multiply => left.zip(right, Kind::Number, |a, b| a * b),
        Divide => left.zip(right, Kind::Number, |a, b| a / b),
        Power => left.zip(right, Kind::Number, |a, b| if b == 2.0 { a * a } else { a.powf(b) }),
        Remainder => left.zip(right, Kind::Number, remainder),
        Quotient => left.zip(right, Kind::Number, quotient),
        And => left.zip(right, Kind::Boolean, |a, b| {
            if a == 0.0 || b == 0.0 { 0.0 } else { unless_missing(a, b, true) }
        }),
        Or => left.zip(right, Kind::Boolean, |a, b| {
            if a.abs() > 0.0 || b.abs() > 0.0 { 1.0 } else { unless_missing(a, b, false) }
        }),
        Equal => compare(step, left, right, |a, b| a == b),
        NotEqual => compare(step, left, right, |a, b| a != b),
        Less => compare(step, left, right, |a, b| a < b),
        LessOrEqual => compare(step, left, right, |a, b| a <= b),
        Greater => compare(step, left, right, |a, b| a > b),
        GreaterOrEqual => compare(step, left, right, |a, b| a >= b),
        In => membership(step, left, right),
        Colon if left.is_constant && right.is_constant => {
            let values = range(step.left.number()?, step.right.number()?, None, step.whole)?;
            Ok(Value::constant(values, step.whole))
        }
        Colon => Err(step.whole.error("inside a function `:` joins two constants, as in 1:5")),
    }
}

/// R's `%%`, which has the sign of the divisor.
fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

fn quotient(a: f64, b: f64) -> f64 {
    let ratio = a / b;
    if ratio.is_finite() && b.is_finite() { ((a - remainder(a, b)) / b).round() } else { ratio }
}

fn compare<'e, 't>(
    step: &Step<'e>,
    left: Value<'e, 't>,
    right: Value<'e, 't>,
    holds: impl Fn(f64, f64) -> bool,
) -> Result<Value<'e, 't>> {
    let (left, right) = comparable(step, left, right)?;
    left.zip(right, Kind::Boolean, |a, b| unless_missing(a, b, holds(a, b)))
}

fn membership<'e, 't>(
    step: &Step<'e>,
    x: Value<'e, 't>,
    set: Value<'e, 't>,
) -> Result<Value<'e, 't>> {
    if !set.is_constant {
        return Err(step.right.error("%in% needs constants on its right, such as c(1, 2)"));
    }
    let (x, set) = comparable(step, x, set)?;
    let key = |x: f64| (!x.is_nan()).then(|| (x + 0.0).to_bits());
    let members: HashSet<_> = set.numbers()?.iter().map(|&member| key(member)).collect();
    x.map(Kind::Boolean, |x| f64::from(members.contains(&key(x))))
}

/// Turns two values into numbers that compare as the values do.
fn comparable<'e, 't>(
    step: &Step<'e>,
    left: Value<'e, 't>,
    right: Value<'e, 't>,
) -> Result<(Value<'e, 't>, Value<'e, 't>)> {
    let adapt = |value: Value<'e, 't>, other: Kind| {
        if value.is_constant || other == Kind::Date { value.read_as(other) } else { Ok(value) }
    };
    let left = adapt(left, right.kind())?;
    let right = adapt(right, left.kind())?;
    match (left.kind(), right.kind()) {
        (Kind::Date, Kind::Date) => {
            Ok((left.map(Kind::Number, milliseconds)?, right.map(Kind::Number, milliseconds)?))
        }
        (Kind::Label, _) | (_, Kind::Label) => {
            let is_text = |v: &Value<'_, '_>| matches!(&v.column, Column::Labels(l) if !l.ordered);
            let is_ordering = step.operator.is_comparison() && !step.operator.is_equality();
            if is_ordering && !(is_text(&left) && is_text(&right)) {
                return Err(step.whole.error("compare a factor or text by ==, != or %in%"));
            }
            let sides = [labelled(left.column.clone()), labelled(right.column.clone())];
            let (_, codes) = shared_levels(&sides);
            let ranks = |side: usize| {
                let ranks: Vec<_> = codes[side].iter().map(|&code| f64::from(code)).collect();
                Column::from(by_level(&sides[side], &ranks, f64::NAN))
            };
            Ok((left.holding(ranks(0)), right.holding(ranks(1))))
        }
        _ => Ok((left, right)),
    }
}
