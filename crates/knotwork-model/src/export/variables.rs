//! A formula's expressions as trees: columns, constants and operators.

use knotwork_core::{Field, Kind, Table, find_name};
use knotwork_formula::{BinaryOperator, Expr, Node as Syntax, UnaryOperator};

use super::factor::Factor;
use super::tree::{Function, Node, Tree};
use super::{ExportError, Result, functions};

/// The deepest tree, which leaves room under SQLite's limit of 1,000 and on the printers' stacks.
pub const MAX_DEPTH: usize = 300;

/// The most nodes in a tree.
pub const MAX_SIZE: usize = 4_000_000;

pub const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

/// A number, date or boolean, and the test that it is not missing.
#[derive(Clone)]
pub struct Quantity {
    pub kind: Kind,
    pub value: Tree,
    pub present: Tree,
}

/// What an expression gives.
pub enum Value {
    Quantity(Quantity),
    Factor(Factor),
}

impl Quantity {
    pub fn boolean(test: &Tree, present: Tree) -> Self {
        Self { kind: Kind::Boolean, value: test.choose(1.0, 0.0), present }
    }

    /// A number that is present wherever this one is.
    pub fn map(&self, function: impl FnOnce(Tree) -> Tree) -> Self {
        Self { kind: Kind::Number, value: function(self.value.clone()), ..self.clone() }
    }

    /// A number that is present wherever both are.
    pub fn zip(&self, other: &Self, function: impl FnOnce(Tree, Tree) -> Tree) -> Self {
        let value = function(self.value.clone(), other.value.clone());
        Self {
            kind: Kind::Number,
            value,
            present: Tree::all([&self.present, &other.present].map(Tree::from)),
        }
    }

    /// For the result of a function that is not defined everywhere.
    pub fn where_defined(self) -> Self {
        Self { present: Tree::all([self.present, self.value.is_present()]), ..self }
    }

    /// The test that it is not zero.
    pub fn is_true(&self) -> Tree {
        match self.value.node() {
            Node::Cases(cases, no) if no.constant() == Some(0.0) => match &cases[..] {
                [(test, yes)] if yes.constant() == Some(1.0) => test.clone(),
                _ => !self.value.equals(0.0),
            },
            _ => !self.value.equals(0.0),
        }
    }

    /// Dates are compared and split in whole milliseconds, as formulas do.
    pub fn milliseconds(&self) -> Tree {
        match self.value.constant() {
            Some(days) => (days * MILLISECONDS_PER_DAY).round().into(),
            None => (self.value.clone() * MILLISECONDS_PER_DAY + 0.5).floor(),
        }
    }
}

impl Value {
    pub fn present(&self) -> Tree {
        match self {
            Self::Quantity(quantity) => quantity.present.clone(),
            Self::Factor(factor) => factor.present(),
        }
    }

    pub fn into_factor(self) -> Factor {
        match self {
            Self::Quantity(quantity) => Factor::Numbers(quantity),
            Self::Factor(factor) => factor,
        }
    }

    fn is_within_limits(&self) -> bool {
        let fits = |tree: &Tree| tree.depth() <= MAX_DEPTH && tree.size() <= MAX_SIZE;
        fits(&self.present()) && !matches!(self, Self::Quantity(own) if !fits(&own.value))
    }
}

/// One variable of a model, and the columns that it can read.
#[derive(Clone, Copy)]
pub struct Scope<'e> {
    pub variable: &'e Expr,
    pub columns: &'e [&'e Field],
}

