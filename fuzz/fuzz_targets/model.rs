//! Loads any text as a model, then predicts and exports from what loads.

#![no_main]

use knotwork_core::{Column, Kind, Table};
use knotwork_model::Model;
use knotwork_model::export::Target;

/// A file around a record, with the right checksum, so that changes to it reach validation.
fn sealed(record: &str) -> String {
    let checksum = crc32fast::hash(record.split_ascii_whitespace().collect::<String>().as_bytes());
    format!(
        r#"{{"format":"knotwork-model","version":1,"checksum":"{checksum:08x}","model":{record}}}"#
    )
}

/// Rows for the model's columns, with the labels that the seeds use.
fn rows(model: &Model) -> Option<Table<'static>> {
    let numbers = || vec![0.25, 1.0, 2.0, f64::NAN, 1e6];
    model.record().frame.fields.iter().try_fold(Table::new(), |table, field| {
        let column = match field.kind {
            Kind::Number => numbers().into(),
            Kind::Date => Column::Dates(numbers().into()),
            Kind::Boolean => vec![true, false, true, false, true].into(),
            Kind::Label => vec!["a", "b", "a", "b", "a"].into(),
        };
        table.with(&field.name, column).ok()
    })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A whole file gives its record, so that saved models serve as seeds.
    let inner = text.split_once(r#""model":"#).and_then(|(_, r)| r.trim_end().strip_suffix('}'));
    let loaded =
        Model::from_json(text).or_else(|_| Model::from_json(&sealed(inner.unwrap_or(text))));
    let Ok(model) = loaded else { return };
    if let Some(table) = rows(&model) {
        let predictor = model.predictor().with_variances();
        let _ = predictor.predict(&table).map(|prediction| prediction.into_means(model.family()));
        let _ = predictor.design_matrix(&table);
    }
    let _ = (model.inverse(), model.to_json());
    for &target in Target::ALL {
        let _ = model.export(target);
    }
});
