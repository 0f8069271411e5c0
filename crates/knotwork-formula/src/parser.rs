//! From tokens to a tree, by precedence climbing.

use std::ops::Range;

use crate::error::{FormulaError, Result};
use crate::lexer::{Token, keyword, tokens};
use crate::{Argument, BinaryOperator, Call, Expr, MAX_CHAIN, MAX_NESTING, Node, UnaryOperator};

pub(crate) fn expression(text: &str) -> Result<Expr> {
    let mut parser = Parser::new(text)?;
    let expr = parser.expression(0)?;
    parser.finish().map(|()| expr)
}

/// The two sides of a `~`.
pub(crate) fn formula(text: &str) -> Result<(Option<Expr>, Expr)> {
    let mut parser = Parser::new(text)?;
    let is_tilde = |token: &Token| *token == Token::Mark('~');
    if !parser.tokens.iter().any(|(token, _)| is_tilde(token)) {
        return Err(FormulaError::new("a formula needs a `~`, as in y ~ s(x)", 0..text.len()));
    }
    let response = if is_tilde(parser.peek(0)) { None } else { Some(parser.expression(0)?) };
    if !parser.accept('~') {
        return Err(parser.unexpected("`~`"));
    }
    let terms = parser.expression(0)?;
    parser.finish().map(|()| (response, terms))
}

/// The boolean that `T` or `F` abbreviates.
pub(crate) fn abbreviated_boolean(name: &str) -> Option<bool> {
    matches!(name, "T" | "F").then_some(name == "T")
}

/// Whether `T` or `F` as this argument is a boolean, and not a column such as a temperature.
pub(crate) fn expects_boolean(function: &str, argument: Option<&str>) -> bool {
    function == "c" || argument.is_some_and(|name| !matches!(name, "by" | "x"))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    nesting: usize,
    /// The height of the tree parsed last, which bounds the recursion that drops it.
    height: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self> {
        Ok(Self { text, tokens: tokens(text)?, next: 0, nesting: 0, height: 0 })
    }

    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn place(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    /// The bytes from `start` to the end of the last token taken.
    fn since(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].1.end
    }

    fn accept(&mut self, mark: char) -> bool {
        let found = *self.peek(0) == Token::Mark(mark);
        self.next += usize::from(found);
        found
    }

    fn finish(&self) -> Result<()> {
        if *self.peek(0) == Token::End { Ok(()) } else { Err(self.unexpected("an operator")) }
    }

    fn unexpected(&self, expected: &str) -> FormulaError {
        let message = match self.peek(0) {
            Token::End => format!("expected {expected}, but the text ends"),
            Token::Mark('=') => "unexpected `=`; to compare values, write `==`".to_owned(),
            Token::Word(_) | Token::Number(_) => format!(
                "expected {expected} here; a name that holds a space or starts with a digit goes \
                 in `backticks`"
            ),
            _ => format!("expected {expected}, not `{}`", &self.text[self.place()]),
        };
        FormulaError::new(message, self.place())
    }

    /// Parses as far as the first operator whose precedence is below `lowest`.
    fn expression(&mut self, lowest: u8) -> Result<Expr> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message = format!("the formula is nested deeper than the limit of {MAX_NESTING}");
            return Err(FormulaError::new(message, self.place()));
        }
        let mut left = self.operand()?;
        while let Token::Operator(operator) = *self.peek(0)
            && operator.grammar().1 >= lowest
        {
            left = self.binary(left, operator)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn binary(&mut self, left: Expr, operator: BinaryOperator) -> Result<Expr> {
        let (place, left_height) = (self.place(), self.height);
        let after_comparison = matches!(left.node, Node::Binary(last, ..) if last.is_comparison());
        if operator.is_comparison() && after_comparison {
            return Err(FormulaError::new("comparisons do not chain; write a < x & x < b", place));
        }
        self.next += 1;
        let mut right = self.expression(operator.operand_precedences().1)?;
        if operator.is_equality() {
            self.expand_boolean(&mut right);
        }
        self.height = self.height.max(left_height) + 1;
        if self.height > MAX_CHAIN {
            let message = format!("this chain of operators is past the limit of {MAX_CHAIN}");
            return Err(FormulaError::new(message, place));
        }
        let span = self.since(left.span.start);
        Ok(Expr { node: Node::Binary(operator, Box::new(left), Box::new(right)), span })
    }

    fn operand(&mut self) -> Result<Expr> {
        let (token, place) = self.tokens[self.next].clone();
        self.next += 1;
        self.height = 0;
        let node = match token {
            Token::Number(value) => Node::Number(value),
            Token::Text(text) => Node::Text(text),
            Token::Word(name) | Token::Backticked(name) if *self.peek(0) == Token::Mark('(') => {
                Node::Call(self.call(name)?)
            }
            Token::Word(word) => keyword(&word).unwrap_or(Node::Name(word)),
            Token::Backticked(name) => Node::Name(name),
            Token::Operator(BinaryOperator::Add) => self.unary(UnaryOperator::Plus)?,
            Token::Operator(BinaryOperator::Subtract) => self.unary(UnaryOperator::Minus)?,
            Token::Mark('!') => self.unary(UnaryOperator::Not)?,
            Token::Mark('(') => {
                let inner = self.expression(0)?;
                self.close(place.clone(), "an operator or `)`")?;
                Node::Group(Box::new(inner))
            }
            _ => {
                self.next -= 1;
                return Err(self.unexpected("a name or a value"));
            }
        };
        Ok(Expr { node, span: self.since(place.start) })
    }

    fn unary(&mut self, operator: UnaryOperator) -> Result<Node> {
        Ok(Node::Unary(operator, Box::new(self.expression(operator.grammar().1)?)))
    }

    fn call(&mut self, name: String) -> Result<Call> {
        let opening = self.place();
        self.next += 1;
        let (mut arguments, mut height) = (Vec::new(), 0);
        while !matches!(self.peek(0), Token::Mark(')') | Token::End) {
            arguments.push(self.argument(&name)?);
            height = height.max(self.height);
            if !self.accept(',') {
                break;
            }
        }
        self.height = height;
        self.close(opening, "`,` or `)`")?;
        Ok(Call { name, arguments })
    }

    fn argument(&mut self, function: &str) -> Result<Argument> {
        let start = self.place().start;
        let name = match (self.peek(0), self.peek(1)) {
            (Token::Word(name) | Token::Backticked(name) | Token::Text(name), Token::Mark('=')) => {
                Some(name.clone())
            }
            _ => None,
        };
        self.next += if name.is_some() { 2 } else { 0 };
        let mut value = self.expression(0)?;
        if expects_boolean(function, name.as_deref()) {
            self.expand_boolean(&mut value);
        }
        Ok(Argument { name, value, span: self.since(start) })
    }

    fn close(&mut self, opening: Range<usize>, expected: &str) -> Result<()> {
        if self.accept(')') {
            Ok(())
        } else if *self.peek(0) == Token::End {
            Err(FormulaError::new("this `(` is never closed", opening))
        } else {
            Err(self.unexpected(expected))
        }
    }

    fn expand_boolean(&self, expr: &mut Expr) {
        if let Some(value) = abbreviated_boolean(&self.text[expr.span.clone()]) {
            expr.node = Node::Boolean(value);
        }
    }
}
