//! Every saved model loads, and predicts what it did when it was saved.

use std::fs;
use std::path::{Path, PathBuf};

use knotwork_model::{FORMAT_VERSION, Model, Table};
use serde::Deserialize;

/// Inputs, and what a model predicted for them.
#[derive(Deserialize)]
pub struct Expected {
    x: Vec<f64>,
    z: Vec<f64>,
    g: Vec<String>,
    predictors: Vec<f64>,
    variances: Vec<f64>,
    means: Vec<f64>,
}

impl Expected {
    pub fn of(model: &Path) -> Self {
        let path = model.with_extension("").with_extension("expected.json");
        serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
    }

    pub fn inputs(&self) -> Table<'_> {
        let numbers = Table::new().with("x", &self.x).unwrap().with("z", &self.z).unwrap();
        numbers.with("g", self.g.clone()).unwrap()
    }
}

pub fn folder(version: u64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/saved/version-{version}"))
}

fn models(version: u64) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder(version)).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths.filter(|p| p.to_string_lossy().ends_with(".model.json")).collect();
    assert!(!models.is_empty());
    models
}

#[test]
fn every_saved_model_predicts_as_it_did() {
    for path in (1..=FORMAT_VERSION).flat_map(models) {
        let (model, expected) = (Model::load(&path).unwrap(), Expected::of(&path));
        let found = model.predictor().with_variances().predict(&expected.inputs()).unwrap();
        let means = model.predict(&expected.inputs()).unwrap();
        for (found, expected) in [
            (found.predictors, expected.predictors),
            (found.variances, expected.variances),
            (means, expected.means),
        ] {
            let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-11 * (1.0 + b.abs());
            let agree = found.len() == expected.len() && found.iter().zip(&expected).all(close);
            assert!(agree, "{}: {found:?} is not {expected:?}", path.display());
        }
    }
}

/// A change to what is written needs a new format version.
#[test]
fn the_present_version_is_written_as_it_was() {
    for path in models(FORMAT_VERSION) {
        let again = Model::load(&path).unwrap().to_json().unwrap();
        let saved = fs::read_to_string(&path).unwrap();
        assert!(again.trim_end() == saved.trim_end(), "{}", path.display());
    }
}
