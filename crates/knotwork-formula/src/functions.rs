//! The functions that expressions may call.

use jiff::civil::DateTime;
use knotwork_core::{Column, Kind, Labels, near_miss};

use crate::calendar::civil;
use crate::error::{FormulaError, Result};
use crate::evaluate::Scope;
use crate::factor::{self, labelled, shared_levels};
use crate::value::{Value, broadcast, by_level, column_of, common_shape};
use crate::{Bound, Call, Expr, constant};

/// A call, with the columns that it can read.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'e, 't> {
    pub scope: Scope<'t>,
    pub call: &'e Call,
    pub source: &'e Expr,
}

type Function = for<'e, 't> fn(Invocation<'e, 't>) -> Result<Value<'e, 't>>;

const FUNCTIONS: &[(&str, Function)] = &[
    ("I", |f| f.only_argument()),
    ("log", log),
    ("log1p", |f| f.elementwise(f64::ln_1p)),
    ("log2", |f| f.elementwise(f64::log2)),
    ("log10", |f| f.elementwise(f64::log10)),
    ("exp", |f| f.elementwise(f64::exp)),
    ("expm1", |f| f.elementwise(f64::exp_m1)),
    ("plogis", |f| f.elementwise(|x| 1.0 / (1.0 + (-x).exp()))),
    ("sqrt", |f| f.elementwise(f64::sqrt)),
    ("abs", |f| f.elementwise(f64::abs)),
    ("sign", |f| f.elementwise(|x| if x == 0.0 { 0.0 } else { x.signum() })),
    ("sin", |f| f.elementwise(f64::sin)),
    ("cos", |f| f.elementwise(f64::cos)),
    ("tan", |f| f.elementwise(f64::tan)),
    ("asin", |f| f.elementwise(f64::asin)),
    ("acos", |f| f.elementwise(f64::acos)),
    ("atan", |f| f.elementwise(f64::atan)),
    ("sinh", |f| f.elementwise(f64::sinh)),
    ("cosh", |f| f.elementwise(f64::cosh)),
    ("tanh", |f| f.elementwise(f64::tanh)),
    ("floor", |f| f.elementwise(f64::floor)),
    ("ceiling", |f| f.elementwise(f64::ceil)),
    ("trunc", |f| f.elementwise(f64::trunc)),
    ("round", round),
    ("pmin", |f| extreme(f, f64::min)),
    ("pmax", |f| extreme(f, f64::max)),
    ("min", |f| extreme(f, f64::min)),
    ("max", |f| extreme(f, f64::max)),
    ("ifelse", ifelse),
    ("is.na", is_missing),
    ("as.numeric", as_numeric),
    ("as.integer", |f| as_numeric(f)?.map(Kind::Number, f64::trunc)),
    ("as.Date", |f| f.only_argument()?.read_as(Kind::Date)?.map(Kind::Date, f64::floor)),
    ("year", |f| date_part(f, |t| t.year().into())),
    ("month", |f| date_part(f, |t| t.month().into())),
    ("mday", |f| date_part(f, |t| t.day().into())),
    ("yday", |f| date_part(f, |t| t.day_of_year().into())),
    ("wday", |f| date_part(f, |t| t.weekday().to_sunday_one_offset().into())),
    ("hour", |f| date_part(f, |t| t.hour().into())),
    ("minute", |f| date_part(f, |t| t.minute().into())),
    ("factor", factor::factor),
    ("as.factor", factor::factor),
    ("relevel", factor::relevel),
    ("cut", factor::cut),
    ("c", constant::concatenate),
    ("seq", constant::sequence),
    ("rep", constant::repeat),
];

/// R's functions whose value in one row depends on the others.
const SUMMARIES: &[&str] = &[
    "mean", "median", "sd", "var", "sum", "scale", "quantile", "range", "rank", "length", "cumsum",
    "diff", "lag",
];

pub(crate) fn call<'e, 't>(
    scope: Scope<'t>,
    call: &'e Call,
    source: &'e Expr,
) -> Result<Value<'e, 't>> {
    let (name, invocation) = (call.name.as_str(), Invocation { scope, call, source });
    if let Some((_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) {
        return function(invocation);
    }
    if SUMMARIES.contains(&name) {
        return Err(invocation.not_row_wise("write the numbers themselves, or add a column"));
    }
    let names: Vec<_> = FUNCTIONS.iter().map(|(name, _)| name).collect();
    let advice = near_miss(name, &names).map(|near| format!("; did you mean `{near}`?"));
    let advice = advice.unwrap_or_default();
    Err(source.error(format!("there is no function `{name}` in an expression{advice}")))
}

impl<'e, 't> Invocation<'e, 't> {
    pub fn required(self, bound: &Bound<'e>, name: &str) -> Result<&'e Expr> {
        let missing = || format!("{}() needs its argument `{name}`", self.call.name);
        bound.get(name).ok_or_else(|| self.source.error(missing()))
    }

    pub fn argument(self, bound: &Bound<'e>, name: &str) -> Result<Value<'e, 't>> {
        self.scope.value(self.required(bound, name)?)
    }

    pub fn not_row_wise(self, advice: &str) -> FormulaError {
        self.source.error(format!(
            "`{}` depends on the other rows, so it would change at prediction; {advice}",
            self.source
        ))
    }

    fn only_argument(self) -> Result<Value<'e, 't>> {
        self.argument(&self.call.bind(&["x"], &[])?, "x")
    }

    fn elementwise(self, function: impl Fn(f64) -> f64) -> Result<Value<'e, 't>> {
        self.only_argument()?.map(Kind::Number, function)
    }
}

fn log<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["x", "base"], &[])?;
    let x = f.argument(&bound, "x")?;
    let Some(base) = bound.get("base") else { return x.map(Kind::Number, f64::ln) };
    x.zip(f.scope.value(base)?, Kind::Number, |x, base| match base {
        2.0 => x.log2(),
        10.0 => x.log10(),
        _ => x.log(base),
    })
}

