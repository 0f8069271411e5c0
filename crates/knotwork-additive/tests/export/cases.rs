//! The models that every target must reproduce.

use std::sync::LazyLock;

use knotwork_additive::Gam;
use knotwork_core::{Column, Table};
use knotwork_model::Model;

use crate::data::{AWKWARD_NAMES, new_rows, training};

const BASES: &[&str] = &[
    "y ~ 1",
    "y ~ 0 + x * z + n + flag",
    "y ~ g * x + g:flag + factor(n)",
    "y ~ poly(x, 3) + poly(z, 2, raw=TRUE) + poly(far, 4)",
    "y ~ poly(x, 2):g + fourier(z, order=2, period=2.5)",
    "y ~ ns(x, 4) + bs(z, df=5)",
    "y ~ piecewise(x, knots=c(0.25, 0.5), degree=2, continuity=-1)",
    "y ~ piecewise(x, knots=c(0.25, 0.5), degree=0, continuity=-1) + bs(z, df=12, degree=9)",
    "y ~ s(x, bs='cr') + s(z, bs='ps') + g",
    "y ~ s(far, bs='cr') + s(n)",
    "y ~ s(x, bs='cc', period=1) + s(z, bs='cp', k=6, period=c(-2, 3))",
    "y ~ s(x, bs='cr', extrapolate='constant') + s(z, bs='bs', extrapolate='error')",
    "y ~ s(x, bs='cr', constrain=c(value(0) == 1)) + s(z, shape='increasing')",
    "y ~ g + s(x, bs='cr', k=5, by=g) + s(z, bs='cr', k=5, by=e)",
    "y ~ s(label, bs='re') + s(x, g, bs='re') + s(id, bs='re')",
    "y ~ g + s(x, g, bs='re')",
    "y ~ te(x, z, k=3)",
    "y ~ label + I(label == '*/') : x",
];

const EXPRESSIONS: &[&str] = &[
    "y ~ I(n / 2) + I(n %% 3) + I(n %/% -2) + I(-x^2) + I(x - -z) + I(2^-z) + I(z %% 0.7)",
    "y ~ log(e) + log(x^2 + 1, 3) + log2(z^2 + 2) + log10(e * x^2 + 5) + log1p(x^4) + sqrt(e * z^2) + I(1 / e)",
    "y ~ sin(z) + cos(z) + tan(x) + atan(n) + tanh(z) + sinh(x) + cosh(z) + expm1(z) + plogis(n)",
    "y ~ asin(x) + acos(x / 2) + exp(-abs(z)) + sign(n) + I(log(e + 0.5) > 0)",
    "y ~ floor(z) + ceiling(3 * x) + trunc(z) + round(n / 2) + round(z, 1)",
    "y ~ I(pmax(0, 1 - z^2)) + pmin(x, z, e) + pmax(x, z, na.rm=TRUE)",
    "y ~ ifelse(is.na(x), 0.5, x) + ifelse(z > 0, e, NA)",
    "y ~ I(x < 0.5 & z >= 0) + I(!flag | n != 3) + I(n %in% c(-1, 2)) + I(g %in% c('a', 'b'))",
    "y ~ cut(x, c(0, 0.25, 0.5, 1), include.lowest=TRUE) + cut(z, c(-Inf, 0, 1, Inf), right=FALSE)",
    "y ~ relevel(g, ref='b') + ifelse(z > 1, 'high', 'low') + factor(n %% 2, 0:1, c('p', 'q'))",
    "y ~ s(log(e), bs='cr', k=4) + s(factor(n), bs='re')",
    "y ~ s(day, bs='cr', k=5) + I(day < '2000-02-29') + I(day - as.Date('1980-01-01') > 100)",
    "y ~ year(day) + factor(month(day)) + mday(day) + yday(day)",
    "y ~ factor(wday(day)) + hour(day) + minute(day)",
];

/// Too long for a spreadsheet.
const LARGE: &[&str] = &[
    "y ~ s(x) + s(z, bs='ss')",
    "y ~ s(x, z, k=12)",
    "y ~ te(x, z, by=g, k=c(5, 4)) + g",
    "y ~ ti(x, z, e, k=c(4, 3, 5), bs=c('cc', 'cr', 'ps'), period=1)",
    "y ~ s(x, g, bs='fs', k=5) + poly(z, 18)",
];

const LINKS: &[(&str, &str, &str)] = &[
    ("count ~ s(x, bs='cr', k=5) + offset(log(e))", "poisson", "log"),
    ("count ~ x + g", "poisson", "sqrt"),
    ("yes ~ ns(x, 3) + z", "binomial", "logit"),
    ("yes ~ poly(x, 3) + z", "binomial", "probit"),
    ("yes ~ x + z", "binomial", "cloglog"),
    ("yes ~ x + z", "binomial", "cauchit"),
    ("y ~ x + g", "gamma", "inverse"),
    ("y ~ x + g", "inverse-gaussian", "inverse-square"),
    ("class ~ s(x, bs='cr', k=4) + g", "multinomial", "logit"),
];

pub static ROWS: LazyLock<Table<'static>> = LazyLock::new(new_rows);

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let table = training(300);
    let names = format!("y ~ `{}`", AWKWARD_NAMES.join("` +\n`"));
    let plain = [BASES, EXPRESSIONS, LARGE, &[&names]].concat();
    let plain = plain.into_iter().map(|formula| (formula, "gaussian", "identity"));
    let fit = |(formula, family, link)| {
        let family = knotwork_family::by_name(family, Some(link)).unwrap();
        let fitted = Gam::formula(formula).and_then(|gam| gam.shared_family(family).fit(&table));
        Case::new(fitted.unwrap_or_else(|error| panic!("{formula}: {error}")))
    };
    plain.chain(LINKS.iter().copied()).map(fit).collect()
});

/// A model, and what it predicts for [`ROWS`]: NaN for a row that it refuses.
pub struct Case {
    pub model: Model,
    expected: Vec<f64>,
}

impl Case {
    pub fn new(model: Model) -> Self {
        let refused = vec![f64::NAN; model.classes().map_or(1, <[_]>::len)];
        let predict = |row| model.predict(&ROWS.slice(row..row + 1)).unwrap_or(refused.clone());
        let expected: Vec<f64> = (0..ROWS.rows()).flat_map(predict).collect();
        let predicted = expected.iter().filter(|value| value.is_finite()).count();
        assert!(3 * predicted > expected.len(), "{} predicts too few rows", model.formula());
        Self { model, expected }
    }

    pub fn is_large(&self) -> bool {
        LARGE.contains(&self.model.formula())
    }

    /// The columns of [`ROWS`] that it reads, in the order in which exports take them.
    pub fn inputs(&self) -> Vec<&'static Column<'static>> {
        let wanted = self.model.predictor().wanted();
        wanted.iter().map(|column| ROWS.column(&column.name).unwrap()).collect()
    }

    /// Checks each row's results, taken in turn from `results`.
    pub fn check(&self, results: &mut impl Iterator<Item = f64>, tolerance: f64) {
        for (index, &want) in self.expected.iter().enumerate() {
            let got = results.next().expect("a result for each row");
            let is_close = (got - want).abs() <= tolerance * want.abs().max(1.0);
            let formula = self.model.formula();
            assert!(
                is_close || (got.is_nan() && want.is_nan()),
                "{formula}, {index}: {got} for {want}"
            );
        }
    }
}
