//! The functions that make factors.

use std::collections::{BTreeSet, HashMap};

use knotwork_core::{Column, Kind, Labels};

use crate::error::Result;
use crate::evaluate::Scope;
use crate::functions::Invocation;
use crate::number::significant;
use crate::value::{Value, by_level};
use crate::{Bound, Expr, format_date, format_number};

/// Any column as labels. The levels of numbers are in the order of their values.
pub(crate) fn labelled(column: Column<'_>) -> Labels<'_> {
    let label: fn(f64) -> String = match column.kind() {
        Kind::Date => format_date,
        Kind::Boolean => |x| if x == 0.0 { "FALSE" } else { "TRUE" }.to_owned(),
        _ => format_number,
    };
    let values = match column.into_numbers() {
        Ok(values) => values,
        Err(labels) => return labels,
    };
    let (mut known, mut distinct) = (HashMap::new(), Vec::new());
    let mut arrival = |x: f64| {
        *known.entry((x + 0.0).to_bits()).or_insert_with(|| {
            distinct.push((x, distinct.len()));
            distinct.len() as u32 - 1
        })
    };
    let codes = values.iter().map(|&x| if x.is_nan() { Labels::MISSING } else { arrival(x) });
    let unsorted = Labels { codes: codes.collect(), levels: [].into(), ordered: false };
    distinct.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![None; distinct.len()];
    let sorted = Labels::encode(distinct.iter().map(|&(x, _)| Some(label(x))));
    for (&(_, arrival), &code) in distinct.iter().zip(sorted.codes.iter()) {
        ranks[arrival] = Some(code);
    }
    recoded(&unsorted, &ranks, sorted.levels.to_vec())
}

/// Labels with new levels, given the new code of each old level.
fn recoded(old: &Labels<'_>, codes: &[Option<u32>], levels: Vec<String>) -> Labels<'static> {
    let codes: Vec<_> = codes.iter().map(|code| code.unwrap_or(Labels::MISSING)).collect();
    let codes = by_level(old, &codes, Labels::MISSING).into();
    Labels { codes, levels: levels.into(), ordered: true }
}

/// The same texts with the levels given, in that order. Other texts become missing.
fn with_levels(old: &Labels<'_>, levels: Vec<String>) -> Labels<'static> {
    let known: HashMap<_, _> = levels.iter().zip(0..).collect();
    let codes: Vec<_> = old.levels.iter().map(|level| known.get(level).copied()).collect();
    recoded(old, &codes, levels)
}

/// All the levels of several factors, sorted, and for each factor the new code of each level.
pub(crate) fn shared_levels(factors: &[Labels<'_>]) -> (Vec<String>, Vec<Vec<u32>>) {
    let levels: BTreeSet<_> = factors.iter().flat_map(|factor| factor.levels.iter()).collect();
    let levels: Vec<String> = levels.into_iter().cloned().collect();
    let code = |level: &String| levels.partition_point(|other| other < level) as u32;
    let codes = factors.iter().map(|factor| factor.levels.iter().map(code).collect()).collect();
    (levels, codes)
}

/// Applies a `labels` argument. Levels given the same label merge.
fn renamed<'t>(factor: Labels<'t>, bound: &Bound<'_>) -> Result<Column<'t>> {
    let Some(expr) = bound.get("labels") else { return Ok(Column::Labels(factor)) };
    let (names, levels) = (expr.texts()?, factor.levels.len());
    if names.len() != levels {
        return Err(expr.error(format!("there are {} labels for {levels} levels", names.len())));
    }
    let names = Labels::encode(names.iter().map(Some));
    let codes: Vec<_> = names.codes.iter().copied().map(Some).collect();
    Ok(Column::Labels(recoded(&factor, &codes, names.levels.to_vec())))
}

pub(crate) fn factor<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["x", "levels", "labels"], &[])?;
    let x = f.argument(&bound, "x")?;
    let mut factor = labelled(x.column);
    if let Some(expr) = bound.get("levels") {
        let levels = expr.texts()?;
        if levels.iter().collect::<BTreeSet<_>>().len() < levels.len() {
            return Err(expr.error("a level is given twice"));
        }
        factor = with_levels(&factor, levels);
    } else if bound.get("labels").is_some() {
        return Err(f.not_row_wise("give `levels` with `labels`"));
    }
    Ok(Value { column: renamed(factor, &bound)?, ..x })
}

/// The reference is the first level even where no row has it, as a batch of rows may not.
pub(crate) fn relevel<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let bound = f.call.bind(&["x", "ref"], &[])?;
    let (x, reference) = (f.argument(&bound, "x")?, f.required(&bound, "ref")?.text()?);
    let factor = labelled(x.column);
    let mut levels: Vec<_> = factor.levels.iter().filter(|&l| *l != reference).cloned().collect();
    if !factor.ordered {
        levels.sort();
    }
    levels.insert(0, reference);
    Ok(Value { column: Column::Labels(with_levels(&factor, levels)), ..x })
}

pub(crate) fn cut<'e, 't>(f: Invocation<'e, 't>) -> Result<Value<'e, 't>> {
    let parameters = ["x", "breaks", "labels", "include.lowest", "right", "dig.lab"];
    let bound = f.call.bind(&parameters, &[])?;
    let (x, given) = (f.argument(&bound, "x")?, f.required(&bound, "breaks")?);
    let is_date = x.kind() == Kind::Date;
    let breaks = Scope::Constants.value(given)?.read_as(Kind::Date).and_then(Value::into_numbers);
    let Some(mut breaks) = breaks.ok().filter(|b| b.len() > 1).map(|b| b.to_vec()) else {
        return Err(f.not_row_wise("list the breaks, as in cut(x, c(0, 10, 20, Inf))"));
    };
    breaks.sort_by(f64::total_cmp);
    if !breaks.is_sorted_by(|a, b| a < b) {
        return Err(given.error("the breaks must be distinct numbers"));
    }
    let flag = |name, default| bound.get(name).map_or(Ok(default), Expr::boolean);
    let (right, closed) = (flag("right", !is_date)?, flag("include.lowest", false)?);
    let last = breaks.len() - 2;
    let code = |&x: &f64| match breaks.partition_point(|&b| if right { b < x } else { b <= x }) {
        passed if (1..=last + 1).contains(&passed) => passed as u32 - 1,
        _ if closed && x == breaks[0] => 0,
        _ if closed && x == breaks[last + 1] => last as u32,
        _ => Labels::MISSING,
    };
    let codes = x.numbers()?.iter().map(code).collect();

    let ends = break_labels(&breaks, bound.get("dig.lab").map_or(Ok(3), Expr::count)?);
    let level = |span: usize| {
        if is_date {
            return format_date(breaks[span]);
        }
        let opening = if !right || (closed && span == 0) { '[' } else { '(' };
        let closing = if right || (closed && span == last) { ']' } else { ')' };
        format!("{opening}{},{}{closing}", ends[span], ends[span + 1])
    };
    let factor = Labels { codes, levels: (0..=last).map(level).collect(), ordered: true };
    Ok(x.holding(renamed(factor, &bound)?))
}

/// The breaks with the fewest digits, from `fewest` up, that tell them apart.
fn break_labels(breaks: &[f64], fewest: usize) -> Vec<String> {
    const EXACT: usize = 17;
    // R pads `Inf` to the width of `-Inf` where it has both.
    let padding = |b: f64| if b == f64::INFINITY && breaks[0] == -b { " " } else { "" };
    let label = |b: f64, digits| format!("{}{}", padding(b), significant(b, digits));
    let with = |digits| breaks.iter().map(|&b| label(b, digits)).collect::<Vec<_>>();
    let mut attempts = (fewest..EXACT).map(with);
    attempts.find(|ends| ends.is_sorted_by(|a, b| a != b)).unwrap_or_else(|| with(EXACT))
}
