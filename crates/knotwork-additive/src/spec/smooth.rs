//! The arguments of `s()`, `te()` and `ti()`.

use knotwork_formula::{Bound, Expr, Node};

use super::options::{elements, finite, finite_numbers, knots_with_continuity, size};
use super::{Constraint, Custom, Extrapolate, Parsed, Shape, SmoothBasis, mistake};
use crate::limits::{MAX_BASIS_SIZE, MAX_DEGREE, MAX_INPUTS};

const SHARED: [&str; 9] = ["bs", "k", "m", "by", "fx", "pc", "period", "lambda", "sp"];
const ONLY_SINGLE: [&str; 8] =
    ["knots", "continuity", "df", "extrapolate", "constrain", "shape", "min_slope", "xt"];

/// How a smooth's margins make a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Product {
    /// `s()`: one margin.
    Single,
    /// `te()`: the product, centred.
    Tensor,
    /// `ti()`: the product of the centred margins.
    Interaction,
    /// `bs="re"`: one margin, whose inputs multiply.
    Random,
    /// `bs="fs"`: one margin for each level of a group.
    PerGroup,
}

#[derive(Clone)]
pub(crate) enum MarginKind {
    Named(SmoothBasis),
    Custom(Custom),
}

#[derive(Clone)]
pub(crate) struct MarginSpec {
    pub inputs: Vec<Expr>,
    pub kind: MarginKind,
    pub k: Option<usize>,
    /// mgcv's `m`, as far as it was given.
    pub orders: Vec<Option<usize>>,
    pub period: Option<(f64, f64)>,
    /// With the continuity at each.
    pub knots: Vec<(f64, i32)>,
    pub penalized: bool,
}

#[derive(Clone)]
pub(crate) struct SmoothSpec {
    pub label: String,
    pub place: Expr,
    pub product: Product,
    pub margins: Vec<MarginSpec>,
    /// The last input of an `fs` smooth; the data may show that it is the first.
    pub group: Option<Expr>,
    pub by: Option<Expr>,
    pub grows: bool,
    /// Where the smooth is pinned to zero: a coordinate per input.
    pub pin: Option<Vec<f64>>,
    pub smoothing_parameters: Vec<f64>,
    pub degrees: Option<f64>,
    pub constraints: Vec<Constraint>,
    pub shapes: Vec<Shape>,
    pub min_slope: f64,
    pub extrapolate: Option<Extrapolate>,
}

impl MarginSpec {
    pub fn basis(&self) -> Option<SmoothBasis> {
        match self.kind {
            MarginKind::Named(basis) => Some(basis),
            MarginKind::Custom(_) => None,
        }
    }

    pub fn name(&self) -> String {
        match &self.kind {
            MarginKind::Named(basis) => basis.to_string(),
            MarginKind::Custom(custom) => custom.name.clone(),
        }
    }

    pub fn order(&self, index: usize) -> Option<usize> {
        self.orders.get(index).copied().flatten()
    }

    /// The degree of its pieces.
    pub fn degree(&self) -> usize {
        match self.basis() {
            Some(SmoothBasis::PSplines | SmoothBasis::CyclicPSplines) => {
                self.order(0).unwrap_or(2) + 1
            }
            Some(SmoothBasis::BSplines) => self.order(0).unwrap_or(3),
            _ => 3,
        }
    }
}

/// Gives smooths with the same label different ones.
pub(super) fn tell_apart(smooths: &mut [SmoothSpec]) {
    let keys: Vec<_> =
        smooths.iter().map(|smooth| (smooth.label.clone(), smooth.by.clone())).collect();
    for (index, smooth) in smooths.iter_mut().enumerate() {
        match keys[..index].iter().filter(|key| **key == keys[index]).count() {
            0 => {}
            earlier => smooth.label += &format!(".{earlier}"),
        }
    }
}

