//! Rust, compiled with warnings as errors.

use std::process::Command;
use std::{env, fs};

use knotwork_core::Column;
use knotwork_model::export::Target;

use crate::cases::{CASES, ROWS};

fn argument(column: &Column<'_>, row: usize) -> String {
    match column {
        Column::Labels(labels) => format!("{:?}", labels.get(row).unwrap_or_default()),
        Column::Booleans(values) => (values[row] == 1.0).to_string(),
        Column::Numbers(values) | Column::Dates(values) => {
            format!("{:?}", values[row]).replace("NaN", "f64::NAN")
        }
    }
}

#[test]
fn rust_predicts_the_same() {
    let (mut modules, mut calls) = (String::new(), String::new());
    for (index, case) in CASES.iter().enumerate() {
        modules += &format!("mod m{index} {{\n{}\n}}\n", case.model.export(Target::Rust).unwrap());
        let call = |row| {
            let arguments: Vec<_> =
                case.inputs().iter().map(|column| argument(column, row)).collect();
            format!("m{index}::predict({}),\n", arguments.join(", "))
        };
        calls +=
            &format!("print!(\"{{:?}}\", [{}]);\n", String::from_iter((0..ROWS.rows()).map(call)));
    }
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("models.rs"), folder.path().join("models.exe"));
    fs::write(&source, format!("{modules}fn main() {{\n{calls}}}\n")).unwrap();

    let mut compiler = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    compiler.args(["--edition=2024", "-Dwarnings", "-o"]).args([&program, &source]);
    let compiled = compiler.output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));

    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    let words = printed.split(['[', ']', ',', ' ']).filter(|word| !word.is_empty());
    let mut results = words.map(|word| word.parse().unwrap());
    CASES.iter().for_each(|case| case.check(&mut results, 1e-10));
}
