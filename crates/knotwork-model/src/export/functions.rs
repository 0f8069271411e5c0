//! A formula's functions as trees.

use knotwork_core::Kind;
use knotwork_formula::{Bound, Call, Expr};

use super::Result;
use super::factor::{self, Factor};
use super::tree::{DatePart, Function, Node, Tree};
use super::variables::{MILLISECONDS_PER_DAY, Quantity, Scope, Value};

/// Functions that every language knows by R's name.
const COMMON: [&str; 13] = [
    "abs", "exp", "sqrt", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
    "tanh",
];

/// Those whose result can be undefined or overflow.
const PARTIAL: [&str; 10] =
    ["exp", "expm1", "sqrt", "log10", "log2", "log1p", "asin", "acos", "sinh", "cosh"];

/// A call's arguments.
pub struct Arguments<'e> {
    pub scope: Scope<'e>,
    pub bound: Bound<'e>,
}

impl<'e> Arguments<'e> {
    pub fn required(&self, name: &str) -> Result<&'e Expr> {
        self.bound.get(name).ok_or_else(|| self.scope.refusal(format!("`{name}` is not given")))
    }

    pub fn value(&self, name: &str) -> Result<Value> {
        self.scope.value(self.required(name)?)
    }

    pub fn quantity(&self, name: &str) -> Result<Quantity> {
        self.scope.quantity(self.required(name)?)
    }
}

pub fn call(scope: Scope<'_>, call: &Call) -> Result<Value> {
    let bind = |positional: &[&str], named: &[&str]| {
        Ok(Arguments { scope, bound: scope.checked(call.bind(positional, named))? })
    };
    let quantity = match call.name.as_str() {
        "I" => return bind(&["x"], &[])?.value("x"),
        "ifelse" => return ifelse(&bind(&["test", "yes", "no"], &[])?),
        "relevel" => return Ok(Value::Factor(bind(&["x", "ref"], &[])?.value("x")?.into_factor())),
        "factor" | "as.factor" => {
            return factor::factor(&bind(&["x", "levels", "labels"], &[])?).map(Value::Factor);
        }
        "cut" => {
            let parameters = ["x", "breaks", "labels", "include.lowest", "right", "dig.lab"];
            return factor::cut(call, &bind(&parameters, &[])?).map(Value::Factor);
        }
        "is.na" => {
            let present = bind(&["x"], &[])?.value("x")?.present();
            check_plainly_missing(scope, &present)?;
            Quantity::boolean(&!present, Tree::all([]))
        }
        "log" => log(&bind(&["x", "base"], &[])?)?,
        "round" => round(&bind(&["x", "digits"], &[])?)?,
        "pmin" | "min" => extreme(&bind(&["..."], &["na.rm"])?, |a, b| a.less(b))?,
        "pmax" | "max" => extreme(&bind(&["..."], &["na.rm"])?, |a, b| b.less(a))?,
        name => {
            let x = bind(&["x"], &[])?.quantity("x")?;
            let value =
                of_number(name, x.value.clone()).or_else(|| of_date(name, x.milliseconds()));
            let value =
                value.ok_or_else(|| scope.refusal(format!("{name}() has no translation")))?;
            let kind = if name == "as.Date" { Kind::Date } else { Kind::Number };
            let result = Quantity { kind, value, ..x };
            if PARTIAL.contains(&name) { result.where_defined() } else { result }
        }
    };
    Ok(Value::Quantity(quantity))
}

/// R tells an infinite result from a missing one, and SQL and spreadsheets do not. So whatever
/// replaces a missing value must see none but those of the columns.
fn check_plainly_missing(scope: Scope<'_>, present: &Tree) -> Result<()> {
    match present.node() {
        Node::All(tests) | Node::Any(tests) => {
            tests.iter().try_for_each(|test| check_plainly_missing(scope, test))
        }
        Node::IsPresent(x) if !matches!(x.node(), Node::Column(_)) => {
            Err(scope
                .refusal("is.na() and na.rm cannot be applied to a result that may be infinite"))
        }
        _ => Ok(()),
    }
}

fn of_number(name: &str, x: Tree) -> Option<Tree> {
    Some(match name {
        "as.numeric" => x,
        "log2" => x.apply(Function::Log2),
        "log1p" => (x + 1.0).call("ln"),
        "expm1" => x.call("exp") - 1.0,
        "plogis" => super::link::logistic(x),
        "sign" => x.less(0.0).choose(-1.0, x.equals(0.0).choose(0.0, 1.0)),
        "floor" | "as.Date" => x.floor(),
        "ceiling" => ceiling(&x),
        "trunc" | "as.integer" => x.less(0.0).choose(ceiling(&x), x.floor()),
        _ => x.call(COMMON.into_iter().find(|&common| common == name)?),
    })
}

fn ceiling(x: &Tree) -> Tree {
    -(-x.clone()).floor()
}