fn round<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["x", "digits"], &[])?;
    let digits = bound.get("digits").map_or(Ok(0.0), Expr::number)?.round().clamp(-308.0, 308.0);
    let power = 10f64.powf(digits.abs());
    let (up, down) = if digits < 0.0 { (1.0, power) } else { (power, 1.0) };
    // R takes the nearer of the two candidates as they are stored, and the even one in a tie.
    f.argument(&bound, "x")?.map(Kind::Number, |x| {
        let scaled = x * up / down;
        let (below, above) = (scaled.floor() / up * down, scaled.ceil() / up * down);
        match (x - below).partial_cmp(&(above - x)) {
            _ if scaled.abs() >= 1e15 => x,
            Some(std::cmp::Ordering::Less) => below,
            Some(std::cmp::Ordering::Equal) if scaled.floor() % 2.0 == 0.0 => below,
            _ => above,
        }
    })
}

fn extreme<'e, 't>(f: Invocation<'e, 't>, pick: impl Fn(f64, f64) -> f64) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["..."], &["na.rm"])?;
    let skips_missing = bound.get("na.rm").map_or(Ok(false), Expr::boolean)?;
    let pick = |a: f64, b: f64| {
        if !skips_missing && (a.is_nan() || b.is_nan()) { f64::NAN } else { pick(a, b) }
    };
    let is_summary = !f.call.name.starts_with('p');
    let mut values = bound.rest().iter().map(|expr| {
        let value = f.scope.value(expr)?;
        if is_summary && value.is_constant {
            let summary = value.numbers()?.iter().copied().reduce(pick).unwrap_or(f64::NAN);
            return Ok(value.holding(column_of(value.kind(), vec![summary].into())));
        }
        Ok(value)
    });
    let first = values.next().unwrap_or_else(|| Err(f.source.error("this needs arguments")))?;
    if is_summary && !first.is_constant && bound.rest().len() == 1 {
        return Err(f.not_row_wise("write the number itself"));
    }
    values.try_fold(first, |best, value| {
        let value = value?;
        let kind = common_kind([best.kind(), value.kind()]);
        best.zip(value, kind, pick)
    })
}

/// The kind that can hold values of all the kinds given.
pub(crate) fn common_kind(kinds: impl IntoIterator<Item = Kind>) -> Kind {
    let widening = [Kind::Boolean, Kind::Number, Kind::Date, Kind::Label];
    let widest = kinds.into_iter().max_by_key(|kind| widening.iter().position(|k| k == kind));
    widest.unwrap_or(Kind::Number)
}

fn ifelse<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    fn choose<T: Copy>(test: &[f64], choices: [&[T]; 2], missing: T, rows: usize) -> Vec<T> {
        let row = |row| match broadcast(test, row) {
            test if test.is_nan() => missing,
            test => broadcast(choices[usize::from(test == 0.0)], row),
        };
        (0..rows).map(row).collect()
    }
    let bound = f.call.bind(&["test", "yes", "no"], &[])?;
    let (test, yes, no) =
        (f.argument(&bound, "test")?, f.argument(&bound, "yes")?, f.argument(&bound, "no")?);
    let (rows, is_constant) = common_shape(&[&test, &yes, &no])?;
    let (test, kind) = (test.numbers()?, common_kind([yes.kind(), no.kind()]));
    let column = if kind == Kind::Label {
        let sides = [labelled(yes.column), labelled(no.column)];
        let (levels, codes) = shared_levels(&sides);
        let [yes, no] = [0, 1].map(|side| by_level(&sides[side], &codes[side], Labels::MISSING));
        let codes = choose(test, [&yes, &no], Labels::MISSING, rows).into();
        Column::Labels(Labels { codes, levels: levels.into(), ordered: false })
    } else {
        column_of(kind, choose(test, [yes.numbers()?, no.numbers()?], f64::NAN, rows).into())
    };
    Ok(Value { column, is_constant, source: f.source })
}

fn is_missing<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let x = f.only_argument()?;
    let missing = (0..x.column.rows()).map(|row| f64::from(x.column.is_missing(row)));
    Ok(x.holding(Column::Booleans(missing.collect())))
}

fn as_numeric<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let x = f.only_argument()?;
    if matches!(&x.column, Column::Labels(labels) if labels.ordered) {
        return Err(f.not_row_wise("give the levels their numbers with ifelse()"));
    }
    let is_constant = x.is_constant;
    let column = Column::Numbers(x.read_as(Kind::Number)?.into_numbers()?);
    Ok(Value { column, is_constant, source: f.source })
}

fn date_part<'e, 't>(f: Invocation<'e, 't>, part: fn(DateTime) -> f64) -> Result<Value<'e, 't>> {
    let (name, x) = (&f.call.name, f.only_argument()?.read_as(Kind::Date)?);
    if x.kind() != Kind::Date {
        let (source, kind) = (x.source, x.kind());
        return Err(source.error(format!("{name}() needs dates, but `{source}` holds {kind}")));
    }
    x.map(Kind::Number, |days| civil(days).map_or(f64::NAN, part))
}