/// One value per margin, from one for all or one for each.
fn per_margin<T: Clone>(values: Vec<T>, margins: usize, place: &Expr) -> Parsed<Vec<T>> {
    match values.len() {
        1 => Ok(vec![values[0].clone(); margins]),
        count if count == margins => Ok(values),
        _ if margins == 1 => Err(mistake(place, "give one value")),
        _ => {
            Err(mistake(place, format!("give one value, or one for each of the {margins} margins")))
        }
    }
}

impl SmoothSpec {
    pub fn is_positive(&self) -> bool {
        self.shapes.contains(&Shape::Positive)
    }

    pub(super) fn is_smooth(term: &Expr) -> bool {
        term.call().is_some_and(|call| ["s", "te", "ti"].contains(&call.name.as_str()))
    }

    pub(super) fn new(term: &Expr, customs: &[Custom]) -> Parsed<Self> {
        let call = term.call().ok_or_else(|| mistake(term, "this is not a smooth"))?;
        let own: &[&str] = if call.name == "s" { &ONLY_SINGLE } else { &["d"] };
        let arguments = call.bind(&["..."], &[&SHARED, own].concat())?;
        let inputs = arguments.rest();
        if inputs.is_empty() || inputs.iter().any(|input| input.columns().is_empty()) {
            return Err(mistake(
                term,
                "a smooth's unnamed arguments are its inputs, as in s(x, k=10)",
            ));
        }
        size(inputs.len() as f64, term, 1, MAX_INPUTS)?;
        if let Some(sp) = arguments.get("sp") {
            return Err(mistake(
                sp,
                "mgcv's `sp` is on another scale; use `lambda=` as a summary reports it, or `df=`",
            ));
        }

        let names: Vec<String> = inputs.iter().map(ToString::to_string).collect();
        let number = |name: &str| arguments.get(name).map(finite).transpose();
        let numbers = |name: &str| arguments.get(name).map(finite_numbers).transpose();
        let mut spec = Self {
            label: format!("{}({})", call.name, names.join(",")),
            place: term.clone(),
            product: match call.name.as_str() {
                "te" => Product::Tensor,
                "ti" => Product::Interaction,
                _ => Product::Single,
            },
            margins: Vec::new(),
            group: None,
            by: arguments.get("by").cloned(),
            grows: arguments.get("k").is_some_and(|k| k.node == Node::Text("auto".into())),
            pin: numbers("pc")?,
            smoothing_parameters: numbers("lambda")?.unwrap_or_default(),
            degrees: number("df")?,
            constraints: Constraint::given(&arguments)?,
            shapes: shapes(&arguments)?,
            min_slope: number("min_slope")?.unwrap_or(0.0),
            extrapolate: Extrapolate::given(&arguments)?,
        };
        spec.margins = spec.read_margins(&arguments, customs)?;
        spec.read_sizes(&arguments)?;
        spec.read_periods(&arguments)?;
        spec.check(&arguments)?;
        Ok(spec)
    }

