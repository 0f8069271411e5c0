//! Writing a solution up as a model's record: the scale, the statistics and the notes.

use std::sync::Arc;

use knotwork_core::{Penalty, ResponseKind, Scale, Start};
use knotwork_model::Note;
use knotwork_model::anatomy::{
    Estimate, Placement, Record, Smoothing, Statistics, TermKind, Uncertainty,
};
use knotwork_solve::likelihood::{Smoothness, Solution, Stop};
use nalgebra::DMatrix;

use super::growth::sum_over;
use super::{Candidate, Fitting, constant};
use crate::Gam;
use crate::engine::Residuals;
use crate::error::Result;

impl Fitting<'_> {
    pub(super) fn record(&self, gam: &Gam, mut candidate: Candidate) -> Result<Record> {
        let (deviance, scale) = self.deviance_and_scale(&candidate)?;
        let statistics = self.statistics(&candidate.solution, deviance)?;
        self.add_notes(&mut candidate, &statistics);
        let Candidate { mut assembly, solution, .. } = candidate;
        let (m, size) = (self.data.family().predictors(), assembly.sizes().1);

        let mut lambdas = solution.smoothing_parameters.iter().copied();
        for built in &mut assembly.terms {
            built.term.edf = sum_over(&built.term, solution.degrees_of_freedom.as_slice(), size);
            built.term.test_edf =
                sum_over(&built.term, solution.test_degrees_of_freedom.as_slice(), size);
            if let TermKind::Smooth(smooth) = &mut built.term.kind {
                let reported = built.penalties.iter().map(|own| {
                    match (own.is_active().then(|| lambdas.next()), own.smoothness) {
                        (_, Smoothness::Fixed(given)) => given,
                        (found, _) => found.flatten().unwrap_or(0.0),
                    }
                });
                smooth.smoothing_parameters = reported.collect();
            }
        }
        let dense = solution.information.dense_size();
        let scaled = |(penalty, lambda): (Penalty, &f64)| match penalty {
            Penalty::Diagonal(entries) => entries
                .into_iter()
                .filter(|(i, _)| *i < dense)
                .map(|(i, d)| (i, lambda * d))
                .collect(),
            Penalty::Banded { .. } => Vec::new(),
        };
        let penalties = assembly
            .penalties(m)
            .0
            .into_iter()
            .zip(&solution.smoothing_parameters)
            .map(scaled)
            .collect();

        let Solution {
            mut coefficients,
            mut factor,
            information,
            parameters,
            criterion,
            uncertainty,
            ..
        } = solution;
        let mut information = information.dense;
        if let Some(change) = assembly.unstandardize() {
            let each = DMatrix::<f64>::identity(m, m);
            let plain = each.kronecker(&change.coefficients) * coefficients.rows(0, dense);
            coefficients.rows_mut(0, dense).copy_from(&plain);
            let columns = each.kronecker(&change.columns);
            factor = factor.with_dense_basis(&columns);
            information = knotwork_dense::cross_product(
                &columns,
                &knotwork_dense::product(&information, &columns),
            );
        }
        // Only this triangle is saved, and a model must be the same when it is loaded.
        information.fill_upper_triangle_with_lower_triangle();
        let uncertainty =
            uncertainty.map(|u| Uncertainty { hessian: u.hessian, influence: u.influence });
        Ok(Record {
            formula: gam.formula.clone(),
            family: self.data.setting.family.clone(),
            frame: self.data.frame().clone(),
            design: assembly.design(),
            estimate: Estimate {
                coefficients: coefficients.data.into(),
                factor,
                scale,
                parameters,
            },
            smoothing: Smoothing {
                method: self.method,
                select: gam.select,
                score: criterion,
                information,
                penalties,
                uncertainty,
            },
            statistics,
            notes: assembly.notes,
        })
    }

    fn has_no_noise(&self, solution: &Solution) -> bool {
        self.data.family().scale() == Scale::Pearson && solution.deviance == 0.0
    }

    /// The deviance as it is reported, and the scale of the standard errors.
    fn deviance_and_scale(
        &self,
        Candidate { assembly, solution, .. }: &Candidate,
    ) -> Result<(f64, f64)> {
        let (family, rows) = (self.data.family(), self.data.rows as f64);
        let (mut deviance, mut pearson, mut skew) = (solution.deviance, solution.deviance, 0.0);
        let has_pearson = family.scale() == Scale::Pearson && !self.has_no_noise(solution);
        if !family.is_least_squares() && (has_pearson || !solution.parameters.is_empty()) {
            let design = Arc::new(assembly.design());
            let local_coefficients = Placement::for_fitting(&design, self.data.frame())
                .local_coefficients(solution.coefficients.as_slice(), 1);
            let sums = self.data.ask(Residuals {
                design,
                local_coefficients,
                parameters: solution.parameters.clone(),
            })?;
            (deviance, pearson, skew) = (sums[0], sums[1], sums[2] / rows);
        }
        let freedom = rows - solution.degrees_of_freedom.sum();
        let scale = match family.scale() {
            Scale::Known => 1.0,
            // Fletcher (2012), kept from dividing by nearly nothing.
            Scale::Pearson if freedom > 1e-6 => pearson / freedom / (1.0 + skew.max(-0.9)),
            Scale::Pearson | Scale::Likelihood => solution.scale,
        };
        Ok((deviance.max(0.0), scale))
    }

    fn statistics(&self, solution: &Solution, deviance: f64) -> Result<Statistics> {
        let (family, rows) = (self.data.family(), self.data.rows);
        let scale = match family.scale() {
            Scale::Known => 1.0,
            Scale::Pearson if family.is_least_squares() || deviance == 0.0 => {
                deviance / rows as f64
            }
            Scale::Pearson | Scale::Likelihood => solution.scale,
        };
        let start = Start { parameters: solution.parameters.clone(), ..self.start.clone() };
        let constant = constant::fit(
            self.data,
            &start,
            (family.has_likelihood() && scale > 0.0).then_some(scale),
        )?;
        let log_likelihood =
            constant.saturated.map(|saturated| saturated - solution.deviance / (2.0 * scale));
        let null_deviance = constant.deviance + (deviance - solution.deviance);
        Ok(Statistics {
            rows_used: rows,
            rows_dropped: self.data.dropped,
            deviance,
            null_deviance: if null_deviance.is_finite() {
                null_deviance.max(0.0)
            } else {
                deviance
            },
            null_predictors: constant.predictors,
            log_likelihood: log_likelihood.filter(|value| value.is_finite()),
            converged: solution.stop == Stop::Converged,
        })
    }

    fn add_notes(&self, candidate: &mut Candidate, statistics: &Statistics) {
        let has_no_noise = self.has_no_noise(&candidate.solution);
        let full = if has_no_noise { Vec::new() } else { candidate.full_terms() };
        let Candidate { assembly, solution, .. } = candidate;
        for built in full.into_iter().map(|index| &assembly.terms[index]) {
            let grows = built.smooth.is_some_and(|index| self.spec.smooths[index].grows);
            if let Some(smooth) = built.term.smooth().filter(|_| !grows) {
                assembly
                    .notes
                    .push(Note::BasisLooksSmall { term: built.term.label.clone(), k: smooth.k });
            }
        }

        // A smooth can separate classes with finite coefficients, leaving next to no deviance.
        let of_classes = matches!(
            self.data.family().response_kind(),
            ResponseKind::Proportion | ResponseKind::Class
        );
        let is_binary = self.data.frame().failures.is_none() && self.data.frame().weights.is_none();
        let is_exact =
            of_classes && is_binary && statistics.deviance < 1.0 && statistics.null_deviance > 10.0;
        let involvement =
            solution.divergence.as_ref().or(is_exact.then_some(&solution.degrees_of_freedom));
        if let Some(involvement) = involvement {
            let size = assembly.sizes().1;
            let terms = || assembly.terms.iter().map(|built| &built.term);
            let share = |term| sum_over(term, involvement.as_slice(), size);
            let least = terms().map(share).fold(0.0, f64::max) / 20.0;
            let mut named: Vec<_> = terms().filter(|&term| share(term) >= least).collect();
            if named.len() > 1 {
                named.retain(|term| term.kind != TermKind::Intercept);
            }
            let labels = named.iter().map(|term| term.label.clone()).collect();
            assembly.notes.push(Note::Separation(labels));
        }
        let freedom = self.data.rows as f64 - solution.degrees_of_freedom.sum();
        let is_saturated = freedom < 1e-3 && self.data.family().scale() != Scale::Known;
        assembly.notes.extend(is_saturated.then_some(Note::NoResidualFreedom));
        assembly.notes.extend((has_no_noise && !is_saturated).then_some(Note::NoNoise));
        assembly.notes.extend((!statistics.converged).then_some(Note::NotConverged));
    }
}
