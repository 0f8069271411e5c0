//! The algebra of terms (Wilkinson and Rogers, 1973), with R's ordering.

use std::collections::{HashMap, HashSet};

use knotwork_core::{find_name, near_miss};

use crate::error::Result;
use crate::syntax::Step;
use crate::{BinaryOperator, Expr, MAX_TERMS, Node, UnaryOperator};

/// The most factors that may be handled in expanding a formula. Repeats cost time but add no term.
const MAX_WORK: usize = 200 * MAX_TERMS;

/// The right side of a formula, multiplied out.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    /// Whether the model has an intercept.
    pub intercept: bool,
    /// Each term's factors, in order of first appearance. Terms with fewer factors come first.
    pub terms: Vec<Vec<Expr>>,
    /// What each `offset()` holds.
    pub offsets: Vec<Expr>,
}

/// The indices of a term's factors, ascending.
type Term = Vec<usize>;

/// Distinct terms, in order of arrival.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<Term>,
    members: HashSet<Term>,
}

impl Sum {
    /// The one term that holds every factor of the sum.
    fn merged(&self) -> Term {
        union(self.terms.concat())
    }
}

fn union(mut factors: Vec<usize>) -> Term {
    factors.sort_unstable();
    factors.dedup();
    factors
}

fn is_offset(expr: &Expr) -> bool {
    expr.call().is_some_and(|call| call.name == "offset")
}

fn is_dot(expr: &Expr) -> bool {
    matches!(&expr.node, Node::Name(name) if name == ".")
}

pub(crate) fn expand(response: Option<&Expr>, right: &Expr, columns: &[String]) -> Result<Terms> {
    let users = response.into_iter().chain(right.descendants().filter(|expr| is_offset(expr)));
    let used = users.flat_map(Expr::columns).filter_map(|name| find_name(name, columns).ok());
    let mut expansion = Expansion {
        columns,
        used: used.collect(),
        has_dot: right.descendants().any(is_dot),
        factors: Vec::new(),
        indices: HashMap::new(),
        intercept: true,
        work: 0,
    };
    let response = response.map(|response| vec![expansion.index(response)]);
    let mut sum = expansion.sum(right, false)?.terms;
    sum.retain(|term| Some(term) != response.as_ref());
    sum.sort_by_key(Vec::len);

    let (mut terms, mut offsets) = (Vec::new(), Vec::new());
    for term in sum {
        let factors: Vec<_> = term.iter().map(|&index| expansion.factors[index].clone()).collect();
        match factors.iter().find(|factor| is_offset(factor)) {
            None => terms.push(factors),
            Some(offset) if factors.len() == 1 => offsets.push(inside_offset(offset)?),
            Some(offset) => return Err(offset.error("an offset cannot be part of an interaction")),
        }
    }
    Ok(Terms { intercept: expansion.intercept, terms, offsets })
}

fn inside_offset(offset: &Expr) -> Result<Expr> {
    let bound = offset.call().map(|call| call.bind(&["object"], &[])).transpose()?;
    let inside = bound.and_then(|bound| bound.get("object")).cloned();
    inside.ok_or_else(|| offset.error("offset() needs a value, as in offset(log(exposure))"))
}

struct Expansion<'a> {
    columns: &'a [String],
    /// The columns that `.` leaves out.
    used: HashSet<usize>,
    has_dot: bool,
    factors: Vec<Expr>,
    indices: HashMap<String, usize>,
    intercept: bool,
    work: usize,
}

