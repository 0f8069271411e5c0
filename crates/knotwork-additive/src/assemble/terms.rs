//! The assembled terms, and the problem that they pose to the solver.

use knotwork_basis::{Design as _, span};
use knotwork_core::{BandedRows, Penalty};
use knotwork_dense::PivotedQr;
use knotwork_formula::format_number;
use knotwork_model::Note;
use knotwork_model::anatomy::{Block, Design, Map, MarginBasis, Term, TermKind};
use knotwork_solve::likelihood::{Inequalities, Smoothness};
use nalgebra::{DMatrix, DVector};

use super::Data;
use super::expansion::dense;
use crate::error::Result;
use crate::{GamError, Shape};

/// A penalty on one part's coefficients.
#[derive(Clone)]
pub(super) enum Form {
    /// The diagonal, zeros and all.
    Weights(Vec<f64>),
    Banded(BandedRows),
}

#[derive(Clone)]
pub(crate) struct OwnPenalty {
    pub(super) part: usize,
    pub(super) form: Form,
    pub smoothness: Smoothness,
}

impl OwnPenalty {
    /// Whether the solver is told of it.
    pub fn is_active(&self) -> bool {
        self.smoothness != Smoothness::Fixed(0.0)
    }
}

/// A term, with what the fit needs and the model does not.
pub(crate) struct Built {
    pub term: Term,
    /// The index of its spec, if it is a smooth.
    pub smooth: Option<usize>,
    pub penalties: Vec<OwnPenalty>,
    /// On the coefficients of its first part.
    pub inequalities: Option<Inequalities>,
    /// Whether a larger basis is possible, and could change it.
    pub can_grow: bool,
}

#[derive(Default)]
pub(crate) struct Assembly {
    pub blocks: Vec<Block>,
    pub terms: Vec<Built>,
    pub notes: Vec<Note>,
}

fn remove<T>(values: &mut Vec<T>, positions: &[usize]) {
    let mut position = 0..;
    values.retain(|_| {
        position.next().is_some_and(|position| positions.binary_search(&position).is_err())
    });
}

impl Assembly {
    pub(super) fn add_block(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    pub fn design(&self) -> Design {
        Design {
            blocks: self.blocks.clone(),
            terms: self.terms.iter().map(|built| built.term.clone()).collect(),
        }
    }

    /// The number of coefficients of one linear predictor: dense, and in all.
    pub fn sizes(&self) -> (usize, usize) {
        Design::sizes_of(&self.blocks, self.terms.iter().map(|built| &built.term))
    }

    /// The intercept's coefficient.
    pub fn intercept(&self) -> Option<usize> {
        let built = self.terms.iter().find(|built| built.term.kind == TermKind::Intercept)?;
        Some(built.term.parts[0].first_coefficient)
    }

    /// Gives the parts their coefficients. Of overlapping terms the later one gives way, so a term
    /// with a shape comes early, and a positive one even before the intercept.
    pub(super) fn number(&mut self) {
        let blocks = &self.blocks;
        let mut parts = Vec::new();
        for Term { kind, parts: own, .. } in self.terms.iter_mut().map(|built| &mut built.term) {
            let rank = match kind {
                TermKind::Smooth(smooth)
                    if smooth.shapes.contains(&Shape::Positive.to_string()) =>
                {
                    0
                }
                TermKind::Intercept => 1,
                TermKind::Smooth(smooth) if !smooth.shapes.is_empty() => 2,
                _ => 3,
            };
            parts.extend(own.iter_mut().map(|part| (blocks[part.block].sparse, rank, part)));
        }
        parts.sort_by_key(|&(sparse, rank, _)| (sparse, rank));
        let mut next = 0;
        for (.., part) in parts {
            part.first_coefficient = next;
            next = part.coefficients().end;
        }
    }

    /// The active penalties, in the order of the terms. With several linear predictors, each
    /// penalty covers them all alike.
    pub fn penalties(&self, predictors: usize) -> (Vec<Penalty>, Vec<Smoothness>) {
        let size = self.sizes().1;
        let own = self
            .terms
            .iter()
            .flat_map(|built| built.penalties.iter().map(move |own| (&built.term, own)));
        let convert = |(term, own): (&Term, &OwnPenalty)| {
            let coefficients = term.parts[own.part].coefficients();
            let penalty = match &own.form {
                Form::Banded(root) => Penalty::Banded { coefficients, root: root.clone() },
                Form::Weights(weights) => {
                    let entries = coefficients
                        .zip(weights.iter().copied())
                        .filter(|(_, weight)| *weight > 0.0);
                    let copy =
                        |m: usize| entries.clone().map(move |(i, weight)| (m * size + i, weight));
                    Penalty::Diagonal((0..predictors).flat_map(copy).collect())
                }
            };
            match own.smoothness {
                Smoothness::Degrees(df) => (penalty, Smoothness::Degrees(df * predictors as f64)),
                smoothness => (penalty, smoothness),
            }
        };
        own.filter(|(_, own)| own.is_active()).map(convert).unzip()
    }

    /// Every term's inequalities, on all the dense coefficients.
    pub fn inequalities(&self) -> Option<Inequalities> {
        let shaped = || {
            self.terms.iter().filter_map(|built| Some((&built.term, built.inequalities.as_ref()?)))
        };
        let bounds: Vec<f64> = shaped().flat_map(|(_, own)| own.bounds.iter().copied()).collect();
        let (mut rows, mut next) = (DMatrix::zeros(bounds.len(), self.sizes().0), 0);
        for (term, own) in shaped() {
            rows.view_mut((next, term.parts[0].first_coefficient), own.rows.shape())
                .copy_from(&own.rows);
            next += own.rows.nrows();
        }
        (next > 0).then(|| Inequalities { rows, bounds: DVector::from_vec(bounds) })
    }

    /// Takes out redundant coefficients, given in increasing order, and notes them.
    pub fn drop_redundant(&mut self, coefficients: &[usize], data: &Data<'_>) -> Result<()> {
        let mut names = Vec::new();
        let has_positive = self.intercept() != Some(0);
        for built in &mut self.terms {
            let range = built.term.parts[0].coefficients();
            let own: Vec<usize> = coefficients
                .iter()
                .filter(|i| range.contains(i))
                .map(|i| i - range.start)
                .collect();
            if own.is_empty() {
                continue;
            }
            if !built.penalties.iter().any(OwnPenalty::is_active) {
                check_spans(&built.term, &self.blocks, data)?;
            }
            match &built.term.kind {
                TermKind::Parametric(all) => {
                    names.extend(own.iter().map(|&position| all[position].clone()))
                }
                TermKind::Intercept if has_positive => {}
                TermKind::Intercept => names.push(built.term.label.clone()),
                TermKind::Smooth(_) => self.notes.push(Note::Overlap(built.term.label.clone())),
            }
            built.remove(&own);
        }
        self.notes.extend((!names.is_empty()).then_some(Note::Redundant(names)));
        self.terms.retain(|built| built.term.coefficients().next().is_some());
        self.number();
        Ok(())
    }
}

impl Built {
    /// The number of its coefficients that have a banded penalty.
    pub fn banded_size(&self) -> usize {
        let banded = self.penalties.iter().filter(|own| matches!(own.form, Form::Banded(_)));
        banded.map(|own| self.term.parts[own.part].map.coefficients()).sum()
    }

