//! Derivatives of the expressions inside a term, such as `log(x)` in `s(log(x))`.

use knotwork_core::Table;
use knotwork_formula::{BinaryOperator, Call, Expr, Node, UnaryOperator};

use crate::error::{InferenceError, Result};

/// The derivatives of orders 1 to `order` in a column, each over its order's factorial, for each row.
/// It is empty if the expression does not read the column.
pub(super) fn taylor_series(
    expression: &Expr,
    column: &str,
    order: usize,
    table: &Table<'_>,
) -> Result<Vec<Vec<f64>>> {
    let (mut series, mut current, mut factorial) = (Vec::new(), expression.clone(), 1.0);
    for power in (1..=order).filter(|_| expression.columns().contains(&column)) {
        let text = derivative(&current, column).ok_or_else(|| {
            InferenceError::Options(format!("`{expression}` has no derivative in `{column}`"))
        })?;
        current = Expr::parse(&text)?;
        factorial *= power as f64;
        let values = current.evaluate(table)?;
        series.push(values.numbers().unwrap_or_default().iter().map(|x| x / factorial).collect());
    }
    Ok(series)
}

/// The derivative, as the text of an expression.
fn derivative(expression: &Expr, column: &str) -> Option<String> {
    if !expression.columns().contains(&column) {
        return Some("0".into());
    }
    let slope = |inner: &Expr| derivative(inner, column).map(|text| format!("({text})"));
    Some(match &expression.node {
        Node::Name(_) => "1".into(),
        Node::Group(inner) | Node::Unary(UnaryOperator::Plus, inner) => derivative(inner, column)?,
        Node::Unary(UnaryOperator::Minus, inner) => format!("-{}", slope(inner)?),
        Node::Binary(operator, u, v) => {
            let (du, dv) = (|| slope(u), || slope(v));
            let is_fixed = !v.columns().contains(&column);
            match operator {
                BinaryOperator::Add => format!("{} + {}", du()?, dv()?),
                BinaryOperator::Subtract => format!("{} - {}", du()?, dv()?),
                BinaryOperator::Multiply => format!("{} * ({v}) + ({u}) * {}", du()?, dv()?),
                BinaryOperator::Divide if is_fixed => format!("{} / ({v})", du()?),
                BinaryOperator::Divide => {
                    format!("{} / ({v}) - ({u}) * {} / ({v})^2", du()?, dv()?)
                }
                BinaryOperator::Power if v.number().is_ok_and(|power| power == 0.0) => "0".into(),
                BinaryOperator::Power if is_fixed => {
                    format!("({v}) * ({u})^(({v}) - 1) * {}", du()?)
                }
                BinaryOperator::Power => {
                    format!("({expression}) * ({} * log({u}) + ({v}) * {} / ({u}))", dv()?, du()?)
                }
                BinaryOperator::Remainder if is_fixed => du()?,
                BinaryOperator::Remainder => return None,
                // What is left is constant between its jumps.
                _ => "0".into(),
            }
        }
        Node::Call(call) => call_derivative(call, slope)?,
        _ => "0".into(),
    })
}

fn call_derivative(call: &Call, slope: impl Fn(&Expr) -> Option<String>) -> Option<String> {
    let arguments: Vec<&Expr> = call.arguments.iter().map(|argument| &argument.value).collect();
    let choice =
        |test: String, yes, no| Some(format!("ifelse({test}, {}, {})", slope(yes)?, slope(no)?));
    let (outer, u) = match (call.name.as_str(), &arguments[..]) {
        ("floor" | "ceiling" | "trunc" | "round" | "sign", _) => return Some("0".into()),
        ("pmax" | "max", [a, b]) => return choice(format!("({a}) >= ({b})"), a, b),
        ("pmin" | "min", [a, b]) => return choice(format!("({a}) < ({b})"), a, b),
        ("ifelse", [test, a, b]) => return choice(test.to_string(), a, b),
        ("I" | "as.numeric", [u]) => return slope(u),
        ("log", [u, base]) if base.columns().is_empty() => (format!("1 / log({base}) / ({u})"), u),
        (name, [u]) => (outer_derivative(name)?.replace('#', &format!("({u})")), u),
        _ => return None,
    };
    Some(format!("({outer}) * {}", slope(u)?))
}

/// The derivative of a function at `#`.
fn outer_derivative(name: &str) -> Option<&'static str> {
    Some(match name {
        "log" => "#^-1",
        "log1p" => "(1 + #)^-1",
        "log2" => "#^-1 / log(2)",
        "log10" => "#^-1 / log(10)",
        "exp" | "expm1" => "exp(#)",
        "sqrt" => "0.5 * #^-0.5",
        "abs" => "sign(#)",
        "plogis" => "plogis(#) * plogis(-#)",
        "sin" => "cos(#)",
        "cos" => "-sin(#)",
        "tan" => "cos(#)^-2",
        "asin" => "(1 - #^2)^-0.5",
        "acos" => "-(1 - #^2)^-0.5",
        "atan" => "(1 + #^2)^-1",
        "sinh" => "cosh(#)",
        "cosh" => "sinh(#)",
        "tanh" => "cosh(#)^-2",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_match_differences() {
        let functions = "log log1p log2 log10 exp expm1 sqrt abs plogis sin cos tan asin acos atan \
                         sinh cosh tanh I floor";
        let calls = functions.split_whitespace().map(|name| format!("{name}(0.1 + x^2)"));
        let others =
            ["x^x / (1 - x)", "-x * pmax(0, 1 - x^3)", "log(x, 3) %% 2", "(x > 0) * pmin(x, 1)"];
        let step = 1e-4;
        let table = Table::new().with("x", vec![0.6 - step, 0.6, 0.6 + step]).unwrap();
        for text in calls.chain(others.map(String::from)) {
            let expression = Expr::parse(&text).unwrap();
            let f = expression.evaluate(&table).unwrap().numbers().unwrap().to_vec();
            let series = taylor_series(&expression, "x", 3, &table).unwrap();
            let second = (f[0] - 2.0 * f[1] + f[2]) / (2.0 * step * step);
            let third = (series[1][2] - series[1][0]) / (6.0 * step);
            for (got, want) in series.iter().zip([(f[2] - f[0]) / (2.0 * step), second, third]) {
                assert!(
                    (got[1] - want).abs() < 1e-5 * (1.0 + want.abs()),
                    "{text}: {got:?}, {want}"
                );
            }
        }
    }
}
