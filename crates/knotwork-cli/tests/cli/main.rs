//! Runs the real executable, each test in a folder of its own.

mod commands;
mod reading;
mod refusals;
#[cfg(unix)]
mod safety;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const EXECUTABLE: &str = env!("CARGO_BIN_EXE_knotwork");
const CO2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/co2.csv");

/// A folder with `line.csv`, in which y is 1 + 2x, 3 more in group b, and a little noise.
struct Folder(TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let row = |i: usize| {
            let (x, noise) = (i as f64 / 10.0, 0.01 * (997.0 * i as f64).sin());
            let (g, shift) = [("a", 0.0), ("b", 3.0)][i % 2];
            format!("{i:03},{x},{g},{}\n", 1.0 + 2.0 * x + shift + noise)
        };
        folder.write("line.csv", format!("id,x,g,y\n{}", (0..60).map(row).collect::<String>()));
        folder
    }

    /// A folder that also has `model.json`, the fit of `y ~ x + g`.
    fn with_model() -> Self {
        let folder = Self::new();
        folder.stdout("fit line.csv --formula y~x+g --out model.json");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command whose arguments are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(EXECUTABLE);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The output of a command that must succeed.
    #[track_caller]
    fn stdout(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} --json"))).unwrap()
    }

    /// The message of a command that must end with a status, and with no output.
    #[track_caller]
    fn refusal(&self, arguments: &str, status: i32) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(status), "{arguments}: {}", outcome.stderr);
        assert_eq!(outcome.stdout, "");
        outcome.stderr
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

/// A column of CSV that has no quoted separators.
fn cells<'a>(csv: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let index = rows.next().unwrap().iter().position(|own| *own == name).unwrap();
    rows.map(|row| row[index]).collect()
}

#[track_caller]
fn assert_column(csv: &str, name: &str, expected: &[f64], tolerance: f64) {
    let values: Vec<f64> = cells(csv, name).iter().map(|cell| cell.parse().unwrap()).collect();
    let close = values.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && values.len() == expected.len(), "{name} is {values:?}, not {expected:?}");
}
