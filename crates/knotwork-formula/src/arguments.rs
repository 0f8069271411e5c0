//! Matching a call's arguments to a function's parameters.

use knotwork_core::near_miss;

use crate::error::{FormulaError, Result};
use crate::{Argument, Call, Expr};

const REST: &str = "...";

/// A call's arguments, by the names of the parameters that they fill.
#[derive(Clone, Debug, Default)]
pub struct Bound<'a> {
    matched: Vec<(String, &'a Expr)>,
    rest: Vec<&'a Expr>,
}

impl<'a> Bound<'a> {
    /// The argument for a parameter, if one was given.
    pub fn get(&self, name: &str) -> Option<&'a Expr> {
        self.matched.iter().find(|(parameter, _)| parameter == name).map(|&(_, value)| value)
    }

    /// The unnamed arguments that `"..."` collected.
    pub fn rest(&self) -> &[&'a Expr] {
        &self.rest
    }
}

impl Call {
    /// Matches arguments as R does: by name, then by the unique start of a name, then by position.
    ///
    /// Unnamed arguments fill `positional` in order, and `"..."` there collects all that remain.
    /// With a `"..."`, only the names before it may be shortened.
    pub fn bind(&self, positional: &[&str], named: &[&str]) -> Result<Bound<'_>> {
        let known: Vec<&str> =
            positional.iter().chain(named).copied().filter(|&name| name != REST).collect();
        let rest_at = positional.iter().position(|&name| name == REST);
        let mut bound = Bound::default();
        for argument in &self.arguments {
            let Some(name) = argument.name.as_deref() else { continue };
            let longer = known[..rest_at.unwrap_or(known.len())].iter();
            let longer: Vec<_> = longer.filter(|full| full.starts_with(name)).collect();
            let parameter = match longer[..] {
                _ if known.contains(&name) => name,
                [only] if !name.is_empty() => only,
                _ => return Err(self.unknown(argument, name, &known)),
            };
            if bound.get(parameter).is_some() {
                return Err(self.fault(argument, &format!("is given `{parameter}` twice")));
            }
            bound.matched.push((parameter.to_owned(), &argument.value));
        }
        for argument in self.arguments.iter().filter(|argument| argument.name.is_none()) {
            match positional.iter().find(|name| bound.get(name).is_none()) {
                Some(&REST) => bound.rest.push(&argument.value),
                Some(&name) => bound.matched.push((name.to_owned(), &argument.value)),
                None => {
                    let (value, known) = (&argument.value, known.join(", "));
                    let fault = format!("has an argument too many, `{value}`; it takes {known}");
                    return Err(self.fault(argument, &fault));
                }
            }
        }
        Ok(bound)
    }

    fn unknown(&self, argument: &Argument, name: &str, known: &[&str]) -> FormulaError {
        let advice = match near_miss(name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "its arguments take no names".to_owned(),
            None => format!("it takes {}", known.join(", ")),
        };
        self.fault(argument, &format!("has no argument `{name}`; {advice}"))
    }

    fn fault(&self, argument: &Argument, fault: &str) -> FormulaError {
        FormulaError::new(format!("{}() {fault}", self.name), argument.span.clone())
    }
}
