//! Evaluating an expression over the columns of a table.

use knotwork_core::{Column, Field, Kind, Labels, Table, find_name};

use crate::error::Result;
use crate::parser::abbreviated_boolean;
use crate::value::{Value, column_of};
use crate::{Expr, Node, functions, operators};

/// The columns that names can refer to.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'t> {
    Constants,
    Columns(&'t [String], &'t [Column<'t>]),
}

impl<'t> Scope<'t> {
    pub fn value<'e>(self, expr: &'e Expr) -> Result<Value<'e, 't>> {
        let boolean = |value| Value::constant(Column::Booleans(vec![value].into()), expr);
        let value = match &expr.node {
            // As in R, `NA` is a boolean, so that it takes the kind of whatever it joins.
            Node::Number(value) if value.is_nan() => boolean(*value),
            Node::Number(value) => Value::constant(vec![*value], expr),
            Node::Boolean(value) => boolean(f64::from(*value)),
            Node::Text(text) => Value::constant(vec![text.as_str()], expr),
            Node::Name(name) => self.name(name, expr)?,
            Node::Group(inner) => self.value(inner)?,
            Node::Unary(operator, inner) => operators::unary(*operator, self.value(inner)?)?,
            Node::Binary(..) => self.chain(expr)?,
            Node::Call(call) => functions::call(self, call, expr)?,
        };
        Ok(Value { source: expr, ..value })
    }

    fn chain<'e>(self, expr: &'e Expr) -> Result<Value<'e, 't>> {
        let (first, steps) = expr.chain();
        steps.iter().try_fold(self.value(first)?, |left, step| {
            let value = operators::binary(step, left, self.value(step.right)?)?;
            Ok(Value { source: step.whole, ..value })
        })
    }

    fn name<'e>(self, name: &str, source: &'e Expr) -> Result<Value<'e, 't>> {
        let Self::Columns(names, columns) = self else {
            let boolean = abbreviated_boolean(name).map(|flag| Value::constant(vec![flag], source));
            let message = || format!("a constant is needed here, not the name `{name}`");
            return boolean.ok_or_else(|| source.error(message()));
        };
        let index = find_name(name, names).map_err(|error| source.error(error.to_string()))?;
        let column = &columns[index];
        Ok(Value { column: column.slice(0..column.rows()), is_constant: false, source })
    }

    fn column(self, expr: &Expr, rows: usize) -> Result<Column<'t>> {
        let value = self.value(expr)?;
        match (value.is_constant, value.column.rows()) {
            (false, _) => Ok(value.column),
            (true, 1) => Ok(value.column.select(&vec![0; rows])),
            (true, _) => Err(value.not_single()),
        }
    }
}

impl Expr {
    /// The value in each row of a table. A plain column is borrowed, not copied.
    pub fn evaluate<'t>(&self, table: &'t Table<'_>) -> Result<Column<'t>> {
        Scope::Columns(table.names(), table.columns()).column(self, table.rows())
    }

    /// What it would evaluate to. Checks functions, arguments, columns and kinds with no data.
    pub fn kind(&self, fields: &[Field]) -> Result<Kind> {
        let empty = |field: &Field| match field.kind {
            Kind::Label => Column::Labels(Labels::encode(None::<Option<&str>>)),
            kind => column_of(kind, Vec::new().into()),
        };
        let names: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
        let columns: Vec<_> = fields.iter().map(empty).collect();
        Ok(Scope::Columns(&names, &columns).column(self, 0)?.kind())
    }
}
