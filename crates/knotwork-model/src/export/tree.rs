//! The expression tree that every language prints.
//!
//! Languages disagree on missing values, so nothing here relies on them spreading: a value is used
//! only behind the test that it is present.

use std::ops::{Add, Div, Mul, Neg, Not, Sub};
use std::rc::Rc;

use knotwork_basis::Piece;

/// Long sums and lists of cases are split into groups of this many, which keeps them shallow.
pub const GROUP: usize = 16;

/// A number, a text or a test. Clones share their nodes.
#[derive(Clone, PartialEq)]
pub struct Tree {
    size: usize,
    depth: usize,
    node: Rc<Node>,
}

#[derive(PartialEq)]
pub enum Node {
    /// NaN is the missing value.
    Number(f64),
    Text(String),
    /// A column: text, or else a number, with dates in days since 1970.
    Column(usize),
    /// The argument of a function that a printer defines.
    Parameter(&'static str),
    /// A number that is worth a name, where the language has names, and what it stands for.
    Named(Tree, String),
    Negative(Tree),
    Binary(Operator, Tree, Tree),
    Call(Function, Vec<Tree>),
    /// The value of the first test that holds, or else the last value.
    Cases(Vec<(Tree, Tree)>, Tree),
    /// The value for the literal that equals the key, or else zero.
    Lookup(Tree, Vec<(Tree, Tree)>),
    /// A piecewise polynomial whose end pieces go on for ever.
    Pieces(Tree, Vec<Piece>),
    /// Whether a value equals one of some literals.
    Among(Tree, Vec<Tree>),
    /// Whether a column is filled in, or a number is defined.
    IsPresent(Tree),
    Not(Tree),
    All(Vec<Tree>),
    Any(Vec<Tree>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    AtMost,
    Equal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    /// A function of one number that has this name in SQL, spreadsheets and Rust.
    Common(&'static str),
    Floor,
    Log2,
    Power,
    /// With the sign of either argument, as the language has it.
    Remainder,
    /// The standard normal distribution function.
    Normal,
    /// Part of the date that is a whole number of days after 1970-01-01.
    Calendar(DatePart),
}

#[derive(Clone, Copy, PartialEq)]
pub enum DatePart {
    Year,
    Month,
    Day,
    DayOfYear,
}

impl From<Node> for Tree {
    fn from(node: Node) -> Self {
        let (mut size, mut depth) = (1usize, 0);
        let mut measure = |child: &Self| {
            size = size.saturating_add(child.size);
            depth = depth.max(child.depth);
        };
        match &node {
            Node::Number(_) | Node::Text(_) | Node::Column(_) | Node::Parameter(_) => {}
            Node::Named(x, _) | Node::Negative(x) | Node::IsPresent(x) | Node::Not(x) => measure(x),
            Node::Binary(_, left, right) => [left, right].into_iter().for_each(measure),
            Node::Call(_, list) | Node::All(list) | Node::Any(list) => {
                list.iter().for_each(measure)
            }
            Node::Among(key, list) => list.iter().chain([key]).for_each(measure),
            Node::Cases(pairs, x) | Node::Lookup(x, pairs) => {
                pairs.iter().flat_map(|(a, b)| [a, b]).chain([x]).for_each(measure);
            }
            Node::Pieces(x, pieces) => {
                let terms = pieces.iter().map(|piece| piece.coefficients.len());
                size = terms.clone().sum::<usize>().saturating_mul(x.size.saturating_add(3));
                depth = x.depth + 2 * terms.max().unwrap_or(0);
            }
        }
        Self { size, depth: depth + 1, node: Rc::new(node) }
    }
}

impl From<f64> for Tree {
    fn from(value: f64) -> Self {
        Node::Number(value).into()
    }
}

impl From<&Self> for Tree {
    fn from(tree: &Self) -> Self {
        tree.clone()
    }
}

impl Tree {
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// About how many nodes it has when nothing is shared.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn constant(&self) -> Option<f64> {
        if let Node::Number(value) = *self.node { Some(value) } else { None }
    }

    pub fn named(self, meaning: impl ToString) -> Self {
        match *self.node {
            Node::Number(_) | Node::Column(_) | Node::Named(..) => self,
            _ => Node::Named(self, meaning.to_string()).into(),
        }
    }

    /// Applies a function of one number.
    pub fn apply(&self, function: Function) -> Self {
        Node::Call(function, vec![self.clone()]).into()
    }

    /// Applies the [`Function::Common`] of this name.
    pub fn call(&self, name: &'static str) -> Self {
        self.apply(Function::Common(name))
    }

    pub fn floor(&self) -> Self {
        self.apply(Function::Floor)
    }

    pub fn power(&self, exponent: impl Into<Self>) -> Self {
        Node::Call(Function::Power, vec![self.clone(), exponent.into()]).into()
    }

    /// Moved by whole periods into the one that starts at `low`.
    pub fn wrapped(&self, low: f64, period: f64) -> Self {
        self.clone() - ((self.clone() - low) / period).floor() * period
    }

    pub fn less(&self, other: impl Into<Self>) -> Self {
        Node::Binary(Operator::Less, self.clone(), other.into()).into()
    }

    pub fn at_most(&self, other: impl Into<Self>) -> Self {
        Node::Binary(Operator::AtMost, self.clone(), other.into()).into()
    }

    pub fn equals(&self, other: impl Into<Self>) -> Self {
        Node::Binary(Operator::Equal, self.clone(), other.into()).into()
    }

    pub fn among(&self, literals: Vec<Self>) -> Self {
        if literals.is_empty() { Self::any([]) } else { Node::Among(self.clone(), literals).into() }
    }

    pub fn is_present(&self) -> Self {
        Node::IsPresent(self.clone()).into()
    }

    /// One value if this test holds, and the other if not.
    pub fn choose(&self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        match self.node() {
            Node::All(tests) if tests.is_empty() => yes.into(),
            Node::Any(tests) if tests.is_empty() => no.into(),
            _ => Node::Cases(vec![(self.clone(), yes.into())], no.into()).into(),
        }
    }

    /// True if there are no tests.
    pub fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = Vec::new();
        for test in tests {
            let parts = if let Node::All(parts) = test.node() { parts.clone() } else { vec![test] };
            for part in parts {
                if !distinct.contains(&part) {
                    distinct.push(part);
                }
            }
        }
        <[Self; 1]>::try_from(distinct).map_or_else(|all| Node::All(all).into(), |[only]| only)
    }

    /// False if there are no tests.
    pub fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        let can_hold = |test: &Self| !matches!(test.node(), Node::Any(none) if none.is_empty());
        let tests: Vec<Self> = tests.into_iter().filter(can_hold).collect();
        if tests.iter().any(|test| matches!(test.node(), Node::All(none) if none.is_empty())) {
            return Self::all([]);
        }
        <[Self; 1]>::try_from(tests).map_or_else(|any| Node::Any(any).into(), |[only]| only)
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let terms: Vec<Self> = terms.into_iter().collect();
        if terms.len() <= GROUP {
            return terms.into_iter().fold(0.0.into(), Add::add);
        }
        Self::sum(terms.chunks(GROUP).map(|group| Self::sum(group.to_vec())).collect::<Vec<_>>())
    }

