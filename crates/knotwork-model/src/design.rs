//! The local bases that meet the rows.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use knotwork_basis::{Fourier, Indicators, OrthogonalPolynomials, Powers, Splines, ThinPlate};
use knotwork_core::Basis;
use knotwork_kernel::{Factor, Layout, Product};
use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::term::{Term, TermKind};

/// The kinds of basis that a model can hold.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarginBasis {
    /// A variable itself, or raw powers of it.
    Powers(Powers),
    /// Orthogonal polynomials.
    Orthogonal(OrthogonalPolynomials),
    /// Sines and cosines.
    Fourier(Fourier),
    /// A column per level of a factor.
    Indicators(Indicators),
    /// Any piecewise polynomials of one input.
    Splines(Arc<Splines>),
    /// A thin plate basis of several inputs.
    ThinPlate(Arc<ThinPlate>),
    /// A user's own, which cannot be saved.
    #[serde(skip)]
    Custom(Arc<dyn Basis>),
}

impl MarginBasis {
    /// The basis itself.
    pub fn get(&self) -> &dyn Basis {
        match self {
            Self::Powers(basis) => basis,
            Self::Orthogonal(basis) => basis,
            Self::Fourier(basis) => basis,
            Self::Indicators(basis) => basis,
            Self::Splines(basis) => &**basis,
            Self::ThinPlate(basis) => &**basis,
            Self::Custom(basis) => &**basis,
        }
    }
}

impl fmt::Debug for MarginBasis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a basis of dimension {}", self.get().dimension())
    }
}

/// What prediction does about an input beyond its training range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outside {
    /// Nothing, as for a straight line or a cycle.
    Ignore,
    /// It counts the row.
    Count,
    /// It refuses the row.
    Refuse,
}

/// A basis and the variables that it reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Margin {
    /// Indices of the frame's variables.
    pub inputs: Vec<usize>,
    /// The basis.
    pub basis: MarginBasis,
    /// What to do beyond the training range.
    pub outside: Outside,
}

/// A local basis: the product of some margins, the last one's index running fastest. With no
/// margins it is the constant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// The margins.
    pub margins: Vec<Margin>,
    /// Whether its columns are coefficients of the sparse part, as they stand.
    pub sparse: bool,
}

impl Block {
    /// Whether it is dense, and its values sum to one in every training row. Those of B-splines do,
    /// but far outside their domain only by cancelling.
    pub(crate) fn sums_to_one(&self, frame: &Frame) -> bool {
        let covers = |margin: &Margin| {
            let MarginBasis::Splines(splines) = &margin.basis else { return false };
            let ends = splines.domain().zip(frame.variables[margin.inputs[0]].range());
            let holds = |(domain, (low, high)): (RangeInclusive<f64>, _)| {
                domain.contains(&low) && domain.contains(&high)
            };
            splines.is_plain() && ends.is_some_and(holds)
        };
        !self.sparse && !self.margins.is_empty() && self.margins.iter().all(covers)
    }

    /// The number of columns.
    pub fn dimension(&self) -> usize {
        self.margins.iter().fold(1, |size, m| size.saturating_mul(m.basis.get().dimension()))
    }

    /// The variables that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.margins.iter().flat_map(|margin| margin.inputs.iter().copied())
    }

    /// Some blocks side by side.
    pub fn layout<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Layout<'a> {
        let product = |block: &'a Block| {
            let factors =
                block.margins.iter().map(|m| Factor { basis: m.basis.get(), inputs: &m.inputs });
            Product { factors: factors.collect(), sparse: block.sparse }
        };
        Layout::new(blocks.into_iter().map(product).collect())
    }
}

/// A model's columns: local bases, and the terms that combine their functions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    /// The local bases.
    pub blocks: Vec<Block>,
    /// The terms, in R's order: the intercept, parametric terms, then smooths.
    pub terms: Vec<Term>,
}

impl Design {
    /// The number of coefficients of one linear predictor: dense, and in all.
    pub fn sizes(&self) -> (usize, usize) {
        Self::sizes_of(&self.blocks, &self.terms)
    }

    /// The same for terms that are not in a design yet.
    pub fn sizes_of<'a>(
        blocks: &[Block],
        terms: impl IntoIterator<Item = &'a Term>,
    ) -> (usize, usize) {
        let parts = terms.into_iter().flat_map(|term| &term.parts);
        parts.fold((0, 0), |(dense, all), part| {
            let size = part.map.coefficients();
            (dense + if blocks[part.block].sparse { 0 } else { size }, all + size)
        })
    }

    /// The name of each column of the design matrix: R's, and `s(x).1` and so on for a smooth.
    pub fn coefficient_names(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.sizes().1];
        for term in &self.terms {
            for (position, index) in term.coefficients().enumerate() {
                names[index] = match &term.kind {
                    TermKind::Intercept => term.label.clone(),
                    TermKind::Parametric(names) => names[position].clone(),
                    TermKind::Smooth(_) => format!("{}.{}", term.label, position + 1),
                };
            }
        }
        names
    }

    /// The variables that a term reads, in order and without repeats.
    pub fn inputs(&self, term: &Term) -> Vec<usize> {
        let all = term.parts.iter().flat_map(|part| self.blocks[part.block].inputs());
        let mut inputs: Vec<usize> = all.collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}