    fn read_margins(
        &mut self,
        arguments: &Bound<'_>,
        customs: &[Custom],
    ) -> Parsed<Vec<MarginSpec>> {
        let mut inputs: Vec<Expr> = arguments.rest().iter().map(|&input| input.clone()).collect();
        let dimensions = match (self.product, arguments.get("d")) {
            (Product::Single, _) => vec![inputs.len()],
            (_, None) => vec![1; inputs.len()],
            (_, Some(d)) => {
                let sizes =
                    finite_numbers(d)?.into_iter().map(|value| size(value, d, 1, MAX_INPUTS));
                let sizes = sizes.collect::<Parsed<Vec<_>>>()?;
                if sizes.iter().sum::<usize>() != inputs.len() {
                    return Err(mistake(
                        d,
                        format!("`d` must add up to the {} inputs", inputs.len()),
                    ));
                }
                sizes
            }
        };
        let parse = |name: &str, place: &Expr| match customs
            .iter()
            .rfind(|custom| custom.name == name && custom.penalty.is_some())
        {
            Some(custom) => Ok(MarginKind::Custom(custom.clone())),
            None => SmoothBasis::parse(name, place).map(MarginKind::Named),
        };
        let default = match self.product {
            _ if !self.shapes.is_empty() || arguments.get("continuity").is_some() => {
                SmoothBasis::BSplines
            }
            Product::Single => SmoothBasis::ThinPlate,
            _ => SmoothBasis::CubicRegression,
        };
        let mut kinds = match arguments.get("bs") {
            None => vec![MarginKind::Named(default); dimensions.len()],
            Some(bs) => {
                let kinds = bs.texts()?.into_iter().map(|name| parse(&name, bs));
                per_margin(kinds.collect::<Parsed<_>>()?, dimensions.len(), bs)?
            }
        };

        match (self.product, &kinds[0]) {
            (Product::Single, MarginKind::Named(SmoothBasis::RandomEffect)) => {
                self.product = Product::Random
            }
            (Product::Single, MarginKind::Named(SmoothBasis::CurvePerGroup))
                if inputs.len() > 1 =>
            {
                (self.product, self.group) = (Product::PerGroup, inputs.pop());
                kinds[0] = match arguments.get("xt").and_then(|xt| elements(xt).first().copied()) {
                    Some(basis) => parse(&basis.text()?, basis)?,
                    None => MarginKind::Named(SmoothBasis::ThinPlate),
                };
            }
            _ => {}
        }
        let mut inputs = inputs.into_iter();
        let margin = |(count, mut kind): (usize, MarginKind)| {
            let inputs: Vec<Expr> = inputs.by_ref().take(count).collect();
            // As in mgcv, a tensor's margin of several inputs is a thin plate whatever `bs` says.
            if count > 1 && arguments.get("d").is_some() && matches!(kind, MarginKind::Named(_)) {
                kind = MarginKind::Named(SmoothBasis::ThinPlate);
            }
            MarginSpec {
                inputs,
                kind,
                k: None,
                orders: Vec::new(),
                period: None,
                knots: Vec::new(),
                penalized: true,
            }
        };
        Ok(dimensions.into_iter().zip(kinds).map(margin).collect())
    }

    /// Reads `k`, `m`, `fx` and `knots`.
    fn read_sizes(&mut self, arguments: &Bound<'_>) -> Parsed<()> {
        let count = self.margins.len();
        // mgcv writes a default as -1 or NA.
        let optional = |list: &Expr, least: usize, limit: usize| {
            let given =
                |value: f64| (value >= 0.0).then(|| size(value, list, least, limit)).transpose();
            let values = |element: &Expr| match element.node {
                Node::Number(value) => Ok(vec![value]),
                _ => element.numbers(),
            };
            let values = elements(list).into_iter().map(values).collect::<Parsed<Vec<_>>>()?;
            values.concat().into_iter().map(given).collect::<Parsed<Vec<_>>>()
        };
        if let Some(k) = arguments.get("k").filter(|_| !self.grows) {
            let sizes = per_margin(optional(k, 2, MAX_BASIS_SIZE)?, count, k)?;
            size(sizes.iter().map(|k| k.unwrap_or(1) as f64).product(), k, 1, MAX_BASIS_SIZE)?;
            self.margins.iter_mut().zip(sizes).for_each(|(margin, k)| margin.k = k);
        }
        if let Some(m) = arguments.get("m") {
            let orders = match m.call().filter(|call| call.name == "list") {
                Some(_) => elements(m)
                    .into_iter()
                    .map(|e| optional(e, 0, MAX_DEGREE - 1))
                    .collect::<Parsed<_>>()?,
                None if count == 1 => vec![optional(m, 0, MAX_DEGREE - 1)?],
                None => {
                    optional(m, 0, MAX_DEGREE - 1)?.into_iter().map(|order| vec![order]).collect()
                }
            };
            self.margins
                .iter_mut()
                .zip(per_margin(orders, count, m)?)
                .for_each(|(margin, m)| margin.orders = m);
        }
        if let Some(fx) = arguments.get("fx") {
            let fixed = per_margin(
                elements(fx).into_iter().map(Expr::boolean).collect::<Parsed<_>>()?,
                count,
                fx,
            )?;
            self.margins
                .iter_mut()
                .zip(fixed)
                .for_each(|(margin, fixed)| margin.penalized = !fixed);
        }
        let margin = &mut self.margins[0];
        match (arguments.get("knots"), arguments.get("continuity")) {
            (Some(knots), continuity) => {
                margin.knots =
                    knots_with_continuity(knots, continuity, margin.degree() as i32 - 1)?;
                if !matches!(margin.basis(), Some(SmoothBasis::SmoothingSpline)) {
                    size(margin.knots.len() as f64, knots, 1, MAX_BASIS_SIZE)?;
                }
            }
            (None, Some(continuity)) => return Err(mistake(continuity, "say where with `knots=`")),
            (None, None) => {}
        }
        Ok(())
    }