impl Scope<'_> {
    pub fn refusal(self, reason: impl ToString) -> ExportError {
        ExportError::inexpressible(self.variable, reason)
    }

    /// Takes a result of the formula crate, whose errors become this variable's.
    pub fn checked<T>(
        self,
        result: std::result::Result<T, knotwork_formula::FormulaError>,
    ) -> Result<T> {
        result.map_err(|error| self.refusal(error.message()))
    }

    pub fn quantity(self, expr: &Expr) -> Result<Quantity> {
        self.as_quantity(self.value(expr)?, expr)
    }

    /// Constant text among numbers is a date.
    fn as_quantity(self, value: Value, expr: &Expr) -> Result<Quantity> {
        match value {
            Value::Quantity(quantity) => Ok(quantity),
            Value::Factor(_) if expr.columns().is_empty() => {
                let value = self.checked(expr.number())?.into();
                Ok(Quantity { kind: Kind::Date, value, present: Tree::all([]) })
            }
            Value::Factor(_) => Err(self.refusal(format!(
                "it reads the text `{expr}` as numbers or dates; convert the column before fitting"
            ))),
        }
    }

    pub fn value(self, expr: &Expr) -> Result<Value> {
        if expr.columns().is_empty() {
            return self.constant(expr);
        }
        let value = match &expr.node {
            Syntax::Name(name) => self.column(name)?,
            Syntax::Group(inner) | Syntax::Unary(UnaryOperator::Plus, inner) => {
                self.value(inner)?
            }
            Syntax::Unary(UnaryOperator::Minus, inner) => {
                Value::Quantity(self.quantity(inner)?.map(|x| -x))
            }
            Syntax::Unary(UnaryOperator::Not, inner) => {
                let x = self.quantity(inner)?;
                Value::Quantity(Quantity::boolean(&!x.is_true(), x.present))
            }
            Syntax::Binary(..) => self.chain(expr)?,
            Syntax::Call(call) => functions::call(self, call)?,
            Syntax::Number(_) | Syntax::Text(_) | Syntax::Boolean(_) => self.constant(expr)?,
        };
        self.limited(value)
    }

    pub fn limited(self, value: Value) -> Result<Value> {
        if value.is_within_limits() {
            return Ok(value);
        }
        Err(self.refusal(format!(
            "it is past the limit of {MAX_DEPTH} levels or {MAX_SIZE} operations; make it a column"
        )))
    }

    fn column(self, name: &str) -> Result<Value> {
        let names: Vec<_> = self.columns.iter().map(|field| &field.name).collect();
        let index = find_name(name, &names).map_err(|error| self.refusal(error))?;
        let value = Tree::from(Node::Column(index));
        Ok(match self.columns[index].kind {
            Kind::Label => Value::Factor(Factor::Text(value)),
            kind => Value::Quantity(Quantity { kind, present: value.is_present(), value }),
        })
    }

    fn constant(self, expr: &Expr) -> Result<Value> {
        let one_row = Table::of_length(1);
        let column = self.checked(expr.evaluate(&one_row))?;
        let (kind, always, never) = (column.kind(), Tree::all([]), Tree::any([]));
        Ok(match column.into_numbers() {
            Ok(x) if x[0].is_nan() => {
                Value::Quantity(Quantity { kind, value: 0.0.into(), present: never })
            }
            Ok(x) => Value::Quantity(Quantity { kind, value: x[0].into(), present: always }),
            Err(text) => {
                let level = text.get(0).map(|text| (text.to_owned(), always));
                Value::Factor(Factor::Listed(level.into_iter().collect()))
            }
        })
    }

    /// A long sum is a deep tree, so its operators are taken in a loop.
    fn chain(self, expr: &Expr) -> Result<Value> {
        let (mut first, mut steps) = (expr, Vec::new());
        while let Syntax::Binary(operator, left, right) = &first.node {
            steps.push((*operator, &**left, &**right));
            first = left;
        }
        steps.into_iter().rev().try_fold(self.value(first)?, |value, (operator, left, right)| {
            self.limited(Value::Quantity(self.binary(operator, (value, left), right)?))
        })
    }

    fn binary(
        self,
        operator: BinaryOperator,
        (value, left): (Value, &Expr),
        right: &Expr,
    ) -> Result<Quantity> {
        use BinaryOperator::{Equal, In, NotEqual};
        if operator == In {
            return self.membership(value, right);
        }
        let other = self.value(right)?;
        let is_label = |value: &Value, expr: &Expr| {
            matches!(value, Value::Factor(_)) && !expr.columns().is_empty()
        };
        let (factor, constant) = match (is_label(&value, left), is_label(&other, right)) {
            (false, false) => {
                let (a, b) = (self.as_quantity(value, left)?, self.as_quantity(other, right)?);
                return operate(operator, &a, &b)
                    .ok_or_else(|| self.refusal("`:` needs constants"));
            }
            (true, _) => (value.into_factor(), right),
            (false, true) => (other.into_factor(), left),
        };
        if !matches!(operator, Equal | NotEqual) || !constant.columns().is_empty() {
            return Err(self.refusal("text can only be compared with constants, by ==, != or %in%"));
        }
        let same = factor.is_among(&[self.checked(constant.text())?]);
        Ok(Quantity::boolean(&if operator == Equal { same } else { !same }, factor.present()))
    }

    /// A missing value is not a member, and the answer is never missing.
    fn membership(self, value: Value, set: &Expr) -> Result<Quantity> {
        let present = value.present();
        let is_member = match value {
            Value::Factor(factor) => factor.is_among(&self.checked(set.texts())?),
            Value::Quantity(x) => Factor::has_value(&x, self.checked(set.numbers())?),
        };
        Ok(Quantity::boolean(&Tree::all([present, is_member]), Tree::all([])))
    }
}

