//! The syntax tree.
//!
//! A sum of many terms is a tree as deep as the sum is long. Every walk therefore loops over
//! [`Expr::chain`] and recurses only into what is nested.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{FormulaError, Result};

/// An expression and its place in a formula. Places do not count for equality.
///
/// It is displayed and serialized as R would deparse it.
pub struct Expr {
    /// What it is.
    pub node: Node,
    /// Its bytes in the formula.
    pub span: Range<usize>,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A number, `pi`, `Inf`, or `NA` as NaN.
    Number(f64),
    /// Quoted text.
    Text(String),
    /// `TRUE` or `FALSE`.
    Boolean(bool),
    /// A column's name.
    Name(String),
    /// An expression in parentheses.
    Group(Box<Expr>),
    /// An operator before its operand.
    Unary(UnaryOperator, Box<Expr>),
    /// An operator between its operands.
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// A function with its arguments.
    Call(Call),
}

/// A function with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The function, without any `package::`.
    pub name: String,
    /// The arguments as written.
    pub arguments: Vec<Argument>,
}

/// One argument of a call.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The name before its `=`.
    pub name: Option<String>,
    /// The value.
    pub value: Expr,
    /// The bytes of both.
    pub span: Range<usize>,
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `!`
    Not,
}

impl UnaryOperator {
    /// Its symbol and its precedence, on the scale of [`BinaryOperator::grammar`].
    pub(crate) fn grammar(self) -> (&'static str, u8) {
        match self {
            Self::Not => ("!", 3),
            Self::Plus => ("+", 9),
            Self::Minus => ("-", 9),
        }
    }
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    /// `|`
    Or,
    /// `&`
    And,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%%`
    Remainder,
    /// `%/%`
    Quotient,
    /// `%in%`
    In,
    /// `:`
    Colon,
    /// `^`
    Power,
}

impl BinaryOperator {
    /// Its symbol and its precedence: the higher, the tighter it binds (R's `?Syntax`).
    pub(crate) fn grammar(self) -> (&'static str, u8) {
        match self {
            Self::Or => ("|", 1),
            Self::And => ("&", 2),
            Self::Equal => ("==", 4),
            Self::NotEqual => ("!=", 4),
            Self::Less => ("<", 4),
            Self::LessOrEqual => ("<=", 4),
            Self::Greater => (">", 4),
            Self::GreaterOrEqual => (">=", 4),
            Self::Add => ("+", 5),
            Self::Subtract => ("-", 5),
            Self::Multiply => ("*", 6),
            Self::Divide => ("/", 6),
            Self::Remainder => ("%%", 7),
            Self::Quotient => ("%/%", 7),
            Self::In => ("%in%", 7),
            Self::Colon => (":", 8),
            Self::Power => ("^", 10),
        }
    }

    /// The lowest precedences that its left and right operands can have without parentheses.
    pub(crate) fn operand_precedences(self) -> (u8, u8) {
        let own = self.grammar().1;
        if self == Self::Power { (own + 1, own) } else { (own, own + 1) }
    }

    pub(crate) fn is_comparison(self) -> bool {
        self.grammar().1 == Self::Equal.grammar().1
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

/// One operator of a chain, applied to all that comes before it.
pub(crate) struct Step<'a> {
    pub whole: &'a Expr,
    pub left: &'a Expr,
    pub operator: BinaryOperator,
    pub right: &'a Expr,
}

impl Expr {
    /// Parses an expression.
    pub fn parse(text: &str) -> Result<Self> {
        crate::parser::expression(text).map_err(|error| error.in_text(text))
    }

    /// A column, whatever its name holds.
    pub fn column(name: &str) -> Self {
        Self { node: Node::Name(name.to_owned()), span: 0..0 }
    }

    /// The call that it is, if it is one.
    pub fn call(&self) -> Option<&Call> {
        match &self.node {
            Node::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The names that it reads, in order and without repeats.
    pub fn columns(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let names = self.descendants().filter_map(|expr| match &expr.node {
            Node::Name(name) => Some(name.as_str()),
            _ => None,
        });
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// The expression and all those inside it, in reading order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            match &expr.node {
                Node::Group(inner) | Node::Unary(_, inner) => pending.push(inner),
                Node::Binary(_, left, right) => pending.extend([&**right, &**left]),
                Node::Call(call) => pending.extend(call.arguments.iter().rev().map(|a| &a.value)),
                _ => {}
            }
            Some(expr)
        })
    }

    /// The leftmost operand, which is not binary, and the operators applied to it in turn.
    pub(crate) fn chain(&self) -> (&Self, Vec<Step<'_>>) {
        let (mut whole, mut steps) = (self, Vec::new());
        while let Node::Binary(operator, left, right) = &whole.node {
            steps.push(Step { whole, left, operator: *operator, right });
            whole = left;
        }
        steps.reverse();
        (whole, steps)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> FormulaError {
        FormulaError::new(message, self.span.clone())
    }
}

impl Clone for Expr {
    fn clone(&self) -> Self {
        let (first, steps) = self.chain();
        let first = Self { node: first.node.clone(), span: first.span.clone() };
        steps.iter().fold(first, |left, step| Self {
            node: Node::Binary(step.operator, Box::new(left), Box::new(step.right.clone())),
            span: step.whole.span.clone(),
        })
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        let ((first, steps), (other_first, other_steps)) = (self.chain(), other.chain());
        let same_start = match (&first.node, &other_first.node) {
            (Node::Number(a), Node::Number(b)) => a.to_bits() == b.to_bits(),
            (a, b) => a == b,
        };
        let others = other_steps.iter().map(|step| (step.operator, step.right));
        same_start && steps.iter().map(|step| (step.operator, step.right)).eq(others)
    }
}

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.value == other.value
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr({self})")
    }
}

impl From<&str> for Expr {
    fn from(name: &str) -> Self {
        Self::column(name)
    }
}

impl From<String> for Expr {
    fn from(name: String) -> Self {
        Self::column(&name)
    }
}

impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