    /// Takes out some of the first part's coefficients, which no active penalty touches.
    fn remove(&mut self, positions: &[usize]) {
        let part = &mut self.term.parts[0];
        if let Map::Identity(size) = part.map {
            part.map = Map::Columns((0..size).collect());
        }
        match &mut part.map {
            Map::Columns(columns) => remove(columns, positions),
            Map::Matrix(matrix) => *matrix = std::mem::take(matrix).remove_columns_at(positions),
            Map::Identity(_) => {}
        }
        remove(&mut part.means, positions);
        match &mut self.term.kind {
            TermKind::Parametric(names) => remove(names, positions),
            TermKind::Smooth(smooth) => {
                smooth.contrasts.iter_mut().for_each(|c| remove(&mut c.weights, positions))
            }
            TermKind::Intercept => {}
        }
        for penalty in self.penalties.iter_mut().filter(|penalty| penalty.part == 0) {
            if let Form::Weights(weights) = &mut penalty.form {
                remove(weights, positions);
            }
        }
        if let Some(Inequalities { rows, .. }) = &mut self.inequalities {
            *rows = std::mem::take(rows).remove_columns_at(positions);
        }
    }
}

/// Refuses an unpenalized spline that a span without data leaves undetermined.
fn check_spans(term: &Term, blocks: &[Block], data: &Data<'_>) -> Result<()> {
    let part = &term.parts[0];
    let [margin] = &blocks[part.block].margins[..] else { return Ok(()) };
    let MarginBasis::Splines(splines) = &margin.basis else { return Ok(()) };
    let basis = margin.basis.get();
    let Some(domain) = basis.domain() else { return Ok(()) };

    let values = data.distinct_values(margin.inputs[0]);
    let edges = [&[*domain.start()], &basis.breaks()[..], &[*domain.end()]].concat();
    let spans: Vec<&[f64]> = edges.windows(2).collect();
    let inside = |span: &[f64]| {
        let is_before = |x: &f64| *x < span[1] || span[1] == *domain.end();
        &values[values.partition_point(|x| *x < span[0])..values.partition_point(is_before)]
    };
    let Some(empty) = spans.iter().find(|span| inside(span).is_empty()) else { return Ok(()) };

    let transform = dense(&part.map, basis.dimension());
    let rank = |points: &[f64]| {
        let local = splines.design(points).ok()?;
        Some(
            PivotedQr::new(knotwork_dense::product(&local, &transform).insert_column(0, 1.0))
                .rank(1e-7),
        )
    };
    let some_of = |own: &[f64]| own.iter().copied().step_by(own.len() / 32 + 1).collect::<Vec<_>>();
    let seen: Vec<f64> = spans.iter().flat_map(|span| some_of(inside(span))).collect();
    if rank(&seen) >= rank(&span::probes(&[basis], domain.clone())) {
        return Ok(());
    }
    let (from, to) = (format_number(empty[0]), format_number(empty[1]));
    let advice = "move or remove those knots, or use a penalized smooth";
    Err(GamError::term(
        &term.label,
        format!("has no data between {from} and {to}, which leaves it undetermined; {advice}"),
    ))
}
