//! From a tree back to text, spaced as R's `deparse` spaces it.

use std::fmt::{Display, Formatter, Result, Write};

use crate::lexer::is_plain_name;
use crate::number::shortest;
use crate::parser::{abbreviated_boolean, expects_boolean};
use crate::{BinaryOperator, Call, Expr, Node};

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match &self.node {
            Node::Number(value) if *value == std::f64::consts::PI => f.write_str("pi"),
            Node::Number(value) => f.write_str(&shortest(*value)),
            Node::Text(text) => quoted(f, text, '"'),
            Node::Boolean(value) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            Node::Name(text) => name(f, text),
            Node::Group(inner) => write!(f, "({inner})"),
            Node::Unary(operator, inner) => {
                let (symbol, precedence) = operator.grammar();
                f.write_str(symbol)?;
                operand(f, inner, precedence, false)
            }
            Node::Binary(..) => chain(f, self),
            Node::Call(call) => call.fmt(f),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        name(f, &self.name)?;
        f.write_char('(')?;
        for (index, argument) in self.arguments.iter().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            if let Some(text) = &argument.name {
                name(f, text)?;
                f.write_str(" = ")?;
            }
            operand(f, &argument.value, 0, expects_boolean(&self.name, argument.name.as_deref()))?;
        }
        f.write_char(')')
    }
}

/// A parsed tree has its parentheses as groups. One that was built may need more.
fn chain(f: &mut Formatter<'_>, expr: &Expr) -> Result {
    use BinaryOperator::{Colon, Divide, Power, Quotient, Remainder};
    let (first, steps) = expr.chain();
    let is_loose = |left: &Expr, operator: BinaryOperator| match left.node {
        Node::Binary(inner, ..) => inner.grammar().1 < operator.operand_precedences().0,
        Node::Unary(inner, _) => inner.grammar().1 < operator.grammar().1,
        _ => false,
    };
    let openings = steps.iter().filter(|step| is_loose(step.left, step.operator)).count();
    write!(f, "{}{first}", "(".repeat(openings))?;
    for step in steps {
        let operator = step.operator;
        let closing = if is_loose(step.left, operator) { ")" } else { "" };
        let is_tight = matches!(operator, Colon | Divide | Power | Quotient | Remainder);
        let space = if is_tight { "" } else { " " };
        write!(f, "{closing}{space}{}{space}", operator.grammar().0)?;
        operand(f, step.right, operator.operand_precedences().1, operator.is_equality())?;
    }
    Ok(())
}

fn operand(f: &mut Formatter<'_>, expr: &Expr, lowest: u8, expects_boolean: bool) -> Result {
    match &expr.node {
        Node::Binary(operator, ..) if operator.grammar().1 < lowest => write!(f, "({expr})"),
        Node::Name(text) if expects_boolean && abbreviated_boolean(text).is_some() => {
            quoted(f, text, '`')
        }
        _ => expr.fmt(f),
    }
}

fn name(f: &mut Formatter<'_>, text: &str) -> Result {
    if is_plain_name(text) { f.write_str(text) } else { quoted(f, text, '`') }
}

fn quoted(f: &mut Formatter<'_>, text: &str, quote: char) -> Result {
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => write!(f, "{}", c.escape_default())?,
            _ if c == quote => write!(f, "\\{c}")?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char(quote)
}
