//! Supplying what a table of a term's inputs leaves out: `by` variables and reference values.

use knotwork_core::{Column, Kind, Reading, Table, Wanted, find_name};
use knotwork_formula::{Expr, Node};
use knotwork_model::Model;
use knotwork_model::anatomy::{Domain, Frame, Term, Variable};

use crate::error::{InferenceError, Result};
use crate::frames::merged;

/// A variable that has one value in every row.
pub(crate) fn constant(variable: &Variable, node: Node) -> Variable {
    Variable { expression: Expr { node, span: 0..0 }, domain: variable.domain.clone() }
}

/// The frame's variables, as a term computes them from a table with these names.
pub(super) fn variables(model: &Model, term: &Term, names: &[String]) -> Vec<Variable> {
    let by = term.smooth().and_then(|smooth| smooth.by);
    let has = |name: &str| find_name(name, names).is_ok();
    let stand_in = |(index, variable): (usize, &Variable)| match by.filter(|by| by.0 == index) {
        Some((_, Some(level))) => {
            constant(variable, Node::Text(variable.levels().unwrap_or_default()[level].clone()))
        }
        _ if variable.expression.columns().into_iter().all(has) => variable.clone(),
        _ if has(&variable.name()) => constant(variable, Node::Name(variable.name())),
        Some(_) => constant(variable, Node::Number(1.0)),
        None => variable.clone(),
    };
    model.record().frame.variables.iter().enumerate().map(stand_in).collect()
}

/// The columns that some variables read, in their order.
pub(super) fn wanted(frame: &Frame, variables: &[Variable]) -> Vec<Wanted> {
    let columns = variables.iter().flat_map(|variable| {
        let own = match variable.domain {
            Domain::Numbers { kind, .. } => kind,
            Domain::Levels(_) => Kind::Label,
        };
        variable.expression.columns().into_iter().map(move |name| {
            let kind = Expr::column(name).kind(&frame.fields).unwrap_or(own);
            Wanted { name: name.to_owned(), reading: Reading::As(kind) }
        })
    });
    merged(Vec::new(), columns)
}

/// A table's inputs, with some of them set to one value.
pub(super) fn with_values<'t>(
    table: &'t Table<'_>,
    inputs: &[Wanted],
    values: &[(String, String)],
) -> Result<Table<'t>> {
    let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
    let columns = names.iter().map(|name| Ok(table.column(name)?.slice(0..table.rows())));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    for (name, text) in values {
        let refusal =
            |problem| InferenceError::Options(format!("the reference `{name}={text}` {problem}"));
        let index = find_name(name, &names).map_err(|_| {
            refusal(format!("names no input of the term, which has {}", names.join(", ")))
        })?;
        let kind = columns[index].kind();
        let value = parse(text, kind)
            .ok_or_else(|| refusal(format!("does not suit a column of {kind}")))?;
        columns[index] = value.select(&vec![0; table.rows()]);
    }
    let mut named = names.into_iter().zip(columns);
    let origin = Table::of_length(table.rows()).with_origin(std::sync::Arc::new(Reference));
    Ok(named.try_fold(origin, |table, (name, column)| table.with(name, column))?)
}

fn parse(text: &str, kind: Kind) -> Option<Column<'static>> {
    let text = text.trim().trim_matches(['"', '\'']);
    let number = || text.parse().ok().filter(|number: &f64| number.is_finite());
    let date = || Expr { node: Node::Text(text.to_owned()), span: 0..0 }.number().ok();
    Some(match kind {
        Kind::Label => vec![text].into(),
        Kind::Number => vec![number()?].into(),
        Kind::Date => Column::Dates(vec![number().or_else(date)?].into()),
        Kind::Boolean => vec![text.to_lowercase().parse::<bool>().ok()?].into(),
    })
}

#[derive(Debug)]
struct Reference;

impl knotwork_core::Origin for Reference {
    fn place(&self, _row: usize) -> String {
        "the reference".into()
    }
}
