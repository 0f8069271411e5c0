//! Files that were cut short, edited, or written by a later release.

use std::fs;
use std::panic::catch_unwind;

use knotwork_model::export::Target;
use knotwork_model::{Model, ModelError};
use serde_json::{Value, json};

use crate::fixtures::{Expected, folder};

fn saved(name: &str) -> String {
    fs::read_to_string(folder(1).join(format!("{name}.model.json"))).unwrap()
}

fn record(name: &str) -> Value {
    serde_json::from_str::<Value>(&saved(name)).unwrap()["model"].take()
}

/// Loads a record under the right checksum, as one that another program wrote would be.
fn load_sealed(record: &Value) -> Result<Model, ModelError> {
    let checksum =
        format!("{:08x}", crc32fast::hash(record.to_string().replace(' ', "").as_bytes()));
    let file =
        json!({"format": "knotwork-model", "version": 1, "checksum": checksum, "model": record});
    Model::from_json(&file.to_string())
}

fn refusal(text: &str) -> String {
    Model::from_json(text).unwrap_err().to_string()
}

#[test]
fn a_file_cut_short_is_refused() {
    let text = saved("line");
    for length in 0..text.trim_end().len() {
        assert!(refusal(&text[..length]).contains("cut short"));
    }
}

#[test]
fn any_changed_digit_is_refused() {
    let text = saved("line");
    for (at, digit) in text.match_indices(|c: char| c.is_ascii_digit()) {
        let other = if digit == "7" { "8" } else { "7" };
        assert!(Model::from_json(&[&text[..at], other, &text[at + 1..]].concat()).is_err());
    }
}

#[test]
fn indenting_and_a_byte_order_mark_do_no_harm() {
    let text = saved("cr");
    let indented = format!("\u{feff}{}", text.replace(",\"", ",\r\n\t\""));
    let [usual, other] = [text, indented].map(|text| Model::from_json(&text).unwrap());
    assert_eq!(usual.coefficients(), other.coefficients());
}

#[test]
fn a_newer_file_says_so_whatever_it_holds() {
    let newer = r#"{"format": "knotwork-model", "version": 99, "parts": []}"#;
    assert!(matches!(Model::from_json(newer), Err(ModelError::NewerVersion(99))));
}

#[test]
fn other_files_are_not_models() {
    for text in ["x,y\n1,2\n", "{}", "[1]", r#"{"format": "other", "version": 1}"#] {
        assert!(refusal(text).contains("not a knotwork model"), "{text}");
    }
    assert!(Model::load("absent.json").unwrap_err().to_string().starts_with("absent.json: "));
}

#[test]
fn a_record_whose_parts_disagree_is_refused() {
    assert!(load_sealed(&record("cr")).is_ok());
    for (pointer, value) in [
        ("/estimate/coefficients", json!([1.0])),
        ("/estimate/scale", json!(-1.0)),
        ("/estimate/factor/dense_root/0", json!(0.0)),
        ("/family/name", json!("nb")),
        ("/family/link", json!("unknown")),
        ("/frame/response", json!(9)),
        ("/frame/variables/1/expression", json!("absent")),
        ("/design/blocks/1/margins/0/inputs", json!([7])),
        ("/design/blocks/1/margins/0/basis/splines/bsplines/knots/5", json!(-3.0)),
        ("/design/terms/1/parts/0/first_column", json!(1)),
        ("/design/terms/1/parts/0/first_coefficient", json!(0)),
        ("/design/terms/1/parts/0/map/matrix/rows", json!(u64::MAX)),
    ] {
        let mut edited = record("cr");
        *edited.pointer_mut(pointer).unwrap() = value;
        assert!(matches!(load_sealed(&edited), Err(ModelError::Damaged(_))), "{pointer}");
    }
}

/// The pointer to every value, but for those after the second in a list of numbers.
fn pointers(value: &Value, own: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, inner)| pointers(inner, format!("{own}/{name}"), found));
        }
        Value::Array(items) => {
            let chosen = items.iter().enumerate().filter(|(at, item)| *at < 2 || item.is_object());
            chosen.for_each(|(at, inner)| pointers(inner, format!("{own}/{at}"), found));
        }
        _ => {}
    }
    found.push(own);
}

fn edits(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => match number.as_u64() {
            Some(whole) => [0, whole + 1, u32::MAX.into(), u64::MAX].map(Value::from).into(),
            None => [0.0, -1e308].map(Value::from).into(),
        },
        Value::Array(items) if !items.is_empty() => {
            vec![json!([]), json!(items[1..]), json!([&items[..], &items[..1]].concat())]
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_single_edit_of_a_record_brings_a_panic() {
    let mut panics = Vec::new();
    let names =
        ["factors", "polynomials", "pieces", "tp-surface", "fs", "multinomial", "ss", "re-crossed"];
    for name in names {
        let (original, mut all) = (record(name), Vec::new());
        let expected = Expected::of(&folder(1).join(format!("{name}.model.json")));
        pointers(&original, String::new(), &mut all);
        for pointer in all {
            for value in edits(original.pointer(&pointer).unwrap()) {
                let mut edited = original.clone();
                *edited.pointer_mut(&pointer).unwrap() = value.clone();
                let exercise = || {
                    let Ok(model) = load_sealed(&edited) else { return };
                    drop(model.predictor().with_variances().predict(&expected.inputs()));
                    drop(model.export(Target::Sql));
                };
                if catch_unwind(exercise).is_err() {
                    panics.push(format!("{name}: {pointer} = {value:.40}"));
                }
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
}
