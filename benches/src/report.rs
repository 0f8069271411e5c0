//! Markdown tables, printed a row at a time.

use anyhow::Result;

use crate::peers::Winner;

#[derive(Default)]
pub struct Report {
    /// A table's heading waits for its first row, so that a filter leaves no empty tables.
    heading: Option<String>,
    has_rows: bool,
}

impl Report {
    pub fn start_table(&mut self, title: &str, columns: &[&str]) {
        let (names, rule) = (columns.join(" | "), "---:|".repeat(columns.len() - 1));
        self.heading = Some(format!("\n### {title}\n\n| {names} |\n|---|{rule}"));
    }

    pub fn row(&mut self, cells: &[String]) {
        if let Some(heading) = self.heading.take() {
            println!("{heading}");
        }
        println!("| {} |", cells.join(" | "));
        self.has_rows = true;
    }

    pub fn has_rows(&self) -> bool {
        self.has_rows
    }
}

/// A cell for a measurement that may not apply, or may have failed. The reason goes to stderr.
pub fn cell<T>(measured: Option<Result<T>>, show: impl FnOnce(T) -> String) -> String {
    match measured {
        None => "–".into(),
        Some(Ok(value)) => show(value),
        Some(Err(error)) => {
            eprintln!("knotwork failed: {error:#}");
            "**failed**".into()
        }
    }
}

/// Our time, and the peer's as a multiple of it. A loss is in bold.
pub fn against(ours: Option<Result<f64>>, peer: Option<&Winner>) -> String {
    cell(ours, |ours| match peer.map(|peer| peer.seconds / ours) {
        None => time(ours),
        Some(ratio) if ratio < 1.0 => format!("{} (**{ratio:.2}×**)", time(ours)),
        Some(ratio) => format!("{} ({}×)", time(ours), three_digits(ratio)),
    })
}

pub fn winner(peer: Option<&Winner>) -> String {
    peer.map_or("–".into(), |peer| format!("{} {}", peer.name, time(peer.seconds)))
}

pub fn time(seconds: f64) -> String {
    in_units(seconds * 1e9, &["ns", "µs", "ms", "s"])
}

pub fn size(bytes: u64) -> String {
    in_units(bytes as f64, &["B", "kB", "MB", "GB"])
}

pub fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// An amount in the largest unit that it fills, where each unit is 1,000 of the one before.
fn in_units(amount: f64, units: &[&str]) -> String {
    match units {
        [_, _, ..] if amount >= 999.5 => in_units(amount / 1000.0, &units[1..]),
        _ => format!("{} {}", three_digits(amount), units[0]),
    }
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_get_three_digits_and_a_unit() {
        assert_eq!(
            [1.5e-7, 0.01234, 0.9999, 1234.0].map(time),
            ["150 ns", "12.3 ms", "1.00 s", "1234 s"]
        );
        assert_eq!([size(52_400_000), count(2_000_050)], ["52.4 MB", "2,000,050"]);
    }

    #[test]
    fn a_loss_stands_out() {
        let peer = Winner { name: "gam".into(), seconds: 1.0 };
        assert_eq!(against(Some(Ok(0.04)), Some(&peer)), "40.0 ms (25.0×)");
        assert_eq!(against(Some(Ok(2.0)), Some(&peer)), "2.00 s (**0.50×**)");
    }
}
