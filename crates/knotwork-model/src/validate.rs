//! Checking that a record's parts agree, so that nothing that uses it can index out of range.

use knotwork_core::ResponseKind;

use crate::design::{Block, MarginBasis};
use crate::frame::{Domain, Frame};
use crate::record::Record;
use crate::term::{Map, Part, Term, TermKind};

/// The most local columns that the dense part may have.
pub const MAX_DENSE_COLUMNS: usize = 20_000;

type Check = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}

fn finite<'a>(values: impl IntoIterator<Item = &'a f64>, problem: &'static str) -> Check {
    require(values.into_iter().all(|value| value.is_finite()), problem)
}

impl Record {
    pub(crate) fn validate(&self) -> Check {
        self.frame.validate()?;
        self.design.blocks.iter().try_for_each(|block| block.validate(&self.frame))?;
        self.design.terms.iter().try_for_each(|term| self.validate_term(term))?;
        self.validate_order()?;
        self.validate_estimate()?;
        self.validate_smoothing()
    }

    fn validate_term(&self, term: &Term) -> Check {
        term.parts.iter().try_for_each(|part| part.validate(&self.design.blocks))?;
        finite([&term.edf, &term.test_edf], "degrees of freedom are not finite")?;
        let size = term.coefficients().count();
        match &term.kind {
            TermKind::Intercept => require(size == 1, "the intercept is not one coefficient"),
            TermKind::Parametric(names) => {
                require(names.len() == size, "a term's names do not match its columns")
            }
            TermKind::Smooth(smooth) => {
                let has_level = |(variable, level): (usize, Option<usize>)| {
                    self.frame.variables.get(variable).is_some_and(|v| match (v.levels(), level) {
                        (Some(levels), Some(level)) => level < levels.len(),
                        (levels, level) => levels.is_none() && level.is_none(),
                    })
                };
                require(smooth.by.is_none_or(has_level), "a smooth's `by` is not in the frame")?;
                require(
                    smooth.contrasts.iter().all(|c| c.weights.len() == size),
                    "a contrast has the wrong length",
                )?;
                finite(
                    smooth.knots.iter().chain(&smooth.smoothing_parameters),
                    "a smooth is not finite",
                )
            }
        }
    }

    /// The parts' coefficients follow each other without gaps, the sparse ones last, and those
    /// cover their blocks.
    fn validate_order(&self) -> Check {
        let blocks = &self.design.blocks;
        let mut parts: Vec<&Part> = self.design.terms.iter().flat_map(|term| &term.parts).collect();
        parts.sort_by_key(|part| (part.first_coefficient, part.map.coefficients()));
        let mut next = 0;
        for part in &parts {
            require(
                part.first_coefficient == next,
                "the terms' coefficients overlap or leave a gap",
            )?;
            next += part.map.coefficients();
        }
        require(
            parts.is_sorted_by_key(|part| blocks[part.block].sparse),
            "sparse coefficients are not last",
        )?;
        let dense = blocks.iter().filter(|block| !block.sparse).map(Block::dimension);
        require(
            dense.fold(0, usize::saturating_add) <= MAX_DENSE_COLUMNS,
            "its bases are past the limit",
        )
    }

    fn validate_estimate(&self) -> Check {
        let ((dense, all), m) = (self.design.sizes(), self.family.predictors());
        let (estimate, statistics) = (&self.estimate, &self.statistics);
        require(m == 1 || dense == all, "a model of classes has a sparse part")?;
        require(estimate.coefficients.len() == m * all, "the coefficients do not match the terms")?;
        let sizes = (estimate.factor.dense_size(), estimate.factor.size());
        require(sizes == (m * dense, m * all), "the covariance does not match the terms")?;
        let parameters = self.family.parameters();
        require(
            estimate.parameters.len() == parameters.len(),
            "the family's parameters are missing",
        )?;
        let within = parameters
            .iter()
            .zip(&estimate.parameters)
            .all(|(p, v)| (p.bounds.0..=p.bounds.1).contains(v));
        require(within, "a parameter of the family is out of range")?;
        require(
            statistics.null_predictors.len() == m,
            "the constant model does not match the family",
        )?;
        finite(&estimate.coefficients, "a coefficient is not finite")?;
        require((0.0..f64::INFINITY).contains(&estimate.scale), "the scale is not a variance")?;
        let sums = [&statistics.deviance, &statistics.null_deviance].into_iter();
        finite(
            sums.chain(&statistics.log_likelihood).chain(&statistics.null_predictors),
            "a statistic is not finite",
        )?;

        let response = self.frame.response.ok_or("there is no response")?;
        let classes = self.frame.variables[response].levels().map(<[_]>::len);
        let expected = match self.family.response_kind() {
            ResponseKind::Class => Some(m + 1),
            ResponseKind::Proportion => classes.and(Some(2)),
            _ => None,
        };
        require(classes == expected, "the response does not match the family")
    }

