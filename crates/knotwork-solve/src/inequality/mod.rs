//! Least squares under linear inequalities.

mod working_set;

use nalgebra::{DMatrix, DVector};

use self::working_set::{Member, WorkingSet, column};
use crate::geometry::{absolute_sum, dot, length};
use crate::{SolveError, checks};

/// The shortfall of a unit row that counts as rounding, relative to the coefficients.
///
/// In exact arithmetic no working set recurs. If rounding makes one do so, the next of these ends it.
const TOLERANCES: [f64; 3] = [2e-15, 1e-13, 1e-11];
/// A smaller weight in a combination of unit normals, relative to the sum of all, is rounding.
const NEGLIGIBLE: f64 = 1e-12;

/// The minimum of a quadratic under inequalities.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstrainedSolution {
    /// The minimiser β.
    pub coefficients: DVector<f64>,
    /// Linearly independent rows, in increasing order, which give β when held as equalities.
    pub active: Vec<usize>,
    /// One μᵢ ≥ 0 for every row, zero unless it is active, with UᵀU(β − β₀) = rowsᵀμ.
    pub multipliers: DVector<f64>,
}

/// Minimises ‖U(β − β₀)‖² subject to `rows` β ≥ `bounds`.
///
/// `root` is the upper triangle U of the Hessian UᵀU, and `unconstrained` the free minimiser β₀,
/// which is returned unchanged if it is feasible. Rows may be redundant, and two opposed rows make
/// an equality. The inequalities hold to rounding however badly U is conditioned.
///
/// The method is the dual active set of Goldfarb and Idnani (1983), with O(p²) work to add or drop
/// a row. The number of steps is bounded.
///
/// # Errors
///
/// [`SolveError::Infeasible`] names rows that contradict each other. Also if the sizes disagree, a
/// value is not finite, or U has a zero on its diagonal.
pub fn minimise_quadratic(
    root: &DMatrix<f64>,
    unconstrained: &DVector<f64>,
    rows: &DMatrix<f64>,
    bounds: &DVector<f64>,
) -> Result<ConstrainedSolution, SolveError> {
    check_objective(root, unconstrained)?;
    let inequalities = Inequalities::new(rows, bounds, unconstrained.len())?;
    let mut search = Search {
        set: WorkingSet::new(root, unconstrained),
        point: unconstrained.clone(),
        implied: Vec::new(),
        inequalities,
    };
    let steps = 10 * (rows.nrows() + rows.ncols() + 1);
    for tolerance in TOLERANCES {
        for _ in 0..steps {
            let Some(row) = search.most_violated(tolerance)? else {
                return Ok(search.into_solution());
            };
            search.enforce(row)?;
        }
    }
    Err(SolveError::Unsettled)
}

fn check_objective(root: &DMatrix<f64>, unconstrained: &DVector<f64>) -> Result<(), SolveError> {
    checks::count("rows of the root", root.nrows(), unconstrained.len())?;
    checks::count("columns of the root", root.ncols(), unconstrained.len())?;
    checks::finite_matrix("root", root)?;
    checks::finite("free minimiser", unconstrained.as_slice())?;
    let singular = (0..root.nrows()).find(|&i| root[(i, i)] == 0.0);
    singular.map_or(Ok(()), |column| Err(SolveError::Undetermined { column }))
}

/// The inequalities, each divided by the length of its row.
struct Inequalities {
    /// One column for each.
    normals: DMatrix<f64>,
    bounds: DVector<f64>,
    lengths: Vec<f64>,
    /// The coefficients that any of them involves.
    involved: Vec<usize>,
}

impl Inequalities {
    fn new(rows: &DMatrix<f64>, bounds: &DVector<f64>, size: usize) -> Result<Self, SolveError> {
        checks::count("columns of the constraints", rows.ncols(), size)?;
        checks::count("bounds", bounds.len(), rows.nrows())?;
        checks::finite_matrix("constraints", rows)?;
        checks::finite("bounds", bounds.as_slice())?;
        let (mut normals, mut bounds, mut lengths) = (rows.transpose(), bounds.clone(), Vec::new());
        for row in 0..rows.nrows() {
            let length = Some(length(column(&normals, row))).filter(|&l| l > 0.0).unwrap_or(1.0);
            normals.column_mut(row).unscale_mut(length);
            bounds[row] /= length;
            lengths.push(length);
        }
        let involved = (0..size).filter(|&j| column(rows, j).iter().any(|&a| a != 0.0)).collect();
        Ok(Self { normals, bounds, lengths, involved })
    }
}

/// The minimum under a working set whose multipliers are not negative.
struct Search {
    inequalities: Inequalities,
    set: WorkingSet,
    point: DVector<f64>,
    /// Rows that follow from the present members, and fall short only by rounding.
    implied: Vec<usize>,
}

