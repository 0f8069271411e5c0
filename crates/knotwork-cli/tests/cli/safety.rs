//! No input and no earlier output is ever lost.

use std::io::Read;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use super::*;

const EARLIER: &str = "earlier results\n";

impl Folder {
    /// A folder with a model, `out.csv` from before, and `many.csv`.
    fn with_many_rows() -> Self {
        let folder = Self::with_model();
        folder.write("out.csv", EARLIER);
        let row = |i: usize| format!("{},a\n", (i % 5000) as f64 / 1000.0);
        folder.write("many.csv", format!("x,g\n{}", (0..40_000).map(row).collect::<String>()));
        folder
    }

    fn has_scratch_file(&self) -> bool {
        let mut names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        names.any(|name| name.to_string_lossy().starts_with('.'))
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(self.read("out.csv"), EARLIER);
        assert!(!self.has_scratch_file());
    }

    /// Runs a shell script, in which `$0` is the executable.
    fn shell(&self, script: &str) -> Outcome {
        Outcome::of(Command::new("sh").current_dir(&self.0).args(["-c", script, EXECUTABLE]))
    }
}

#[test]
fn out_never_overwrites_an_input_under_any_name() {
    let folder = Folder::with_model();
    let before = ["line.csv", "model.json"].map(|name| folder.read(name));
    fs::create_dir(folder.path("parts")).unwrap();
    fs::hard_link(folder.path("line.csv"), folder.path("parts/hard.csv")).unwrap();
    symlink("line.csv", folder.path("soft.csv")).unwrap();
    symlink("model.json", folder.path("model.svg")).unwrap();
    for command in [
        "fit line.csv --formula y~x --out line.csv",
        "fit line.csv --formula y~x --out parts/../line.csv",
        "fit line.csv --formula y~x --out soft.csv",
        "fit soft.csv --formula y~x --out parts/hard.csv",
        "fit parts --formula y~x --out parts/hard.csv",
        "fit l*.csv --formula y~x --out line.csv",
        "predict model.json line.csv --out line.csv",
        "predict model.json line.csv --out ./model.json",
        "effect model.json --term x --at line.csv --out line.csv",
        "export model.json --to sql --out model.json",
        "plot model.json --out model.svg",
        "basis line.csv --formula ~x --out line.csv",
    ] {
        assert!(folder.refusal(command, 2).contains("would overwrite the input"), "{command}");
    }
    assert_eq!(
        folder.shell(r#""$0" fit - --formula y~x --out line.csv < line.csv"#).status,
        Some(2)
    );
    assert_eq!(["line.csv", "model.json"].map(|name| folder.read(name)), before);
}

#[test]
fn a_bad_out_is_found_before_the_data_are_read() {
    let folder = Folder::new();
    for out in ["absent/model.json", ".", "absent/", "line.csv/model.json"] {
        let message = folder.refusal(&format!("fit absent.csv --formula y~x --out {out}"), 1);
        assert!(message.starts_with(&format!("error: cannot write {out}: ")), "{message}");
    }
}

#[test]
fn a_failure_half_way_leaves_the_earlier_output() {
    let folder = Folder::with_many_rows();
    folder.write("many.csv", folder.read("many.csv") + "1,unseen\n");
    let command = "predict model.json many.csv --memory 200KB";
    assert!(folder.run(command).stdout.lines().count() > 30_000, "the rows are not streamed");
    assert!(folder.refusal(&format!("{command} --out out.csv"), 1).contains("line 40002"));
    folder.assert_untouched();
}

#[test]
fn a_full_disk_is_an_error_that_names_the_file() {
    let folder = Folder::with_many_rows();
    for command in ["predict model.json many.csv", "fit line.csv --formula y~x+g"] {
        let outcome = folder.shell(&format!(r#"ulimit -f 1; exec "$0" {command} --out out.csv"#));
        assert_eq!(outcome.status, Some(1));
        assert!(outcome.stderr.starts_with("error: cannot write out.csv: "), "{}", outcome.stderr);
        folder.assert_untouched();
    }
}

#[test]
fn a_signal_removes_the_scratch_file() {
    let folder = Folder::with_many_rows();
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let command = "basis many.csv --formula ~bs(x,df=300) --memory 200KB --out out.csv";
        let mut child = folder.command(command).spawn().unwrap();
        while !folder.has_scratch_file() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        folder.shell(&format!("kill -s {name} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        folder.assert_untouched();
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with_many_rows();
    let mut command = folder.command("predict model.json many.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn out_follows_a_link_and_appends_through_standard_output() {
    let folder = Folder::with_many_rows();
    let sql = folder.stdout("export model.json --to sql");
    folder.shell(r#""$0" export model.json --to sql --out /dev/stdout >> out.csv"#);
    assert_eq!(folder.read("out.csv"), EARLIER.to_owned() + &sql);

    symlink("out.csv", folder.path("link")).unwrap();
    folder.stdout("export model.json --to sql --out link");
    assert_eq!(folder.read("out.csv"), sql);
}
