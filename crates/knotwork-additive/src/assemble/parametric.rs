//! Unpenalized terms and their interactions, coded as R codes them.

use knotwork_model::anatomy::{Block, Map, Part, TermKind};

use super::expansion::{Coding, Columns, dense};
use super::{Assembly, Built, Drafting, Means, Ticket, part};
use crate::error::Result;
use crate::limits::MAX_COEFFICIENTS;
use crate::spec::{self, ExpansionKind, ExpansionSpec, Spec};
use crate::{Constraint, GamError};

pub(super) struct Draft {
    label: String,
    block: Block,
    map: Map,
    shift: Vec<f64>,
    names: Vec<String>,
    /// For centring its effect, unless a constraint sets its level.
    means: Option<Ticket>,
}

pub(super) fn draft_all(
    spec: &Spec,
    standardize: bool,
    drafting: &mut Drafting<'_>,
) -> Result<Vec<Draft>> {
    let mut has_constant = spec.intercept;
    let (mut drafts, mut coefficients) = (Vec::new(), 0);
    for (index, factors) in spec.parametric.iter().enumerate() {
        let mut columns = Vec::new();
        for factor in factors {
            // A factor gives up its first level if the term without it lies in an earlier term.
            let others = || factors.iter().filter(|other| other.label != factor.label);
            let holds = |term: &Vec<ExpansionSpec>| {
                others().all(|o| term.iter().any(|f| f.label == o.label))
            };
            let covered = if factors.len() == 1 {
                has_constant
            } else {
                spec.parametric[..index].iter().any(holds)
            };
            let coding =
                Coding { with_constant: !covered, standardize: standardize && factors.len() == 1 };
            has_constant |= factors.len() == 1 && can_span_constant(factor, drafting);
            columns.push(Columns::new(factor, coding, drafting)?);
        }
        let label = spec::label(factors);
        coefficients += columns
            .iter()
            .fold(1, |size: usize, c| size.saturating_mul(c.names.len()))
            .min(u32::MAX as usize);
        if coefficients > MAX_COEFFICIENTS {
            let problem = format!(
                "takes the model past the limit of {MAX_COEFFICIENTS} coefficients; for many groups, use bs=\"re\""
            );
            return Err(GamError::term(&label, problem));
        }
        let sets_level =
            factors.iter().flat_map(|factor| &factor.constraints).any(Constraint::sets_level);
        let mut draft = Draft::new(label, columns)?;
        draft.means = (!sets_level).then(|| drafting.wanted.of(draft.block.clone()));
        drafts.push(draft);
    }
    Ok(drafts)
}

fn can_span_constant(factor: &ExpansionSpec, drafting: &Drafting<'_>) -> bool {
    match factor.kind {
        ExpansionKind::Variable => {
            drafting.data.levels(drafting.data.variable(&factor.inputs[0])).is_some()
        }
        ExpansionKind::Piecewise { .. } => !factor.constraints.iter().any(Constraint::sets_level),
        _ => false,
    }
}

/// The columns that a map picks, if that is all it does.
fn picked(map: &Map) -> Option<Vec<usize>> {
    match map {
        Map::Identity(size) => Some((0..*size).collect()),
        Map::Columns(columns) => Some(columns.clone()),
        Map::Matrix(_) => None,
    }
}

impl Draft {
    /// Multiplies the factors out. As in R, the first one's columns vary fastest.
    fn new(label: String, factors: Vec<Columns>) -> Result<Self> {
        if factors.len() > 1 && factors.iter().any(|factor| !factor.shift.is_empty()) {
            return Err(GamError::term(
                &label,
                "is an interaction, so its constraints must equal zero",
            ));
        }
        let (block, map) = (Block::default(), Map::Identity(1));
        let mut draft =
            Self { label, block, map, shift: Vec::new(), names: Vec::new(), means: None };
        for Columns { margin, map, shift, names } in factors {
            let (inner, outer) = (draft.block.dimension(), margin.basis.get().dimension());
            super::structure::check_columns(&[inner.saturating_mul(outer)])?;
            (draft.map, draft.names) = if draft.block.margins.is_empty() {
                (map, names)
            } else {
                let product = match (picked(&map), picked(&draft.map)) {
                    (Some(slow), Some(fast)) => Map::Columns(
                        slow.iter().flat_map(|a| fast.iter().map(move |b| a * inner + b)).collect(),
                    ),
                    _ => Map::Matrix(dense(&map, outer).kronecker(&dense(&draft.map, inner))),
                };
                let joined =
                    names.iter().flat_map(|b| draft.names.iter().map(move |a| format!("{a}:{b}")));
                (product, joined.collect())
            };
            draft.block.margins.insert(0, margin);
            draft.shift = shift;
        }
        Ok(draft)
    }

    pub fn coefficients(&self) -> usize {
        self.names.len()
    }

    pub fn columns(&self) -> usize {
        self.block.dimension()
    }

    pub fn finish(self, means: &Means, assembly: &mut Assembly) {
        let means =
            self.means.map_or_else(Vec::new, |ticket| match (picked(&self.map), &means[ticket]) {
                (Some(columns), local) => columns.iter().map(|&column| local[column]).collect(),
                (None, local) => dense(&self.map, local.len()).tr_mul(local).data.into(),
            });
        let part =
            Part { shift: self.shift, means, ..part(assembly.add_block(self.block), self.map) };
        assembly.terms.push(Built::new(self.label, TermKind::Parametric(self.names), vec![part]));
    }
}
