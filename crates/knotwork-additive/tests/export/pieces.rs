//! The JSON, evaluated as docs/export.md says.

use std::f64::consts::TAU;

use knotwork_core::Column;
use knotwork_formula::{Expr, format_number};
use knotwork_model::export::Target;
use serde_json::{Value, json};

use crate::cases::{CASES, ROWS};

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A variable's number or level in one row, if the model has a prediction for it.
fn variable(described: &Value, row: usize) -> Option<Value> {
    let row = ROWS.slice(row..row + 1);
    let expression = Expr::parse(described["expression"].as_str().unwrap()).unwrap();
    let column = expression.evaluate(&row).unwrap();
    let x = column.numbers().map(|values| values[0]);
    let Some(levels) = described["levels"].as_array() else {
        let is_within =
            |ends: &Vec<Value>| (number(&ends[0])..=number(&ends[1])).contains(&x.unwrap());
        let allowed = described["only_within"].as_array().is_none_or(is_within);
        return x.filter(|x| x.is_finite() && allowed).map(Value::from);
    };
    let level = match &column {
        _ if column.is_missing(0) => return None,
        Column::Labels(labels) => json!(labels.get(0)),
        Column::Booleans(_) => json!(if x == Some(1.0) { "TRUE" } else { "FALSE" }),
        _ => json!(format_number(x?)),
    };
    (levels.contains(&level) || described["allows_new_levels"] == true).then_some(level)
}

fn evaluate(function: &Value, variables: &[Value]) -> f64 {
    let read = |index: &Value| &variables[number(index) as usize];
    let parts = || list(&function["of"]).iter().map(|part| evaluate(part, variables));
    match function["type"].as_str().unwrap() {
        "constant" => number(&function["value"]),
        "sum" => parts().sum(),
        "product" => parts().product(),
        "levels" => {
            let is_own = |entry: &&Value| entry["level"] == *read(&function["variable"]);
            let entry = list(&function["levels"]).iter().find(is_own);
            entry.map_or(0.0, |entry| evaluate(&entry["function"], variables))
        }
        "pieces" => {
            let mut x = number(read(&function["variable"]));
            if let Some([low, high]) =
                function["period"].as_array().map(|p| [&p[0], &p[1]].map(number))
            {
                x = if (low..=high).contains(&x) {
                    x
                } else {
                    low + (x - low).rem_euclid(high - low)
                };
            }
            let has_begun = |piece: &&Value| piece["from"].as_f64().is_none_or(|from| from <= x);
            let piece = list(&function["pieces"]).iter().rfind(has_begun).unwrap();
            let terms = list(&piece["coefficients"]).iter().zip(0..);
            terms.map(|(c, power)| number(c) * (x - number(&piece["origin"])).powi(power)).sum()
        }
        "fourier" => {
            let angle = TAU * number(read(&function["variable"])) / number(&function["period"]);
            let waves =
                list(&function["harmonics"]).iter().zip((1..).map(|j| angle * f64::from(j)));
            waves.map(|(w, angle)| number(&w[0]) * angle.sin() + number(&w[1]) * angle.cos()).sum()
        }
        "radial" => {
            let bump = |knot: &Value| {
                let along = |axis| number(read(&function["variables"][axis])) - number(&knot[axis]);
                let square = along(0usize).powi(2) + along(1).powi(2);
                if square == 0.0 { 0.0 } else { number(&knot[2]) * square * square.ln() }
            };
            list(&function["knots"]).iter().map(bump).sum()
        }
        other => panic!("an undocumented type, {other}"),
    }
}

#[test]
fn pieces_predict_the_same() {
    for case in CASES.iter() {
        let equation: Value =
            serde_json::from_str(&case.model.export(Target::Pieces).unwrap()).unwrap();
        let means = |row: usize| -> Vec<f64> {
            let variables: Option<Vec<_>> =
                list(&equation["variables"]).iter().map(|v| variable(v, row)).collect();
            let predictors = list(&equation["predictors"]).iter().map(|predictor| {
                let terms = list(&predictor["terms"]).iter();
                variables
                    .as_ref()
                    .map_or(f64::NAN, |v| terms.map(|t| evaluate(&t["function"], v)).sum())
            });
            if equation["classes"].is_null() {
                let mean = |eta: f64| {
                    if eta.is_nan() { eta } else { case.model.family().link().mean(eta) }
                };
                return predictors.map(mean).collect();
            }
            let odds: Vec<f64> = [0.0].into_iter().chain(predictors).map(f64::exp).collect();
            odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
        };
        case.check(&mut (0..ROWS.rows()).flat_map(means), 1e-10);
    }
}
