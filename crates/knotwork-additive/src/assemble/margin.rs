//! One margin of a smooth: its size, its knots, its basis and its penalty.

use std::sync::Arc;

use knotwork_basis::{BasisError, Beyond, PenalizedBasis, Splines, knots, smooths};
use knotwork_core::Basis;
use knotwork_model::anatomy::{Block, Margin, MarginBasis, Outside};
use nalgebra::DMatrix;

use super::Data;
use super::expansion::{outside, plain, spread, with_extrapolation};
use crate::error::{InTerm, Result};
use crate::limits::{MAX_BASIS_SIZE, MAX_THIN_PLATE_POINTS};
use crate::spec::{MarginKind, MarginSpec, Product, SmoothSpec};
use crate::{Extrapolate, GamError, SmoothBasis};

/// The most knots of a smoothing spline that is not in the sparse part.
pub(super) const MOST_DENSE_KNOTS: usize = 400;

/// Past this many distinct values, a one-input thin plate basis takes only so many points for each
/// of its functions: they give the same functions, and its table then stays in the cache.
const MANY_VALUES: usize = 30_000;
const POINTS_PER_FUNCTION: usize = 50;

/// The functions local·transform, with the penalty ‖root·β‖².
pub(super) struct PenalizedMargin {
    /// One margin, except in a random effect of several variables.
    pub local: Block,
    pub transform: DMatrix<f64>,
    pub root: DMatrix<f64>,
    pub knots: Vec<f64>,
    pub k: usize,
    /// The largest `k` that the data allow.
    pub most: usize,
    /// Whether `k` is below what was wanted.
    pub shrank: bool,
}

/// What is needed to build a margin.
pub(super) struct Sizing<'a> {
    pub smooth: &'a SmoothSpec,
    pub spec: &'a MarginSpec,
    pub data: &'a Data<'a>,
    /// The factor by which `k="auto"` has grown the default size.
    pub growth: f64,
}

fn binomial(n: usize, k: usize) -> usize {
    (0..k).fold(1, |product: usize, i| product.saturating_mul(n - i) / (i + 1))
}