    fn read_periods(&mut self, arguments: &Bound<'_>) -> Parsed<()> {
        let ends = |period: &Expr| match finite_numbers(period)?[..] {
            [length] if length > 0.0 => Ok((0.0, length)),
            [from, to] if from < to => Ok((from, to)),
            _ => Err(mistake(period, "write a period as its length, 24, or its ends, c(0, 24)")),
        };
        let is_cyclic =
            |margin: &&mut MarginSpec| margin.basis().is_some_and(SmoothBasis::is_cyclic);
        let mut cyclic: Vec<&mut MarginSpec> = self.margins.iter_mut().filter(is_cyclic).collect();
        match arguments
            .get("period")
            .map(|period| (period, period.call().filter(|c| c.name == "list")))
        {
            Some((period, _)) if cyclic.is_empty() => {
                return Err(mistake(
                    period,
                    "a period needs a cyclic basis: bs=\"cc\" or bs=\"cp\"",
                ));
            }
            Some((_, Some(list))) => {
                for (position, entry) in list.arguments.iter().enumerate() {
                    let named =
                        |name: &str| cyclic.iter().position(|m| m.inputs[0].columns() == [name]);
                    let index = entry
                        .name
                        .as_deref()
                        .map_or(Some(position), named)
                        .filter(|&i| i < cyclic.len());
                    let index = index.ok_or_else(|| {
                        mistake(&entry.value, "this period names no cyclic margin")
                    })?;
                    cyclic[index].period = Some(ends(&entry.value)?);
                }
            }
            Some((period, None)) if cyclic.len() > 1 => {
                return Err(mistake(
                    period,
                    "give each cyclic margin its period, as in period=list(hour=24, day=c(0, 366))",
                ));
            }
            Some((period, None)) => cyclic[0].period = Some(ends(period)?),
            None => {}
        }
        for margin in cyclic.into_iter().filter(|margin| margin.period.is_none()) {
            let [(first, _), .., (last, _)] = margin.knots[..] else {
                let message = "a cyclic smooth needs its period, as in period=c(0, 24): taking the ends from \
                               the data would make the first value equal the last";
                return Err(mistake(&self.place, message));
            };
            margin.period = Some((first, last));
        }
        Ok(())
    }
}

fn shapes(arguments: &Bound<'_>) -> Parsed<Vec<Shape>> {
    let mut shapes = Vec::new();
    if let Some(list) = arguments.get("shape") {
        shapes =
            list.texts()?.iter().map(|name| Shape::parse(name, list)).collect::<Parsed<_>>()?;
    }
    let monotone = shapes.contains(&Shape::Increasing) || shapes.contains(&Shape::Decreasing);
    if arguments.get("min_slope").is_some() && !monotone {
        shapes.push(Shape::Increasing);
    }
    Ok(shapes)
}
