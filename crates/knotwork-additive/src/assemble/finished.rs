//! A smooth's last steps: the rules for its smoothing parameters, and its `by` variable.

use knotwork_model::anatomy::{self, Block, Map, Part, TermKind};
use knotwork_solve::likelihood::{Inequalities, Smoothness};

use super::diagonal::Diagonal;
use super::expansion::plain;
use super::terms::{Form, OwnPenalty};
use super::{Assembly, Built, Data, part};
use crate::GamError;
use crate::error::Result;
use crate::spec::SmoothSpec;

/// A finished smooth, before `by` multiplies it.
pub(super) struct Finished {
    /// Each block, and the part on it.
    pub parts: Vec<(Block, Part)>,
    /// Each penalty, and the index of its part.
    pub penalties: Vec<(usize, Form)>,
    pub inequalities: Option<Inequalities>,
    pub info: anatomy::Smooth,
    pub can_grow: bool,
}

impl Finished {
    pub fn new(block: Block, map: Map, penalties: Vec<Vec<f64>>, k: usize) -> Self {
        Self {
            parts: vec![(block, part(0, map))],
            penalties: penalties.into_iter().map(|weights| (0, Form::Weights(weights))).collect(),
            inequalities: None,
            info: anatomy::Smooth { k, ..Default::default() },
            can_grow: false,
        }
    }

    pub fn of(block: Block, basis: &Diagonal, k: usize) -> Self {
        let mut finished =
            Self::new(block, Map::Matrix(basis.transform.clone()), basis.penalties.clone(), k);
        finished.parts[0].1.shift = basis.shift.clone();
        finished
    }

    /// Says how each penalty gets its smoothing parameter, and adds the one of `select`.
    pub fn settle_penalties(&mut self, spec: &SmoothSpec, select: bool) -> Result<Vec<OwnPenalty>> {
        let size: usize = self.parts.iter().map(|(_, part)| part.map.coefficients()).sum();
        let touches = |(part, form): &(usize, Form), i: usize| {
            *part == 0 && matches!(form, Form::Weights(w) if w[i] > 0.0)
        };
        let free: Vec<f64> = (0..self.parts[0].1.map.coefficients())
            .map(|i| f64::from(!self.penalties.iter().any(|p| touches(p, i))))
            .collect();
        let (unpenalized, given) = (free.iter().sum::<f64>(), &spec.smoothing_parameters);
        let is_estimated = spec.degrees.is_none() && given.is_empty();
        let is_selected = select && unpenalized > 0.0 && !self.penalties.is_empty();
        self.info.has_null_space = unpenalized > 0.0;
        if is_selected && (is_estimated || given.len() == self.penalties.len() + 1) {
            self.penalties.push((0, Form::Weights(free)));
            self.info.has_null_space = false;
        }

        let count = self.penalties.len();
        let rules = match (spec.degrees, &given[..]) {
            (Some(df), _)
                if df < unpenalized - 1e-9
                    || df > size as f64
                    || (count == 0 && df != unpenalized) =>
            {
                let problem = format!(
                    "can have df from {unpenalized} to {size}, not {df}; for more, raise k"
                );
                return Err(GamError::term(&spec.label, problem));
            }
            (Some(df), _) => vec![Smoothness::Degrees(df - unpenalized); count],
            (None, []) => vec![Smoothness::Estimated; count],
            (None, [lambda]) => vec![Smoothness::Fixed(*lambda); count],
            (None, _) if given.len() == count => {
                given.iter().copied().map(Smoothness::Fixed).collect()
            }
            _ if count == 1 => {
                return Err(GamError::term(&spec.label, "has one penalty, so give one lambda"));
            }
            _ => {
                return Err(GamError::term(
                    &spec.label,
                    format!("has {count} penalties, so give one lambda or {count}"),
                ));
            }
        };
        self.can_grow &= is_estimated && count > 0;
        let penalties = self.penalties.drain(..).zip(rules);
        Ok(penalties
            .map(|((part, form), smoothness)| OwnPenalty { part, form, smoothness })
            .collect())
    }

    /// Adds the term, or with a factor `by` one for each level, all on the same blocks.
    pub fn add_to(
        self,
        assembly: &mut Assembly,
        spec: &SmoothSpec,
        data: &Data<'_>,
        penalties: &[OwnPenalty],
    ) {
        let by = spec.by.as_ref().map(|by| data.variable(by));
        let by = by.map(|by| (data.levels(by), plain(data, by)));
        let placed = self.parts.into_iter().map(|(mut block, part)| {
            let size = block.dimension();
            block.margins.splice(..0, by.iter().map(|(_, margin)| margin.clone()));
            (Part { block: assembly.add_block(block), ..part }, size)
        });
        let placed: Vec<(Part, usize)> = placed.collect();
        let levels = by.as_ref().and_then(|(levels, _)| *levels);
        for level in 0..levels.map_or(1, <[_]>::len) {
            let label = match &spec.by {
                Some(name) => {
                    format!("{}:{name}{}", spec.label, levels.map_or("", |levels| &levels[level]))
                }
                None => spec.label.clone(),
            };
            let mut info = anatomy::Smooth {
                by: by.as_ref().map(|(_, m)| (m.inputs[0], levels.and(Some(level)))),
                ..self.info.clone()
            };
            info.contrasts
                .iter_mut()
                .for_each(|contrast| contrast.name = format!("{label} {}", contrast.name));
            let parts = placed
                .iter()
                .map(|(part, size)| Part { first_column: level * size, ..part.clone() });
            assembly.terms.push(Built {
                penalties: penalties.to_vec(),
                inequalities: self.inequalities.clone(),
                can_grow: self.can_grow,
                ..Built::new(label, TermKind::Smooth(info), parts.collect())
            });
        }
    }
}
