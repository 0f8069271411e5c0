//! A formula's design matrix, with no fit.

use knotwork_core::{Field, Table};
use knotwork_model::Note;
use knotwork_model::anatomy::{Design, Frame};
use nalgebra::DMatrix;

use crate::Gam;
use crate::assemble::{Data, Options, assemble};
use crate::engine::Engine;
use crate::error::Result;
use crate::fit::with_groups_last;
use crate::spec::Spec;

/// A formula's terms with their knots and levels, which can be evaluated on any table.
#[derive(Clone, Debug)]
pub struct DesignBasis {
    frame: Frame,
    design: Design,
    names: Vec<String>,
    notes: Vec<Note>,
}

impl DesignBasis {
    pub(crate) fn new(
        gam: &Gam,
        spec: &Spec,
        engine: &dyn Engine,
        fields: &[Field],
    ) -> Result<Self> {
        let spec = Spec { response: None, failures: None, ..with_groups_last(spec, fields) };
        let data = Data::survey(gam, &spec, engine, fields)?;
        let options =
            Options { select: false, standardize: false, doublings: vec![0; spec.smooths.len()] };
        let assembly = assemble(&spec, &data, &options)?;
        let design = assembly.design();
        Ok(Self {
            frame: data.frame().clone(),
            names: design.coefficient_names(),
            design,
            notes: assembly.notes,
        })
    }

    /// The columns' names, which for unpenalized terms are R's.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What a user should know about how the knots were placed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The design matrix of a table, with a row of NaN where an input is missing.
    pub fn matrix(&self, table: &Table<'_>) -> Result<DMatrix<f64>> {
        Ok(self.design.matrix(&self.frame, table)?)
    }
}