impl Sizing<'_> {
    fn error(&self, problem: String) -> GamError {
        GamError::term(&self.smooth.label, problem)
    }

    /// The size of the basis, and whether it shrank: `k` if it was given and the data allow it.
    fn size(&self, usual: usize, least: usize, distinct: Option<usize>) -> Result<(usize, bool)> {
        let most = distinct.unwrap_or(MAX_BASIS_SIZE);
        let too_few = |advice: String| {
            let of = match self.smooth.margins.len() {
                1 => String::new(),
                _ => format!(" of `{}`", self.spec.inputs[0]),
            };
            let what = if self.spec.knots.is_empty() { "distinct values" } else { "knots" };
            Err(self.error(format!("has only {most} {what}{of}; {advice}")))
        };
        let in_tensor = matches!(self.smooth.product, Product::Tensor | Product::Interaction);
        let usual = if in_tensor { 5usize.pow(self.spec.inputs.len() as u32) } else { usual };
        let wanted = ((usual.max(least) as f64 * self.growth).round() as usize).min(MAX_BASIS_SIZE);
        match self.spec.k {
            _ if most < least => too_few(format!("this basis needs {least}")),
            Some(k) if k > most => too_few(format!("lower k to {most} or less")),
            Some(k) if k < least => Err(self.error(format!("needs k of at least {least}"))),
            Some(k) => Ok((k, false)),
            None => Ok((wanted.min(most), wanted > most)),
        }
    }

    pub fn build(&self) -> Result<PenalizedMargin> {
        let (data, spec) = (self.data, self.spec);
        let mut margin = match &spec.kind {
            MarginKind::Named(SmoothBasis::RandomEffect) => {
                let margins =
                    spec.inputs.iter().map(|input| plain(data, data.variable(input))).collect();
                let local = Block { margins, sparse: false };
                let k = local.dimension();
                if k > MAX_BASIS_SIZE {
                    return Err(self.error(format!(
                        "has {k} levels, past the limit of {MAX_BASIS_SIZE} for a margin"
                    )));
                }
                let (transform, root) = (DMatrix::identity(k, k), DMatrix::identity(k, k));
                PenalizedMargin {
                    local,
                    transform,
                    root,
                    knots: Vec::new(),
                    k,
                    most: k,
                    shrank: false,
                }
            }
            MarginKind::Custom(custom) => {
                let (transform, root) = custom.penalty.clone().unwrap_or_default();
                let k = transform.ncols();
                if transform.nrows() != custom.basis.dimension()
                    || root.ncols() != k
                    || root.nrows() > k
                {
                    return Err(self.error(
                        "has a basis, a small matrix and a penalty of different sizes".into(),
                    ));
                }
                let basis = PenalizedBasis {
                    local: MarginBasis::Custom(custom.basis.clone()),
                    transform,
                    root,
                    knots: Vec::new(),
                };
                self.finish(basis, (k, false), k)
            }
            MarginKind::Named(_) if spec.inputs.len() > 1 => self.surface()?,
            MarginKind::Named(basis) => self.curve(*basis)?,
        };
        if !spec.penalized {
            margin.root = DMatrix::zeros(0, margin.transform.ncols());
        }
        Ok(margin)
    }

    fn finish(
        &self,
        basis: PenalizedBasis<MarginBasis>,
        (k, shrank): (usize, bool),
        most: usize,
    ) -> PenalizedMargin {
        let PenalizedBasis { local, transform, root, knots } = basis;
        let inputs = self.spec.inputs.iter().map(|input| self.data.number(input)).collect();
        let usual = if self.spec.period.is_some() { Outside::Ignore } else { Outside::Count };
        let margins =
            vec![Margin { inputs, basis: local, outside: outside(self.smooth.extrapolate, usual) }];
        PenalizedMargin {
            local: Block { margins, sparse: false },
            transform,
            root,
            knots,
            k,
            most,
            shrank,
        }
    }

    fn surface(&self) -> Result<PenalizedMargin> {
        let variables: Vec<usize> =
            self.spec.inputs.iter().map(|input| self.data.number(input)).collect();
        variables
            .iter()
            .try_for_each(|&variable| spread(self.data, variable, &self.smooth.label).map(drop))?;
        let (points, d) = (self.data.points(&variables), variables.len());
        let order = self.spec.order(0).filter(|order| 2 * order > d).unwrap_or((d + 3) / 2);
        let polynomials = binomial(order + d - 1, d);
        let size = self.size(
            polynomials.saturating_add(if d == 2 { 27 } else { 100 }),
            polynomials + 1,
            Some(points[0].len()),
        )?;
        let numbers = variables.iter().map(|&variable| self.data.numbers(variable));
        let (means, deviations): (Vec<f64>, Vec<f64>) =
            numbers.map(|n| (n.centre(), n.variance().sqrt())).unzip();
        let PenalizedBasis { local, transform, root, knots } =
            smooths::thin_plate(points, size.0, Some(order), &means, &deviations)
                .in_term(&self.smooth.label)?;
        let basis = PenalizedBasis {
            local: MarginBasis::ThinPlate(Arc::new(local)),
            transform,
            root,
            knots,
        };
        Ok(self.finish(basis, size, points[0].len()))
    }

    fn curve(&self, basis: SmoothBasis) -> Result<PenalizedMargin> {
        let (label, variable) = (&self.smooth.label, self.data.number(&self.spec.inputs[0]));
        let range = spread(self.data, variable, label)?;
        let mut distinct = self.data.distinct_values(variable);
        if let Some((from, to)) = self.spec.period {
            let wrap = |x: f64| {
                if (from..=to).contains(&x) { x } else { from + (x - from).rem_euclid(to - from) }
            };
            distinct = distinct.into_iter().map(wrap).chain([from, to]).collect();
            distinct.sort_by(f64::total_cmp);
            distinct.dedup_by(|next, kept| *next - *kept <= 1e-9 * (to - from));
        }
        let given = self.given_knots();
        let is_line = distinct.len() <= 2
            && self.spec.period.is_none()
            && self.spec.k.is_none()
            && given.is_empty();
        let (built, size) = match basis {
            _ if is_line => {
                (smooths::piecewise(range.0..=range.1, &[], 1, &[]).map(linear_beyond), (2, true))
            }
            _ if self
                .spec
                .knots
                .iter()
                .any(|&(_, order)| order < self.spec.degree() as i32 - 1) =>
            {
                let breaks = self.broken_knots(&distinct, range)?;
                let built =
                    smooths::penalized_b_splines(&breaks, self.spec.degree(), self.penalty_order());
                let k = built.as_ref().map_or(0, |basis| basis.transform.ncols());
                (built, (k, false))
            }
            SmoothBasis::ThinPlate => {
                self.thin_plate(variable, if given.is_empty() { &distinct } else { &given })?
            }
            SmoothBasis::PSplines | SmoothBasis::BSplines | SmoothBasis::CyclicPSplines => {
                self.spaced(basis, given, range)?
            }
            SmoothBasis::CubicRegression
            | SmoothBasis::CyclicCubic
            | SmoothBasis::SmoothingSpline => self.cubic(basis, given, &distinct)?,
            SmoothBasis::RandomEffect | SmoothBasis::CurvePerGroup => {
                return Err(self.error(format!("cannot have bs=\"{basis}\" as a curve")));
            }
        };
        let PenalizedBasis { local, transform, root, knots } = built.in_term(label)?;
        let stays = (self.smooth.is_positive() && self.spec.period.is_none())
            .then_some(Extrapolate::Constant);
        let local = with_extrapolation(local, stays.or(self.smooth.extrapolate));
        Ok(self.finish(PenalizedBasis { local, transform, root, knots }, size, distinct.len()))
    }

    /// The knots that were given, with a period's ends. Its ends alone are no choice of knots.
    fn given_knots(&self) -> Vec<f64> {
        let places = self.spec.knots.iter().map(|&(place, _)| place);
        let Some((from, to)) = self.spec.period else { return places.collect() };
        let inner: Vec<f64> = places.filter(|&place| from < place && place < to).collect();
        if inner.is_empty() { inner } else { [&[from], &inner[..], &[to]].concat() }
    }

    /// The size that given knots imply, which must not contradict `k`.
    fn implied(&self, k: usize) -> Result<(usize, bool)> {
        match self.spec.k {
            Some(given) if given != k => Err(self
                .error(format!("has k={given}, but its knots make k={k}; give one or the other"))),
            _ => Ok((k, false)),
        }
    }

    fn penalty_order(&self) -> usize {
        let usual = if self.spec.basis() == Some(SmoothBasis::BSplines) {
            self.spec.degree().saturating_sub(1)
        } else {
            self.spec.degree() - 1
        };
        self.spec.order(1).unwrap_or(usual)
    }

    fn cubic(&self, basis: SmoothBasis, given: Vec<f64>, distinct: &[f64]) -> Result<SizedBasis> {
        let cyclic = basis == SmoothBasis::CyclicCubic;
        let size = match basis {
            SmoothBasis::SmoothingSpline => {
                let count = if given.is_empty() { distinct.len() } else { given.len() };
                (count.min(MOST_DENSE_KNOTS), count > MOST_DENSE_KNOTS)
            }
            _ if !given.is_empty() => self.implied(given.len())?,
            _ => self.size(10, 3 + usize::from(cyclic), Some(distinct.len()))?,
        };
        let pool = if given.is_empty() { distinct } else { &given };
        let places =
            if pool.len() == size.0 { pool.to_vec() } else { knots::quantiles(pool, size.0) };
        Ok((
            if cyclic {
                smooths::cyclic_cubic(&places)
            } else {
                smooths::cubic_regression(&places)
            },
            size,
        ))
    }

    fn spaced(&self, basis: SmoothBasis, given: Vec<f64>, range: (f64, f64)) -> Result<SizedBasis> {
        let (degree, order) = (self.spec.degree(), self.penalty_order());
        // A cycle has a function per span; otherwise there are `degree` more.
        let extra = if self.spec.period.is_some() { 0 } else { degree };
        let size = match given.len() {
            0 => self.size(10, degree.max(order) + 1, None)?,
            count => self.implied(count - 1 + extra)?,
        };
        let (from, to) = self.spec.period.unwrap_or_else(|| widened(range));
        let breaks =
            if given.is_empty() { knots::evenly(from, to, size.0 - extra + 1) } else { given };
        let build = match basis {
            SmoothBasis::PSplines => smooths::p_splines,
            SmoothBasis::BSplines => smooths::penalized_b_splines,
            _ => smooths::cyclic_p_splines,
        };
        Ok((build(&breaks, degree, order), size))
    }

    fn thin_plate(&self, variable: usize, distinct: &[f64]) -> Result<SizedBasis> {
        let order = self.spec.order(0).filter(|&order| order > 0).unwrap_or(2);
        let size =
            self.size(order + 8, order + 1, Some(distinct.len().min(MAX_THIN_PLATE_POINTS)))?;
        let count = match distinct.len() {
            0..=MANY_VALUES => MAX_THIN_PLATE_POINTS,
            _ => (POINTS_PER_FUNCTION * size.0.max(10)).min(MAX_THIN_PLATE_POINTS),
        };
        let points = match distinct.len() {
            all if all <= count => distinct.to_vec(),
            // A constant goes on from the last knot, so that must be the last value.
            _ if self.smooth.is_positive()
                || self.smooth.extrapolate == Some(Extrapolate::Constant) =>
            {
                knots::quantiles(distinct, count)
            }
            // The middle of each of equally many values: a sample with no luck in it.
            all => (0..count).map(|i| distinct[(2 * i + 1) * all / (2 * count)]).collect(),
        };
        let numbers = self.data.numbers(variable);
        Ok((
            smooths::thin_plate_line(
                &points,
                size.0,
                order,
                numbers.centre(),
                numbers.variance().sqrt(),
            ),
            size,
        ))
    }

    /// Breaks for B-splines, each repeated until the continuity there is as low as was asked. Given
    /// knots that cover the data are all of the breaks; otherwise they join the usual ones.
    fn broken_knots(&self, distinct: &[f64], (low, high): (f64, f64)) -> Result<Vec<f64>> {
        let (degree, mut all) = (self.spec.degree(), self.spec.knots.clone());
        if all[0].0 > low || all[all.len() - 1].0 < high {
            if let Some((place, _)) = all.iter().find(|(place, _)| *place <= low || *place >= high)
            {
                return Err(self.error(format!("has no data beyond its knot at {place}")));
            }
            let k = self.size(10, degree + 1, None)?.0;
            let (from, to) = widened((low, high));
            let usual = match self.spec.basis() {
                Some(SmoothBasis::CubicRegression) => {
                    knots::quantiles(distinct, k.min(distinct.len()))
                }
                _ => knots::evenly(from, to, k - degree + 1),
            };
            let is_clear = |index: usize| {
                let inside = index > 0 && index + 1 < usual.len();
                let room = if inside { (usual[index + 1] - usual[index - 1]) / 8.0 } else { 0.0 };
                self.spec.knots.iter().all(|(place, _)| (place - usual[index]).abs() > room)
            };
            all.extend(
                (0..usual.len())
                    .filter(|&index| is_clear(index))
                    .map(|index| (usual[index], degree as i32 - 1)),
            );
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let last = all.len() - 1;
        let copies = |index: usize, order: i32| {
            if index == 0 || index == last { 1 } else { (degree as i32 - order) as usize }
        };
        Ok(all
            .iter()
            .enumerate()
            .flat_map(|(i, &(place, order))| std::iter::repeat_n(place, copies(i, order)))
            .collect())
    }
}