fn of_date(name: &str, milliseconds: Tree) -> Option<Tree> {
    let whole = |per_day: f64| (milliseconds.clone() / (MILLISECONDS_PER_DAY / per_day)).floor();
    let part = |part| whole(1.0).apply(Function::Calendar(part));
    Some(match name {
        "year" => part(DatePart::Year),
        "month" => part(DatePart::Month),
        "mday" => part(DatePart::Day),
        "yday" => part(DatePart::DayOfYear),
        // 1970-01-01 was a Thursday.
        "wday" => (whole(1.0) + 4.0).wrapped(0.0, 7.0) + 1.0,
        "hour" => whole(24.0).wrapped(0.0, 24.0),
        "minute" => whole(1440.0).wrapped(0.0, 60.0),
        _ => return None,
    })
}

fn log(arguments: &Arguments<'_>) -> Result<Quantity> {
    let x = arguments.quantity("x")?;
    let base =
        arguments.bound.get("base").map(|base| arguments.scope.quantity(base)).transpose()?;
    let logarithm = match base {
        None => x.map(|x| x.call("ln")),
        Some(base) => x.zip(&base, |x, base| match base.constant() {
            Some(2.0) => x.apply(Function::Log2),
            Some(10.0) => x.call("log10"),
            _ => x.call("ln") / base.call("ln"),
        }),
    };
    Ok(logarithm.where_defined())
}

/// R's rule: the nearer candidate as it is stored, and the even one in a tie.
fn round(arguments: &Arguments<'_>) -> Result<Quantity> {
    let digits = arguments.bound.get("digits").map_or(Ok(0.0), Expr::number);
    let digits = arguments.scope.checked(digits)?.round().clamp(-308.0, 308.0);
    let power = 10f64.powf(digits.abs());
    let (up, down) = if digits < 0.0 { (1.0, power) } else { (power, 1.0) };
    Ok(arguments.quantity("x")?.map(|x| {
        let scaled = x.clone() * up / down;
        let [below, above] = [scaled.floor(), ceiling(&scaled)].map(|whole| whole / up * down);
        let (under, over) = (x.clone() - &below, above.clone() - x);
        let is_even = scaled.floor().wrapped(0.0, 2.0).equals(0.0);
        Tree::any([under.less(&over), Tree::all([under.equals(over), is_even])])
            .choose(below, above)
    }))
}

fn extreme(arguments: &Arguments<'_>, beats: fn(&Tree, &Tree) -> Tree) -> Result<Quantity> {
    let scope = arguments.scope;
    let skips_missing =
        scope.checked(arguments.bound.get("na.rm").map_or(Ok(false), Expr::boolean))?;
    let pick = |a: &Quantity, b: &Quantity| {
        let (mut takes_a, presence) =
            (beats(&a.value, &b.value), [&a.present, &b.present].map(Tree::from));
        if skips_missing {
            takes_a = Tree::any([!b.present.clone(), Tree::all([a.present.clone(), takes_a])]);
        }
        let present = if skips_missing { Tree::any(presence) } else { Tree::all(presence) };
        Quantity { kind: wider(a.kind, b.kind), value: takes_a.choose(&a.value, &b.value), present }
    };
    // Each value is written twice per comparison, so a knockout keeps the size quadratic.
    let mut field =
        arguments.bound.rest().iter().map(|x| scope.quantity(x)).collect::<Result<Vec<_>>>()?;
    if skips_missing {
        field.iter().try_for_each(|x| check_plainly_missing(scope, &x.present))?;
    }
    while field.len() > 1 {
        let winner = |pair: &[Quantity]| pair.get(1).map_or(pair[0].clone(), |b| pick(&pair[0], b));
        field = field.chunks(2).map(winner).collect();
        field.iter().try_for_each(|best| scope.limited(Value::Quantity(best.clone())).map(drop))?;
    }
    field.pop().ok_or_else(|| scope.refusal("it has no arguments"))
}

fn wider(a: Kind, b: Kind) -> Kind {
    if a == Kind::Boolean || b == Kind::Date { b } else { a }
}

fn ifelse(arguments: &Arguments<'_>) -> Result<Value> {
    let test = arguments.quantity("test")?;
    Ok(match (arguments.value("yes")?, arguments.value("no")?) {
        (Value::Quantity(yes), Value::Quantity(no)) => Value::Quantity(Quantity {
            kind: wider(yes.kind, no.kind),
            value: test.is_true().choose(yes.value, no.value),
            present: Tree::all([test.present.clone(), test.either(yes.present, no.present)]),
        }),
        (yes, no) => Value::Factor(Factor::Choice(test, [yes, no].map(|x| x.into_factor().into()))),
    })
}

impl Quantity {
    /// One test where this is true, and the other where it is false.
    pub fn either(&self, yes: Tree, no: Tree) -> Tree {
        if yes == no {
            return yes;
        }
        Tree::any([Tree::all([self.is_true(), yes]), Tree::all([!self.is_true(), no])])
    }
}