impl Expansion<'_> {
    /// A factor's index. Two spellings of one column share it.
    fn index(&mut self, factor: &Expr) -> usize {
        let column = match &factor.node {
            Node::Name(name) => find_name(name, self.columns).ok(),
            _ => None,
        };
        let key = column.map_or_else(|| factor.clone(), |at| Expr::column(&self.columns[at]));
        *self.indices.entry(key.to_string()).or_insert_with(|| {
            self.factors.push(factor.clone());
            self.factors.len() - 1
        })
    }

    fn push(&mut self, sum: &mut Sum, term: Term, place: &Expr) -> Result<()> {
        self.work += term.len();
        if !term.is_empty() && sum.members.insert(term.clone()) {
            sum.terms.push(term);
        }
        if sum.terms.len() > MAX_TERMS || self.work > MAX_WORK {
            return Err(place.error(format!("this expands past the limit of {MAX_TERMS} terms")));
        }
        Ok(())
    }

    fn extend(&mut self, mut sum: Sum, terms: Vec<Term>, place: &Expr) -> Result<Sum> {
        terms.into_iter().try_for_each(|term| self.push(&mut sum, term, place)).map(|()| sum)
    }

    fn product(&mut self, left: &[Term], right: &[Term], place: &Expr) -> Result<Sum> {
        let mut product = Sum::default();
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            self.push(&mut product, union([&a[..], b].concat()), place)?;
        }
        Ok(product)
    }

    /// The terms of an expression, which is `removed` if it follows an odd number of minus signs.
    fn sum(&mut self, expr: &Expr, removed: bool) -> Result<Sum> {
        let (first, steps) = expr.chain();
        let first = self.operand(first, removed)?;
        steps.iter().try_fold(first, |left, step| self.step(left, step, removed))
    }

    fn operand(&mut self, expr: &Expr, removed: bool) -> Result<Sum> {
        let factors = match &expr.node {
            Node::Group(inner) | Node::Unary(UnaryOperator::Plus, inner) => {
                return self.sum(inner, removed);
            }
            Node::Unary(UnaryOperator::Minus, inner) => {
                return self.sum(inner, !removed).map(|_| Sum::default());
            }
            Node::Number(value) if *value == 0.0 || *value == 1.0 => {
                self.intercept = (*value == 1.0) != removed;
                Vec::new()
            }
            Node::Number(_) | Node::Boolean(_) => {
                return Err(expr.error(format!(
                    "the constant {expr} is not a term; arithmetic goes inside I(), and a column \
                     of that name in `backticks`"
                )));
            }
            Node::Text(_) => {
                return Err(expr.error("a column's name goes in `backticks`, not in quotes"));
            }
            _ if is_dot(expr) => self.dot(expr)?,
            _ => {
                if removed {
                    self.check_removal(expr)?;
                }
                vec![vec![self.index(expr)]]
            }
        };
        self.extend(Sum::default(), factors, expr)
    }

    fn dot(&mut self, dot: &Expr) -> Result<Vec<Term>> {
        let free = self.columns.iter().enumerate().filter(|(at, _)| !self.used.contains(at));
        let free: Vec<_> = free.map(|(_, name)| name.clone()).take(MAX_TERMS + 1).collect();
        if self.columns.is_empty() {
            return Err(dot.error("`.` stands for the other columns, and there are none"));
        }
        let column = |name| Expr { node: Node::Name(name), span: dot.span.clone() };
        Ok(free.into_iter().map(|name| vec![self.index(&column(name))]).collect())
    }

    /// Refuses removals that would silently do nothing, such as that of a mistyped column.
    fn check_removal(&self, expr: &Expr) -> Result<()> {
        if is_offset(expr) {
            return Err(expr.error("an offset cannot be subtracted; write + offset(-x)"));
        }
        if let Node::Name(name) = &expr.node
            && self.has_dot
            && let Err(unknown) = find_name(name, self.columns)
            && near_miss(name, self.columns).is_some()
        {
            return Err(expr.error(unknown.to_string()));
        }
        Ok(())
    }

    fn step(&mut self, mut left: Sum, step: &Step<'_>, removed: bool) -> Result<Sum> {
        use BinaryOperator::{Add, Colon, Divide, In, Multiply, Or, Power, Subtract};
        let (operator, place) = (step.operator, step.whole);
        let right = match operator {
            Power => return self.power(left, step),
            Or => return Err(place.error(random_effect_advice(step))),
            Add | Subtract | Colon | Multiply | Divide | In => {
                self.sum(step.right, removed != (operator == Subtract))?
            }
            _ => return Err(place.error(format!("as a term, this goes inside I(): I({place})"))),
        };
        let added = match operator {
            Colon => return self.product(&left.terms, &right.terms, place),
            In => return self.product(&left.terms, &[right.merged()], place),
            Subtract => {
                left.terms.retain(|term| !right.members.contains(term));
                left.members.retain(|term| !right.members.contains(term));
                return Ok(left);
            }
            Multiply => {
                let product = self.product(&left.terms, &right.terms, place)?;
                [right.terms, product.terms].concat()
            }
            Divide => self.product(&[left.merged()], &right.terms, place)?.terms,
            _ => right.terms,
        };
        self.extend(left, added, place)
    }

    fn power(&mut self, base: Sum, step: &Step<'_>) -> Result<Sum> {
        let Ok(power @ 1..) = step.right.count() else {
            let advice = "a power of terms is a whole number from 1; arithmetic goes inside I()";
            return Err(step.right.error(advice));
        };
        let mut sum = base.clone();
        for _ in 1..power.min(base.terms.len()) {
            sum = self.product(&base.terms, &sum.terms, step.whole)?;
        }
        Ok(sum)
    }
}

fn random_effect_advice(step: &Step<'_>) -> String {
    let group = step.right;
    let slope = match step.left.columns().first() {
        Some(name) => {
            format!(", and a random slope as s({}, {group}, bs=\"re\")", Expr::column(name))
        }
        None => String::new(),
    };
    format!("write a random intercept as s({group}, bs=\"re\"){slope}")
}
