//! Numbers as a journal sets them.

const ABSENT: &str = "–";

/// A number to four significant digits.
pub(crate) fn estimate(value: impl Into<Option<f64>>) -> String {
    significant(value, 4)
}

/// An estimate with more digits if it takes them to reach the second of its standard error.
pub(super) fn as_precise_as(value: f64, se: Option<f64>) -> String {
    let power = |number: f64| number.abs().log10().floor();
    let needed = se.map_or(0.0, |se| power(value) - power(se) + 2.0);
    significant(value, (needed as usize).clamp(4, 8))
}

/// A number to some significant digits, and to the units at least.
fn significant(value: impl Into<Option<f64>>, digits: usize) -> String {
    let Some(value) = value.into().filter(|value| value.is_finite()) else { return ABSENT.into() };
    let scientific = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse().unwrap_or(0isize) {
        power @ -4..=8 => decimal(value, (digits - 1).saturating_add_signed(-power)),
        _ => format!("{}\u{a0}×\u{a0}10{}", mantissa.replace('-', "−"), superscript(exponent)),
    }
}

/// A number to some decimal places, with its thousands marked from 10,000 on.
pub(crate) fn decimal(value: impl Into<Option<f64>>, places: usize) -> String {
    let value = value.into();
    let Some(value) = value.filter(|value| value.abs() < 1e15) else { return estimate(value) };
    let mut digits = format!("{:.places$}", value.abs());
    let whole = digits.find('.').unwrap_or(digits.len());
    (1..whole).rev().skip(2).step_by(3).filter(|_| whole > 4).for_each(|at| digits.insert(at, ','));
    let is_negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    if is_negative { format!("−{digits}") } else { digits }
}

pub(crate) fn count(number: usize) -> String {
    decimal(number as f64, 0)
}

pub(super) fn p_value(p: impl Into<Option<f64>>) -> String {
    match p.into() {
        Some(..1e-4) => "<\u{a0}0.0001".into(),
        p => decimal(p, 4),
    }
}

fn superscript(integer: &str) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    integer.chars().map(|c| c.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_typeset() {
        let numbers = [-0.012_345_6, 9.999_96, 1234.4, -1_234_567.8, -1.5e-12, f64::NAN];
        let want = ["−0.01235", "10.00", "1234", "−1,234,568", "−1.500\u{a0}×\u{a0}10⁻¹²", "–"];
        assert_eq!(numbers.map(estimate), want);
        assert_eq!(as_precise_as(340.142_24, Some(0.008_3)), "340.1422");
        assert_eq!(decimal(-0.001, 2), "0.00");
        assert_eq!([0.043_21, 3e-7].map(p_value), ["0.0432", "<\u{a0}0.0001"]);
    }
}
