//! Reads any bytes as a table, in memory and streamed.

#![no_main]

use knotwork_core::{Reading, Source, Wanted};
use knotwork_data::{Input, ReadOptions};

fn read(bytes: &[u8], reading: Reading, memory: u64) -> Result<(), Box<dyn std::error::Error>> {
    let options = ReadOptions { memory: Some(memory), ..ReadOptions::default() };
    let input = Input::from_bytes("fuzzed", bytes, &options)?;
    let wanted = |name: &String| Wanted { name: name.clone(), reading };
    let dataset = input.load(&input.names().iter().take(8).map(wanted).collect::<Vec<_>>())?;
    let mut rows = 0;
    for index in 0..dataset.parts() {
        let table = dataset.part(index)?;
        table.place(table.rows().saturating_sub(1));
        rows += table.rows();
    }
    assert_eq!(rows, dataset.rows());
    Ok(())
}

libfuzzer_sys::fuzz_target!(
    // libFuzzer's hook aborts at any panic, even one of Arrow's that the reader turns into an
    // error. Without it, only a panic that escapes the reader aborts.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        for (reading, memory) in [(Reading::Detect, 1 << 28), (Reading::DetectOrLabels, 64)] {
            let _ = read(bytes, reading, memory).map_err(|error| error.to_string());
        }
    }
);
