//! Numbers as text.

use crate::DecimalMark;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// Reads a number, plain or as a spreadsheet displays it.
#[inline]
pub(super) fn read_number(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    match mark {
        DecimalMark::Point => fast_float2::parse(cell).ok(),
        DecimalMark::Comma => read_with_comma(cell),
    }
    .or_else(|| read_displayed(cell, mark))
}

fn read_with_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..cell.len())?;
    for (new, &byte) in swapped.iter_mut().zip(cell) {
        *new = match byte {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// Reads grouped thousands, currencies, percentages and accountants' negatives.
#[cold]
fn read_displayed(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    if cell.first()?.is_ascii_alphabetic() {
        return None;
    }
    let text = str::from_utf8(cell).ok()?.replace('−', "-");
    let bare = |c: char| c.is_whitespace() || CURRENCIES.contains(&c);
    let text = text.trim_matches(bare);
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or(text.strip_prefix('-')).or(text.strip_suffix('-'));
    let unsigned = negated.or(text.strip_prefix('+')).unwrap_or(text).trim_matches(bare);
    let percentage = unsigned.strip_suffix('%').map(str::trim_end);
    let digits = percentage.unwrap_or(unsigned);

    let (point, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole
        .split(|c: char| c == grouping || c == '\'' || c == '’' || c.is_whitespace())
        .collect();
    if digits.starts_with(['+', '-']) || !are_thousands(&groups) {
        return None;
    }
    let sign = if negated.is_some() { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    // An exponent, unlike a division, rounds only once.
    let exponent = if percentage.is_some() { "e-2" } else { "" };
    fast_float2::parse([sign, &groups.concat(), point, fraction, exponent].concat()).ok()
}

/// Whether digits are grouped as 1,234,567 or in the Indian way, 12,34,567.
fn are_thousands(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else { return true };
    let middle_has = |length| middle.iter().all(|group| group.len() == length);
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_has(3) || (middle_has(2) && first.len() <= 2))
        && last.len() == 3
}

/// Whether a cell is a whole number with more digits than an `f64` is sure to tell apart.
pub(crate) fn is_long_code(cell: &[u8]) -> bool {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    digits.len() > f64::DIGITS as usize && digits.iter().all(u8::is_ascii_digit)
}

/// Writes the shortest text that reads back as the same number.
pub(crate) fn write_number(value: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}