    /// [`Node::Pieces`] as a search among polynomials.
    pub fn search(&self, pieces: &[Piece]) -> Self {
        let groups: Vec<_> = pieces.chunks(pieces.len().div_ceil(GROUP).max(1)).collect();
        match (pieces, groups.split_last()) {
            ([piece], _) => self.polynomial(piece),
            (_, Some((last, before))) => {
                let case = |(own, next): (&&[Piece], &&[Piece])| {
                    (self.less(next[0].from), self.search(own))
                };
                Node::Cases(before.iter().zip(&groups[1..]).map(case).collect(), self.search(last))
                    .into()
            }
            _ => 0.0.into(),
        }
    }

    /// Horner's rule, about a round number within the piece: it is short, and exact in 15 digits.
    fn polynomial(&self, piece: &Piece) -> Self {
        let middle = piece.from.midpoint(piece.to);
        let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
        let is_inside = |x: &f64| middle.is_finite() && (piece.from..=piece.to).contains(x);
        let origin = [0.0].into_iter().chain(rounded).find(is_inside).unwrap_or(piece.origin);
        let powers = Piece { origin: piece.origin - origin, ..piece.clone() }.in_plain_powers();
        let distance = self.clone() - origin;
        let terms = powers.into_iter().rev().map(Self::from);
        terms.reduce(|sum, term| sum * &distance + term).unwrap_or(0.0.into())
    }

    fn arithmetic(operator: Operator, left: Self, right: Self) -> Self {
        use Operator::{Add, Divide, Multiply, Subtract};
        match (operator, left.constant(), right.constant()) {
            (Add | Subtract, _, Some(0.0)) | (Multiply | Divide, _, Some(1.0)) => left,
            (Add, Some(0.0), _) | (Multiply, Some(1.0), _) => right,
            (Subtract, Some(0.0), _) => -right,
            (Add, _, Some(value)) if value < 0.0 => left - -value,
            (Subtract, _, Some(value)) if value < 0.0 => left + -value,
            _ => Node::Binary(operator, left, right).into(),
        }
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl<Right: Into<Tree>> $trait<Right> for Tree {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                Self::arithmetic(Operator::$operator, self, right.into())
            }
        }
    )*};
}

arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Neg for Tree {
    type Output = Self;

    fn neg(self) -> Self {
        Node::Negative(self).into()
    }
}

impl Not for Tree {
    type Output = Self;

    fn not(self) -> Self {
        Node::Not(self).into()
    }
}
