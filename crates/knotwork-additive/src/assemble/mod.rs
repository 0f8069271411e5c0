//! From term specs and surveyed data to frozen terms and their penalties.
//!
//! Each term is first *drafted*: its knots are placed and its local basis is made. One pass then
//! gives the column means of all the drafts, and with those each is *finished*: centred,
//! constrained, and rotated so that its penalties are diagonal.

mod combine;
mod data;
mod diagonal;
mod equalities;
mod expansion;
mod finished;
mod knots;
mod margin;
mod parametric;
mod shape;
mod smooth;
mod standardize;
mod structure;
mod terms;

use knotwork_model::Note;
use knotwork_model::anatomy::{Block, Map, Part, Term, TermKind};
use nalgebra::DVector;

use crate::engine::{Totals, map_in_order};
use crate::error::Result;
use crate::spec::Spec;
pub(crate) use data::Data;
pub(crate) use terms::Assembly;
use terms::Built;

/// Roughly, what a small smooth takes to draft or to finish.
const SMOOTH_OPERATIONS: usize = 100_000;
/// The model's size is checked after each batch of smooths, so that a huge one is refused early.
const SMOOTHS_AT_ONCE: usize = 64;

/// Choices that the formula does not make.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub select: bool,
    /// Whether to centre and scale numeric terms while fitting.
    pub standardize: bool,
    /// For each smooth with `k="auto"`, how many times its basis has doubled.
    pub doublings: Vec<u32>,
}

/// The blocks whose column means the drafts need.
#[derive(Default)]
struct WantedMeans(Vec<Block>);

/// Stands for a block's column means until they are known.
#[derive(Clone, Copy)]
struct Ticket(usize);

struct Means(Vec<DVector<f64>>);

impl WantedMeans {
    fn of(&mut self, block: Block) -> Ticket {
        self.0.push(block);
        Ticket(self.0.len() - 1)
    }

    fn fetch(self, data: &Data<'_>) -> Result<Means> {
        if self.0.is_empty() {
            return Ok(Means(Vec::new()));
        }
        let totals = data.ask(Totals { blocks: self.0.clone() })?;
        let layout = Block::layout(&self.0);
        let means = |index| {
            DVector::from_column_slice(&totals[layout.columns_of(index)]) / data.rows as f64
        };
        Ok(Means((0..self.0.len()).map(means).collect()))
    }
}

impl std::ops::Index<Ticket> for Means {
    type Output = DVector<f64>;

    fn index(&self, ticket: Ticket) -> &DVector<f64> {
        &self.0[ticket.0]
    }
}

/// What drafts share.
struct Drafting<'a> {
    data: &'a Data<'a>,
    wanted: WantedMeans,
    notes: Vec<Note>,
}

/// Builds every term of a model.
pub(crate) fn assemble(spec: &Spec, data: &Data<'_>, options: &Options) -> Result<Assembly> {
    let mut drafting = Drafting { data, wanted: WantedMeans::default(), notes: Vec::new() };
    // A positive smooth takes over the intercept, which standardized columns lean on.
    let standardize =
        options.standardize && spec.intercept && !spec.smooths.iter().any(|s| s.is_positive());
    let parametric = parametric::draft_all(spec, standardize, &mut drafting)?;
    let sparse = structure::choose_sparse(spec, data);
    let unpenalized = parametric.iter().map(parametric::Draft::coefficients).sum();
    structure::check_given_sizes(spec, data, &sparse, unpenalized)?;
    let columns = parametric.iter().map(parametric::Draft::columns).collect();
    let smooths = draft_smooths(spec, &sparse, options, columns, &mut drafting)?;

    let means = drafting.wanted.fetch(data)?;
    let mut assembly = if spec.intercept { Assembly::constant() } else { Assembly::default() };
    assembly.notes = drafting.notes;
    parametric.into_iter().for_each(|draft| draft.finish(&means, &mut assembly));
    let finish = |draft: smooth::Draft<'_>| draft.finish(data, &means, options.select);
    let finished = map_in_order(smooths, SMOOTH_OPERATIONS * spec.smooths.len(), finish);
    for (index, (finished, smooth)) in finished.into_iter().zip(&spec.smooths).enumerate() {
        let (first, (finished, penalties)) = (assembly.terms.len(), finished?);
        finished.add_to(&mut assembly, smooth, data, &penalties);
        assembly.terms[first..].iter_mut().for_each(|built| built.smooth = Some(index));
    }
    assembly.number();
    structure::check_size(&assembly, data.family().predictors())?;
    Ok(assembly)
}

/// `columns` holds the numbers of dense columns that the other terms have.
fn draft_smooths<'s>(
    spec: &'s Spec,
    sparse: &[bool],
    Options { doublings, .. }: &Options,
    mut columns: Vec<usize>,
    drafting: &mut Drafting<'_>,
) -> Result<Vec<smooth::Draft<'s>>> {
    let (data, mut drafts) = (drafting.data, Vec::new());
    structure::check_columns(&columns)?;
    for batch in Vec::from_iter(spec.smooths.iter().enumerate()).chunks(SMOOTHS_AT_ONCE) {
        let build = |(index, smooth): (usize, _)| {
            smooth::margins(smooth, sparse[index], doublings[index], data)
        };
        let operations = batch.len() * (SMOOTH_OPERATIONS + 50 * data.rows);
        for (&(index, smooth), margins) in
            batch.iter().zip(map_in_order(batch.to_vec(), operations, build))
        {
            let margins = margins?;
            drafting
                .notes
                .extend(smooth::shrinking(smooth, &margins).filter(|_| doublings[index] == 0));
            let draft = smooth::Draft::new(smooth, sparse[index], margins, drafting)?;
            columns.push(draft.dense_columns());
            drafts.push(draft);
        }
        structure::check_columns(&columns)?;
    }
    Ok(drafts)
}

/// A part that begins at its block's first column, with no shift and no centring.
fn part(block: usize, map: Map) -> Part {
    Part { block, first_column: 0, first_coefficient: 0, map, shift: Vec::new(), means: Vec::new() }
}

impl Assembly {
    /// The intercept alone.
    pub fn constant() -> Self {
        let intercept = Built::new(
            "(Intercept)".to_owned(),
            TermKind::Intercept,
            vec![part(0, Map::Identity(1))],
        );
        Self { blocks: vec![Block::default()], terms: vec![intercept], notes: Vec::new() }
    }
}

impl Built {
    fn new(label: String, kind: TermKind, parts: Vec<Part>) -> Self {
        let term = Term { label, kind, parts, edf: 0.0, test_edf: 0.0 };
        Self { term, smooth: None, penalties: Vec::new(), inequalities: None, can_grow: false }
    }
}