    fn validate_smoothing(&self) -> Check {
        let (smoothing, size) = (&self.smoothing, self.estimate.factor.dense_size());
        require(
            smoothing.information.shape() == (size, size),
            "the information does not match the terms",
        )?;
        finite(
            smoothing.information.iter().chain([&smoothing.score]),
            "the information is not finite",
        )?;
        let valid =
            |&(index, value): &(usize, f64)| index < size && (0.0..f64::INFINITY).contains(&value);
        require(smoothing.penalties.iter().flatten().all(valid), "a penalty is out of range")?;
        let settings = smoothing.penalties.len() + self.estimate.parameters.len();
        smoothing.uncertainty.iter().flat_map(|u| [&u.hessian, &u.influence]).try_for_each(
            |matrix| {
                require(
                    matrix.shape() == (settings, settings),
                    "the uncertainty does not match the penalties",
                )?;
                finite(matrix, "the uncertainty is not finite")
            },
        )
    }
}

impl Frame {
    fn validate(&self) -> Check {
        let is_numeric =
            |&index: &usize| self.variables.get(index).is_some_and(|v| v.range().is_some());
        let successes = self.failures.and(self.response);
        let mut numeric =
            self.offsets.iter().chain(&self.weights).chain(&self.failures).chain(&successes);
        require(numeric.all(is_numeric), "an offset, weight or count is not a numeric variable")?;
        require(
            self.response.is_none_or(|r| r < self.variables.len()),
            "the response is not a variable",
        )?;
        self.variables.iter().try_for_each(|variable| {
            require(
                variable.expression.kind(&self.fields).is_ok(),
                "a variable cannot be evaluated",
            )?;
            match &variable.domain {
                Domain::Numbers { low, high, .. } => {
                    require(low <= high && (high - low).is_finite(), "a range is reversed")
                }
                Domain::Levels(levels) => require(!levels.is_empty(), "a factor has no levels"),
            }
        })
    }
}

impl Block {
    fn validate(&self, frame: &Frame) -> Check {
        require(
            (1..=u32::MAX as usize).contains(&self.dimension()),
            "a basis is empty or past the limit",
        )?;
        self.margins.iter().try_for_each(|margin| {
            let basis = margin.basis.get();
            require(
                margin.inputs.len() == basis.inputs(),
                "a basis has the wrong number of inputs",
            )?;
            let levels =
                matches!(margin.basis, MarginBasis::Indicators(_)).then(|| basis.dimension());
            let fits = |&input: &usize| {
                frame.variables.get(input).is_some_and(|v| v.levels().map(<[_]>::len) == levels)
            };
            require(margin.inputs.iter().all(fits), "a basis does not match its variable")
        })
    }
}

impl Part {
    fn validate(&self, blocks: &[Block]) -> Check {
        let block = blocks.get(self.block).ok_or("a term's basis is missing")?;
        let (columns, coefficients) = (self.map.columns(), self.map.coefficients());
        let end = self.first_column.saturating_add(columns);
        require(end <= block.dimension(), "a term reaches past its basis")?;
        require(
            self.first_coefficient <= u32::MAX as usize,
            "a term's coefficients are out of range",
        )?;
        require(coefficients <= columns, "a term has more coefficients than columns")?;
        let whole = self.map == Map::Identity(block.dimension()) && self.shift.is_empty();
        require(!block.sparse || whole, "a sparse term does not cover its basis")?;
        require([0, columns].contains(&self.shift.len()), "a term's shift has the wrong length")?;
        require(
            [0, coefficients].contains(&self.means.len()),
            "a term's means have the wrong length",
        )?;
        let matrix = if let Map::Matrix(matrix) = &self.map { matrix.as_slice() } else { &[] };
        finite(self.shift.iter().chain(&self.means).chain(matrix), "a term is not finite")
    }
}
