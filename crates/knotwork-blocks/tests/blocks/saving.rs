//! The saved form: its spelling, round trips and damaged files.

use knotwork_blocks::BlockFactor;
use nalgebra::DMatrix;
use serde_json::{Value, json};

use crate::problems::{Problem, random_matrix};

/// The bits of everything that a saved model asks of its factor.
fn answers(factor: &BlockFactor) -> Vec<u64> {
    let (size, covariance) = (factor.size(), factor.covariance());
    let solution = factor.solve(&random_matrix(size, 2, 1));
    let entries = (0..size).flat_map(|j| [covariance.get(j, j), covariance.get(j, size - 1 - j)]);
    let values = entries.chain(solution.iter().copied()).chain([factor.log_determinant()]);
    values.map(f64::to_bits).collect()
}

#[test]
fn a_round_trip_keeps_every_bit() {
    for (name, problem) in Problem::gallery() {
        let factor = problem.factor().unwrap();
        let loaded = serde_json::from_str(&serde_json::to_string(&factor).unwrap()).unwrap();
        assert_eq!(answers(&factor), answers(&loaded), "{name}");
    }
}

fn sparse_factor(starts: &[usize], rows: &[usize], tail: &[f64]) -> Value {
    json!({"dense_root": [], "sparse": {
        "root": {"sparse": {
            "structure": {"order": [2, 0, 1], "starts": starts, "rows": rows},
            "head": vec![1.0; rows.len()],
            "tail": tail,
        }},
        "regression": {"rows": 0, "columns": 3, "values": []},
    }})
}

#[test]
fn the_saved_form_is_stable() {
    let banded = json!({"dense_root": [2.0], "sparse": {
        "root": {"banded": [[4.0, 0.5, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]},
        "regression": {"rows": 1, "columns": 2, "values": [1.0, 0.0]},
    }});
    let cases: [(Value, &[f64]); 3] = [
        (json!({"dense_root": [1.0, 2.0, 3.0]}), &[1.0, 2.0, 2.0, 13.0]),
        (banded, &[8.0, 4.0, 2.0, 4.0, 4.0, 2.0, 2.0, 2.0, 2.0]),
        (
            sparse_factor(&[0, 2], &[0, 2], &[1.0, 2.0, 3.0]),
            &[1.0, 2.0, 0.0, 2.0, 14.0, 1.0, 0.0, 1.0, 1.0],
        ),
    ];
    for (saved, matrix) in cases {
        let factor: BlockFactor = serde_json::from_value(saved.clone()).unwrap();
        let size = factor.size();
        let product = factor.solve(&DMatrix::from_row_slice(size, size, matrix));
        assert!(product.is_identity(1e-13), "{product}");
        assert_eq!(serde_json::to_value(&factor).unwrap(), saved);
    }
}

#[test]
fn the_saved_size_is_linear_in_the_levels() {
    let length = |levels| {
        let factor = Problem::effects(3, &[(levels, 2)], true, 4 * levels).factor().unwrap();
        serde_json::to_string(&factor).unwrap().len()
    };
    assert!(length(1000) < 11 * length(100));
}

#[test]
fn a_pattern_without_its_fill_is_refused() {
    let saved = sparse_factor(&[0, 3, 4, 5], &[0, 1, 2, 1, 2], &[]);
    let error = serde_json::from_value::<BlockFactor>(saved).unwrap_err();
    assert!(error.to_string().contains("fill-in"), "{error}");
}

/// Every copy of `value` with one number changed, or one array shortened, lengthened or emptied.
fn damaged(value: &Value) -> Vec<Value> {
    let replacing = |key: &dyn serde_json::value::Index, part: &Value| -> Vec<Value> {
        let with = |part| {
            let mut copy = value.clone();
            copy[key] = part;
            copy
        };
        damaged(part).into_iter().map(with).collect()
    };
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, part)| replacing(key, part)).collect()
        }
        Value::Array(items) => {
            let longer = [items.as_slice(), &items[..items.len().min(1)]].concat();
            let resized = [json!([]), json!(items[..items.len().saturating_sub(1)]), json!(longer)];
            items
                .iter()
                .enumerate()
                .flat_map(|(i, part)| replacing(&i, part))
                .chain(resized)
                .collect()
        }
        _ => match value.as_u64() {
            Some(n) => [0, n.saturating_sub(1), n + 1, 1 << 40, u64::MAX].map(Value::from).into(),
            None => vec![json!(0.0), json!(-1e308)],
        },
    }
}

#[test]
fn damaged_files_are_refused_or_harmless() {
    let problems = [
        Problem::effects(3, &[], true, 9),
        Problem::effects(1, &[(7, 1), (7, 1)], true, 16),
        Problem::effects(0, &[(3, 2)], true, 9),
        Problem::spline(&[0.0, 0.2, 0.5, 0.6, 1.0], 1.0),
    ];
    for problem in problems {
        let copies = damaged(&serde_json::to_value(problem.factor().unwrap()).unwrap());
        let total = copies.len();
        let loaded: Vec<BlockFactor> =
            copies.into_iter().filter_map(|copy| serde_json::from_value(copy).ok()).collect();
        assert!(loaded.len() < total);
        for factor in loaded {
            assert_eq!(answers(&factor).len(), 4 * factor.size() + 1);
            assert!(factor.log_determinant().is_finite());
        }
    }
}
