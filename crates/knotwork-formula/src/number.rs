//! Numbers as R prints them.

/// The label of a number as a factor's level.
///
/// It has R's 15 significant digits at most, unless more are needed to tell the number from every
/// other. Whole numbers are written out, as R labels a column of integers.
///
/// ```
/// # use knotwork_formula::format_number;
/// assert_eq!([2.5, 1e5, 1e-4].map(format_number), ["2.5", "100000", "1e-04"]);
/// ```
pub fn format_number(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        (value as i64).to_string()
    } else {
        shortest(value)
    }
}

/// The fewest digits that read back exactly, in fixed notation unless scientific is narrower.
pub(crate) fn shortest(value: f64) -> String {
    let fixed = value.to_string();
    match scientific(value) {
        Some((_, text)) if text.len() < fixed.len() => text,
        Some(_) => fixed,
        None if value.is_nan() => "NA".to_owned(),
        None => fixed.replace("inf", "Inf"),
    }
}

/// C's `%g`, which R's `cut` uses.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let rounded = format!("{:.*e}", digits.max(1) - 1, value + 0.0).parse().unwrap_or(value);
    match scientific(rounded) {
        Some((exponent, text)) if exponent < -4 || exponent >= digits as i32 => text,
        Some(_) => rounded.to_string(),
        None => shortest(value),
    }
}

/// The exponent of a finite number, and the number with a sign and two digits in that exponent.
fn scientific(value: f64) -> Option<(i32, String)> {
    let text = format!("{value:e}");
    let (mantissa, exponent) = text.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    Some((exponent, format!("{mantissa}e{exponent:+03}")))
}