fn operate(operator: BinaryOperator, a: &Quantity, b: &Quantity) -> Option<Quantity> {
    use BinaryOperator::*;
    let is_date = |x: &Quantity| x.kind == Kind::Date;
    let both_present = Tree::all([&a.present, &b.present].map(Tree::from));
    let compare = |test: fn(Tree, Tree) -> Tree| {
        let side = |x: &Quantity| {
            if is_date(a) && is_date(b) { x.milliseconds() } else { x.value.clone() }
        };
        Quantity::boolean(&test(side(a), side(b)), both_present.clone())
    };
    // One side can settle `&` or `|`, whether or not the other is missing.
    let settles = |truth: bool| {
        Tree::any([a, b].map(|x| {
            Tree::all([x.present.clone(), if truth { x.is_true() } else { !x.is_true() }])
        }))
    };
    let shifted = if is_date(a) == is_date(b) { Kind::Number } else { Kind::Date };
    Some(match operator {
        Add => Quantity { kind: shifted, ..a.zip(b, |a, b| a + b) },
        Subtract if is_date(a) => Quantity { kind: shifted, ..a.zip(b, |a, b| a - b) },
        Subtract => a.zip(b, |a, b| a - b),
        Multiply => a.zip(b, |a, b| a * b),
        Divide => a.zip(b, |a, b| a / b).where_defined(),
        Power => a.zip(b, |a, b| a.power(b)).where_defined(),
        Remainder => a.zip(b, |a, b| remainder(&a, &b)).where_defined(),
        Quotient => {
            a.zip(b, |a, b| ((a.clone() - remainder(&a, &b)) / b + 0.5).floor()).where_defined()
        }
        And => Quantity::boolean(&!settles(false), Tree::any([both_present, settles(false)])),
        Or => Quantity::boolean(&settles(true), Tree::any([both_present, settles(true)])),
        Equal => compare(|a, b| a.equals(b)),
        NotEqual => compare(|a, b| !a.equals(b)),
        Less => compare(|a, b| a.less(b)),
        LessOrEqual => compare(|a, b| a.at_most(b)),
        Greater => compare(|a, b| b.less(a)),
        GreaterOrEqual => compare(|a, b| b.at_most(a)),
        In | Colon => return None,
    })
}

/// R's `%%`, which has the sign of the divisor.
fn remainder(a: &Tree, b: &Tree) -> Tree {
    let rest = Tree::from(Node::Call(Function::Remainder, vec![a.clone(), b.clone()]));
    (rest.clone() * b).less(0.0).choose(rest.clone() + b, rest)
}
