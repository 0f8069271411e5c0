//! Factors as tests of their levels.

use std::collections::BTreeSet;

use knotwork_core::{Column, Kind, Table};
use knotwork_formula::{Call, Expr, Node as Syntax, format_number};

use super::Result;
use super::functions::Arguments;
use super::tree::{Node, Tree};
use super::variables::Quantity;

/// An expression whose values are labels.
pub enum Factor {
    /// A column of text.
    Text(Tree),
    /// Numbers, dates or booleans, each its own level.
    Numbers(Quantity),
    /// Labels, each with a test that holds only where its inputs are present.
    Listed(Vec<(String, Tree)>),
    /// One factor where a quantity is true, and another where it is false.
    Choice(Quantity, [Box<Factor>; 2]),
}

impl Factor {
    pub fn present(&self) -> Tree {
        match self {
            Self::Text(column) => column.is_present(),
            Self::Numbers(x) => x.present.clone(),
            Self::Listed(cases) => Tree::any(cases.iter().map(|(_, test)| test.clone())),
            Self::Choice(test, [yes, no]) => {
                Tree::all([test.present.clone(), test.either(yes.present(), no.present())])
            }
        }
    }

    /// The test that it has one of some labels, given that it is present.
    pub fn is_among(&self, labels: &[impl AsRef<str>]) -> Tree {
        let distinct: BTreeSet<&str> = labels.iter().map(AsRef::as_ref).collect();
        match self {
            Self::Text(column) => column
                .among(distinct.into_iter().map(|text| Node::Text(text.into()).into()).collect()),
            Self::Numbers(x) => Self::has_value(
                x,
                distinct.into_iter().filter_map(|l| labelled(x.kind, l)).collect(),
            ),
            Self::Listed(cases) => {
                let listed = cases.iter().filter(|(label, _)| distinct.contains(label.as_str()));
                Tree::any(listed.map(|(_, test)| test.clone()))
            }
            Self::Choice(test, [yes, no]) => test.either(yes.is_among(labels), no.is_among(labels)),
        }
    }

    /// The test that it is present and has one of some labels.
    pub fn holds(&self, labels: &[impl AsRef<str>]) -> Tree {
        match self {
            Self::Listed(_) => self.is_among(labels),
            _ => Tree::all([self.present(), self.is_among(labels)]),
        }
    }

    /// The test that a quantity has one of some values.
    pub fn has_value(x: &Quantity, mut values: Vec<f64>) -> Tree {
        values.sort_by(f64::total_cmp);
        values.dedup();
        let exact =
            |x: &Quantity| if x.kind == Kind::Date { x.milliseconds() } else { x.value.clone() };
        let literal = |value: f64| exact(&Quantity { value: value.into(), ..x.clone() });
        match (x.kind, &values[..]) {
            (Kind::Boolean, [0.0, 1.0]) => Tree::all([]),
            (Kind::Boolean, [1.0]) => x.is_true(),
            _ => exact(x).among(values.into_iter().map(literal).collect()),
        }
    }

    /// The value that goes with its label, or zero for any other label.
    pub fn lookup(&self, values: Vec<(&str, Tree)>) -> Tree {
        let cases: Vec<_> =
            values.into_iter().map(|(l, value)| (self.is_among(&[l]), value)).collect();
        if let [(first, _), _, ..] = &cases[..]
            && let Node::Among(key, _) = first.node()
        {
            let entry = |(test, value): &(Tree, Tree)| match test.node() {
                Node::Among(own, literals) if own == key && literals.len() == 1 => {
                    Some((literals[0].clone(), value.clone()))
                }
                _ => None,
            };
            if let Some(entries) = cases.iter().map(entry).collect() {
                return Node::Lookup(key.clone(), entries).into();
            }
        }
        Tree::sum(cases.into_iter().map(|(test, value)| test.choose(value, 0.0)))
    }
}

/// The value of some kind that has a label, if any has.
fn labelled(kind: Kind, label: &str) -> Option<f64> {
    match kind {
        Kind::Boolean => ["FALSE", "TRUE"].iter().position(|&own| own == label).map(|at| at as f64),
        Kind::Date => Expr { node: Syntax::Text(label.into()), span: 0..0 }.number().ok(),
        _ => label.parse().ok().filter(|&x: &f64| x.is_finite() && format_number(x) == label),
    }
}

pub fn factor(arguments: &Arguments<'_>) -> Result<Factor> {
    let x = arguments.value("x")?.into_factor();
    let Some(levels) = arguments.bound.get("levels") else { return Ok(x) };
    let texts = |expr: &Expr| arguments.scope.checked(expr.texts());
    let labels = texts(arguments.bound.get("labels").unwrap_or(levels))?;
    let tests = texts(levels)?.into_iter().map(|level| x.holds(&[level]));
    Ok(Factor::Listed(labels.into_iter().zip(tests).collect()))
}

/// The call itself, evaluated on and just above each break, tells each span's label and which of
/// its ends it holds.
pub fn cut(call: &Call, arguments: &Arguments<'_>) -> Result<Factor> {
    let (scope, x, input) = (arguments.scope, arguments.quantity("x")?, arguments.required("x")?);
    let mut breaks = scope.checked(arguments.required("breaks")?.numbers())?;
    breaks.sort_by(f64::total_cmp);

    let mut probe = call.clone();
    let position = call.arguments.iter().position(|argument| std::ptr::eq(&argument.value, input));
    probe.arguments[position.unwrap_or(0)].value = Expr::column("x");
    let points = breaks.iter().flat_map(|&edge| [edge, edge.next_up()]).collect();
    let points = if x.kind == Kind::Date { Column::Dates(points) } else { Column::Numbers(points) };
    let table = Table::new().with("x", points).map_err(|error| scope.refusal(error))?;
    let labels = scope.checked(Expr { node: Syntax::Call(probe), span: 0..0 }.evaluate(&table))?;
    let Column::Labels(labels) = labels else { return Err(scope.refusal("it gives no labels")) };

    let span = |(index, ends): (usize, &[f64])| {
        let [at_low, inside, at_high] = [0, 1, 2].map(|point| labels.get(2 * index + point));
        let ordered =
            |a: &Tree, b: &Tree, closed: bool| if closed { a.at_most(b) } else { a.less(b) };
        let above =
            ends[0].is_finite().then(|| ordered(&ends[0].into(), &x.value, at_low == inside));
        let below =
            ends[1].is_finite().then(|| ordered(&x.value, &ends[1].into(), at_high == inside));
        Some((
            inside?.to_owned(),
            Tree::all([x.present.clone()].into_iter().chain(above).chain(below)),
        ))
    };
    Ok(Factor::Listed(breaks.windows(2).enumerate().filter_map(span).collect()))
}
