use knotwork_core::{Column, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn what_is_written_reads_back_exactly(
        rows in prop::collection::vec(
            (prop::num::f64::NORMAL, 0..4_000_000_000_000_i64, "[a-c][a-c,;\" \n\\\\]{0,6}[a-c\"]"),
            1..20,
        )
    ) {
        let days = |ms: i64| (ms / 86_400_000) as f64 + (ms % 86_400_000) as f64 / 86_400_000.0;
        let table = Table::new()
            .with("x", rows.iter().map(|row| row.0).collect::<Vec<_>>())?
            .with("when", Column::Dates(rows.iter().map(|row| days(row.1)).collect()))?
            .with("g", rows.iter().map(|row| row.2.clone()).collect::<Vec<_>>())?;
        let dataset = read(as_csv(&table))?;
        let back = dataset.part(0)?;
        prop_assert_eq!(back.columns(), table.columns());
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_gives_an_error_or_no_more_rows_than_lines(text in "[xy01,,;\t\"\n\n\r .#é/\\\\-]{0,40}") {
        if let Ok(dataset) = read(text.as_str()) {
            prop_assert!(dataset.rows() <= text.matches(['\n', '\r']).count());
        }
    }
}

#[test]
fn streamed_text_equals_held_text_across_quoted_line_breaks() {
    let row = |i: usize| format!("{i}.5,\"a,\r\n\"\"{}\"\"\nb\"\n", i % 7);
    let text = format!("x,g\n{}", (0..20_000).map(row).collect::<String>());
    let (held, streamed) = (read(&*text).unwrap(), read_with(&*text, &little_memory()).unwrap());
    assert!(held.fits_in_memory() && !streamed.fits_in_memory() && streamed.parts() > 10);
    for dataset in [held, streamed] {
        assert!(as_csv(&dataset) == text);
        assert_eq!(last_place(&dataset), "data, line 59999");
    }
}

#[test]
fn text_like_a_formula_is_written_as_text_and_reads_back_the_same() {
    let labels = vec!["=1+1", "@SUM(A1)", "+a", "-2+3", "-2.5", "-", "a=b"];
    let table = Table::new().with("=name", labels).unwrap();
    let text = as_csv(&table);
    let guarded = ["=name", "=1+1", "@SUM(A1)", "+a", "-2+3"].map(|cell| format!("\"\t{cell}\"\n"));
    assert_eq!(text, guarded.concat() + "-2.5\n-\na=b\n");
    let dataset = read(text).unwrap();
    let back = dataset.part(0).unwrap();
    assert_eq!((back.names(), back.columns()), (table.names(), table.columns()));
}
