//! Files as people save them, read through the public interface.

mod files;
mod round_trip;
mod text;
mod typed;

use knotwork_core::{Reading, Source, Wanted};
use knotwork_data::{Dataset, Input, ReadError, ReadOptions, TableWriter};

fn wanted(names: &[impl AsRef<str>], reading: Reading) -> Vec<Wanted> {
    names.iter().map(|name| Wanted { name: name.as_ref().to_owned(), reading }).collect()
}

fn load_all(input: &Input) -> Result<Dataset, ReadError> {
    input.load(&wanted(input.names(), Reading::Detect))
}

fn read_with(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Dataset, ReadError> {
    load_all(&Input::from_bytes("data", bytes, options)?)
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Dataset, ReadError> {
    read_with(bytes, &ReadOptions::default())
}

fn little_memory() -> ReadOptions {
    ReadOptions { memory: Some(20_000), ..ReadOptions::default() }
}

fn as_csv(source: &impl Source) -> String {
    let mut writer = TableWriter::new(Vec::new());
    (0..source.parts()).for_each(|part| writer.write(&source.part(part).unwrap()).unwrap());
    String::from_utf8(writer.into_inner()).unwrap()
}

fn last_place(dataset: &Dataset) -> String {
    let table = dataset.part(dataset.parts() - 1).unwrap();
    table.place(table.rows() - 1)
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, ReadError>, naming: &[&str]) {
    let message = outcome.err().unwrap_or_else(|| panic!("not refused: {naming:?}")).to_string();
    assert!(naming.iter().all(|words| message.contains(words)), "{message} lacks {naming:?}");
}
