//! The options for reading reach the reader.

use super::*;

#[test]
fn every_option_is_used() {
    let folder = Folder::new();
    folder.write("odd.txt", b"p!q!r\n\xe9!d!y\n1,500!03/04/1970!1\n-99!04/04/1970!2\n");
    let options = "--encoding latin1 --separator ! --decimal comma --date-order dmy --missing -99";
    let csv = folder.stdout(&format!("basis odd.txt --formula ~0+é+d --header-line 2 {options}"));
    assert_eq!(csv, "é,d\n1.5,92\n,\n");
}

#[test]
fn standard_input_a_folder_and_any_thread_count_give_the_same_model() {
    let folder = Folder::with_model();
    let mut piped = folder.command("fit - --formula y~x+g --out piped.json --threads 3");
    Outcome::of(piped.stdin(fs::File::open(folder.path("line.csv")).unwrap()));
    fs::create_dir(folder.path("parts")).unwrap();
    folder.write("parts/1.csv", folder.read("line.csv"));
    folder.stdout("fit parts --formula y~x+g --out parts.json --threads 1");
    assert!(
        ["piped.json", "parts.json"].iter().all(|n| folder.read(n) == folder.read("model.json"))
    );
}

#[test]
fn the_readers_notes_go_to_standard_error_once() {
    let folder = Folder::new();
    folder.write("titled.csv", format!("Trial results\n\n{}", folder.read("line.csv")));
    let outcome = folder.run("fit titled.csv --formula y~x+g");
    assert_eq!(outcome.stdout, folder.stdout("fit line.csv --formula y~x+g"));
    assert!(outcome.stderr.starts_with("note: ") && outcome.stderr.lines().count() == 1);
}

#[test]
fn a_panic_in_a_decoder_is_only_a_damaged_file() {
    let folder = Folder::new();
    // A column of delta-encoded strings with one byte changed, on which the Parquet library panics.
    folder.write("bad.parquet", include_bytes!("damaged.parquet"));
    let mut command = folder.command("basis bad.parquet --formula ~y");
    let outcome = Outcome::of(command.env("RUST_BACKTRACE", "1"));
    assert_eq!(outcome.status, Some(1));
    assert_eq!(
        outcome.stderr,
        "error: bad.parquet is damaged or cut short: its parts do not agree\n"
    );
}