/// A basis, with its size and whether that shrank.
type SizedBasis = (Result<PenalizedBasis<Splines>, BasisError>, (usize, bool));

fn widened((low, high): (f64, f64)) -> (f64, f64) {
    (low - (high - low) / 1000.0, high + (high - low) / 1000.0)
}

fn linear_beyond(basis: PenalizedBasis<Splines>) -> PenalizedBasis<Splines> {
    PenalizedBasis { local: basis.local.with_beyond(Beyond::Linear), ..basis }
}

impl PenalizedMargin {
    /// The basis of a margin that is not a random effect.
    pub fn basis(&self) -> &dyn Basis {
        self.local.margins[0].basis.get()
    }

    /// Makes each coefficient the function's value at one of evenly spaced points, as a tensor
    /// product's penalties assume. A basis that those points do not determine stays as it is.
    pub fn convert_to_values(&mut self, (low, high): (f64, f64)) {
        let size = self.transform.ncols();
        let mut local = DMatrix::zeros(self.basis().dimension(), size);
        for (mut column, x) in local.column_iter_mut().zip(knots::evenly(low, high, size)) {
            self.basis().values(&[x], column.as_mut_slice());
        }
        let Ok(svd) = knotwork_dense::svd(&knotwork_dense::cross_product(&local, &self.transform))
        else {
            return;
        };
        if size > 1 && svd.values[size - 1] > f64::EPSILON.powf(0.66) * svd.values[0] {
            let inverse = svd.right
                * DMatrix::from_diagonal(&svd.values.map(f64::recip))
                * svd.left.transpose();
            self.transform = knotwork_dense::product(&self.transform, &inverse);
            self.root = knotwork_dense::product(&self.root, &inverse);
        }
    }
}
