//! Which arguments of a smooth go together.

use knotwork_formula::Bound;

use super::smooth::{MarginKind, MarginSpec, Product, SmoothSpec};
use super::{Extrapolate, Parsed, Shape, SmoothBasis, mistake};

impl SmoothSpec {
    /// Refuses arguments that do not go together.
    pub(super) fn check(&self, arguments: &Bound<'_>) -> Parsed<()> {
        let refuse = |names: &[&str], reason: &str| match names
            .iter()
            .find_map(|&n| Some((n, arguments.get(n)?)))
        {
            Some((name, value)) => {
                Err(mistake(value, format!("`{name}` cannot be used in {}: {reason}", self.label)))
            }
            None => Ok(()),
        };
        let margin = &self.margins[0];
        let inputs: usize = self.margins.iter().map(|margin| margin.inputs.len()).sum();
        if self.product != Product::Single || inputs > 1 {
            refuse(
                &["constrain", "shape", "min_slope", "continuity"],
                "it needs a plain smooth of one input",
            )?;
        }
        match self.product {
            Product::Random => {
                refuse(&["m", "pc", "knots", "extrapolate"], "it is a random effect")?
            }
            Product::PerGroup => refuse(&["pc", "df", "fx"], "it is a curve per group")?,
            Product::Interaction if inputs > 1 => refuse(&["pc"], "its margins are centred")?,
            _ if inputs > 1 => refuse(&["knots", "extrapolate"], "it has several inputs")?,
            _ => {}
        }
        if self.product != Product::PerGroup {
            refuse(&["xt"], "it only names the basis of bs=\"fs\"")?;
        }
        if margin.basis().is_some_and(SmoothBasis::is_cyclic)
            && self.extrapolate != Some(Extrapolate::Error)
        {
            refuse(&["extrapolate"], "a cyclic smooth wraps around")?;
        }
        if !matches!(margin.basis(), Some(SmoothBasis::BSplines | SmoothBasis::CubicRegression)) {
            refuse(&["continuity"], "it needs bs=\"bs\" or bs=\"cr\"")?;
        }
        if margin.basis().is_none() {
            refuse(
                &["k", "m", "knots", "shape", "min_slope", "extrapolate"],
                "the basis is your own",
            )?;
        }
        if self.margins.iter().all(|margin| !margin.penalized) {
            refuse(&["lambda", "df"], "fx=TRUE leaves no penalty")?;
        }
        if self.degrees.is_some() {
            refuse(&["lambda"], "`df` already fixes the smoothness")?;
        }
        if self.smoothing_parameters.iter().any(|&lambda| lambda < 0.0) {
            refuse(&["lambda"], "it is negative")?;
        }
        if self.pin.as_ref().is_some_and(|pin| pin.len() != inputs) {
            refuse(&["pc"], "it needs one value for each input")?;
        }
        self.check_shapes(margin, &refuse)?;
        self.margins.iter().try_for_each(|margin| self.check_basis(margin))
    }

    fn check_shapes(
        &self,
        margin: &MarginSpec,
        refuse: &dyn Fn(&[&str], &str) -> Parsed<()>,
    ) -> Parsed<()> {
        let has = |shape: Shape| self.shapes.contains(&shape);
        for (one, other) in
            [(Shape::Increasing, Shape::Decreasing), (Shape::Convex, Shape::Concave)]
        {
            if has(one) && has(other) {
                refuse(&["shape"], &format!("{one} and {other} contradict each other"))?;
            }
        }
        let bent = self.shapes.iter().find(|&&shape| shape != Shape::Positive);
        if let Some(shape) = bent.filter(|_| margin.basis().is_some_and(SmoothBasis::is_cyclic)) {
            refuse(
                &["shape", "min_slope"],
                &format!("a cyclic smooth that is {shape} is constant"),
            )?;
        }
        if self.min_slope < 0.0 {
            refuse(&["min_slope"], "it is a size; for a falling curve, add shape=\"decreasing\"")?;
        }
        if has(Shape::Positive) && self.extrapolate == Some(Extrapolate::Linear) {
            refuse(&["extrapolate"], "a straight line would not stay positive")?;
        }
        let flattens = has(Shape::Convex) || has(Shape::Concave) || self.min_slope > 0.0;
        if flattens && !has(Shape::Positive) && self.extrapolate == Some(Extrapolate::Constant) {
            refuse(&["extrapolate"], "a constant would break the shape beyond the data")?;
        }
        Ok(())
    }

    fn check_basis(&self, margin: &MarginSpec) -> Parsed<()> {
        let (count, name) = (margin.inputs.len(), margin.name());
        let problem = match &margin.kind {
            MarginKind::Custom(custom) if custom.basis.inputs() != count => {
                format!("the basis \"{name}\" takes {} inputs, not {count}", custom.basis.inputs())
            }
            MarginKind::Named(SmoothBasis::CurvePerGroup) => {
                "bs=\"fs\" takes a number and a factor, as in s(x, group, bs=\"fs\")".to_owned()
            }
            MarginKind::Named(SmoothBasis::SmoothingSpline)
                if self.product != Product::Single || margin.k.is_some() =>
            {
                "bs=\"ss\" has a knot at every distinct value; for `k` or a product, use bs=\"cr\""
                    .to_owned()
            }
            MarginKind::Named(SmoothBasis::RandomEffect) if self.product == Product::PerGroup => {
                "the curves of bs=\"fs\" need a spline basis".to_owned()
            }
            MarginKind::Named(SmoothBasis::ThinPlate | SmoothBasis::RandomEffect) => return Ok(()),
            MarginKind::Named(_) if count > 1 => {
                format!("bs=\"{name}\" takes one input; for several, use te() or bs=\"tp\"")
            }
            _ => return Ok(()),
        };
        Err(mistake(&self.place, problem))
    }
}
