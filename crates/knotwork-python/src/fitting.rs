//! A model that is yet to be fitted.

use knotwork::inference::{Folds, cross_validate};
use knotwork::stream::Stream;
use knotwork::{FitOptions, additive};
use pyo3::prelude::*;

use crate::failure::Result;
use crate::input::{Input, Rows};
use crate::model::Model;
use crate::report::Report;
use crate::results::{ResultColumn, Results};

/// A formula and its options.
#[pyclass(frozen, module = "knotwork._native")]
pub struct Gam(pub additive::Gam);

/// The model, set to stop on Ctrl-C.
fn watched(gam: additive::Gam, rows: &Rows<'_>) -> additive::Gam {
    let interruption = rows.interruption.clone();
    gam.on_progress(move |_| !interruption.is_requested())
}

#[pymethods]
impl Gam {
    #[new]
    fn new(
        formula: &str,
        family: (Option<String>, Option<String>),
        weights: Option<String>,
        method: Option<String>,
        select: bool,
    ) -> Result<Self> {
        let (family, link) = family;
        Ok(Self(FitOptions { family, link, weights, method, select }.gam(formula)?))
    }

    fn fit(&self, py: Python<'_>, data: &Input) -> Result<Model> {
        let gam = self.0.clone();
        let wanted = gam.wanted(&data.names)?;
        Model::announce(py, data.read(py, wanted, |rows| Ok(watched(gam, rows).fit(rows)?))?)
    }

    fn cross_validate(
        &self,
        py: Python<'_>,
        data: &Input,
        folds: (usize, bool, u64),
    ) -> Result<Report> {
        let (gam, (count, blocked, seed)) = (self.0.clone(), folds);
        let score = data.read(py, gam.wanted(&data.names)?, move |rows| {
            Ok(cross_validate(&watched(gam, rows), rows, Folds { count, blocked, seed })?)
        })?;
        Report::of_score(py, &score)
    }
}

/// The design matrix of a formula's terms.
#[pyfunction]
pub fn design_matrix<'py>(
    py: Python<'py>,
    formula: &str,
    data: &Input,
) -> Result<Vec<ResultColumn<'py>>> {
    let gam = additive::Gam::formula(formula)?;
    let results = data.read(py, gam.wanted(&data.names)?, |rows| {
        let basis = watched(gam, rows).basis(rows)?;
        let mut results = Results::of_stream(Stream::basis(&basis), rows)?;
        results.notes.extend(basis.notes().iter().map(ToString::to_string));
        Ok(results)
    })?;
    results.deliver(py)
}