impl Search {
    /// The size of the coefficients that rounding in an inequality is relative to.
    fn magnitude(&self) -> f64 {
        length(&Vec::from_iter(self.inequalities.involved.iter().map(|&j| self.point[j])))
    }

    fn most_violated(&self, tolerance: f64) -> Result<Option<usize>, SolveError> {
        if !checks::all_finite(self.point.as_slice()) {
            return Err(SolveError::Overflow);
        }
        let Inequalities { normals, bounds, .. } = &self.inequalities;
        let mut shortfalls = bounds - normals.tr_mul(&self.point);
        let members = self.set.members.iter().map(|member| &member.row);
        members.chain(&self.implied).for_each(|&row| shortfalls[row] = 0.0);
        let magnitude = self.magnitude();
        let violated = (0..bounds.len()).filter(|&i| shortfalls[i] > tolerance * magnitude);
        Ok(violated.max_by(|&a, &b| shortfalls[a].total_cmp(&shortfalls[b])))
    }

    /// Makes a violated row a member, and drops those that it relieves.
    fn enforce(&mut self, row: usize) -> Result<(), SolveError> {
        let normal = column(&self.inequalities.normals, row).to_vec();
        let mut entering = Member { row, bound: self.inequalities.bounds[row], multiplier: 0.0 };
        if let Some(weights) = self.set.combination(&normal) {
            if self.is_implied(&entering, &weights) {
                self.implied.push(row);
                return Ok(());
            }
            entering.multiplier = self.make_room(row, &weights)?;
        }
        self.set.insert(entering, &normal);
        self.restore_multipliers();
        self.point = self.set.minimum();
        self.implied.clear();
        Ok(())
    }

    /// Whether the members' bounds, combined like their normals, reach that of a dependent row.
    fn is_implied(&self, entering: &Member, weights: &[f64]) -> bool {
        let bounds: Vec<_> = self.set.members.iter().map(|member| member.bound).collect();
        let rounding = 16.0 * f64::EPSILON * absolute_sum(weights) * self.magnitude();
        entering.bound - dot(weights, &bounds) <= rounding
    }

    /// Shifts multipliers to a dependent row until a member's is zero, and drops that member.
    ///
    /// Returns the row's multiplier. If none falls, the weights prove a contradiction (Farkas).
    fn make_room(&mut self, row: usize, weights: &[f64]) -> Result<f64, SolveError> {
        let least = NEGLIGIBLE * absolute_sum(weights);
        let members = &mut self.set.members;
        let falling = (0..members.len()).filter(|&k| weights[k] > least);
        let Some((leaving, step)) =
            shortest(falling.map(|k| (k, members[k].multiplier / weights[k])))
        else {
            let opposed = members.iter().zip(weights).filter(|&(_, &weight)| weight < -least);
            let mut rows: Vec<_> = opposed.map(|(member, _)| member.row).chain([row]).collect();
            rows.sort_unstable();
            return Err(SolveError::Infeasible { rows });
        };
        for (member, weight) in members.iter_mut().zip(weights) {
            member.multiplier = (member.multiplier - step * weight).max(0.0);
        }
        self.set.remove(leaving);
        Ok(step)
    }

    /// Moves the multipliers towards those of the working set, dropping each member whose own
    /// reaches zero on the way. The newest member stays: only rounding can make its negative.
    fn restore_multipliers(&mut self) {
        loop {
            let targets = self.set.multipliers();
            let members = &mut self.set.members;
            let falling = (1..members.len()).filter(|&k| targets[k] < 0.0);
            let share = |k: usize| members[k].multiplier / (members[k].multiplier - targets[k]);
            let blocked = shortest(falling.map(|k| (k, share(k))));
            let step = blocked.map_or(1.0, |(_, step)| step);
            for (member, target) in members.iter_mut().zip(targets) {
                member.multiplier = ((1.0 - step) * member.multiplier + step * target).max(0.0);
            }
            match blocked {
                Some((leaving, _)) => self.set.remove(leaving),
                None => return,
            }
        }
    }

    fn into_solution(self) -> ConstrainedSolution {
        let mut multipliers = DVector::zeros(self.inequalities.bounds.len());
        let mut active = Vec::new();
        for Member { row, multiplier, .. } in self.set.members {
            multipliers[row] = multiplier / self.inequalities.lengths[row];
            active.push(row);
        }
        active.sort_unstable();
        ConstrainedSolution { coefficients: self.point, active, multipliers }
    }
}

/// The member with the shortest step, and that step.
fn shortest(steps: impl Iterator<Item = (usize, f64)>) -> Option<(usize, f64)> {
    steps.min_by(|a, b| a.1.total_cmp(&b.1))
}
