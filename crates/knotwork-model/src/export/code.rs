//! Printed expressions that know when they need parentheses.

use super::tree::Operator;

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Loose,
    Comparison,
    Sum,
    Product,
    Signed,
    Atom,
}

pub struct Code {
    pub text: String,
    binding: Binding,
}

impl Code {
    pub fn new(binding: Binding, text: impl Into<String>) -> Self {
        Self { text: text.into(), binding }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Binding::Atom, text)
    }

    pub fn number(text: String) -> Self {
        Self::new(if text.starts_with('-') { Binding::Signed } else { Binding::Atom }, text)
    }

    /// The text for a place that needs at least this binding.
    pub fn at(self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text }
    }

    /// The parentheses keep two signs apart, which in SQL would start a comment.
    pub fn negated(self) -> Self {
        Self::new(Binding::Signed, format!("-{}", self.at(Binding::Atom)))
    }

    /// Two operands in the tree's own grouping, since rounding depends on it.
    pub fn binary(self, operator: Operator, right: Self, style: Style) -> Self {
        use Binding::{Comparison, Product, Signed, Sum};
        let (symbol, binding, left_needs, right_needs) = match operator {
            Operator::Add => ("+", Sum, Sum, Product),
            Operator::Subtract => ("-", Sum, Sum, Product),
            Operator::Multiply => ("*", Product, Product, Signed),
            Operator::Divide => ("/", Product, Product, Signed),
            Operator::Less => ("<", Comparison, Sum, Sum),
            Operator::AtMost => ("<=", Comparison, Sum, Sum),
            Operator::Equal => (style.equals, Comparison, Sum, Sum),
        };
        let (left, space, right) = (self.at(left_needs), style.space, right.at(right_needs));
        Self::new(binding, format!("{left}{space}{symbol}{space}{right}"))
    }
}

/// How a language writes operators.
#[derive(Clone, Copy)]
pub struct Style {
    pub space: &'static str,
    pub equals: &'static str,
}

pub fn join(texts: impl IntoIterator<Item = String>, separator: &str) -> String {
    texts.into_iter().collect::<Vec<_>>().join(separator)
}
