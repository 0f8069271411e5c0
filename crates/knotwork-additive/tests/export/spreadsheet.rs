//! Formulas in Excel's own syntax, calculated by LibreOffice.

use std::fs;
use std::process::Command;

use knotwork_core::Column;
use knotwork_model::export::Target;

use crate::cases::{CASES, Case, ROWS};

/// The cell that stands between a row's inputs and its results.
const DIVIDER: &str = "@results";

/// The second is LibreOffice's `#NUM!`, for a linear predictor outside its link's range.
const ERRORS: [&str; 2] = ["#N/A", "Err:502"];

const OPENING: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:msoxl="http://schemas.microsoft.com/office/excel/formula"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:calculation-settings table:case-sensitive="false"/>
<table:table table:name="rows">"#;
const CLOSING: &str = "</table:table></office:spreadsheet></office:body></office:document>";

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

fn text_cell(text: &str) -> String {
    let lines = escaped(text).replace('\n', "</text:p><text:p>");
    format!(
        r#"<table:table-cell office:value-type="string"><text:p>{lines}</text:p></table:table-cell>"#
    )
}

fn cell(column: &Column<'_>, row: usize) -> String {
    let typed = |kind: &str, attribute: &str, value: String| {
        format!(r#"<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>"#)
    };
    match column {
        _ if column.is_missing(row) => "<table:table-cell/>".to_owned(),
        Column::Labels(labels) => text_cell(labels.get(row).unwrap()),
        Column::Numbers(values) => typed("float", "value", values[row].to_string()),
        Column::Dates(days) => typed("float", "value", (days[row] + 25_569.0).to_string()),
        Column::Booleans(values) => {
            typed("boolean", "boolean-value", (values[row] == 1.0).to_string())
        }
    }
}

/// What filling down does to references such as `A2`, which a digit neither precedes nor follows.
fn filled_down(formula: &str, line: usize) -> String {
    let shift = |code: &str| {
        let words = code.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric());
        let shifted = words.map(|word| match word.as_bytes() {
            [column @ b'A'..=b'Z', b'2', end] if !end.is_ascii_digit() => {
                format!("{}{line}{}", char::from(*column), char::from(*end))
            }
            _ => word.to_owned(),
        });
        shifted.collect::<String>()
    };
    let parts = formula.split('"').enumerate();
    let parts =
        parts.map(|(index, part)| if index % 2 == 0 { shift(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("\"")
}

fn sheet(cases: &[&Case]) -> String {
    let (mut sheet, mut line) = (OPENING.to_owned(), 0);
    for case in cases {
        let formulas = case.model.export(Target::Excel).unwrap();
        for row in 0..ROWS.rows() {
            line += 1;
            sheet += "<table:table-row>";
            sheet.extend(case.inputs().iter().map(|column| cell(column, row)));
            sheet += &text_cell(DIVIDER);
            sheet.extend(formulas.split('\t').map(|formula| {
                let formula = escaped(&filled_down(formula, line));
                format!(r#"<table:table-cell table:formula="msoxl:{formula}"/>"#)
            }));
            sheet += "</table:table-row>\n";
        }
    }
    sheet + CLOSING
}

#[test]
fn formulas_predict_the_same() {
    let cases: Vec<&Case> = CASES.iter().filter(|case| !case.is_large()).collect();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rows.fods"), sheet(&cases)).unwrap();
    let converted = Command::new("soffice")
        .arg(format!("-env:UserInstallation=file://{}/profile", folder.path().display()))
        .args([
            "--headless",
            "--convert-to",
            "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,false,false",
        ])
        .arg("rows.fods")
        .current_dir(&folder)
        .output();
    assert!(converted.expect("soffice is on the path").status.success());

    let table = fs::read_to_string(folder.path().join("rows.csv")).unwrap();
    let rows = table.lines().filter_map(|line| line.split_once(DIVIDER));
    let cells = rows.flat_map(|(_, cells)| cells.split([',', '"'])).filter(|cell| !cell.is_empty());
    let mut results =
        cells.map(|cell| if ERRORS.contains(&cell) { f64::NAN } else { cell.parse().expect(cell) });
    cases.iter().for_each(|case| case.check(&mut results, 1e-10));
}
