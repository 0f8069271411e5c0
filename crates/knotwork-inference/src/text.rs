//! Laying out reports for a terminal.

use std::fmt;

const WIDTH: usize = 88;
/// A longer label gets a line to itself.
const LABEL_WIDTH: usize = 36;

/// A number to some significant digits, with every digit before the point.
pub(crate) fn significant(value: impl Into<Option<f64>>, digits: usize) -> String {
    match value.into().filter(|value| value.is_finite()) {
        None => "-".into(),
        Some(0.0) => "0".into(),
        Some(value) if (1e-4..1e9).contains(&value.abs()) => {
            fixed(value, (digits as f64 - 1.0 - value.abs().log10().floor()).max(0.0) as usize)
        }
        Some(value) => format!("{value:.*e}", digits - 1),
    }
}

/// A number to some decimal places.
pub(crate) fn fixed(value: impl Into<Option<f64>>, places: usize) -> String {
    match value.into() {
        Some(value) if value.abs() < 1e9 => format!("{value:.places$}"),
        other => significant(other, 4),
    }
}

pub(crate) fn percent(share: impl Into<Option<f64>>) -> String {
    // A share just short of the whole gets the digits that show it.
    let decimals = |share: f64| if (0.9995..0.999995).contains(&share) { 3 } else { 1 };
    share.into().map_or("-".into(), |share| format!("{}%", fixed(100.0 * share, decimals(share))))
}

pub(crate) fn p_value(p: impl Into<Option<f64>>) -> String {
    match p.into() {
        Some(..1e-16) => "<1e-16".into(),
        Some(p @ ..1e-4) => format!("{p:.1e}"),
        other => fixed(other, 4),
    }
}

/// A count with its thousands marked.
pub(crate) fn count(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// A user's text, without the control characters that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Writes wrapped text after a lead, under which later lines are indented.
pub(crate) fn paragraph(f: &mut fmt::Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    f.write_str(lead)?;
    let mut used = 0;
    for word in printable(text).split_whitespace() {
        let length = word.chars().count();
        if used > 0 && lead.len() + used + 1 + length > WIDTH {
            write!(f, "\n{:1$}", "", lead.len())?;
            used = 0;
        }
        write!(f, "{}{word}", if used > 0 { " " } else { "" })?;
        used += length + usize::from(used > 0);
    }
    writeln!(f)
}

/// Writes a blank line and a table with labels on the left, or nothing if there are no rows.
pub(crate) fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let width = |column: usize| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths.filter(|&length| length <= LABEL_WIDTH).max().unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let is_filled = |&column: &usize| rows[1..].iter().any(|row| row[column] != "-");
    let filled: Vec<usize> = (1..N).filter(is_filled).collect();
    writeln!(f)?;
    for row in &rows {
        let mut label = printable(&row[0]);
        if label.chars().count() > LABEL_WIDTH {
            paragraph(f, "", &std::mem::take(&mut label))?;
        }
        write!(f, "{label:0$}", widths[0])?;
        filled.iter().try_for_each(|&column| write!(f, "  {:>1$}", row[column], widths[column]))?;
        writeln!(f)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let numbers = [-0.0123456, 12.3456, 123456.7, 1.5e-9, 0.0, f64::NAN];
        let want = ["-0.01235", "12.35", "123457", "1.500e-9", "0", "-"];
        assert_eq!(numbers.map(|number| significant(number, 4)), want);
        assert_eq!([0.04321, 3.21e-7, 0.0].map(p_value), ["0.0432", "3.2e-7", "<1e-16"]);
        assert_eq!(count(1_002_030), "1,002,030");
    }
}
